import json

import pytest

from mineyard.agents import ModelSettings, make_agent
from mineyard.agents.hybrid import MAX_PLANS, HybridAgent, PlannerAgent, goal_name
from mineyard.core.trace import usage_of
from mineyard.core.transcripts import unpack
from mineyard.episodes.loop import play_episode
from mineyard.episodes.recording import Recording, read_line
from mineyard.learning.agent import CheckpointAgent, find_checkpoint
from mineyard.planning.planners import make_planner
from mineyard.sim.world import SimWorld
from mineyard.tasks import load_task
from tests.learning.planners import WOOD
from tests.providers.conftest import server  # noqa: F401
from tests.support.openai_server import says, tool_call


class Says:
    name, settings = "says", {}

    def __init__(self, *plan):
        self._plan, self.asked = plan, []

    def plan(self, query):
        self.asked.append(query)
        return self._plan


@pytest.fixture
def policy(fixed_dqn):
    return CheckpointAgent(find_checkpoint(fixed_dqn))


def play(agent, task="obtain_wooden_pickaxe", seed=1, world=None):
    trace = play_episode(world or SimWorld(), load_task(task), agent, seed, actions="skills")
    return trace.ended_reason, [step.thought for step in trace.steps]


def test_a_sound_plan_is_followed_and_told(policy):
    planner = Says(*WOOD)
    ending, thoughts = play(HybridAgent(planner, policy))
    assert (ending, len(planner.asked)) == ("success", 1)
    assert thoughts[0] == f"Plan 1, by says: {', '.join(WOOD)}. Step 1 of 4 of plan 1."
    assert not any("policy" in thought for thought in thoughts)


@pytest.mark.parametrize(
    ("plan", "reason"),
    [
        ((), "by says: none. The policy takes over."),
        (("fly", "craft_iron_pickaxe"), "Its first step cannot start"),
        (("harvest_wood", "craft_wooden_pickaxe"), "craft_wooden_pickaxe cannot start"),
    ],
)
def test_the_policy_wins_where_the_plans_give_out_and_the_planner_alone_does_not(policy, plan, reason):
    def shortsighted(query):
        return () if query.inventory else plan

    planner = Says()
    planner.plan = shortsighted
    ending, thoughts = play(HybridAgent(planner, policy))
    assert (ending, reason in " ".join(thoughts), "The policy rates" in thoughts[-1]) == (
        "success",
        True,
        True,
    )
    assert play(PlannerAgent(planner))[0] == "stopped"


@pytest.mark.parametrize("task", ["stone_pickaxe_robbed", "stone_pickaxe_lost_table"])
def test_it_notices_a_disturbance_and_plans_again(fixed_dqn, task):
    ending, thoughts = play(make_agent(f"hybrid:expert+checkpoint:{fixed_dqn}"), task)
    assert (ending, "Plan 2, by expert" in " ".join(thoughts)) == ("success", True)
    assert not any("The policy rates" in thought for thought in thoughts)
    assert play(PlannerAgent(make_planner("expert")), task)[0] == "stopped"


def test_a_planner_whose_plans_never_end_the_task_is_not_asked_without_end(policy):
    planner = Says("harvest_wood")
    _, thoughts = play(HybridAgent(planner, policy), "iron_pickaxe")
    assert (len(planner.asked), "The policy rates" in thoughts[-1]) == (MAX_PLANS, True)


def test_a_goal_is_named_by_its_rule_and_not_by_its_id():
    assert goal_name(load_task("stone_pickaxe_robbed")) == "obtain_stone_pickaxe"
    edited = load_task("iron_pickaxe").model_copy(update={"success": load_task("gather_wood").success})
    assert goal_name(edited) == "gather_wood"


def test_the_whole_hierarchy_plays_on_the_pair(world, fixed_dt, fixed_dqn):
    agent = make_agent(f"hybrid:checkpoint:{fixed_dt},constrained=true+checkpoint:{fixed_dqn}")
    assert play(agent, world=world)[0] == "success"
    assert agent.settings["planner"]["constrained"] is True


def test_a_language_model_leads_and_its_tokens_are_priced_and_capped(fixed_dqn, server):  # noqa: F811
    server.model = lambda _: says(tool_call("submit_plan", {"steps": WOOD}))

    def played(recording=None, **caps):
        settings = ModelSettings(input_price=1_000_000, output_price=0, **caps)
        agent = make_agent(f"hybrid:openai/gpt+checkpoint:{fixed_dqn}", settings=settings)
        return play_episode(
            SimWorld(), load_task("obtain_wooden_pickaxe"), agent, 1, actions="skills", recording=recording
        )

    trace = played(recording := Recording())
    assert (
        json.loads(unpack(read_line(part.content) for part in recording.parts).request) == server.requests[0]
    )
    assert (trace.ended_reason, len(server.requests)) == ("success", 1)
    assert usage_of(trace).cost == trace.steps[0].tokens.input > 0
    assert played(token_cap=1).ended_reason == "token_cap"
