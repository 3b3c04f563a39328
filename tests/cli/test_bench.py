import json
import socket
from pathlib import Path

import pytest

from mineyard import read_trace
from tests.support.openai_server import OpenAIServer, failure, says, tool_call

WOOD = "bench --task gather_wood --agent"


def test_an_episode_is_played_saved_scored_again_and_replayed(mineyard, tmp_path):
    done = mineyard(WOOD, "expert", "--seed", "3-4", "--out", "my traces", "--json")
    first, second = done.records
    assert (done.code, first["seed"], second["seed"]) == (0, 3, 4)
    assert (first["task"], first["agent"], first["ended_reason"]) == ("gather_wood", "expert", "success")
    assert Path(first["trace"]).parent == tmp_path / "my traces"
    trace = read_trace(Path(first["trace"]))
    assert (first["digest"], first["steps"]) == (trace.digest, len(trace.steps))
    assert min(first["game_seconds"], first["wall_seconds"]) > 0

    [card] = mineyard("score --json", first["trace"]).records
    assert card["success"]
    assert card.items() <= first.items()

    replayed = mineyard("replay --json", first["trace"])
    assert (replayed.code, replayed.records) == (0, [{"verified": True, "first_difference": None}])

    forged = json.loads(Path(first["trace"]).read_text())
    forged["steps"][0]["state"]["inventory"]["diamond"] = 1
    Path("forged.json").write_text(json.dumps(forged))
    replayed = mineyard("replay forged.json")
    assert replayed.code == 1
    assert "Not verified. step 1: state.inventory.diamond" in replayed.out


def test_an_agent_s_failure_exits_0_and_its_text_stays_text(mineyard, tmp_path):
    nasty = "[bold red]x[/] :smile: \x1b[2J\nforged line"
    Path("moves.json").write_text(json.dumps([{"tool": nasty, "thought": nasty}]))
    done = mineyard(WOOD, "script:moves.json", "--verbose")
    assert done.code == 0
    assert "gather_wood, script:moves.json, seed 1: failure (stopped)" in done.out
    assert "score 0.000" in done.out
    assert "     [bold red]x[/] :smile: \\x1b[2J\\nforged line\n" in done.err
    assert "\x1b" not in done.out + done.err
    assert [path.suffix for path in sorted((tmp_path / "home/traces").iterdir())] == [".json", ".gz"]


def test_a_provider_s_failure_is_printed_without_a_score_and_exits_1(mineyard, monkeypatch):
    with OpenAIServer() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        server.replies += [
            says(tool_call("stop")),
            says(tool_call("jump")),
            failure(404, "The model is gone."),
        ]
        done = mineyard(WOOD, "openai/m", "--seed", "1-2", "--json")
    broken, quitter = done.records
    assert done.code == 1
    assert "The model is gone." in done.err
    assert [broken[key] for key in ("ended_reason", "steps", "success", "score")] == ["error", 1, None, None]
    assert set(broken["capabilities"].values()) == {None}
    assert (quitter["success"], quitter["score"], quitter.keys()) == (False, 0, broken.keys())


def test_an_interrupted_episode_is_kept_and_an_agent_s_prints_stay_out_of_the_json(mineyard):
    Path("noisy_agent.py").write_text(
        "from mineyard import Action, Decision\n"
        "print('loading')\n"
        "class Noisy:\n"
        "    def start(self, briefing): print('starting')\n"
        "    def decide(self, observation, last_outcome):\n"
        "        if last_outcome: raise KeyboardInterrupt\n"
        "        return Decision('Up.', Action(tool='jump'))\n"
    )
    done = mineyard(WOOD, "python:noisy_agent:Noisy", "--out", "kept", "--json")
    assert (done.code, done.out) == (130, "")
    assert "loading\nstarting\nThe unfinished episode is in" in done.err
    [trace] = map(read_trace, Path("kept").glob("*.json"))
    assert (trace.ended_reason, len(trace.steps)) == ("cancelled", 1)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("bench --task gather_wod --agent expert", "Did you mean gather_wood?"),
        ("bench --task none.json --agent expert", "none.json: It cannot be read"),
        (f"{WOOD} exprt", "Did you mean expert?"),
        (f"{WOOD} openai/gpt-5.6-sol", "needs OPENAI_API_KEY"),
        (f"{WOOD} script:file", "file: It is empty."),
        (f"{WOOD} expert --seed 5-1", "--seed 5-1 holds no seed"),
        (f"{WOOD} expert --seed -1", "--seed takes a number"),
        (f"{WOOD} expert --seed 1-9007199254740992", "The largest seed is 9007199254740991."),
        (f"{WOOD} expert --out file", "file cannot be written to: It is a file."),
        (f"{WOOD} expert --world embeded", "Did you mean embedded?"),
        (f"{WOOD} expert --world external", "needs --rcon-password, or MINEYARD_RCON_PASSWORD"),
        (f"{WOOD} expert --port 1", "need --world external"),
        (f"{WOOD} expert --terrain . --spawn 1", "--spawn takes two whole numbers"),
        (f"{WOOD} expert --terrain . --spawn -5,5", "has no region/*.mca"),
    ],
)
def test_bad_input_exits_2_with_one_message(mineyard, line, cause):
    Path("file").touch()
    done = mineyard(line, "--json")
    assert (done.code, done.out, done.err.count("\n")) == (2, "", 1)
    assert cause in done.err


@pytest.mark.parametrize("line", [f"{WOOD} expert", "doctor"])
def test_a_server_that_does_not_answer_exits_1(mineyard, monkeypatch, line):
    monkeypatch.setenv("MINEYARD_RCON_PASSWORD", "hunter2")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        port = deaf.getsockname()[1]
        done = mineyard(line, "--world", "external", "--port", port, "--rcon-port", port)
    assert done.code == 1
    assert f"127.0.0.1:{port}" in done.out + done.err
    assert "hunter2" not in done.out + done.err
