"""The words for each skill: a kind of verb, and what it acts on."""

import re


def _forms(verbs: str) -> str:
    """With the endings -s and -ing: `mine` is also `mines` and `mining`, and `dig` is `digging`."""
    return "|".join(f"{verb}(?:e?s)?|{verb.removesuffix('e')}{verb[-1]}?ing" for verb in verbs.split())


VERBS = {
    kind: re.compile(_forms(verbs))
    for kind, verbs in {
        "gather": "mine dig break collect gather harvest chop cut punch get obtain acquire "
        "extract pick take fell",
        "craft": "craft make create build construct forge convert turn combine saw",
        "smelt": "smelt cook melt refine roast",
        "go": "go head travel walk move navigate find locate search look visit enter explore reach approach "
        "swim return climb descend scan seek dig mine",
        "loot": "loot open search check raid empty",
        "kill": "kill hunt fight attack slay defeat slaughter combat clear",
        "eat": "eat consume",
        "place": "place put add install",
        "disarm": "avoid disarm disable defuse remove break",
        "milk": "milk",
    }.items()
}

_PIECES = ("helmet", "chestplate", "leggings", "boots")
_NO_PRODUCT = (
    r"(?! (?:pick|sword|axe|tool|shovel|hoe|armou?r|helmet|chest|legging|boot|level|nugget|brick|door))"
)
_ANIMALS = r"animals?|cows?|pigs?|sheep|chickens?|rabbits?|livestock|passive mobs?"
_MEATS = r"meats?|beef|pork(?:chops?)?|mutton|chicken|rabbit|steaks?"

# Of those that match, the one that starts first wins, and then the one that stands first here.
_OBJECTS = {
    "gather": {
        "harvest_wood": rf"(?:wood|logs?|trees?|timber)\b{_NO_PRODUCT}(?! planks?)",
        "mine_stone": rf"(?:cobble(?:stone)?s?|stones?|deepslate)\b{_NO_PRODUCT}",
        "mine_iron": rf"iron\b{_NO_PRODUCT}(?! ingot)",
        "mine_coal": r"coal",
        "mine_gold_ore": rf"gold\b{_NO_PRODUCT}(?! ingot)",
        "mine_diamond": rf"diamonds?\b{_NO_PRODUCT}",
        "harvest_village_crops": r"crops?|carrots?|potato(?:es)?|wheat",
        "harvest_melons_from_ground": r"melons?",
        "harvest_sweet_berries_from_bushes": r"berr(?:y|ies)",
        "kill_animals_for_meat": r"(?:raw )?meat",
    },
    "craft": {
        "craft_crafting_table": r"(?:crafting |work ?)(?:table|bench)",
        "craft_stone_pickaxe": r"(?:cobble)?stone pick(?:axe)?s?",
        "craft_iron_pickaxe": r"iron pick(?:axe)?s?",
        "craft_diamond_pickaxe": r"diamond pick(?:axe)?s?",
        "craft_wooden_pickaxe": r"wood(?:en)? pick(?:axe)?s?",
        **{f"craft_{m}_{piece}": f"{m} {piece}" for m in ("iron", "diamond") for piece in _PIECES},
        "craft_iron_armor_set": r"(?<!leather )(?<!diamond )(?<!gold )(?<!golden )(?:iron )?armou?r",
        "craft_planks": r"planks?",
        "craft_sticks": r"sticks?",
        "craft_furnace": r"furnaces?",
        "craft_torch": r"torch(?:es)?",
        "craft_sword": r"swords?",
        "craft_and_place_door": r"doors?",
        "build_walls_and_roof": r"walls?|roof|shelter|house|hut",
        "smelt_iron": r"iron ingots?",
        "smelt_gold": r"gold ingots?",
    },
    "smelt": {"smelt_iron": r"iron", "smelt_gold": r"gold", "cook_meat": rf"{_MEATS}|food"},
    "go": {
        "dig_to_diamond_level": r"diamond (?:level|layer|depth)|y[ =:]*(?:level[ =:]*)?(?:-|minus )5\d",
        "dig_to_gold_level": r"gold (?:level|layer|depth)|y[ =:]*(?:level[ =:]*)?(?:-|minus )1\d",
        "return_to_surface": r"to (?:the )?surface|above ground",
        "find_blacksmith": r"blacksmith(?:'s)?|weaponsmith",
        "go_to_village": r"villages?",
        "navigate_to_mineshaft": r"mine ?shafts?",
        "go_to_ruined_portal": r"(?<!nether )portal",
        "go_to_desert_temple": r"desert (?:temple|pyramid)|pyramid",
        "go_to_jungle_temple": r"jungle (?:temple|pyramid)",
        "swim_to_shipwreck": r"shipwrecks?",
        "go_to_igloo": r"igloos?",
        "navigate_to_structure": r"dungeon|stronghold|outpost",
        "explore_cave": r"caves?|caverns?|ravines?",
        "search_for_animals": _ANIMALS,
        "explore": r"(?:another|different|other|new|nearby \w+) biome|mainland|biome edge",
    },
    "loot": {
        "loot_blacksmith_chest": r"(?:blacksmith|village)(?:'s)? chests?",
        "search_mineshaft_chests": r"(?:mine ?shaft|minecart) chests?",
        "loot_portal_chest": r"portal(?:'s)? chests?",
        "loot_supply_chest": r"chests?",
    },
    "kill": {
        "kill_animals_for_meat": _ANIMALS,
        "combat_mob": r"zombies?|skeletons?|spiders?|creepers?|pillagers?|monsters?|mobs?|enemies",
    },
    "eat": {"eat_food": r"^"},
    "place": {
        "place_crafting_table": r"crafting table",
        "place_torches": r"torch(?:es)?",
        "craft_and_place_door": r"doors?",
        "build_walls_and_roof": r"walls?|roof",
    },
    "disarm": {"avoid_tnt_trap": r"tnt|pressure plate"},
    "milk": {"milk_mooshroom_with_bowl": r"mooshrooms?"},
}
OBJECTS = {
    kind: {skill: re.compile(rf"(?<!\w)(?:{words})(?:(?<=\w)\b|(?<!\w))") for skill, words in skills.items()}
    for kind, skills in _OBJECTS.items()
}
