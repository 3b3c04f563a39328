import json
import os

import pytest

from mineyard import ModelSettings, load_task, make_agent
from mineyard.agents import Endpoint, probe
from mineyard.episodes.files import parse_trace
from mineyard.episodes.verifying import verify_trace
from mineyard.errors import ProviderError
from tests.platform.running import Platform
from tests.support.openai_server import KEY
from tests.support.small_model import MODEL, served


@pytest.mark.slow
@pytest.mark.skipif(
    not os.environ.get("MINEYARD_TEST_REAL_MODEL"),
    reason="set MINEYARD_TEST_REAL_MODEL=1: it downloads llama.cpp and a model",
)
@pytest.mark.timeout(1800)
def test_a_real_local_model_plays_an_episode_through_the_platform(tmp_path, world, monkeypatch):
    monkeypatch.setattr("tests.platform.running.PATIENCE_SECONDS", 900)
    task = load_task("gather_wood").model_dump(mode="json") | {"id": "short", "aliases": [], "max_steps": 3}
    settings = {"mode": "json_schema", "temperature": 0, "max_output_tokens": 200, "timeout_seconds": 900}
    with (
        served(KEY, tmp_path / "llama.log") as base_url,
        Platform(tmp_path, {"OPENAI_BASE_URL": base_url, "OPENAI_API_KEY": KEY}) as platform,
    ):
        # This model's chat template has no place for tools, and llama.cpp drops them without a word.
        monkeypatch.setenv("SMALL_MODEL_KEY", KEY)
        endpoint = Endpoint(base_url=base_url, key_variable="SMALL_MODEL_KEY")
        with_tools = ModelSettings(**settings | {"mode": "tools", "max_output_tokens": 30}, endpoint=endpoint)
        with pytest.raises(ProviderError, match=r"they add no tokens.*json_schema"):
            probe(make_agent(f"openai/{MODEL}", settings=with_tools))
        platform.api("tasks/", task)
        platform.api("agents/", {"name": "smol", "model": f"openai/{MODEL}", "settings": settings})
        episode = platform.ended(platform.queue("short", "smol"))
        exported = json.dumps(platform.api(f"episodes/{episode['id']}/trace/"))
    trace = parse_trace(exported, "the trace")
    print(episode, *((step.thought, step.action, step.outcome) for step in trace.steps), sep="\n")
    assert episode["ended_reason"] in ("max_steps", "stopped", "success")
    assert any(step.action.tool != "none" for step in trace.steps)
    assert (
        episode["input_tokens"]
        == trace.usage.input_tokens
        > sum(step.tokens.input for step in trace.steps)
        > 1000
    )
    assert episode["cost"] is None
    assert KEY not in exported + platform.log.read_text()
    assert verify_trace(trace, world=world).verified
