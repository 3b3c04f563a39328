"""Planners that the user supplies: a fixed list of skills, or a class."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any

from pydantic import JsonValue

from mineyard._util.jsonfiles import quote, storable
from mineyard.core.registry import Entry
from mineyard.core.scripts import read_script
from mineyard.core.user_classes import construct, settings_of
from mineyard.datasets.samples import Query, Sample
from mineyard.datasets.vocabulary import MAX_NAME_LENGTH, MAX_PLAN_STEPS, Plan, canonical_plan
from mineyard.errors import InputError
from mineyard.planning.planners.base import Planner
from mineyard.skills.table import SKILLS, unknown_skill


class Fixed:
    """Gives the skills of `plan:a,b` or `script:FILE` for every query."""

    def __init__(self, spec: str) -> None:
        kind, _, argument = spec.partition(":")
        steps = argument.split(",") if kind == "plan" else [line.tool for line in read_script(argument)]
        self._plan = canonical_plan(step for step in steps if step != "stop")
        if unknown := [step for step in self._plan if step not in SKILLS]:
            raise InputError(f"{spec[:MAX_NAME_LENGTH]}: {unknown_skill(unknown[0])}")
        self.name = storable(spec, MAX_NAME_LENGTH)
        self.settings: dict[str, JsonValue] = {"plan": list(self._plan)}

    def plan(self, query: Query) -> Plan:
        return self._plan


class Custom:
    """Wraps a user's or a plug-in's planner, and checks its plans.

    Args:
        planner: Any object with `plan`. It may lack `name` and `settings`.
        spec: The spec that it was made from.
        entry: A plug-in's entry. Its planner is always named by the spec, so it cannot pass for another.
    """

    def __init__(self, planner: Any, spec: str, entry: Entry | None = None) -> None:
        self._planner, self._entry = planner, entry
        if not callable(getattr(self._planner, "plan", None)):
            raise InputError(f"{spec} is not a planner: it has no method plan.")
        self.name = storable(spec if entry else str(getattr(planner, "name", spec)), MAX_NAME_LENGTH)
        self.settings = settings_of(planner, spec) | (entry.settings if entry else {})

    def plan(self, query: Query) -> Plan:
        with self._entry.running() if self._entry else nullcontext():
            steps = self._planner.plan(query)
        if not isinstance(steps, list | tuple) or not all(isinstance(step, str) for step in steps):
            raise InputError(f"{self.name}: plan must return a list of names of skills, not {quote(steps)}.")
        if len(steps) > MAX_PLAN_STEPS:
            raise InputError(f"{self.name} gave {len(steps)} steps, and a plan may have {MAX_PLAN_STEPS}.")
        return canonical_plan(storable(step, MAX_NAME_LENGTH) for step in steps)


class FittedCustom(Custom):
    """A plug-in's planner that was made from the samples `train`. `make` makes it again from others."""

    def __init__(
        self,
        planner: Any,
        spec: str,
        entry: Entry,
        train: Sequence[Sample],
        make: Callable[[Sequence[Sample]], Planner],
    ) -> None:
        super().__init__(planner, spec, entry)
        self.seen = frozenset(sample.query.fingerprint for sample in train)
        self.refit = make


def python_planner(target: str) -> Custom:
    """The planner of the class that `target` names as `module:Class`."""
    spec = f"python:{target}"
    return Custom(construct(spec), spec)
