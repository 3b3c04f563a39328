import json
from collections import Counter

import pytest

from mineyard.agents import ModelSettings
from mineyard.errors import InputError
from mineyard.planning.answers import parse_answers, read_answers, score_answers
from mineyard.planning.evaluation import cross_validate, evaluate, remaining
from mineyard.planning.metrics import compare
from mineyard.planning.planners import make_planner
from mineyard.planning.starter import starter_samples
from mineyard.skills.table import SKILLS
from tests.support.openai_server import says, tool_call
from tests.support.provider_servers import AnthropicServer, OllamaServer
from tests.support.samples import IRON, STONE, WOODEN, sample


def fixed(path):
    return make_planner(f"plan:{path.replace(' ', ',')}")


@pytest.fixture(scope="module")
def starter():
    return starter_samples()[::9]


def test_each_metric_by_hand():
    samples = [
        sample("harvest_wood harvest_wood mine_iron_ore", near=("village",), context_matters=False),
        sample(
            f"go_to_village {STONE}", "obtain_stone_pickaxe", ("village", "dungeon"), context_matters=True
        ),
    ]
    scored = evaluate(fixed(WOODEN), samples)
    assert scored.summary.model_dump() == pytest.approx(
        {
            "n": 2,
            "top1": (1 + 4) / 10,
            "top3": (1 + 4) / 10,
            "coverage": (2 / 3 + 4 / 7) / 2,
            "f1": (2 / 7 + 8 / 11) / 2,
            "efficiency": (3 / 4 + 1) / 2,
            "shortcut": 0,
            "reference_shortcut": 1,
            "works": 1 / 2,
            "score": (2 / 7 + 8 / 11 + 3 / 4) / 4,
        }
    )
    assert {name: row.n for name, row in scored.by("structure").items()} == {"dungeon": 1, "village": 2}
    assert scored.by("task")["obtain_wooden_pickaxe"].shortcut is None
    assert remaining(tuple("abcde"), tuple("xc")) == tuple("deab")


def test_intervals_and_paired_tests():
    samples = [sample(id=n, biome="desert" if n < 6 else "plains") for n in range(20)]
    exploring, staying = (evaluate(fixed(path), samples) for path in (f"explore {WOODEN}", WOODEN))
    assert staying.intervals["works"] == pytest.approx((0.477, 0.856), abs=0.002)
    works = compare(exploring, staying)["works"]
    assert (works.mean, works.p_value) == pytest.approx((6 / 20, 2 / 2**6))
    assert compare(exploring, evaluate(fixed(WOODEN), samples[3:9]))["works"].mean == pytest.approx(0.5)


def test_a_small_steady_difference_between_planners_is_found():
    samples = [sample(id=number) for number in range(12)]
    found = compare(evaluate(fixed(WOODEN), samples), evaluate(fixed(f"{WOODEN} idle"), samples))["f1"]
    assert (found.mean, found.p_value, found.pairs) == pytest.approx((1 / 9, 2 / 2**12, 12))
    assert found.significant
    assert 0 < found.interval[0] < found.mean


def test_no_fold_is_scored_by_a_planner_that_saw_it(starter):
    learnt = make_planner("nearest", train=starter)
    assert (evaluate(learnt, starter).summary.f1, evaluate(learnt, starter).seen) == (1, len(starter))
    crossed = cross_validate(learnt, starter, folds=3)
    assert ([result.id for result in crossed.results], crossed.seen) == ([one.id for one in starter], 0)
    assert 0.8 < crossed.summary.f1 < 1


def test_a_sample_is_seen_whatever_became_of_its_path():
    learnt = make_planner("frequent", train=[sample("idle")])
    assert evaluate(learnt, [sample(WOODEN), sample("idle", y_level=5)]).seen == 1
    assert evaluate(learnt, [sample(WOODEN, health=20.0)]).seen == 1


def test_steps_that_match_nothing_are_wrong_steps():
    text = "".join(f"- {step}\n" for step in [*WOODEN.split(), *["Admire the view"] * 4])
    (scored,) = score_answers(parse_answers(json.dumps({"id": 1, "text": text}).encode(), "a"), [sample()])
    figures = scored.summary
    assert (figures.works, figures.f1, figures.efficiency) == pytest.approx((1, 2 / 3, 1 / 2))
    assert figures.score == pytest.approx((2 / 3 + 1 / 2) / 2)
    kept = parse_answers(scored.results[0].model_dump_json().encode(), "out")
    assert score_answers(kept, [sample()])[0].summary == figures


def test_the_baselines(starter):
    train = [
        sample("idle"),
        sample(biome="desert"),
        sample(biome="ocean"),
        sample(STONE, "obtain_stone_pickaxe"),
    ]
    frequent, nearest = (make_planner(spec, train=train) for spec in ("frequent", "nearest"))
    query = sample(y_level=70).query
    assert (frequent.plan(query), nearest.plan(query)) == (tuple(WOODEN.split()), ("idle",))
    assert [ranking[0] for ranking in nearest.rank_next(query, [(), ("mine_stone",)])] == [
        "idle",
        "craft_stone_pickaxe",
    ]
    expert = evaluate(make_planner("expert"), starter[:30]).summary
    assert (expert.works, expert.top1, expert.score) == (1, 1, 1)
    assert (
        make_planner("random").plan(query)
        == make_planner("random").plan(query)
        != make_planner("random", seed=1).plan(query)
    )


@pytest.mark.parametrize("dataset", ["starter", "reference"])
def test_no_padded_list_beats_even_the_commonest_path(request, dataset):
    samples = request.getfixturevalue(dataset)[:300]
    common = [step for step, _ in Counter(step for one in samples for step in one.plan).most_common(15)]
    everything = f"return_to_surface explore {IRON} dig_to_gold_level mine_gold_ore smelt_gold mine_diamond "
    everything += "craft_diamond_pickaxe mine_iron smelt_iron craft_iron_armor_set "
    everything += "explore_cave mine_stone build_walls_and_roof"
    honest = cross_validate(make_planner("frequent"), samples).summary
    for path in (" ".join(common), " ".join(SKILLS), everything):
        padded = evaluate(fixed(path), samples).summary
        assert padded.coverage > 0.6
        assert padded.score < honest.score


def test_a_model_is_held_to_the_skills_and_told_only_its_condition(server):
    one = sample(biome="savanna", near=("village",), reasoning_text="A secret.", inventory={"bread": 1})
    server.model = lambda request: says(tool_call("submit_plan", {"steps": WOODEN.split()}))
    for context in (True, False):
        (result,) = evaluate(make_planner("openai/m", context=context), [one]).results
        assert (result.works, result.tokens.input) == (1, 100)
    told, blind = (request["messages"][-1]["content"] for request in server.requests)
    assert set(told.splitlines()) - set(blind.splitlines()) == {
        "Biome: savanna",
        "Nearby structures: village",
        "Y level: 72",
    }
    assert "secret" not in json.dumps(server.requests)
    assert server.requests[0]["tools"][0]["function"]["parameters"]["properties"]["steps"]["items"][
        "enum"
    ] == [*SKILLS]
    server.replies = [
        says(tool_call("submit_plan", {"steps": [*WOODEN.split(), "fly"]})),
        says(content="Hm."),
    ]
    invented, silent = evaluate(make_planner("openai/m"), [one, one]).results
    assert (invented.works, invented.shares["efficiency"], silent.plan) == (0, (4 / 5, 1), ())


def test_an_echo_of_the_prompt_scores_nothing(server, starter):
    server.model = lambda request: says(
        content="\n".join(message["content"] for message in request["messages"])
    )
    echo = evaluate(make_planner("openai/m", free_text=True), starter[::6]).summary
    assert (echo.score, echo.shortcut) == (0, 0)


@pytest.mark.parametrize(("spec", "kind"), [("anthropic/m", AnthropicServer), ("ollama/m", OllamaServer)])
def test_other_providers_plan_in_every_form(monkeypatch, spec, kind):
    call = {"thought": "", "call": {"tool": "submit_plan", "args": {"steps": ["harvest_wood"]}}}
    with kind() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        server.replies = [says(content="1. Chop wood"), says(tool_call("submit_plan", call["call"]["args"]))]
        server.replies.append(says(content=json.dumps(call)))
        for options in ({"free_text": True}, {}, {"settings": ModelSettings(mode="json_schema")}):
            assert make_planner(spec, **options).plan(sample().query) == ("harvest_wood",)
    assert server.violations == []


def test_llamas_answers_are_scored_in_both_conditions(hrl, reference):
    told, blind = score_answers(read_answers(hrl / "llama_answers.jsonl"), reference)
    assert [(scored.settings["condition"], scored.summary.n) for scored in (told, blind)] == [
        *(("with_context", 105), ("without_context", 105))
    ]
    assert told.results[0].plan == ("harvest_wood", "craft_planks", "mine_coal", "craft_wooden_pickaxe")
    assert compare(told, blind)["coverage"].significant


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ('{"id": 1, "plan": []}\n{"id": "1", "text": ""}', 'line 2: Sample "1" is answered twice'),
        ('{"id": 1, "plan": []}\n{"id": 2}', "line 2: Give raw_response"),
        ('{"id": 5, "plan": []}', "No answer has the id of a sample"),
        ("[]", "It has no answers."),
    ],
)
def test_unusable_answers_are_refused(lines, words):
    with pytest.raises(InputError, match=words):
        score_answers(parse_answers(lines.encode(), "answers"), [sample()])
