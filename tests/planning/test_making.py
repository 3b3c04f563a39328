import json
from itertools import islice

import pytest

from mineyard.agents import ModelSettings, make_agent
from mineyard.datasets.samples import Query
from mineyard.datasets.traces import sample_from_trace
from mineyard.datasets.vocabulary import BIOMES, STRUCTURES
from mineyard.episodes.loop import play_episode
from mineyard.errors import InputError
from mineyard.planning.augmentation import augment
from mineyard.planning.checking import check_dataset, check_sample
from mineyard.planning.execution import execute
from mineyard.planning.generation import contexts, generate
from mineyard.planning.search import best_plan, cost_of
from mineyard.planning.simulation import PlanSimulation, calibration
from mineyard.planning.starter import starter_samples, starter_verdict
from mineyard.sim.world import SimWorld
from mineyard.tasks import load_task
from tests.support.openai_server import says, tool_call
from tests.support.samples import IRON, WOODEN, sample


@pytest.fixture(scope="module")
def starter():
    return starter_samples()


def test_the_starter_dataset_covers_everything_and_every_path_works(starter):
    assert {one.biome for one in starter} == set(BIOMES)
    assert {name for one in starter for name in one.nearby_structures} == set(STRUCTURES)
    assert (len(BIOMES), len(STRUCTURES), len({one.task for one in starter})) == (16, 12, 13)
    assert set(check_dataset(starter)) == {starter_verdict()}


def test_the_starter_dataset_is_what_generate_writes(starter):
    assert [one.query for one in starter] == list(contexts())
    assert list(islice(generate(), 130)) == starter[:130]


def test_the_context_matters_just_where_the_blind_plan_is_worse(starter):
    for one in starter[::7]:
        blind, simulation = best_plan(Query(one.task)), PlanSimulation(one.query)
        assert (
            one.context_matters
            == (one.plan != blind)
            == (cost_of(simulation, one.plan) < cost_of(simulation, blind))
        )


def test_the_best_plan_uses_its_context_and_what_is_held():
    assert best_plan(Query("obtain_iron_pickaxe", structures=("blacksmith",)))[1] == "loot_blacksmith_chest"
    assert best_plan(Query("obtain_wooden_pickaxe", structures=("blacksmith",))) == tuple(WOODEN.split())
    assert best_plan(
        Query("obtain_gold", "mesa", inventory=(("coal", 1), ("furnace", 1), ("iron_pickaxe", 1)))
    ) == (
        "mine_gold_ore",
        "smelt_gold",
    )
    assert best_plan(Query("craft_furnace", inventory=(("furnace", 1),)))[-1] == "craft_furnace"
    assert best_plan(Query("make_bed")) is None


def test_varied_samples_are_seeded_and_no_step_of_theirs_is_spare():
    samples = list(generate(25, seed=1))
    assert samples == list(generate(25, seed=1)) != list(generate(25, seed=2))
    assert set(check_dataset(samples)) == {starter_verdict()}
    for one in samples:
        simulation = PlanSimulation(one.query)
        for gap in range(len(one.plan)):
            if "loot" not in "".join(one.plan) and "chest" not in "".join(one.plan):
                assert cost_of(simulation, one.plan[:gap] + one.plan[gap + 1 :]) > cost_of(
                    simulation, one.plan
                )
    with pytest.raises(InputError, match="goal of make_bed"):
        next(generate(1, tasks=["make_bed"]))


def test_a_won_episode_becomes_a_sample_that_works():
    def played(path):
        agent = make_agent(f"plan:{path.replace(' ', ',')}")
        return play_episode(SimWorld(calibration()), load_task("iron_pickaxe"), agent, 3, actions="skills")

    trace = played(IRON)
    one = sample_from_trace(trace, 9)
    assert len(trace.steps) > len(one.plan)
    assert (one.plan, one.task, one.source) == (tuple(IRON.split()), "obtain_iron_pickaxe", "episode:plan")
    assert check_sample(one).chance == 1
    with pytest.raises(InputError, match="succeeded"):
        sample_from_trace(played(WOODEN), 9)


@pytest.mark.parametrize("mode", ["tools", "json_schema"])
def test_a_models_samples_are_checked_and_say_who_wrote_them(server, mode):
    def reply(steps):
        answer = {
            "reasoning_path": steps,
            "reasoning_text": "=Wood.",
            "context_matters": False,
            "source": "original",
        }
        if mode == "tools":
            return says(tool_call("submit_sample", answer))
        return says(content=json.dumps({"thought": "", "call": {"tool": "submit_sample", "args": answer}}))

    sure = ["return_to_surface", "explore", *WOODEN.split()]
    server.replies = [reply(sure), says(content="No."), reply(["Fly"])]
    examples = [sample(reasoning_text="A good one."), *[sample("idle", reasoning_text="A bad one.")] * 4]
    good, none, bad = augment("openai/m", examples, 3, settings=ModelSettings(mode=mode), first_id=50)
    assert (good.sample.id, good.sample.source) == (50, "llm:openai/m")
    assert good.verdict.chance == execute(good.sample.query, tuple(sure)).chance == 1
    assert (none.sample, none.flaw) == (None, "The reply has no reasoning_path.")
    assert (bad.verdict.chance, bad.verdict.findings[0].code) == (0, "unknown_step")
    prompt = server.requests[0]["messages"][-1]["content"]
    assert prompt.index("A good one.") < prompt.index("A bad one.")
    assert f"Biome: {good.sample.biome}" in prompt.rpartition("Task:")[2]
