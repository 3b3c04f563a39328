"""Whether a plan works: every step runs from the query's own state, and the goal is reached on the way."""

from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from mineyard._util.jsonfiles import quote
from mineyard.datasets.goals import task_named
from mineyard.datasets.samples import Query
from mineyard.datasets.vocabulary import MAX_PLAN_STEPS, Plan, canonical_plan
from mineyard.planning.prerequisites import lacking
from mineyard.planning.simulation import EMPTY_CHESTS, PlanSimulation
from mineyard.sim.layout import records
from mineyard.sim.plan_executor.runs import OUT_OF_STEPS
from mineyard.skills.table import SKILLS, Skill

_SOUGHT = {
    "harvest_wood": "tree",
    "kill_animals_for_meat": "animal",
    "harvest_village_crops": "village field",
}


class Failure(NamedTuple):
    """Where and why a plan failed."""

    step: int | None
    """From 0. None where no step is to blame."""
    code: str
    message: str


class Execution(NamedTuple):
    """The result of running a plan: the chance that it works, its game time, and how it fails."""

    chance: float
    goal_chance: float
    """That the goal is reached before any step fails, which is all that an episode asks."""
    seconds: float | None
    """The mean game time to the goal, where it is reached."""
    failure: Failure | None
    """The commonest, where luck decides."""


def execute(query: Query, plan: Plan) -> Execution:
    """Runs a plan in the simulator from the query's state. Results are cached."""
    # Health and the hour change nothing in a world with no harm.
    return _execute(Query(*query[:5]), tuple(plan))


@lru_cache(maxsize=32768)
def _execute(query: Query, plan: Plan) -> Execution:
    if task_named(query.task) is None:
        return _refused("unknown_task", f"No task with a goal is named {quote(query.task)}.")
    if len(plan) > MAX_PLAN_STEPS:
        return _refused("too_long", f"It has {len(plan)} steps, and the limit is {MAX_PLAN_STEPS}.")
    known = tuple(takewhile(SKILLS.__contains__, canonical_plan(plan)))
    simulation = PlanSimulation(query)
    chance, goal_chance, seconds, *_ = simulation.odds(known)
    failure = None if chance == 1 else _failure(simulation, known, plan)
    if len(known) < len(plan):
        chance = 0
        if failure is None or failure.step is None:
            message = f"Step {len(known) + 1}, {quote(plan[len(known)])}, is no skill."
            failure = Failure(len(known), "unknown_step", message)
    return Execution(chance, goal_chance, seconds if goal_chance else None, failure)


def _refused(code: str, message: str) -> Execution:
    return Execution(0, 0, None, Failure(None, code, message))


def _failure(simulation: PlanSimulation, known: Plan, written: Plan) -> Failure:
    step = simulation.position
    if step == len(known):
        return Failure(
            None, "goal_missed", f"Every step runs, but none reaches the goal of {simulation.query.task}."
        )
    where = f"Step {step + 1}, {written[step]},"
    if simulation.result == OUT_OF_STEPS:
        return Failure(
            step, "too_long", f"{where} is past the task's {simulation.most_calls} calls of skills."
        )
    explain = _shortage if simulation.result == records.NOT_ALLOWED else _absence
    aside = ""
    if (won_at := simulation.won_at) is not None:
        aside = (
            f" The goal is reached at step {won_at + 1}." if won_at >= 0 else " The goal holds at the start."
        )
    return Failure(step, "step_fails", f"{where} fails: {explain(SKILLS[known[step]], simulation)}.{aside}")


def _shortage(skill: Skill, simulation: PlanSimulation) -> str:
    held = simulation.inventory
    missing = [
        f"{need} (it has {has})" if (has := need.held(held)) else str(need) for need in lacking(skill, held)
    ]
    if skill.procedure == "gather" and skill.level is not None and simulation.y_level > skill.level:
        missing.append(f"a depth of y {skill.level} or less (it is at y {simulation.y_level})")
    if not missing:
        return "there is nothing for it to make"
    return f"it needs {' and '.join(filter(None, [', '.join(missing[:-1]), missing[-1]]))}"


def _absence(skill: Skill, simulation: PlanSimulation) -> str:
    near = simulation.structures
    if skill.procedure == "loot":
        return "the chests have been emptied already" if near else "no structure is near"
    if skill.procedure == "disarm" and skill.structures[0] in near:
        return "the trap has been disarmed already"
    if skill.structures:
        return f"no {'structure' if skill.or_any else skill.structures[0].replace('_', ' ')} is near"
    sought = _SOUGHT.get(skill.name) or (*skill.blocks, *skill.mobs)[0].replace("_", " ")
    return f"no {sought} is in range at y {simulation.y_level} in the biome {simulation.biome}"


def next_steps(query: Query, prefix: Plan) -> tuple[str, ...]:
    """The skills that can run after the prefix with empty chests; none if the prefix fails.

    A step is repeated for the sake of later ones, so each is tried as the end of a plan.
    """
    return _next_steps(Query(*query[:5]), canonical_plan(prefix))


@lru_cache(maxsize=32768)
def _next_steps(query: Query, prefix: Plan) -> tuple[str, ...]:
    if task_named(query.task) is None or len(prefix) >= MAX_PLAN_STEPS or not SKILLS.keys() >= set(prefix):
        return ()
    simulation = PlanSimulation(query)
    return tuple(step for step in SKILLS if simulation.run((*prefix, step), EMPTY_CHESTS).completed)
