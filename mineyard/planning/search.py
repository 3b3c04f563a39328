"""Finds the plan that is sure to work in the least game time."""

import math
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from mineyard import rules
from mineyard.core.task import Rule
from mineyard.datasets.goals import GAINS, task_named
from mineyard.datasets.samples import Query
from mineyard.datasets.vocabulary import Plan
from mineyard.planning.prerequisites import gives, is_possible, leading_to, needs, tiers
from mineyard.planning.routes import approaches, goal_steps, loot_steps
from mineyard.planning.simulation import EMPTY_CHESTS, PlanSimulation
from mineyard.rules.resources import resource_of
from mineyard.skills.executor import lasting_product
from mineyard.skills.table import SKILLS

STEP_SECONDS = 0.5
"""Added for each step, so that of two plans that are about as quick the shorter wins."""
_SLACK_SECONDS = 3
"""A plan this much slower with empty chests may make better use of full ones."""
_FIRST_PICKAXE = "craft_wooden_pickaxe"


def best_plan(query: Query) -> Plan | None:
    """The fastest plan that is sure to work for a query, or None if there is none.

    It considers plans that go up the tech tree, use each skill once, and loot one structure at most.
    """
    return _best_plan(Query(*query[:5])) if task_named(query.task) else None


@lru_cache(maxsize=16384)
def _best_plan(query: Query) -> Plan | None:
    simulation = PlanSimulation(query)
    if simulation.run(()).chance:
        return ()
    ladder = _ladder(query.task, frozenset(item for item, _ in query.inventory if _is_lasting(item)))
    best: tuple[float, Plan] = math.inf, ()
    for rungs, must in _with_looting(ladder, query.structures):
        for plan in _Search(simulation, rungs, must, best[0]).quickest():
            best = min(best, (cost_of(simulation, plan), plan))
    return best[1] if best[0] < math.inf else None


def cost_of(simulation: PlanSimulation, plan: Plan) -> float:
    """The mean seconds to the goal. Infinite unless the plan works whatever the luck."""
    odds = simulation.run(plan)
    return round(odds.seconds + STEP_SECONDS * len(plan), 3) if odds.chance == 1 else math.inf


@cache
def _is_lasting(item: str) -> bool:
    return any(lasting_product(skill) == item for skill in SKILLS.values())


@lru_cache(maxsize=4096)
def _ladder(task: str, owned: frozenset[str]) -> list[Plan]:
    """The steps that can lead to the goal, but for those that make a tool or station that is not needed."""
    found = task_named(task)
    last = goal_steps(found.success) if found and found.success else []
    moves = [step for step in last if SKILLS[step].procedure in ("cave", "visit")]
    # A pickaxe is in no recipe for a cave, but it is the quick way there.
    steps = leading_to([*last, *([_FIRST_PICKAXE] if moves else [])])
    served = {need.options[0] for step in steps for need in needs(step) if not owned.isdisjoint(need.options)}
    spare = {s for s in steps if lasting_product(SKILLS[s]) in (served | owned)}
    spare -= set(last) if task in GAINS else {s for s in last if lasting_product(SKILLS[s]) not in owned}
    made = [step for step in steps if step not in (*moves, *spare)]
    # A macro stands before its parts, which it rules out.
    return [(step,) for step in (*sorted(made, key=lambda s: (tiers()[s], not SKILLS[s].parts)), *moves)]


def _with_looting(ladder: list[Plan], structures: Sequence[str]) -> Iterator[tuple[list[Plan], int]]:
    """The ladder alone, and with looting each structure as a required rung: first, or after the pickaxe."""
    yield ladder, -1
    for name in structures:
        if name in rules.STRUCTURES and (name != "village" or "blacksmith" not in structures):
            places = [0]
            if rules.STRUCTURES[name].underground and (_FIRST_PICKAXE,) in ladder:
                places.append(ladder.index((_FIRST_PICKAXE,)) + 1)
            for place in places:
                yield [*ladder[:place], loot_steps(name), *ladder[place:]], place


def _could_hold(rule: Rule, resources: frozenset[str]) -> bool:
    asked = map(resource_of, (*rule.inventory, *rule.owned, *rule.worn))
    return resources.issuperset(asked) and (
        not rule.any_of or any(_could_hold(branch, resources) for branch in rule.any_of)
    )


class _Search:
    """Depth first, with empty chests. A prefix that fails, or is too slow already, ends its branch."""

    def __init__(self, simulation: PlanSimulation, rungs: list[Plan], must: int, to_beat: float) -> None:
        self._simulation, self._rungs, self._must, self._to_beat = simulation, rungs, must, to_beat
        self._slack = _SLACK_SECONDS if must >= 0 else 0
        self._found: list[tuple[float, Plan]] = []
        self._bound = math.inf

    def quickest(self) -> list[Plan]:
        self._extend((), frozenset(resource_of(item) for item, _ in self._simulation.query.inventory), 0)
        return [plan for cost, plan in self._found if cost <= self._bound]

    def _extend(self, plan: Plan, at_hand: frozenset[str], first: int) -> None:
        covered = {part for step in plan for part in SKILLS[step].parts}
        for index in range(first, self._must + 1 if first <= self._must else len(self._rungs)):
            rung = self._rungs[index]
            if rung[0] in covered or not is_possible(rung[0], at_hand):
                continue
            if not self._can_finish(at_hand, index):
                break
            for longer, won, seconds in self._ways_up(plan, rung):
                cost = seconds + STEP_SECONDS * len(longer)
                # No luck can make up for the time before the chests are open.
                if cost > (min(self._bound, self._to_beat) if index <= self._must else self._bound):
                    continue
                if won:
                    self._found.append((cost, longer))
                    self._bound = min(self._bound, cost + self._slack)
                else:
                    self._extend(longer, at_hand | gives(rung[0]), index + 1)

    def _can_finish(self, at_hand: frozenset[str], first: int) -> bool:
        for rung in self._rungs[first:]:
            if is_possible(rung[0], at_hand):
                at_hand |= gives(rung[0])
        return _could_hold(self._simulation.rule, at_hand)

    def _ways_up(self, plan: Plan, rung: Plan) -> list[tuple[Plan, bool, float]]:
        """The rung by itself if it can be taken, and else after whatever brings its object into range."""
        simulation = self._simulation
        ways = []
        for approach in ((), *approaches(rung[0])):
            longer = (*plan, *approach, *rung)
            if simulation.run(longer, EMPTY_CHESTS).completed and not simulation.skipped:
                ways.append((longer, simulation.won_at is not None, simulation.seconds))
                if not approach:
                    break
        return ways
