import pytest

from mineyard.datasets.matching import match_answer, match_step
from mineyard.skills.table import SKILLS


@pytest.mark.parametrize(
    ("text", "skills"),
    [
        ("Mine 3 iron ore", "mine_iron"),
        ("Start by punching a few trees", "harvest_wood"),
        ("**Mine stone**: You will craft a furnace with it.", "mine_stone"),
        ("**Gather materials**: Chop some oak logs. Smelt iron later.", "harvest_wood"),
        ("Use the stone pickaxe to mine iron", "mine_iron"),
        ("Mine cobblestone to craft a furnace", "mine_stone"),
        ("Craft a stone pickaxe using 3 cobblestone and 2 sticks", "craft_stone_pickaxe"),
        ("Craft a pickaxe from 3 iron ingots", "craft_iron_pickaxe"),
        ("Turn the logs into planks", "craft_planks"),
        ("Make a crafting table and a furnace", "craft_crafting_table craft_furnace"),
        ("Mine gold, then smelt the gold", "mine_gold_ore smelt_gold"),
        ("Once you have mined iron, build a furnace", "craft_furnace"),
        ("Dig down to Y=-59", "dig_to_diamond_level"),
        ("Kill a cow or a zombie", "kill_animals_for_meat"),
        ("Avoid the TNT trap", "avoid_tnt_trap"),
        ("Do not mine iron, but mine coal", "mine_coal"),
        ("Mine coal instead of mining iron", "mine_coal"),
        ("Mine coal, not iron", "mine_coal"),
        ("`mine_iron_ore`", "mine_iron"),
        ("Craft at least 4 planks", "craft_planks"),
        ("Craft up to 4 torches", "craft_torch"),
        ("**Mine iron**: Do not forget your pickaxe.", "mine_iron"),
        ("Mine iron (skip this if you have some)", "mine_iron"),
        ("Mine iron, as caves should be avoided", "mine_iron"),
        ("**Mine iron**: Do not do this, loot the chest", ""),
        ("Mine iron: not needed here", ""),
        ("Mine iron (skip this)", ""),
        ("mine_iron - this step isn't necessary", ""),
        ("Mining iron is not recommended", ""),
        ("Mining iron should be avoided", ""),
        ("Do not mine iron", ""),
        ("Don\u2019t mine iron or smelt gold", ""),
        ("Never craft a furnace, mine coal or cook meat", ""),
        ("There is no need to mine iron", ""),
        ("Avoid mining iron", ""),
        ("Skip mine_iron", ""),
        ("Mining iron is not needed", ""),
        ("**Do not mine iron**: Mining iron takes long.", ""),
        ("Coal is required for crafting an iron ingot", ""),
        ("Obtain a stone pickaxe", ""),
        ("Nearby structures: village, mineshaft", ""),
        ("Place the coal on a crafting table", ""),
    ],
)
def test_a_step_counts_by_what_it_says_to_do(text, skills):
    assert match_step(text) == tuple(skills.split())


def test_each_skill_is_matched_by_its_name_with_or_without_underscores():
    for name in SKILLS:
        assert (
            match_answer(f"1. {name}").plan
            == match_answer(f"- {name.replace('_', ' ').title()}.").plan
            == (name,)
        )


def test_only_the_list_of_an_answer_is_its_plan():
    text = """Here is how to craft a furnace:

    1. Find a tree
    2. Chop the tree
    3. Collect the logs
    4. **Prepare**:
       - Craft planks
    5. Craft sticks

Note: you could mine diamonds."""
    assert match_answer(text) == (("harvest_wood", "craft_planks_and_sticks"), 5, 1)


def test_a_plan_may_be_one_line():
    expected = ("harvest_wood", "mine_stone", "craft_furnace")
    for text in (", ".join(expected), " -> ".join(expected), "1. Chop wood 2. Mine stone 3. Craft a furnace"):
        assert match_answer(text).plan == expected
    assert match_answer('["harvest_wood", "mine_stone", "craft_furnace"]').plan == expected


def test_an_echo_of_the_prompt_is_no_plan():
    prompt = "Task: craft furnace\n- Nearby structures: village"
    assert match_answer(prompt, prompt).plan == ()


@pytest.mark.parametrize(
    "text",
    [
        "<think>\n1. Mine iron\n" + "Hm. " * 5000 + "</think>\n1. Chop wood",
        "1. Mine iron\n</think>\n1. Chop wood",
        "1. Chop wood\n<think>\n2. Mine iron",
    ],
    ids=["long", "never opened", "never closed"],
)
def test_a_thought_is_no_plan(text):
    assert match_answer(text) == (("harvest_wood",), 1, 0)
