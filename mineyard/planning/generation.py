"""Writes samples whose paths are optimal."""

import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from mineyard._util.jsonfiles import quote
from mineyard._util.suggestions import did_you_mean
from mineyard.datasets.goals import task_named
from mineyard.datasets.samples import Query, Sample
from mineyard.datasets.vocabulary import BIOMES, TASKS, TIMES, Plan, canonical_task
from mineyard.errors import InputError
from mineyard.planning.execution import execute
from mineyard.planning.routes import fitting_structures, with_village
from mineyard.planning.search import best_plan, cost_of
from mineyard.planning.simulation import PlanSimulation
from mineyard.rules.constants import MAX_HEALTH
from mineyard.rules.files import read_rules

SOURCE = "generated"
_HEALTHS = (MAX_HEALTH, MAX_HEALTH, 16, 12, 8)
_ODDS_AND_ENDS = {
    **{"oak_log": 10, "oak_planks": 16, "stick": 6, "cobblestone": 20, "coal": 5, "torch": 10, "bread": 3},
    **{"raw_iron": 6, "iron_ingot": 8, "crafting_table": 1, "furnace": 1},
    **{"wooden_pickaxe": 1, "stone_pickaxe": 1, "iron_pickaxe": 1},
}
"""What a start may hold, and the most of each."""
_CONTEXTS_TRIED = 100


def _usual_level(biome: str) -> int:
    cave = read_rules("biomes")[biome].get("cave")
    return int(cave["cavernY"]) if cave else PlanSimulation(Query(TASKS[0], biome)).y_level


def contexts(tasks: Sequence[str] = TASKS) -> Iterator[Query]:
    """Yields a query for each task, empty-handed, in each biome: with no structure, and each that fits."""
    for biome in BIOMES:
        for structures in ((), *((name,) for name in fitting_structures(biome))):
            for task in tasks:
                yield Query(task, biome, tuple(sorted(with_village(structures))), _usual_level(biome))


def varied_queries(tasks: Sequence[str], dice: random.Random) -> Iterator[Query]:
    """Yields random queries without end.

    A third start empty-handed, a third with a few unrelated items, and a third part of the way.
    """
    while True:
        biome = dice.choice(BIOMES)
        fitting = fitting_structures(biome)
        structures = with_village(dice.sample(fitting, dice.choice((0, 0, 1, 1, 1, 2))))
        level = _usual_level(biome)
        level = level + dice.randint(-3, 6) if dice.random() < 0.7 else dice.randint(-58, level)
        query = Query(
            dice.choice(tasks),
            biome,
            tuple(sorted(structures)),
            level,
            (),
            dice.choice(_HEALTHS),
            dice.choice(TIMES),
        )
        start = dice.randrange(3)
        if start == 1:
            items = sorted(dice.sample(list(_ODDS_AND_ENDS), dice.randint(1, 4)))
            query = query._replace(inventory=tuple((i, dice.randint(1, _ODDS_AND_ENDS[i])) for i in items))
        yield _part_of_the_way(query, dice) if start == 2 else query


def _part_of_the_way(query: Query, dice: random.Random) -> Query:
    """Where an agent stands that has followed some of the best plan, and must plan again."""
    plan = best_plan(query) or ()
    if len(plan) < 2:
        return query
    simulation = PlanSimulation(query)
    simulation.run_until(plan, dice.randrange(1, len(plan)))
    return query._replace(
        biome=simulation.biome,
        structures=tuple(sorted(simulation.structures)),
        y_level=simulation.y_level,
        inventory=tuple(sorted(simulation.inventory.items())),
    )


def generate(count: int | None = None, seed: int = 0, tasks: Sequence[str] = TASKS) -> Iterator[Sample]:
    """Yields samples with optimal paths: `count` different ones, or else one for each of `contexts`."""
    tasks = [canonical_task(name) for name in dict.fromkeys(tasks)]
    for name in tasks:
        if task_named(name) is None:
            raise InputError(
                f"No bundled task with a goal is named {quote(name)}.{did_you_mean(name, TASKS)}"
            )
        if not any(map(best_plan, islice(contexts([name]), _CONTEXTS_TRIED))):
            raise InputError(f"No plan of skills is sure to reach the goal of {name}.")
    queries = contexts(tasks) if count is None else varied_queries(tasks, random.Random(seed))
    for number, (query, plan) in enumerate(islice(_solved(queries), count), 1):
        yield _sample(number, query, plan)


def _solved(queries: Iterable[Query]) -> Iterator[tuple[Query, Plan]]:
    seen: set[Query] = set()
    for query in queries:
        if query not in seen and (plan := best_plan(query)):
            seen.add(query)
            yield query, plan


def _sample(number: int, query: Query, plan: Plan) -> Sample:
    blind = best_plan(Query(query.task, inventory=query.inventory)) or ()
    simulation = PlanSimulation(query)
    if cost_of(simulation, blind) <= cost_of(simulation, plan):
        plan = blind
    seconds = simulation.run(plan).seconds
    steps = ", ".join(step.replace("_", " ") for step in plan)
    return Sample.answering(
        query,
        plan,
        id=number,
        reasoning_text=f"The quickest sure way takes about {seconds:.0f} s of game time: {steps}.",
        context_matters=plan != blind,
        context_explanation=_explanation(simulation, plan, blind),
        source=SOURCE,
    )


def _explanation(simulation: PlanSimulation, plan: Plan, blind: Plan) -> str:
    opening = "The plan for plains with no structure"
    if plan == blind:
        return f"{opening} is the best here too."
    outcome = execute(simulation.query, blind)
    if outcome.failure:
        return f"{opening} does not {'always ' * (outcome.chance > 0)}work here. {outcome.failure.message}"
    slow, quick = (simulation.run(steps).seconds for steps in (blind, plan))
    return f"{opening} takes {slow:.0f} s in {len(blind)} steps here, and this {quick:.0f} s in {len(plan)}."
