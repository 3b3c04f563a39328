import json
from pathlib import Path

import pytest

from mineyard.core.observation import Landmark, Sighting
from mineyard.skills.demand import demand
from mineyard.skills.mask import allowed_skills
from mineyard.skills.table import SKILLS, find_skill
from tests.support.scenes import Scene


@pytest.fixture(scope="module")
def at_spawn(world):
    return Scene(world).session.observe()


def test_ids_count_up_and_never_move():
    assert [skill.id for skill in SKILLS.values()] == list(range(len(SKILLS)))
    anchors = {0: "idle", 11: "mine_iron", 19: "dig_to_diamond_level", 27: "clear_junk", 28: "craft_torch"}
    anchors |= {43: "go_to_village", 58: "combat_mob", 59: "craft_planks_and_sticks", 61: "craft_sword"}
    assert {number: find_skill(str(number)).name for number in anchors} == anchors


def test_every_step_of_the_reference_dataset_is_a_skill(shared_data):
    samples = json.loads((shared_data / "hrl" / "dataset_final.json").read_text())
    names = {name for sample in samples for name in sample["reasoning_path"]}
    assert len(names) > 40
    assert [name for name in names if find_skill(name) is None] == []


TABLE_AT = {"name": "crafting_table", "x": 0, "y": 0, "z": 0, "exposed": True}
PICKAXE_PARTS = {"oak_planks": 2, "birch_planks": 1, "stick": 2}


@pytest.mark.parametrize(
    ("skill", "without", "added"),
    [
        ("mine_iron", {"inventory": {"wooden_pickaxe": 1}}, {"inventory": {"stone_pickaxe": 1}}),
        ("craft_sticks", {"inventory": {"oak_planks": 1}}, {"inventory": {"oak_planks": 2}}),
        (
            "craft_wooden_pickaxe",
            {"inventory": PICKAXE_PARTS, "radar": [Sighting(**TABLE_AT, distance=17)]},
            {"radar": [Sighting(**TABLE_AT, distance=16)]},
        ),
        (
            "smelt_iron",
            {"inventory": {"raw_iron": 1, "furnace": 1}},
            {"inventory": {"raw_iron": 1, "furnace": 1, "oak_log": 1}},
        ),
        ("eat_food", {"inventory": {"bread": 1}}, {"food": 19}),
        ("clear_junk", {"used_slots": 26}, {"used_slots": 27}),
        ("return_to_surface", {}, {"surface_y": 200}),
        ("build_walls_and_roof", {"inventory": {"dirt": 13}}, {"inventory": {"dirt": 13, "oak_planks": 1}}),
    ],
)
def test_the_mask_opens_on_the_last_thing_needed(at_spawn, skill, without, added):
    assert skill not in allowed_skills(at_spawn.model_copy(update=without))
    assert skill in allowed_skills(at_spawn.model_copy(update=without | added))


def test_diamonds_are_masked_by_depth(at_spawn):
    ready = at_spawn.model_copy(update={"inventory": {"iron_pickaxe": 1}})
    deep = ready.model_copy(update={"position": ready.position.model_copy(update={"y": -59})})
    assert {"mine_diamond", "dig_to_diamond_level"} & {*allowed_skills(ready)} == {"dig_to_diamond_level"}
    assert {"mine_diamond", "dig_to_diamond_level"} & {*allowed_skills(deep)} == {"mine_diamond"}


def test_the_mask_gives_no_context_away(at_spawn):
    context = {
        "biome": "desert",
        "radar": [],
        "mobs": [],
        "structures": [Landmark(name="igloo", x=0, z=0, distance=9)],
    }
    assert allowed_skills(at_spawn.model_copy(update=context)) == allowed_skills(at_spawn)


@pytest.mark.parametrize(
    ("plan", "goal", "owned", "resource", "amount"),
    [
        (
            "harvest_wood craft_planks craft_sticks craft_crafting_table craft_wooden_pickaxe",
            {},
            {},
            "wood_log",
            3,
        ),
        ("mine_stone craft_stone_pickaxe mine_iron craft_furnace", {}, {}, "stone", 11),
        ("mine_iron smelt_iron craft_iron_armor_set", {}, {}, "iron_ore", 24),
        ("mine_iron smelt_iron craft_iron_pickaxe", {}, {"iron_ingot": 2}, "iron_ore", 1),
        ("mine_coal smelt_iron", {"iron_ingot": 9}, {}, "coal", 2),
        ("craft_planks smelt_iron", {"iron_ingot": 9}, {}, "planks", 7),  # two fires
        ("harvest_wood", {"oak_log": 7}, {}, "wood_log", 7),
    ],
)
def test_demand_follows_the_recipes_backward(plan, goal, owned, resource, amount):
    assert demand([SKILLS[name] for name in plan.split()], goal, owned)[resource] == amount


def test_the_manual_lists_each_skill():
    manual = (Path(__file__).parents[2] / "docs/reference/skills.md").read_text()
    assert [
        s.name for s in SKILLS.values() if f"| {s.id} | `{s.name}` | {s.description} |" not in manual
    ] == []
