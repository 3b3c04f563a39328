import pytest

from mineyard.core.actions import Action, Call, Outcome
from mineyard.core.state import State
from mineyard.scoring import achieved_milestones, score_trace
from mineyard.tasks import bundled_tasks, load_task, parse_task
from tests.support.traces import START, Story

LOG = {"block_type": "oak_log"}


def score(story):
    return score_trace(story.trace())


def at(x):
    return {"x": x, "y": 64, "z": 0.5}


def test_a_worked_example():
    story = (
        Story()
        .do("craft", {"item": "oak_planks"}, "missing_ingredient")
        .do("craft", {"item": "oak_planks"}, "missing_ingredient")
        .do("mine_block", LOG, "no_path")
        .do("mine_block", LOG, inventory={"oak_log": 1})
        .do("craft", {"item": "oak_planks"}, inventory={"oak_planks": 4})
        .do("look_around")
        .do("look_around")
        .do("stop")
    )
    assert score(story).model_dump() == {
        "success": False,
        "score": 0.222,  # 2/7 * (1 + (1/3 + 6/8 + 1/2 + 5/8) / 4) / 2
        "minebench_score": 0.419,
        "capabilities": {
            "completion": 0.286,
            "planning": 0.333,
            "tool_use": 0.75,
            "adaptation": 0.5,
            "robustness": None,
            "efficiency": 0.625,
        },
        "milestones": ["log", "planks"],
        "lost_at": {
            "planning": [1, 2],
            "tool_use": [1, 2],
            "adaptation": [1],
            "robustness": [],
            "efficiency": [1, 2, 7],
        },
        "scorer_version": 1,
    }


@pytest.mark.parametrize("task", bundled_tasks())
def test_quitting_at_once_scores_nothing(task):
    card = score(Story(task).do("stop"))
    assert (card.success, card.score, card.minebench_score) == (False, 0, 0.5)


def test_claiming_success_is_not_success():
    trace = Story().do("chat", {"message": "I made it"}).do("stop").trace("success")
    claim = State(position=START.position, inventory={"stone_pickaxe": 1})
    assert score_trace(trace.model_copy(update={"final_state": claim})).score == 0
    assert not score_trace(trace).success


def test_a_goal_counts_once_reached_but_not_when_dead():
    won = {"inventory": {"oak_log": 3}}
    assert score(Story("gather_wood").do("mine_block", LOG, **won).do("jump", deaths=1)).success
    assert not score(Story("gather_wood").do("mine_block", LOG, **won, deaths=1)).success


def test_with_no_other_dimension_both_scores_are_completion():
    card = score(Story(inventory={"oak_log": 1}))
    assert card.score == card.minebench_score == card.capabilities.completion == 0.143


def test_without_milestones_completion_is_success():
    assert score(Story("build_shelter").do("jump")).capabilities.completion == 0
    assert score(Story("build_shelter").do("jump", sheltered=True)).score == 1


def test_a_free_form_goal_is_never_won():
    assert not score(Story(parse_task({"id": "art", "goal": "Build."}, "art")).do("stop")).success


def test_a_trace_can_be_judged_against_another_task():
    trace = Story().do("mine_block", LOG, inventory={"oak_log": 3}).do("craft", inventory={}).trace()
    assert score_trace(trace, load_task("gather_wood")).success


def test_a_milestone_adds_up_the_most_held_of_each_item_and_implies_its_dependencies():
    story = (
        Story()
        .do("a", inventory={"cobblestone": 2})
        .do("b", inventory={})
        .do("c", inventory={"cobblestone": 2})
    )
    assert achieved_milestones(story.task, story.start, story.steps) == []
    story.do("d", inventory={"cobbled_deepslate": 1})
    achieved = achieved_milestones(story.task, story.start, story.steps)
    assert achieved == ["log", "planks", "stick", "crafting_table", "wooden_pickaxe", "cobblestone"]


def test_what_is_worn_or_held_only_inside_a_skill_counts():
    call = Call(action=Action(tool="craft"), outcome=Outcome.of("ok", ""), inventory={"oak_log": 1})
    assert score(Story(actions="skills").do("harvest_wood", calls=[call])).milestones == ["log"]
    assert "iron_boots" in score(Story("obtain_iron_armor").do("equip", worn=["iron_boots"])).milestones


@pytest.mark.parametrize(
    ("held", "tool", "args", "planning"),
    [
        ({"stick": 2}, "craft", {"item": "minecraft:Wooden Pickaxe"}, 1),
        ({"oak_planks": 3}, "craft", {"item": "wooden_pickaxe"}, 0),
        ({}, "craft", {"item": "torch"}, None),
        ({}, "craft", {"item": ["stick"]}, None),
        ({"raw_gold": 1, "furnace": 1}, "smelt", {"input": "raw_gold", "fuel": "coal"}, 1),
        ({"iron_ingot": 1}, "smelt", {"input": "raw_gold", "fuel": "coal"}, 0),
        ({}, "smelt", {"input": "beef", "fuel": "coal"}, None),
    ],
)
def test_planning_asks_only_for_direct_dependencies_that_are_no_station(held, tool, args, planning):
    assert score(Story("gold_ingot", inventory=held).do(tool, args)).capabilities.planning == planning


def test_the_first_of_a_chain_of_counts_is_not_premature():
    chain = [{"id": "many", "item": "stick", "count": 8, "deps": ["few"]}, {"id": "few", "item": "stick"}]
    task = parse_task({"id": "sticks", "goal": "Sticks.", "milestones": chain}, "sticks")
    assert score(Story(task).do("craft", {"item": "stick"})).capabilities.planning == 1


@pytest.mark.parametrize(("held", "planning"), [({"oak_log": 1}, 1), ({}, 0)])
def test_a_macro_skill_may_make_its_own_ingredients(held, planning):
    story = Story(actions="skills", inventory=held)
    story.do("craft_planks_and_sticks", data={"product": ["oak_planks", "stick"]})
    assert score(story).capabilities.planning == planning


def test_stopping_or_respelling_a_call_is_no_adaptation():
    story = (
        Story()
        .do("craft", {"item": "stick", "count": 1}, "missing_ingredient")
        .do("craft", {"count": 1.0, "item": "minecraft:stick"}, "missing_ingredient")
        .do("stop")
    )
    assert score(story).capabilities.adaptation == 0


@pytest.mark.parametrize(
    "change",
    [
        {"inventory": {"dirt": 1}},
        {"position": at(1.5)},
        {"held": "dirt"},
        {"worn": ["iron_boots"]},
        {"damage_dealt": 1},
    ],
)
def test_a_repeat_that_reaches_a_new_state_is_no_loop(change):
    assert score(Story().do("jump").do("jump", **change).do("jump")).lost_at["efficiency"] == [3]


def test_pacing_between_two_places_is_a_loop():
    story = Story()
    for x in (5, 0.9, 5.4, 0.1):
        story.do("move_to", {"x": int(x)}, position=at(x))
    assert score(story).lost_at["efficiency"] == [3, 4]


@pytest.mark.parametrize(("task", "loops"), [("survive_night", [5]), ("stone_pickaxe", [2, 3, 5])])
def test_waiting_is_no_loop_where_the_task_needs_the_dawn(task, loops):
    assert (
        score(Story(task).do("wait").do("wait").do("wait").do("jump").do("jump")).lost_at["efficiency"]
        == loops
    )
