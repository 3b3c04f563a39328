"""A scene for each skill in which its full preconditions hold, and the effect that the server must show."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from mineyard.core.actions import Action, Outcome
from mineyard.core.observation import Observation
from mineyard.core.state import State
from mineyard.rules.resources import count_resources
from mineyard.skills.session import SkillSession
from mineyard.skills.table import SKILLS
from mineyard.tasks import parse_task
from mineyard.worlds.minecraft import MinecraftWorld

Effect = Callable[[State, State, Observation], bool]


@dataclass(frozen=True)
class Trial:
    effect: Effect
    give: dict[str, int] = field(default_factory=dict)
    setup: dict[str, Any] = field(default_factory=dict)
    before: tuple[str, ...] = ()
    """Skills that bring the preconditions about."""


def _owned(state: State) -> Counter[str]:
    return count_resources(Counter(state.inventory) + Counter(state.worn))


def gains(*resources: str, least: int = 1) -> Effect:
    return lambda before, after, _: sum((_owned(after) - _owned(before))[name] for name in resources) >= least


def at(place: str) -> Effect:
    return lambda _, after, __: place in after.places


def _looted(before: State, after: State, _: Observation) -> bool:
    return bool((_owned(after) - _owned(before)).keys() - {"dirt", "stone", "sand", "sandstone", "gravel"})


def _summoned(entity: str) -> dict[str, Any]:
    return {"summon": [{"entity": entity, "offset": [5, 0, 5]}]}


def _near(structure: str, biome: str = "plains") -> dict[str, Any]:
    return {"biome": biome, "structures": [structure]}


TABLE = {"crafting_table": 1}
PICK = {"iron_pickaxe": 1}
_JUNK = ("granite", "diorite", "andesite", "tuff", "gravel", "flint", "wheat_seeds", "rotten_flesh", "bone")
_PIECES = ("helmet", "chestplate", "leggings", "boots")

TRIALS: dict[str, Trial] = {
    "idle": Trial(lambda before, after, _: after.tick - before.tick >= 300),
    "harvest_wood": Trial(gains("wood_log", least=3)),
    "mine_stone": Trial(gains("stone", least=8), {"wooden_pickaxe": 1}),
    "craft_planks": Trial(gains("planks", least=12), {"oak_log": 2, "birch_log": 2}),
    "craft_sticks": Trial(gains("stick", least=4), {"oak_planks": 2}),
    "craft_crafting_table": Trial(gains("crafting_table"), {"oak_planks": 4}),
    "craft_wooden_pickaxe": Trial(gains("wooden_pickaxe"), {"oak_planks": 3, "stick": 2, **TABLE}),
    "craft_stone_pickaxe": Trial(
        gains("stone_pickaxe"), {"cobblestone": 3, "stick": 2, **TABLE}, {"y_level": 30}
    ),
    "eat_food": Trial(lambda _, after, __: after.food == 20, {"bread": 4}, {"food": 6}),
    "explore": Trial(lambda before, after, _: abs(after.position.x - before.position.x) > 56),
    "place_crafting_table": Trial(lambda _, __, seen: seen.nearest("crafting_table") is not None, TABLE),
    "mine_iron": Trial(gains("iron_ore"), {"stone_pickaxe": 1}),
    "smelt_iron": Trial(
        gains("iron_ingot", least=8), {"raw_iron": 6, "iron_ore": 3, "coal": 2, "furnace": 1}
    ),
    "craft_furnace": Trial(gains("furnace"), {"cobblestone": 8, **TABLE}),
    "craft_iron_pickaxe": Trial(gains("iron_pickaxe"), {"iron_ingot": 3, "stick": 2, **TABLE}),
    **{f"craft_iron_{piece}": Trial(gains(f"iron_{piece}"), {"iron_ingot": 8, **TABLE}) for piece in _PIECES},
    "dig_to_diamond_level": Trial(lambda _, after, __: abs(after.position.y + 59) <= 4, PICK),
    "return_to_surface": Trial(lambda _, __, seen: seen.depth <= 1, PICK, {"y_level": 20}),
    "mine_diamond": Trial(gains("diamond"), PICK, {"y_level": -52}),
    "craft_diamond_pickaxe": Trial(gains("diamond_pickaxe"), {"diamond": 3, "stick": 2, **TABLE}),
    **{
        f"craft_diamond_{piece}": Trial(gains(f"diamond_{piece}"), {"diamond": 8, **TABLE})
        for piece in _PIECES
    },
    "clear_junk": Trial(
        lambda _, after, seen: seen.used_slots < 9 and {"wooden_hoe", "diamond"} <= after.inventory.keys(),
        {**dict.fromkeys(_JUNK, 3 * 64), "wooden_hoe": 1, "diamond": 1, **PICK},
        {"y_level": 30},
    ),
    "craft_torch": Trial(gains("torch", least=4), {"charcoal": 1, "stick": 1}),
    "mine_coal": Trial(gains("coal"), {"wooden_pickaxe": 1}),
    "dig_to_gold_level": Trial(lambda _, after, __: abs(after.position.y + 16) <= 4, PICK),
    "mine_gold_ore": Trial(gains("gold_ore"), PICK, {"y_level": -16}),
    "smelt_gold": Trial(gains("gold_ingot", least=3), {"raw_gold": 3, "oak_planks": 2, "furnace": 1, **PICK}),
    "search_for_animals": Trial(lambda _, __, seen: any(mob.distance < 12 for mob in seen.mobs)),
    "kill_animals_for_meat": Trial(gains("raw_meat")),
    "cook_meat": Trial(gains("cooked_meat", least=3), {"beef": 2, "mutton": 1, "oak_log": 3, "furnace": 1}),
    "harvest_village_crops": Trial(
        gains("carrot", "potato", least=3), {}, _near("village"), ("go_to_village",)
    ),
    "harvest_melons_from_ground": Trial(gains("melon_slice", least=3), {}, {"biome": "jungle"}),
    "harvest_sweet_berries_from_bushes": Trial(gains("sweet_berries"), {}, {"biome": "taiga"}),
    "milk_mooshroom_with_bowl": Trial(
        gains("mushroom_stew"), {"oak_planks": 3, **TABLE}, {"biome": "mushroom_island"}
    ),
    "build_walls_and_roof": Trial(lambda _, after, __: after.sheltered, {"oak_planks": 14}, {}, ("explore",)),
    "craft_and_place_door": Trial(
        lambda _, after, seen: after.sheltered and "oak_door" in seen.adjacent.values(),
        {"oak_planks": 6, "dirt": 14, **TABLE},
        before=("build_walls_and_roof",),
    ),
    "place_torches": Trial(lambda _, __, seen: "torch" in seen.adjacent.values(), {"torch": 1}),
    "go_to_village": Trial(at("village"), {}, _near("village")),
    "find_blacksmith": Trial(at("blacksmith"), {}, _near("blacksmith", "savanna")),
    "loot_blacksmith_chest": Trial(_looted, {}, _near("blacksmith"), ("find_blacksmith",)),
    "navigate_to_mineshaft": Trial(at("mineshaft"), PICK, _near("mineshaft")),
    "search_mineshaft_chests": Trial(_looted, PICK, _near("mineshaft", "mesa"), ("navigate_to_mineshaft",)),
    "go_to_ruined_portal": Trial(at("ruined_portal"), {}, _near("ruined_portal", "swamp")),
    "loot_portal_chest": Trial(_looted, {}, _near("ruined_portal", "mountains")),
    "go_to_desert_temple": Trial(at("desert_temple"), {}, _near("desert_temple", "desert")),
    "avoid_tnt_trap": Trial(
        lambda _, after, seen: not seen.nearest("stone_pressure_plate") and after.health == 20,
        setup=_near("desert_temple", "desert"),
        before=("go_to_desert_temple",),
    ),
    "go_to_jungle_temple": Trial(at("jungle_temple"), {}, _near("jungle_temple", "jungle")),
    "swim_to_shipwreck": Trial(at("shipwreck"), {}, _near("shipwreck", "ocean")),
    "loot_supply_chest": Trial(_looted, {}, _near("shipwreck", "ocean"), ("swim_to_shipwreck",)),
    "go_to_igloo": Trial(at("igloo"), {}, _near("igloo", "ice_spikes")),
    "navigate_to_structure": Trial(at("dungeon"), PICK, _near("dungeon", "dark_forest")),
    "explore_cave": Trial(at("cave"), PICK),
    "combat_mob": Trial(
        lambda _, after, __: after.killed_entities == {"zombie": 1},
        {"stone_sword": 1},
        {"time": "midnight", **_summoned("zombie")},
    ),
    "craft_planks_and_sticks": Trial(gains("planks", "stick", least=14), {"oak_log": 3}),
    "craft_iron_armor_set": Trial(lambda _, after, __: len(after.worn) == 4, {"iron_ingot": 24, **TABLE}),
    "craft_sword": Trial(gains("iron_sword"), {"iron_ingot": 2, "cobblestone": 2, "stick": 1, **TABLE}),
}


def attempt(world: MinecraftWorld, skill: str, seed: int) -> tuple[bool, Outcome]:
    """Whether the skill reported success and had its effect."""
    trial = TRIALS[skill]
    setup = {
        "gamerules": {"doDaylightCycle": False, "doMobSpawning": False},
        "give": [{"item": item, "count": count} for item, count in trial.give.items()],
        **trial.setup,
    }
    task = parse_task({"id": "trial", "goal": SKILLS[skill].description, "setup": setup}, skill)
    session = SkillSession(world.begin(task, seed))
    for earlier in trial.before:
        session.perform(Action(tool=earlier))
    before = session.state()
    outcome = session.perform(Action(tool=skill)).outcome
    return outcome.ok and trial.effect(before, session.state(), session.observe()), outcome
