"""Every way that a reply can end, for every provider."""

import json
import re
import threading

import pytest

from mineyard.core.request_log import RequestLog
from mineyard.errors import CancelledError, ProviderError
from mineyard.providers import transport
from tests.providers.servers import SERVERS, play, playing
from tests.support.openai_server import Ended, Raw, failure, says, tool_call

pytestmark = pytest.mark.parametrize("server", SERVERS, indirect=True)
OUTCOMES = {
    "cut": "reply_cut",
    "refused": "reply_refused",
    "filtered": "reply_filtered",
    "unreadable": "no_action",
}


def counted(agent, steps=1, log=None):
    log = log or RequestLog()
    with log.active():
        return play(agent, steps), log.usage


@pytest.mark.parametrize("mode", ["tools", "json_schema"])
def test_no_call_runs_from_a_reply_that_ended_early_and_the_model_is_told_why(server, mode):
    spelt = json.dumps({"thought": "Up.", "call": {"tool": "jump", "args": {}}})
    jump = says(tool_call("jump")) if mode == "tools" else says(content=spelt)
    endings = [ending for ending in server.endings if ending.split()[0] in OUTCOMES]
    assert "cut" in endings
    for ending in endings:
        server.replies += [jump, Ended(jump, ending), jump]
        (_, early, after), usage = counted(playing(server, mode=mode), 3)
        assert (early.refusal.code, early.action.tool) == (OUTCOMES[ending.split()[0]], "none"), ending
        assert early.refusal.message in json.dumps(server.requests[-1])
        assert (after.action.tool, after.refusal) == ("jump", None)
        assert (usage.tokens, usage.tokens_at_least) == (3 * 107, False)


def test_a_failure_inside_a_200_costs_no_step_and_its_tokens_count(server):
    endings = [ending for ending in server.endings if ending.split()[0] not in OUTCOMES]
    assert endings
    for ending in endings:
        server.replies += [says(tool_call("jump")), Ended(says(tool_call("jump")), ending)]
        decisions, usage = counted(playing(server), 2)
        assert (decisions[1].action.tool, decisions[1].refusal, usage.tokens) == ("stop", None, 3 * 107), (
            ending
        )


@pytest.mark.parametrize(
    ("response", "cause", "maybe_billed"),
    [
        (Raw(200, '{"error": {"code": 524, "message": "Upstream died."}}'), "Upstream died", False),
        (Raw(200, '[{"error": {"message": "In a list."}}]'), "In a list", False),
        (Raw(200, " \n \n"), "a blank body", True),
        (Raw(200, '{"choices": [{"mess'), "no reply of a model", True),
        (Raw(200, "{}"), "no reply of a model", True),
        (Raw(200, '{"choices": [{"finish_reason": "error"}], "status": "failed"}'), "answered 200", True),
        (Raw(200, "null"), "no reply of a model", True),
        (Raw(200, '{"half": ', length=1000), "did not answer", True),
        (failure(529, "Overloaded."), "answered 529", False),
    ],
    ids=range(9),
)
def test_a_body_that_is_no_reply_is_retried_and_then_the_provider_s_error(
    server, response, cause, maybe_billed
):
    server.replies += [response, response]
    [decision], usage = counted(playing(server, retries=2))
    assert (decision.action.tool, usage.tokens, usage.tokens_at_least) == ("stop", 107, maybe_billed)
    server.replies += [response] * 3
    with pytest.raises(ProviderError, match=cause):
        play(playing(server, retries=2), 1)
    assert len(server.requests) == 6


def test_a_filter_on_the_request_is_an_outcome_too(server):
    server.replies.append(
        failure(400, "The prompt triggered the content management policy.", "content_filter")
    )
    assert play(playing(server), 1)[0].refusal.code == "reply_filtered"


@pytest.mark.parametrize("count", [10**15, -5, "many", 1.5])
def test_an_absurd_token_count_is_a_clear_error(server, count):
    def absurd(request):
        body = json.dumps(server.render(says(tool_call("jump")), request))
        return Raw(200, re.sub(r'(?<=": )7\b', json.dumps(count), body))

    server.model, log = absurd, RequestLog()
    with pytest.raises(ProviderError, match="a token count that cannot be true"):
        counted(playing(server), log=log)
    assert (log.usage.tokens, log.usage.tokens_at_least, len(server.requests)) == (None, True, 1)


def test_the_time_out_covers_a_reply_that_trickles(server):
    server.replies.append(Raw(200, " " * 5000, pause=0.01))
    with pytest.raises(ProviderError, match=r"timed out after 0\.2 s"):
        play(playing(server, retries=0, timeout_seconds=0.2), 1)


def test_a_reply_has_a_size_limit(server, monkeypatch):
    monkeypatch.setattr(transport, "MAX_REPLY_BYTES", 1024 * 1024)
    server.replies.append(says(content="x" * 2_000_000))
    with pytest.raises(ProviderError, match="more than 1 MiB"):
        play(playing(server), 1)


@pytest.mark.parametrize("waiting_for", ["the reply", "a retry"])
def test_cancel_ends_the_request_and_its_retries(server, waiting_for):
    released = threading.Event()
    slow_down = Raw(429, "{}", headers={"Retry-After": "500"})
    server.model = lambda request: slow_down if waiting_for == "a retry" or released.wait() else None
    # The second is true once the refusal has been read.
    log = RequestLog(
        lambda: bool(server.requests) and (waiting_for == "the reply" or bool(log.transcript.reply))
    )
    try:
        with pytest.raises(CancelledError):
            counted(playing(server), log=log)
    finally:
        released.set()
    assert (len(server.requests), log.usage.tokens_at_least) == (1, waiting_for == "the reply")
