"""Proposes the smallest change that it can find after which a path is sure to work.

It sorts the steps, adds what is missing and the goal, and removes a step only if nothing can make it run.
"""

import heapq
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, takewhile
from typing import NamedTuple

from mineyard.datasets.goals import task_named
from mineyard.datasets.matching import suggest_steps
from mineyard.datasets.samples import Sample
from mineyard.datasets.versions import Edit, diff_steps
from mineyard.datasets.vocabulary import MAX_PLAN_STEPS, Plan, canonical_plan, canonical_step
from mineyard.planning.execution import execute
from mineyard.planning.prerequisites import in_order, lacking, tiers
from mineyard.planning.routes import approaches, goal_steps
from mineyard.planning.search import best_plan
from mineyard.planning.simulation import EMPTY_CHESTS, PlanSimulation
from mineyard.sim.layout import records
from mineyard.skills.table import SKILLS

_MAX_TRIES = 600
_GOAL_UNREACHED = 40


class Repair(NamedTuple):
    """A sample with a corrected path, the edits that made it, and its chance of working."""

    sample: Sample
    edits: list[Edit]
    chance: float


class _Step(NamedTuple):
    skill: str
    written: str | None = None
    """As the author spelt it. None for one that is added."""


_Path = tuple[_Step, ...]


def propose_repair(sample: Sample) -> Repair | None:
    """Looks for a small change after which a sample's path is sure to work.

    It gives None if the path is sure to work already, or if no such change is found.
    """
    query = sample.query
    if task_named(query.task) is None or execute(query, sample.reasoning_path).chance == 1:
        return None
    repairer = _Repairer(PlanSimulation(query))
    known = tuple(step for written in sample.reasoning_path for step in _known(written))
    ordered = tuple(known[i] for i in in_order(_plan(known), (item for item, _ in query.inventory)))
    paths = [
        _written(mended)
        for start in dict.fromkeys((ordered, known))
        if (mended := repairer.mend(start)) is not None
    ]
    if not paths and (fresh := best_plan(query)) is not None:
        paths = [fresh]
    diffs = [(path, diff_steps(sample.reasoning_path, path)) for path in paths]
    if not diffs:
        return None
    path, edits = min(diffs, key=lambda diff: (_lost(sample.plan, diff[0]), len(diff[0]), _size(diff[1])))
    repaired = replace(sample, reasoning_path=path).marked("repaired").with_outdated_reasoning()
    return Repair(repaired, edits, execute(query, path).chance)


def _known(written: str) -> list[_Step]:
    if (name := canonical_step(written)) in SKILLS:
        return [_Step(name, written)]
    return [_Step(skill, skill) for skill in suggest_steps(written)]


def _plan(path: _Path) -> Plan:
    return tuple(step.skill for step in path)


def _written(path: _Path) -> Plan:
    return tuple(step.written or step.skill for step in path)


def _lost(old: Plan, new: Plan) -> int:
    return (Counter(old) - Counter(canonical_plan(new))).total()


def _size(edits: list[Edit]) -> int:
    return sum(edit.op != "keep" for edit in edits)


def _with(path: _Path, index: int, skills: Plan) -> _Path:
    return (*path[:index], *map(_Step, skills), *path[index:])


def _without(path: _Path, index: int) -> _Path:
    return (*path[:index], *path[index + 1 :])


class _Repairer:
    def __init__(self, simulation: PlanSimulation) -> None:
        self._simulation = simulation

    def _works(self, path: _Path) -> bool:
        """With empty chests first, which is one run where the odds take hundreds."""
        plan = _plan(path)
        return self._simulation.run(plan, EMPTY_CHESTS).chance == 1 and self._simulation.run(plan).chance == 1

    def _faults(self, path: _Path) -> int:
        """The author's steps from the first that fails, and one for the goal. Zero if the path works."""
        if self._works(path):
            return 0
        return 1 + sum(step.written is not None for step in path[self._simulation.position :])

    def mend(self, path: _Path) -> _Path | None:
        while faults := self._faults(path):
            at = self._simulation.position
            if (further := self._further(path, faults)) is not None:
                path = further
            elif at < len(path):
                path = _without(path, at)
            else:
                return None
        while (shorter := next(filter(self._works, _shorter(path)), None)) is not None:
            path = shorter
        return path

    def _further(self, start: _Path, faults: int) -> _Path | None:
        """With steps added, so that it gets past its first failure. Best first, from remedy to remedy."""
        turn = count()
        waiting, tried = [(0, next(turn), start)], {start}
        while waiting and len(tried) < _MAX_TRIES:
            path = heapq.heappop(waiting)[-1]
            if self._faults(path) < faults:
                return path
            for changed in list(self._remedies(path)):
                if changed not in tried and len(changed) <= MAX_PLAN_STEPS:
                    tried.add(changed)
                    left = 0 if self._faults(changed) < faults else self._left(changed)
                    heapq.heappush(waiting, (len(changed) + left, next(turn), changed))
        return None

    def _left(self, path: _Path) -> int:
        """After the last run, a guess at the steps still to add for those that were added and do not run."""
        unreached = path[self._simulation.position :]
        added = list(takewhile(lambda step: step.written is None, unreached))
        if not unreached:
            return _GOAL_UNREACHED
        return 2 * len(added) + (tiers()[added[-1].skill] if added else 0)

    def _remedies(self, path: _Path) -> Iterator[_Path]:
        """For the failure of the last run."""
        simulation = self._simulation
        at = simulation.position
        if at == len(path):
            yield from (_with(path, at, (step,)) for step in goal_steps(simulation.rule))
        elif simulation.result in (records.NOT_ALLOWED, records.NOT_FOUND):
            skill = SKILLS[path[at].skill]
            if missing := lacking(skill, simulation.inventory):
                # A macro first: it may serve the next need too.
                suppliers = sorted(missing[0].suppliers, key=lambda name: not SKILLS[name].parts)
                helps: list[Plan] = [(supplier,) for supplier in suppliers]
            else:
                helps = [way for way in approaches(skill.name) if way[-1] not in _plan(path[:at])[-1:]]
            yield from (_with(path, at, steps) for steps in helps)


def _shorter(path: _Path) -> Iterator[_Path]:
    """With one added step fewer: by itself, or with another of them moved, or made the macro that has it."""
    added = [index for index, step in enumerate(path) if step.written is None]
    yield from (_without(path, index) for index in reversed(added))
    for gone in reversed(added):
        rest = _without(path, gone)
        for index, step in enumerate(rest):
            if step.written is None:
                macros = [name for name, skill in SKILLS.items() if step.skill in skill.parts]
                bare = _without(rest, index)
                yield from (_with(bare, index, (macro,)) for macro in macros)
                yield from (_with(bare, place, (step.skill,)) for place in range(index))
