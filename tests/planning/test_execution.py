import random

import numpy as np
import pytest

from benchmarks.checker import play, staged
from mineyard.core.actions import Action
from mineyard.datasets.samples import Query
from mineyard.datasets.vocabulary import TASKS
from mineyard.planning.execution import execute, next_steps
from mineyard.planning.generation import varied_queries
from mineyard.planning.search import best_plan
from mineyard.planning.simulation import PlanSimulation, calibration
from mineyard.sim.world import SimWorld
from mineyard.skills.executor import PlanExecutor
from mineyard.skills.table import SKILLS
from tests.support.samples import IRON, STONE, WOODEN, sample


def run(*arguments, **fields):
    one = sample(*arguments, **fields)
    return execute(one.query, one.reasoning_path)


@pytest.mark.parametrize(
    ("path", "task", "state"),
    [
        (IRON, "obtain_iron_pickaxe", {}),
        (f"{STONE} mine_iron craft_furnace smelt_iron craft_iron_armor_set", "obtain_iron_armor", {}),
        (f"explore {WOODEN}", "obtain_wooden_pickaxe", {"biome": "desert"}),
        (f"return_to_surface {WOODEN}", "obtain_wooden_pickaxe", {"y_level": -50}),
        (f"return_to_surface combat_mob {WOODEN}", "obtain_wooden_pickaxe", {}),
        ("kill_animals_for_meat eat_food", "obtain_food", {}),
        ("go_to_village harvest_village_crops", "obtain_food", {"near": ("village",)}),
        ("mine_diamonds", "obtain_diamond", {"y_level": -50, "inventory": {"iron_pickaxe": 1}}),
        (f"{IRON} mine_iron", "smelt_iron", {}),
        ("craft_wooden_pickaxe", "obtain_wooden_pickaxe", {"inventory": {"wooden_pickaxe": 1}}),
    ],
)
def test_these_work(path, task, state):
    outcome = run(path, task, **state)
    assert (outcome.chance, outcome.failure) == (1, None)


@pytest.mark.parametrize(
    ("path", "task", "state", "step", "reason"),
    [
        (WOODEN.replace("_and_sticks", ""), "obtain_wooden_pickaxe", {}, 3, "it needs 2 sticks."),
        (f"{WOODEN} mine_iron", "smelt_iron", {}, 4, "a stone pickaxe or better"),
        (f"{IRON} mine_diamond", "obtain_diamond", {}, 10, "a depth of y 16 or less"),
        (WOODEN, "obtain_wooden_pickaxe", {"biome": "desert"}, 0, "no tree is in range"),
        ("go_to_igloo", "obtain_food", {"near": ("village",)}, 0, "no igloo is near"),
        ("eat_food", "obtain_food", {}, 0, "something to eat"),
        (
            "craft_furnace",
            "craft_furnace",
            {"inventory": {"cobblestone": 5}},
            0,
            "(it has 5) and a crafting table",
        ),
        ("kill_animals_for_meat cook_meat", "obtain_food", {}, 1, "The goal is reached at step 1."),
        ("eat_food", "obtain_food", {"inventory": {"bread": 2}}, None, "none reaches the goal"),
        (WOODEN, "obtain_stone_pickaxe", {}, None, "none reaches the goal"),
        ("idle " * 12 + WOODEN, "obtain_wooden_pickaxe", {}, 15, "past the task's 15 calls"),
        (f"{WOODEN} dance", "obtain_wooden_pickaxe", {}, 4, '"dance", is no skill'),
        (WOODEN, "dance", {}, None, "No task"),
    ],
)
def test_the_first_step_that_fails_is_named_with_its_cause(path, task, state, step, reason):
    outcome = run(path, task, **state)
    assert (outcome.chance, outcome.failure.step) == (0, step)
    assert reason in outcome.failure.message


def test_a_path_that_needs_loot_has_the_chests_odds():
    outcome = run("loot_blacksmith_chest craft_iron_pickaxe", "obtain_iron_pickaxe", near=("blacksmith",))
    # Three to eight rolls, each of which gives the pickaxe 5 times in 94.
    assert outcome.chance == pytest.approx(1 - np.mean((1 - 5 / 94) ** np.arange(3, 9)), abs=0.06)
    assert outcome.failure.step == 1
    sure = run(f"loot_blacksmith_chest {IRON}", "obtain_iron_pickaxe", near=("blacksmith",))
    assert sure.chance == 1
    assert sure.seconds > outcome.seconds


def test_next_steps_are_those_that_run():
    query, prefix = Query("obtain_gold", "desert", ("blacksmith",)), ("loot_blacksmith_chest",)
    sure = set(next_steps(query, prefix))
    assert {"explore", "go_to_village"} <= sure
    assert sure.isdisjoint({"harvest_wood", "mine_stone", "loot_supply_chest", "go_to_igloo"})
    assert next_steps(query, ("harvest_wood",)) == ()


def test_the_compiled_executor_does_what_the_live_one_does():
    dice, world = random.Random(0), SimWorld(calibration())
    # The checker has its own way to explore, and its own dice.
    fillers = [name for name, s in SKILLS.items() if s.procedure not in ("explore", "loot", "hunt", "use")]
    queries = varied_queries(TASKS, dice)
    endings = []
    while len(endings) < 120:
        query = next(queries)._replace(structures=(), biome="forest")
        plan = [step for step in best_plan(query) if step in fillers and dice.random() < 0.95]
        for _ in range(dice.randrange(3)):
            plan.insert(dice.randint(len(plan) // 2, len(plan)), dice.choice(fillers + plan * 4))
        task, simulation = staged(query), PlanSimulation(query)
        simulation.run(tuple(plan))
        session, executor = world.begin(task, 0), PlanExecutor([SKILLS[step] for step in plan], task.success)
        last = None
        while skill := executor.next_skill(session.observe(), last):
            last = session.perform(Action(tool=skill.name)).outcome
        held = session.state().inventory
        assert executor.position == simulation.position, (query, plan)
        assert held == {item: count for item, count in simulation.inventory.items() if item in held}, plan
        endings.append(executor.failure is None)
    assert 30 < sum(endings) < 90


@pytest.mark.parametrize(
    "one",
    [
        sample(f"return_to_surface explore {WOODEN} craft_crafting_table", biome="desert"),
        sample(
            "craft_stone_pickaxe", "obtain_stone_pickaxe", inventory={"cobblestone": 3, "crafting_table": 1}
        ),
    ],
    ids=["works", "fails"],
)
def test_the_pair_agrees(world, one):
    assert (play(world, one, seed=1) is None) == (execute(one.query, one.plan).chance == 1)
