"""A sample is a question, which is a `Query`, and its answer, which is a path."""

import hashlib
import json
import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple

from mineyard import rules
from mineyard.core.observation import DAWN, NIGHTFALL, Observation
from mineyard.datasets.vocabulary import MAX_NAME_LENGTH, NO_STRUCTURE, Plan, canonical_plan, canonical_task
from mineyard.rules.constants import MAX_HEALTH

SampleId = int | str
RETURN = "return"
"""The extra field that holds a sample's return, from 0 to 1. Without it, that is its chance of working."""
REASONING_OUTDATED = "reasoning_outdated"
"""The extra field that is true while `reasoning_text` describes the path from before a repair."""
_DUSK = NIGHTFALL - 1000


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


class Query(NamedTuple):
    """All that a planner may know. Names are canonical, so equal questions are equal queries."""

    task: str
    biome: str = "plains"
    structures: tuple[str, ...] = ()
    """Sorted, and without `none`."""
    y_level: int | None = None
    """None is the surface, and so is any height above it."""
    inventory: tuple[tuple[str, int], ...] = ()
    """Sorted by item."""
    health: float = MAX_HEALTH
    time_of_day: str = "day"

    @property
    def fingerprint(self) -> str:
        """The same for every sample that asks this, whatever its path."""
        return _digest(self._replace(health=float(self.health)))

    @classmethod
    def observed(cls, task: str, seen: Observation) -> "Query":
        """Armour that is worn counts as held, and so does a station that stands nearby."""
        from mineyard.core.task.disturbances import STATIONS
        from mineyard.skills.mask import station_nearby

        standing = (station for station in STATIONS if station_nearby(station, seen))
        owned = (Counter(seen.inventory) + Counter(seen.worn)) | Counter(standing)
        tick = seen.time_of_day
        return cls(
            canonical_task(task),
            seen.biome,
            tuple(sorted({landmark.name for landmark in seen.structures})),
            math.floor(seen.position.y),
            tuple(sorted(owned.items())),
            math.ceil(seen.health),
            "day" if tick < _DUSK else "dusk" if tick < NIGHTFALL else "night" if tick < DAWN else "dawn",
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class Sample:
    """One row of a dataset: a task in a context, and a path of skills that solves it.

    It is as its file has it: an alias stays an alias, and a field that the file lacks is None.
    """

    id: SampleId
    biome: str | None = None
    nearby_structures: tuple[str, ...] | None = None
    y_level: int | None = None
    task: str
    reasoning_path: tuple[str, ...]
    reasoning_text: str | None = None
    context_matters: bool | None = None
    context_explanation: str | None = None
    inventory: Mapping[str, int] | None = None
    health: float | None = None
    time_of_day: str | None = None
    source: str | None = None
    extra: Mapping[str, Any] = field(default_factory=dict)
    """The fields that Mineyard does not know, and those of its own that the file gives as null."""

    _query: Query | None = field(default=None, init=False, repr=False, compare=False)

    @classmethod
    def answering(cls, query: Query, plan: Plan, **rest: Any) -> "Sample":
        return cls(
            biome=query.biome,
            nearby_structures=query.structures or (NO_STRUCTURE,),
            y_level=query.y_level,
            task=query.task,
            reasoning_path=plan,
            inventory=dict(query.inventory),
            health=query.health,
            time_of_day=query.time_of_day,
            **rest,
        )

    @property
    def query(self) -> Query:
        if self._query is not None:
            return self._query
        query = Query(
            canonical_task(self.task),
            rules.biome_of(self.biome or "plains"),
            tuple(sorted({*(self.nearby_structures or ())} - {NO_STRUCTURE})),
            self.y_level,
            tuple(sorted(entry for entry in self.inventory.items() if entry[1])) if self.inventory else (),
            MAX_HEALTH if self.health is None else self.health,
            self.time_of_day or "day",
        )
        object.__setattr__(self, "_query", query)
        return query

    @property
    def plan(self) -> Plan:
        """The path in canonical names."""
        return canonical_plan(self.reasoning_path)

    @property
    def fingerprint(self) -> str:
        """The same for samples with one question and one answer, whatever their ids and prose."""
        query = self.query
        return _digest([query._replace(health=float(query.health)), self.plan])

    def marked(self, change: str) -> "Sample":
        """With a source that tells of the change: `original` becomes `original+repaired`."""
        marks = (self.source or "unknown").split("+")
        if change in marks[1:]:
            return self
        source = f"{'+'.join(marks)[: MAX_NAME_LENGTH - len(change) - 1]}+{change}"
        return replace(self, source=source, extra={k: v for k, v in self.extra.items() if k != "source"})

    def with_outdated_reasoning(self) -> "Sample":
        """Flagged, if it has a reasoning text."""
        has_text = bool((self.reasoning_text or "").strip())
        return replace(self, extra={**self.extra, REASONING_OUTDATED: True}) if has_text else self

    def to_row(self) -> dict[str, Any]:
        """As JSON data. `mineyard.datasets.rows.parse_sample` gives the sample back."""
        row = {
            name: list(value) if isinstance(value, tuple) else value
            for name in FIELDS
            if (value := getattr(self, name)) is not None
        }
        return row | {name: value for name, value in self.extra.items() if name not in row}


FIELDS = tuple(entry.name for entry in fields(Sample) if entry.init and entry.name != "extra")
