from itertools import product

import pytest

from mineyard.datasets.files import read_dataset
from mineyard.datasets.mapping import map_steps, unknown_steps
from mineyard.planning.checking import check_dataset, check_sample
from mineyard.planning.execution import execute
from mineyard.planning.prerequisites import nodes_of
from mineyard.planning.repair import propose_repair
from mineyard.skills.table import SKILLS
from tests.support.samples import IRON, STONE, WOODEN, sample


@pytest.mark.parametrize(
    ("one", "code", "words"),
    [
        (sample(biome="forrest"), "unknown_biome", "Did you mean forest?"),
        (sample(near=("vilage",)), "unknown_structure", "Did you mean village?"),
        (sample(task="obtain_wood_pickaxe"), "unknown_task", "Did you mean obtain_wooden_pickaxe?"),
        (sample(inventory={"oak_logs": 1}), "unknown_item", "Did you mean oak_log?"),
        (sample(f"{WOODEN} mine_stoen"), "unknown_step", "Did you mean mine_stone?"),
        (sample(near=("igloo",)), "unlikely_pair", "igloo"),
        (sample(health=0), "bad_value", "health is 0"),
        (sample(y_level=400), "bad_value", "y_level is 400"),
        (sample(time_of_day="teatime"), "bad_value", "teatime"),
        (sample(near=("none", "village")), "bad_value", "both none"),
        (sample(""), "goal_missed", "obtain_wooden_pickaxe"),
        (sample("loot_blacksmith_chest", "obtain_armor", ("blacksmith",)), "needs_luck", "% of the time"),
    ],
)
def test_each_flaw_is_one_finding(one, code, words):
    (finding,) = check_sample(one).findings
    assert finding.code == code
    assert words in finding.message


def test_the_games_own_names_are_no_flaw():
    assert check_sample(sample(STONE, "stone_pickaxe", biome="birch_forest")) == (1, ())


def test_order_is_transitive_and_spares_what_is_at_hand():
    def misplaced(path, **state):
        return [f.step for f in check_sample(sample(path, **state)).findings if f.code == "order"]

    assert misplaced("mine_diamond harvest_wood") == [0]
    assert misplaced("mine_diamond harvest_wood", inventory={"diamond_pickaxe": 1}) == []
    assert misplaced(f"{IRON} harvest_wood mine_coal craft_crafting_table") == []
    assert nodes_of("craft_planks_and_sticks") == ("planks", "sticks")


def diff(one):
    marks = {"keep": "", "add": "+", "remove": "-"}
    return " ".join(marks[op] + step for op, step in propose_repair(one).edits)


@pytest.mark.parametrize(
    ("one", "expected"),
    [
        (sample(WOODEN, "obtain_stone_pickaxe"), f"{WOODEN} +mine_stone +craft_stone_pickaxe"),
        (sample(WOODEN, biome="ocean"), f"+explore {WOODEN}"),
        (sample(f"go_to_igloo {WOODEN}"), f"-go_to_igloo {WOODEN}"),
        (
            sample("harvest_wood craft_crafting_table craft_planks_and_sticks craft_wooden_pickaxe"),
            "harvest_wood -craft_crafting_table craft_planks_and_sticks +craft_crafting_table "
            "craft_wooden_pickaxe",
        ),
        (
            sample("chop_trees craft_crafting_table craft_wooden_pickaxe"),
            "-chop_trees +harvest_wood +craft_planks_and_sticks craft_crafting_table craft_wooden_pickaxe",
        ),
        (
            sample("mine_diamonds", "obtain_diamond", inventory={"iron_pickaxe": 1}),
            "+dig_to_diamond_level mine_diamonds",
        ),
    ],
)
def test_a_repair_sorts_adds_and_removes_only_what_cannot_run(one, expected):
    assert diff(one) == expected
    assert propose_repair(one).sample.source == "original+repaired"
    assert propose_repair(propose_repair(one).sample) is None


@pytest.mark.parametrize("gap", range(10))
def test_one_missing_step_is_mended_with_one(gap):
    path = IRON.split()
    del path[gap]
    repair = propose_repair(sample(" ".join(path), "obtain_iron_pickaxe"))
    assert (len(repair.sample.reasoning_path), repair.chance) == (10, 1)


def test_the_reference_dataset(reference):
    verdicts = dict(zip((one.id for one in reference), check_dataset(reference), strict=True))
    assert [verdicts[number] for number in range(1, 6)] == [(1, ())] * 5
    assert "a crafting table" in verdicts[6].findings[0].message
    assert "an iron pickaxe" in verdicts[15].findings[0].message
    assert sum(verdict.chance > 0 for verdict in verdicts.values()) == 100


def test_every_repair_of_the_reference_works_and_none_could_be_one_added_step(reference):
    for one in reference[::5]:
        repair = propose_repair(one)
        assert check_sample(repair.sample if repair else one).chance == 1
        if repair and len(repair.sample.plan) == len(one.plan) + 2 and one.id % 20 == 1:
            for place, step in product(range(len(one.plan) + 1), SKILLS):
                assert execute(one.query, (*one.plan[:place], step, *one.plan[place:])).chance < 1


def test_unknown_names_are_listed_and_mapped(hrl):
    samples = read_dataset(hrl / "reasoning_paths.json")
    unknown = {step.name: step.suggestion for step in unknown_steps(samples)}
    assert unknown["harvest_jungle_wood"] == ("harvest_wood",)
    assert unknown["dig_down_to_y_minus_59"] == ("dig_to_diamond_level",)
    assert unknown["no_urgent_shelter_needed"] == ()
    mapped = [map_steps(one, unknown) for one in samples]
    assert unknown_steps(mapped) == []
    assert {one.source for one in mapped} == {None, "unknown+mapped"}
