import hashlib
import json

from hypothesis import given, settings
from hypothesis import strategies as st

from mineyard.core.actions import FAULT_BY_CODE
from mineyard.episodes.files import parse_trace, trace_json
from mineyard.scoring import SCORER_VERSION, RunningScore, achieved_milestones, score_trace
from tests.support.random_stories import random_story
from tests.support.traces import Story

ITEMS = st.sampled_from(["oak_log", "oak_planks", "stick", "cobblestone", "stone_pickaxe", "dirt"])
STEPS = st.fixed_dictionaries(
    {
        "tool": st.sampled_from(["craft", "smelt", "mine_block", "wait", "stop"]),
        "args": st.dictionaries(
            st.sampled_from(["item", "input", "count"]), ITEMS | st.integers(-1, 3) | st.none()
        ),
        "code": st.sampled_from(sorted(FAULT_BY_CODE)),
    },
    optional={"inventory": st.dictionaries(ITEMS, st.integers(0, 4), max_size=2)},
)
quick = settings(derandomize=True, deadline=None, database=None, max_examples=60)


@st.composite
def stories(draw):
    story = Story("stone_pickaxe_robbed")
    theft = draw(st.integers(0, 8))
    for index, step in enumerate(draw(st.lists(STEPS, max_size=8))):
        story.do(**step)
        if index == theft:
            story.disturb({"kind": "take_items", "taken": {draw(ITEMS): 1}}, inventory={})
    return story


@quick
@given(stories())
def test_scores_are_shares_and_keep_their_order(story):
    card = score_trace(story.trace())
    dimensions = card.capabilities
    assert all(0 <= share <= 1 for _, share in dimensions if share is not None)
    assert dimensions.completion / 2 - 0.001 <= card.score <= dimensions.completion
    assert card.score <= card.minebench_score <= 1
    assert card.success == any(step.state.inventory.get("stone_pickaxe") for step in story.steps)
    assert (dimensions.efficiency or 0) <= (dimensions.tool_use or 0)


@quick
@given(stories())
def test_a_dimension_is_below_one_exactly_when_a_step_is_blamed(story):
    card = score_trace(story.trace())
    for name, numbers in card.lost_at.items():
        assert bool(numbers) == (getattr(card.capabilities, name) not in (None, 1))
        assert set(numbers) <= {step.number for step in story.steps}


@quick
@given(stories(), STEPS)
def test_playing_on_never_undoes_progress(story, step):
    before = score_trace(story.trace("running"))
    after = score_trace(story.do(**step).trace("running"))
    assert set(before.milestones) <= set(after.milestones)
    assert before.success <= after.success
    assert after.milestones == achieved_milestones(story.task, story.start, story.steps)


@quick
@given(stories())
def test_one_more_mistake_never_helps_tool_use_or_efficiency(story):
    before = score_trace(story.do("look_around").trace()).capabilities
    after = score_trace(story.do("fly", code="unknown_tool").trace()).capabilities
    assert after.tool_use < before.tool_use
    assert after.efficiency < before.efficiency


@quick
@given(stories(), st.sampled_from(["success", "died", "max_steps"]), st.floats(0, 1e6))
def test_neither_a_claim_nor_the_clock_nor_a_file_changes_the_card(story, ended_reason, wall_seconds):
    retold = story.trace(ended_reason).model_copy(update={"wall_seconds": wall_seconds})
    assert score_trace(parse_trace(trace_json(retold), "trace")) == score_trace(story.trace())


# Scorer 1's was taken from the release's own code, which scored each beginning of an episode anew.
DIGEST_BY_SCORER = {1: "dbdcd75193b1d8a84879756baa9d86d45321e81312b2bab1a075e857e5a06298"}


def test_a_running_score_gives_the_known_scorecard_after_every_step():
    cards = []
    for seed in range(300):
        trace = random_story(seed).trace()
        running = RunningScore.at_start_of(trace)
        cards.append(running.scorecard())
        for step in trace.steps:
            running.add(step)
            cards.append(running.scorecard())
        assert cards[-1] == score_trace(trace)
        assert running.scorecard(with_lost_at=False) == cards[-1].model_copy(update={"lost_at": {}})
    text = json.dumps([card.model_dump(mode="json") for card in cards], sort_keys=True)
    assert hashlib.sha256(text.encode()).hexdigest() == DIGEST_BY_SCORER[SCORER_VERSION]
