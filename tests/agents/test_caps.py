import json

import pytest
from pydantic import ValidationError

from mineyard import load_task, play_episode, score_trace
from mineyard._util.validation import validate
from mineyard.agents import Endpoint, ModelSettings, make_agent, probe
from mineyard.core.trace import usage_of
from mineyard.core.usage import Tokens, Usage
from mineyard.episodes.files import parse_trace, trace_json
from mineyard.episodes.verifying import verify_trace
from mineyard.errors import InputError, PlatformError
from tests.support.openai_server import KEY, Raw, says, tool_call
from tests.support.traces import Story

PRICES = {"input_price": 2, "output_price": 10}
A_REPLY = (100 * 2 + 7 * 10) / 1e6


def played(world, **settings):
    agent = make_agent("openai/m", settings=ModelSettings(**settings))
    return play_episode(world, load_task("gather_wood"), agent, 1)


@pytest.mark.parametrize(
    ("cap", "reason", "steps"),
    [
        ({"token_cap": 214}, "token_cap", 2),
        ({"cost_cap": 2.5 * A_REPLY}, "cost_cap", 3),
        ({"stall_cap": 2}, "stalled", 6),
    ],
)
def test_a_spent_cap_is_a_failure_that_replays(world, server, cap, reason, steps):
    idle = says(tool_call("look_around", {"radius": 1}))
    useful = [
        says(tool_call("wait", {"seconds": 1})),
        says(tool_call("mine_block", {"block_type": "oak_log"})),
    ]
    server.replies += [idle, useful[0], idle, useful[1], idle, says(content="Hm.")]
    trace = parse_trace(trace_json(played(world, **cap, **PRICES)), "trace")
    assert (trace.ended_reason, trace.error, len(trace.steps)) == (reason, None, steps)
    assert len(server.requests) == steps
    assert not score_trace(trace).success
    assert usage_of(trace) == trace.usage
    assert (trace.usage.tokens, trace.usage.cost) == (107 * steps, pytest.approx(A_REPLY * steps))
    assert verify_trace(trace, world=world).verified


def test_a_cap_that_cannot_be_counted_is_refused_by_the_probe(server):
    server.model = lambda request: Raw(200, json.dumps({"choices": [{"message": says(tool_call("stop"))}]}))
    probe(make_agent("openai/m"))
    with pytest.raises(PlatformError, match="reports no token counts"):
        probe(make_agent("openai/m", settings=ModelSettings(token_cap=1000)))


def test_what_is_not_known_is_null_and_a_total_that_lacks_it_says_at_least():
    tokens = Tokens(input=1_000_000, output=500_000, cache_read=600_000, cache_write=100_000)
    unpriced = Usage.of(tokens, ModelSettings())
    assert ((unpriced + unpriced).tokens, unpriced.cost, unpriced.tokens_at_least) == (3_000_000, None, False)
    assert Usage.of(tokens, ModelSettings(**PRICES)).cost == 2 + 5
    cached = ModelSettings(**PRICES, cache_read_price=0, cache_write_price=3)
    assert Usage.of(tokens, cached).cost == pytest.approx(0.6 + 0 + 0.3 + 5)
    assert Usage.of(tokens, ModelSettings(input_price=0, output_price=0)).cost == 0
    partial = Usage.of(tokens, cached) + Usage.of(None, cached)
    assert (partial.tokens, partial.tokens_at_least, partial.cost_at_least) == (1_500_000, True, True)
    assert (Usage.of(tokens, cached) + unpriced).cost_at_least
    assert usage_of(Story().do("jump").trace("stopped")) == Usage()


@pytest.mark.parametrize(
    ("stated", "cause"),
    [
        ({"cache_read_price": 1}, "input_price: A cost needs both"),
        ({"input_price": 1}, "output_price: A cost needs both"),
        ({"temperture": 1}, "Did you mean temperature?"),
        ({"top_p": float("nan")}, "top_p"),
        ({"prompt": "a\0"}, r"U\+0000"),
        ({"endpoint": {"base_url": "file:///etc"}}, "endpoint.base_url: Expected an http"),
    ],
)
def test_bad_settings_are_named(stated, cause):
    with pytest.raises(InputError, match=cause):
        validate(ModelSettings, stated, "settings")


@pytest.mark.parametrize(
    "endpoint",
    [
        {"base_url": f"http://me:{KEY}@localhost/v1"},
        {"base_url": f"http://localhost/v1?key={KEY}"},
        {"base_url": "http://localhost/v1", "key_variable": KEY},
        {"base_url": "http://localhost/v1", "key_variable": "A0123456789ABCDEF0123456789ABCDE"},
    ],
)
def test_an_endpoint_takes_no_key_and_does_not_repeat_one(endpoint):
    with pytest.raises(ValidationError) as direct:
        Endpoint(**endpoint)
    with pytest.raises(InputError) as nested:
        validate(ModelSettings, {"endpoint": endpoint}, "settings")
    assert "0123456789" not in f"{direct.value}{nested.value}"
