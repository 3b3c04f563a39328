"""The manual's commands exist, and give the results that it promises."""

import json
import re
import runpy
import shlex
from pathlib import Path

import pytest
import typer

from mineyard_site.cli import app
from tests.support.manual import DOCS, PAGES, ROOT, anchors, blocks, commands, save_modules

NEEDS_MORE = re.compile(r"openai/|anthropic/|ollama/|^(ablate|play|sim)\b|dataset_final|out/")
"""A model, a person, or a measurement's data and minutes. These are only parsed here."""
SMALLER = {
    r"--seed (\d+)-\d+": r"--seed \1",
    r"^(dataset generate)( --count \d+)?": r"\1 --count 30",
    r"^(train (dqn|ppo))(.*?)( --timesteps \d+|$)": r"\1\3 --timesteps 640",
    r"^train dt": "train dt --timesteps 10",
}


@pytest.mark.parametrize("page", [page for page in PAGES if page.parent == ROOT], ids=lambda page: page.stem)
def test_links_into_the_manual_lead_somewhere(page):
    """MkDocs checks the links of the manual's own pages."""
    for address, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / address if address else page
        assert target.exists(), address
        assert not anchor or anchor in anchors(target), f"{address}#{anchor}"


def test_every_command_has_the_options_that_it_is_shown_with():
    mapped = re.findall(r"`mineyard ([^`]+)`", (DOCS / "how-to/coming-from.md").read_text())
    shown = [*(words for page in PAGES for words in commands(page)), *map(shlex.split, mapped)]
    assert len(shown) > 50
    for words in shown:
        command = typer.main.get_command(app)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        command.make_context(command.name, words[: words.index(">")] if ">" in words else words)


def provide_samples(mineyard):
    for name in ("plans.csv", "plans.json", "reasoning_paths.json", "other-rows.jsonl"):
        mineyard("dataset generate --count 30 --seed 1 --out", name)
    mineyard("dataset split plans.json --out split.json")
    first = json.loads(Path("other-rows.jsonl").read_text().splitlines()[0])
    Path("answers.jsonl").write_text(json.dumps({"id": first["id"], "text": "1. Chop a tree"}))


def provide_a_policy(mineyard):
    provide_samples(mineyard)
    mineyard("train dqn --timesteps 640 --out runs/dqn")


def provide_the_task(_):
    Path("torches.json").write_text(blocks(DOCS / "how-to/add-a-task.md", "json")[0])


@pytest.mark.parametrize(
    ("name", "provide"),
    [
        ("../README", None),
        ("how-to/benchmark", None),
        ("how-to/write-an-agent", None),
        ("how-to/check-a-dataset", provide_samples),
        ("how-to/train-a-planner", provide_a_policy),
        ("how-to/evaluate-plans", provide_samples),
        ("reference/skills", None),
        ("how-to/add-a-task", provide_the_task),
        ("how-to/train-a-policy", None),
    ],
)
def test_the_examples_run_at_a_small_size(name, provide, mineyard):
    page = DOCS / f"{name}.md"
    if provide:
        provide(mineyard)
    save_modules(page, Path())
    lines = [line for line in map(" ".join, commands(page)) if not NEEDS_MORE.search(line)]
    assert lines
    for line in lines:
        line, _, output = line.partition(" > ")
        for large, small in SMALLER.items():
            line = re.sub(large, small, line)
        done = mineyard(line)
        assert done.code == 0, f"{line}: {done.err}"
        print(
            line,
            done.out[:900],
            done.err[:300],
            sorted(map(str, Path().glob("*"))),
            sep="\n",
            file=open("/tmp/manual-work/outs", "a"),
        )
        if output:
            Path(output).write_text(done.out)


def run_python(name, folder):
    *modules, script = blocks(DOCS / f"{name}.md", "python")
    for source in modules:
        (folder / source.split()[1]).write_text(source)
    (folder / "example.py").write_text(script)
    return runpy.run_path(folder / "example.py")


def test_an_agent_of_one_s_own_wins_from_python(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    assert run_python("how-to/write-an-agent", tmp_path)["trace"].ended_reason == "success"


def test_three_bots_are_stepped_from_python(tmp_path):
    traces = run_python("how-to/step-a-match", tmp_path)["traces"]
    assert [trace.ended_reason for trace in traces] == ["success"] * 3


def test_the_simulator_steps_from_python(tmp_path):
    assert len(run_python("how-to/use-the-simulator", tmp_path)["sim"].rewards) == 256
