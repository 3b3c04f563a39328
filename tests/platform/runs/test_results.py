import math

import pytest

from apps.runs import catalog
from apps.runs.jobs import lifecycle
from apps.runs.results.traces import store_progress
from apps.runs.templatetags.figures import percent
from mineyard.errors import InputError
from mineyard.scoring.statistics import mean_rate_interval, wilson
from mineyard.tasks import load_task, parse_task
from tests.support.traces import Story

pytestmark = pytest.mark.database

PRIZES = {"gather_wood": {"oak_log": 3}, "stone_pickaxe": {"stone_pickaxe": 1}}


def won(task="gather_wood", **options):
    story = Story(task, **options)
    return story.do("mine_block", inventory=PRIZES[story.task.id]).trace("success")


def lost(task="gather_wood"):
    return Story(task).do("stop").trace()


def rows(api):
    return api.get("/api/v1/leaderboard/").json()["results"]


def test_an_easy_task_played_often_gains_nothing(api, record):
    for seed in range(4):
        record(won(), seed=seed)
    record(lost("stone_pickaxe"))
    [row] = rows(api)
    assert (row["agent"], row["episodes"], row["success_rate"], row["score"]) == ("random", 5, 0.5, 0.5)
    assert row["success_interval"] == pytest.approx(mean_rate_interval([1, 0], [4, 1]))
    assert row["capabilities"]["completion"] == 0.5
    assert row["capabilities"]["robustness"] is None
    assert [(task["task"], task["success_rate"]) for task in row["tasks"]] == [
        ("gather_wood", 1),
        ("stone_pickaxe", 0),
    ]


def test_repeats_of_a_cell_are_averaged_into_one_trial(api, record):
    for trace in (won(), lost(), lost(), lost()):
        record(trace, seed=1)
    record(won(), seed=2)
    [row] = rows(api)
    assert math.isclose(row["success_rate"], (1 / 4 + 1) / 2)
    assert row["success_interval"] == pytest.approx(wilson(0.625, 2))
    assert (row["episodes"], row["tasks"][0]["seeds"]) == (5, 2)


def test_other_conditions_are_never_pooled(api, record):
    record(won())
    record(won(actions="skills"))
    record(won(), world_version="2")
    record(won(), agent_settings={"temperature": 1})
    record(won(), agent="expert")
    conditions = [
        (row["agent"], row["agent_version"], row["actions"], row["world_version"]) for row in rows(api)
    ]
    assert conditions == [
        ("expert", 1, "tools", "1"),
        ("random", 2, "tools", "1"),
        ("random", 1, "skills", "1"),
        ("random", 1, "tools", "1"),
        ("random", 1, "tools", "2"),
    ]


def test_an_older_task_version_is_shown_and_stays_out_of_the_total(api, pages, record, user):
    record(won())
    harder = load_task("gather_wood").model_copy(update={"max_steps": 5})
    catalog.save_task(harder, user)
    record(lost(harder))
    [row] = rows(api)
    assert (row["episodes"], row["success_rate"]) == (1, 0)
    assert [(task["counted"], task["success_rate"]) for task in row["tasks"]] == [(True, 0), (False, 1)]
    assert "older version, not in the total" in pages.get("/leaderboard/").text


def test_errors_cancels_and_free_form_goals_are_left_out(api, pages, record, queue, work, user):
    record(won())
    before = rows(api)

    def break_off(ending):
        def handler(lease, _):
            store_progress(lease, lease.job.episodes.get(), lost())
            ending(lease.job.run)
            raise InputError("No key.")

        return handler

    for ending in (lifecycle.cancel, lambda run: None):
        queue(seeds=[2])
        work(break_off(ending))
    free = parse_task({"id": "castle", "goal": "Build a castle."}, "test")
    catalog.save_task(free, user)
    assert record(lost(free)).verdict == "unjudged"
    assert rows(api) == [before[0] | {"cancelled": 1, "broken_off": 1}]
    assert "1 episode</a> ended in an error" in pages.get("/leaderboard/").text


def test_a_rounded_rate_never_claims_all_or_none():
    assert [percent(share) for share in (0, 0.001, 0.5, 0.999, 1)] == ["0%", "<1%", "50%", ">99%", "100%"]
