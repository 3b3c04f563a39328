"""What checking can find, and the checks that need no simulator."""

from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from mineyard import rules
from mineyard._util.jsonfiles import quote
from mineyard._util.suggestions import did_you_mean
from mineyard.datasets.goals import task_named
from mineyard.datasets.matching import suggest_steps
from mineyard.datasets.samples import REASONING_OUTDATED, Query, Sample, SampleId
from mineyard.datasets.splits import PARTS, Part, Split
from mineyard.datasets.vocabulary import BIOMES, NO_STRUCTURE, STRUCTURES, TASKS, TIMES, Plan
from mineyard.planning.prerequisites import out_of_order
from mineyard.planning.routes import fitting_structures
from mineyard.rules.constants import MAX_HEALTH, MAX_Y, MIN_Y
from mineyard.skills.table import SKILLS

CHECKER_VERSION = 1
"""Raise it whenever a sample may get another verdict."""

CODES = {
    "unknown_step": "Unknown step",
    "unknown_task": "Unknown task",
    "unknown_biome": "Unknown biome",
    "unknown_structure": "Unknown structure",
    "unknown_item": "Unknown item",
    "bad_value": "Impossible value",
    "unlikely_pair": "Unlikely biome and structure",
    "order": "Step before its prerequisite",
    "step_fails": "A step fails",
    "goal_missed": "Goal not reached",
    "too_long": "Too many calls",
    "needs_luck": "Needs luck",
    "outdated_reasoning": "Reasoning from before a repair",
    "duplicate": "Duplicate",
    "duplicate_id": "Repeated id",
    "leak": "Leak between splits",
}
_INVALID = ("bad_value", "unknown_task", "unknown_step")


class Finding(NamedTuple):
    """One problem with a sample, and the step at fault if there is one."""

    id: SampleId
    code: str
    message: str
    step: int | None = None
    """From 0."""


class Verdict(NamedTuple):
    """The result of checking one sample."""

    chance: float
    """That the path works. The sample is executable if it is above zero."""
    findings: tuple[Finding, ...] = ()


_KNOWN: dict[str, Collection[str]] = {
    "task": TASKS,
    "biome": BIOMES,
    "structure": STRUCTURES,
    "item": rules.ITEMS,
}


@lru_cache(maxsize=4096)
def _unknown(kind: str, name: str) -> str:
    return f"No {kind} is named {quote(name)}.{did_you_mean(name, _KNOWN[kind])}"


def read_findings(sample: Sample, query: Query, plan: Plan) -> Iterator[Finding]:
    """Yields the findings that show without running the path."""
    if task_named(query.task) is None:
        yield Finding(sample.id, "unknown_task", _unknown("task", sample.task))
    for code, message in _context_flaws(sample, query):
        yield Finding(sample.id, code, message)
    written = sample.reasoning_path
    for index, step in enumerate(plan):
        if step not in SKILLS:
            hint = f" Did you mean {' and '.join(near)}?" if (near := suggest_steps(step)) else ""
            yield Finding(
                sample.id, "unknown_step", f"Step {index + 1}, {quote(step)}, is no skill.{hint}", index
            )
    for early, late in _out_of_order(plan, tuple(item for item, count in query.inventory if count > 0)):
        needed = f"step {late + 1}, {written[late]}"
        message = f"Step {early + 1}, {written[early]}, comes before {needed}, which it needs."
        yield Finding(sample.id, "order", message, early)
    if sample.extra.get(REASONING_OUTDATED) is True:
        message = "The reasoning text describes the path from before its repair. Rewrite it."
        yield Finding(sample.id, "outdated_reasoning", message)


def why_invalid(sample: Sample) -> str | None:
    """The reason why a sample could be right in no world, or None.

    A path that only fails is not invalid: its finding may be disputed.
    """
    if not sample.reasoning_path:
        return "Its path has no steps."
    found = read_findings(sample, sample.query, sample.plan)
    return next((finding.message for finding in found if finding.code in _INVALID), None)


@lru_cache(maxsize=32768)
def _out_of_order(plan: Plan, held: tuple[str, ...]) -> tuple[tuple[int, int], ...]:
    return tuple(out_of_order(plan, held))


def _context_flaws(sample: Sample, query: Query) -> Iterator[tuple[str, str]]:
    if not sample.biome:
        yield "unknown_biome", "It names no biome, and is checked as plains."
    elif query.biome not in rules.BIOMES:
        yield "unknown_biome", f"{_unknown('biome', query.biome)} It is checked as plains."
    for structure in query.structures:
        if structure not in rules.STRUCTURES:
            yield "unknown_structure", _unknown("structure", structure)
        elif (
            sample.biome and query.biome in rules.BIOMES and structure not in fitting_structures(query.biome)
        ):
            yield "unlikely_pair", f"The structure {structure} is seldom or never in the biome {query.biome}."
    if query.structures and NO_STRUCTURE in (sample.nearby_structures or ()):
        yield "bad_value", "nearby_structures has both none and a structure."
    for item, count in query.inventory:
        if item not in rules.ITEMS:
            yield "unknown_item", _unknown("item", item)
        if count < 0:
            yield "bad_value", f"The inventory holds {count} of {quote(item)}."
    if query.y_level is not None and not MIN_Y <= query.y_level <= MAX_Y:
        yield "bad_value", f"y_level is {query.y_level}, and the world spans {MIN_Y} to {MAX_Y}."
    if not 0 < query.health <= MAX_HEALTH:
        yield "bad_value", f"health is {query.health:g}, and must be above 0 and at most {MAX_HEALTH}."
    if query.time_of_day not in TIMES:
        yield "bad_value", f"time_of_day is {quote(query.time_of_day)}. Use one of: {', '.join(TIMES)}."


def cross_findings(samples: Iterable[Sample], split: Split | None = None) -> Iterator[tuple[int, Finding]]:
    """Yields duplicates and leaks, each with its sample's index. Of those alike, the first is fine."""
    parts = {part: split.ids(part) for part in PARTS} if split else {}
    ids: set[str] = set()
    answered: dict[tuple[Query, Plan], SampleId] = {}
    asked: dict[Query, dict[Part, SampleId]] = {}
    placed: list[tuple[int, SampleId, dict[Part, SampleId], list[Part]]] = []
    for index, sample in enumerate(samples):
        name, query = str(sample.id), sample.query
        if name in ids:
            yield (
                index,
                Finding(sample.id, "duplicate_id", f"An earlier sample has the id {quote(sample.id)}."),
            )
        ids.add(name)
        if (key := (query, sample.plan)) in answered:
            message = f"It has the task, the state and the path of sample {quote(answered[key])}."
            yield index, Finding(sample.id, "duplicate", message)
        answered.setdefault(key, sample.id)
        if own := [part for part, members in parts.items() if name in members]:
            firsts = asked.setdefault(query, {})
            firsts.setdefault(own[0], sample.id)
            placed.append((index, sample.id, firsts, own))
    for index, id_, firsts, own in placed:
        earliest = min(firsts, key=PARTS.index)
        if len(own) > 1:
            yield index, Finding(id_, "leak", f"It is in {' and in '.join(own)}.")
        elif earliest != own[0]:
            twin = f"sample {quote(firsts[earliest])}, in {earliest}"
            yield index, Finding(id_, "leak", f"It is in {own[0]}, and has the task and the state of {twin}.")
