import io
import json
from pathlib import Path

import pytest

from mineyard.datasets.files import read_dataset, write_dataset
from tests.support.openai_server import failure, says, tool_call
from tests.support.samples import STONE, WOODEN, sample

SAMPLES = [
    sample(id=1),
    sample(WOODEN, "obtain_stone_pickaxe", id=2),
    sample(f"chop_a_tree {STONE}", "obtain_stone_pickaxe", id="\x1b[2Jthird", biome="forest"),
]


@pytest.fixture(autouse=True)
def data(mineyard):
    write_dataset(SAMPLES, Path("data.csv"))
    Path("split.json").write_text('{"train": [1], "test": [2]}')


def test_check_reports_findings_and_exits_0(mineyard):
    checked = mineyard("dataset check data.csv --json")
    (report,) = checked.records
    assert (checked.code, report["samples"], report["executable"]) == (0, 3, 1)
    assert [(p["id"], p["code"], p["step"]) for p in report["problems"]] == [
        *((2, "goal_missed", None), (SAMPLES[2].id, "unknown_step", 1))
    ]
    shown = mineyard("dataset check data.csv").out
    assert "1 of 3 paths are executable." in shown
    assert "\x1b" not in shown


def test_repairs_are_shown_and_then_accepted_or_refused(mineyard, monkeypatch):
    assert "+mine_stone +craft_stone_pickaxe" in mineyard("dataset repair data.csv").out
    assert read_dataset(Path("data.csv")) == SAMPLES
    summary = mineyard("dataset repair data.csv --refuse 2 --out some.json --json").records[-1]
    assert (summary["proposed"], summary["accepted"], summary["works_after"]) == (2, 1, 2 / 3)
    monkeypatch.setattr("sys.stdin", io.StringIO("y\nn\n"))
    mineyard("dataset repair data.csv --ask --out asked.jsonl")
    (changes,) = mineyard("dataset diff data.csv asked.jsonl --json").records
    assert changes["changed"] == [{"id": 2, "fields": ["reasoning_path", "source"]}]


def test_convert_map_and_split(mineyard):
    mineyard("dataset convert data.csv --out data.jsonl")
    (same,) = mineyard("dataset diff data.csv data.jsonl --json").records
    assert same["old_hash"] == same["new_hash"]
    Path("names.json").write_text(mineyard("dataset map data.csv --json").out)
    assert json.loads(Path("names.json").read_text()) == {"chop_a_tree": ["harvest_wood"]}
    assert (
        mineyard("dataset map data.csv --mapping names.json --out mapped.json --json").records[0]["unknown"]
        == 0
    )
    sizes = mineyard("dataset split data.csv --out parts.json --test 0.6 --val 0 --json").records[0]
    (scored,) = mineyard("plans eval --planner nearest --dataset data.csv --split parts.json --json").records
    assert scored["n"] == sizes["test"] == 3 - sizes["train"]


def test_adding_a_sample_moves_no_other_to_another_part(mineyard):
    samples = [sample(id=n, y_level=n) for n in range(100)]
    splits = []
    for chosen in (samples[1:], samples):
        write_dataset(chosen, Path("grown.json"))
        mineyard("dataset split grown.json --out parts.json")
        split = json.loads(Path("parts.json").read_text())
        splits.append([set(split[part]) - {0} for part in ("train", "val", "test")])
    assert splits[0] == splits[1]
    assert all(splits[0])


def test_encoding_overrides_what_is_detected(mineyard, caplog):
    Path("mac.csv").write_text("task,reasoning_path,reasoning_text\nobtain_food,idle,Café über", "mac_roman")
    assert "in mac_roman." in mineyard("dataset convert mac.csv --encoding mac_roman --out a.json").out
    assert (read_dataset(Path("a.json"))[0].reasoning_text, caplog.messages) == ("Café über", [])
    mineyard("dataset map mac.csv")
    assert caplog.messages[0].startswith("mac.csv: Read as ")
    for name, cause in (("utf-8", "This is not utf-8"), ("klingon", "No encoding is named")):
        refused = mineyard("dataset check mac.csv --encoding", name)
        assert (refused.code, cause in refused.err) == (2, True)


def test_a_repair_flags_the_reasoning_that_it_outdates(mineyard):
    told = [sample(WOODEN, "obtain_stone_pickaxe", id=1, reasoning_text="Wood is enough."), SAMPLES[1]]
    write_dataset(told, Path("told.json"))
    shown = mineyard("dataset repair told.json --out mended.csv --json").records
    assert [record["reasoning_outdated"] for record in shown[:2]] == [True, False]
    (report,) = mineyard("dataset check mended.csv --json").records
    assert [(p["id"], p["code"]) for p in report["problems"] if p["id"] == 1] == [(1, "outdated_reasoning")]
    assert read_dataset(Path("mended.csv"))[0].reasoning_text == "Wood is enough."


def test_no_planner_is_scored_on_a_question_that_one_has_learnt(mineyard):
    write_dataset([*SAMPLES, sample(id=4)], Path("data.csv"))
    Path("split.json").write_text('{"train": [1], "test": [2, 4]}')
    line = "plans eval --dataset data.csv --split split.json --planner nearest --planner plan:idle --json"
    fair = mineyard(line)
    assert [(record["n"], record["seen"]) for record in fair.records] == [(1, 0), (1, 0)]
    assert "1 of 2 samples are left out" in fair.err
    assert [(r["n"], r["seen"]) for r in mineyard(f"{line} --include-seen").records] == [(2, 1), (2, 0)]
    Path("split.json").write_text('{"train": [1], "test": [4]}')
    assert mineyard(line).code == 2


def test_saved_plans_keep_their_next_step_guesses(mineyard):
    mineyard("dataset generate --count 40 --out made.json")
    line = "plans eval --dataset made.json --json"
    (first,) = mineyard(f"{line} --planner nearest --out plans.jsonl").records
    (again,) = mineyard(f"{line} --answers plans.jsonl").records
    assert (again["top1"], again["top3"]) == (first["top1"], first["top3"])


def test_generated_and_collected_samples_work(mineyard):
    mineyard("dataset generate --count 4 --task stone_pickaxe --out made.json")
    assert mineyard("dataset check made.json --json").records[0]["executable"] == 4
    played = mineyard("bench --world sim --task gather_wood --agent expert --seed 1 --out traces --json")
    mineyard("dataset collect --out won.json", played.records[0]["trace"])
    assert read_dataset(Path("won.json"))[0].source == "episode:expert"


def test_eval_scores_the_test_ids_and_can_score_its_own_output_again(mineyard):
    line = "plans eval --dataset data.csv --split split.json --json"
    expert, frequent = mineyard(f"{line} --planner expert --planner frequent --out plans.jsonl").records
    assert (expert["n"], expert["works"], expert["f1"], frequent["works"], frequent["f1"]) == (
        1,
        1,
        0.8,
        0,
        1,
    )
    assert expert["against"][0]["works"]["mean"] == 1
    assert expert["by_task"]["obtain_stone_pickaxe"]["n"] == 1
    again = mineyard(f"{line} --answers plans.jsonl").records
    assert [record["score"] for record in again] == [expert["score"], frequent["score"]]
    assert "forest" in mineyard("plans eval --dataset data.csv --planner expert --by biome").out


def test_with_no_split_a_baseline_never_sees_its_sample(mineyard):
    (record,) = mineyard("plans eval --dataset data.csv --planner nearest --json").records
    assert (record["n"], record["seen"], record["settings"]["folds"]) == (3, 0, 5)
    assert record["f1"] < 1


def test_a_planner_of_ones_own(mineyard):
    Path("own_planner.py").write_text(
        "class Mine:\n    def plan(self, query):\n        return [query.task]\n"
    )
    (record,) = mineyard("plans eval --dataset data.csv --planner python:own_planner:Mine --json").records
    assert (record["n"], record["works"]) == (3, 0)


def test_planners_of_one_name_each_keep_their_row(mineyard):
    line = "plans eval --dataset data.csv --split split.json"
    wooden = f"plan:{WOODEN.replace(' ', ',')}"
    mineyard(f"{line} --planner plan:idle --planner {wooden} --out fixed.jsonl")
    again = mineyard(f"{line} --answers fixed.jsonl --json").records
    assert [(record["planner"], record["f1"]) for record in again] == [("plan:idle", 0), (wooden, 1)]

    Path("twins.py").write_text(
        "class Idle:\n    name = 'twin'\n    def plan(self, query): return ['idle']\n"
        f"class Right(Idle):\n    def plan(self, query): return {WOODEN.split()}\n"
    )
    twins = f"{line} --planner python:twins:Idle --planner python:twins:Right"
    rows = [row.split() for row in mineyard(twins).out.splitlines()]
    assert [row[:3] for row in rows[1:3]] == [["twin", "1", "50.0"], ["twin", "1", "0.0"]]
    assert "Two planners are named twin" in mineyard(f"{twins} --out twins.jsonl").err
    assert "plan:idle (recorded)" in mineyard(f"{line} --answers fixed.jsonl --planner plan:idle").out


def test_a_model_in_four_conditions(mineyard, server):
    steps = {"steps": WOODEN.split()}
    server.model = lambda r: (
        says(tool_call("submit_plan", steps)) if "tools" in r else says(content="1. Chop wood")
    )
    line = "plans eval --dataset data.csv --split split.json --planner openai/m --json"
    line += " --context both --form both"
    assert [(r["condition"], r["f1"], r["input_tokens"]) for r in mineyard(line).records] == [
        *(("with_context", 1, 100), ("without_context", 1, 100)),
        *(("with_context_text", 0.4, 100), ("without_context_text", 0.4, 100)),
    ]


asking_a_model = pytest.mark.parametrize(
    "line", ["plans eval --dataset data.csv --planner openai/m", "dataset augment data.csv --model openai/m"]
)


@asking_a_model
def test_nothing_is_paid_for_that_could_not_be_kept(mineyard, server, line):
    ended = mineyard(f"{line} --out data.csv/kept.jsonl")
    assert (ended.code, server.requests) == (2, [])
    assert "It cannot be written" in ended.err


@asking_a_model
def test_a_cap_holds_for_the_whole_command(mineyard, server, line):
    Path("model.json").write_text('{"token_cap": 1}')
    ended = mineyard(f"{line} --settings model.json --out kept.jsonl")
    assert (ended.code, len(server.requests)) == (1, 1)
    assert "The token_cap of 1 is reached" in ended.err


@asking_a_model
def test_what_a_model_wrote_is_kept_when_its_provider_fails(mineyard, server, line):
    server.replies = [
        says(tool_call("submit", {"steps": ["idle"], "reasoning_path": ["idle"]})),
        failure(403, "No."),
    ]
    ended = mineyard(f"{line} --out kept.jsonl")
    assert (ended.code, len(Path("kept.jsonl").read_text().splitlines())) == (1, 1)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("dataset check absent.json", "absent.json: It cannot be read"),
        ("dataset check split.json", "split.json has 2 problems"),
        ("dataset convert data.csv --out data.xlsx", "must end in .json"),
        ("dataset repair data.csv --refuse 9", "has no id 9"),
        ("dataset split data.csv --out s.json --test 1", "leave some for train"),
        ("dataset generate --out a.json --task obtain_gould", "Did you mean obtain_gold?"),
        ("dataset map data.csv --mapping split.json --out a.json", "No skill is named"),
        ("dataset augment data.csv --model expert --out a.json", "takes a language model"),
        ("dataset collect split.json --out split.json", "names a file that is read"),
        ("dataset map data.csv --mapping split.json --out split.json", "names a file that is read"),
        ("dataset split data.csv --out ./data.csv", "names a file that is read"),
        ("plans eval --dataset data.csv", "Give --planner"),
        ("plans eval --dataset data.csv --planner neerest", "Did you mean nearest?"),
        ("plans eval --dataset data.csv --planner expert --context both", "--context is for language models"),
        ("plans eval --dataset data.csv --planner expert --folds 1", "2 to 20 folds"),
        ("plans eval --dataset data.csv --planner expert --out data.csv", "names a file that is read"),
        ("plans eval --dataset data.csv --planner checkpoint:absent", "absent"),
    ],
)
def test_bad_input_exits_2_with_its_cause(mineyard, line, words):
    ended = mineyard(line)
    assert (ended.code, ended.out) == (2, "")
    assert words in ended.err
