"""`mineyard bench` with language models and with users' own agents."""

import json
from pathlib import Path

import pytest

from mineyard import read_trace
from mineyard.core.transcripts import unpack
from mineyard.episodes.recording import SUFFIX, read_line
from mineyard.episodes.recording_files import parse_recording
from tests.support.openai_server import OpenAIServer, Raw, expert_model, failure, is_probe, says, tool_call
from tests.support.responses_server import ResponsesServer

WOOD = "bench --task gather_wood --json --agent"


@pytest.fixture
def server(request, mineyard, monkeypatch):
    with getattr(request, "param", OpenAIServer)() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server
    assert server.violations == []


@pytest.mark.parametrize("server", [ResponsesServer], indirect=True)
def test_a_current_openai_model_wins_with_no_further_option_and_has_a_cost(mineyard, server, world):
    server.model = expert_model(world, "stone_pickaxe")
    done = mineyard("bench --task stone_pickaxe --agent openai/gpt-5.6-sol --out here")
    [path] = Path("here").glob("*.json")
    trace = read_trace(path)
    requests = len(trace.steps) + 1
    assert (done.code, trace.ended_reason, len(server.requests)) == (0, "success", requests)
    a_request = (10 * 5 + 70 * 0.5 + 20 * 6.25 + 7 * 30) / 1e6
    assert (trace.usage.tokens, trace.usage.cost) == (107 * requests, pytest.approx(a_request * requests))
    assert f"{107 * requests:,} tokens, cost ${a_request * requests:.5f}" in " ".join(done.out.split())
    [served] = trace.provenance.models
    assert (served.snapshot, served.api, served.prices.output_price) == ("gpt-5.6-sol", "responses", 30)
    assert trace.provenance.agent_settings["api"] == "responses"
    assert mineyard("replay", path).code == 0


def test_bench_probes_once_and_plays_no_step_on_a_server_that_drops_the_tools(mineyard, server):
    first, second = mineyard(WOOD, "openai/m", "--seed", "1-2").records
    assert (first["input_tokens"], second["input_tokens"]) == (200, 100)
    server.model = lambda request: says(content="Hello.")
    done = mineyard(WOOD, "openai/m")
    [record] = done.records
    assert (done.code, record["ended_reason"], record["steps"], record["input_tokens"]) == (
        1,
        "error",
        0,
        200,
    )
    assert "json_schema" in record["error"]


def test_the_request_that_a_provider_refused_is_in_the_recording(mineyard, server):
    server.replies += [says(tool_call("stop")), says(tool_call("jump")), failure(400, "Bad history.")]
    done = mineyard(WOOD, "openai/m")
    path = Path(done.records[0]["trace"])
    trace = read_trace(path)
    parts = parse_recording(path.with_suffix(SUFFIX).read_bytes(), "it", trace)
    last = unpack(read_line(part.content) for part in parts if part.kind == "transcript")
    assert (json.loads(last.request), "Bad history." in last.reply) == (server.requests[-1], True)
    assert (trace.error_source, "Error of the provider" in done.err) == ("provider", True)


@pytest.mark.parametrize(
    ("case", "ending", "tools", "error"),
    [
        ("error-in-200", "stopped", ["craft", "stop"], None),
        ("error-on-the-choice", "error", [], "upstream went away"),
    ],
)
def test_errors_that_gateways_send_inside_a_200(mineyard, server, shared_data, case, ending, tools, error):
    bodies = json.loads((shared_data.parent / "cases" / "models" / f"{case}.json").read_bytes())
    left = [Raw(200, json.dumps(body)) for body in bodies * (7 if error else 1)]
    server.model = lambda request: left.pop(0) if left and not is_probe(request) else says(tool_call("stop"))
    [record] = mineyard(WOOD, "openai/mock").records
    assert [step.action.tool for step in read_trace(Path(record["trace"])).steps] == tools
    assert (record["ended_reason"], left) == (ending, [])
    assert record["error"] is None if error is None else error in record["error"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("start", "decide", "cause"),
    [
        ("pass", "1 / (self.seed - 2)", "ZeroDivisionError: division by zero (fragile_0.py, line 7)"),
        ("assert self.seed != 2, 'Not two.'", "pass", "AssertionError: Not two."),
        ("pass", "if self.seed == 2: raise SystemExit(3)", "SystemExit: 3"),
        (
            "import asyncio; self.error = asyncio.CancelledError",
            "if self.seed == 2: raise self.error",
            "CancelledError",
        ),
        ("pass", "if self.seed == 2: return None", "decide must return Decision"),
    ],
    ids=range(5),
)
def test_an_exception_in_a_python_agent_fails_that_episode_and_the_next_plays(
    mineyard, request, start, decide, cause
):
    module = f"fragile_{request.node.callspec.id}"
    Path(f"{module}.py").write_text(
        "from mineyard import Action, Decision\n"
        "class Agent:\n"
        "    def start(self, briefing):\n"
        "        self.seed = briefing.seed\n"
        f"        {start}\n"
        "    def decide(self, observation, last_outcome):\n"
        f"        {decide}\n"
        "        return Decision('Enough.', Action(tool='stop'))\n"
    )
    done = mineyard(WOOD, f"python:{module}:Agent", "--seed", "1-3")
    _, crashed, _ = done.records
    assert (done.code, [each["ended_reason"] for each in done.records]) == (
        0,
        ["stopped", "crashed", "stopped"],
    )
    assert (crashed["success"], cause in crashed["error"]) == (False, True), crashed["error"]
    assert mineyard("replay", crashed["trace"]).code == 0
