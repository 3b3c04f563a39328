import json

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from tests.platform.running import PATIENCE_SECONDS, session_cookie
from tests.support.openai_server import failure


def watch(live, path, headers=None, origin=None):
    address = f"{live.address.replace('http', 'ws')}/ws/v1/episodes/{path}"
    headers = live.authorization if headers is None else headers
    return connect(address, additional_headers=headers, origin=origin, proxy=None)


def numbers(updates):
    return [(step["attempt"], step["number"]) for update in updates for step in update["steps"]]


def test_only_a_token_or_a_session_on_our_own_page_gets_in(live):
    path = f"{live.ended(live.queue('gather_wood', 'expert'))['id']}/"
    cookie = {"Cookie": session_cookie(live)}
    for headers, origin in [(None, None), (cookie, live.address)]:
        with watch(live, path, headers, origin) as feed:
            assert json.loads(feed.recv())["done"]
    strangers = [({}, live.address), ({"Authorization": "Token wrong"}, live.address)]
    other_origins = [
        (cookie, origin) for origin in (None, "null", "http://127.0.0.1:1", "http://example.test")
    ]
    for headers, origin in strangers + other_origins:
        with pytest.raises(InvalidStatus, match="403"), watch(live, path, headers, origin):
            pass


@pytest.mark.parametrize(("path", "code"), [("99999/", 4404), (f"{10**30}/", 4404), ("1/?after=-1", 4400)])
def test_a_bad_address_closes_with_its_reason(live, path, code):
    with watch(live, path) as feed, pytest.raises(ConnectionClosed) as closed:
        feed.recv()
    assert closed.value.rcvd.code == code


@pytest.mark.slow
def test_a_viewer_resumes_across_a_lost_redis_and_a_retried_attempt(live, model):
    episode = live.queue("gather_wood", "openai/held")
    model.call("jump")
    model.call("jump")
    question = model.asked()
    with watch(live, f"{episode['id']}/?attempt=1&after=1") as feed:
        assert numbers([json.loads(feed.recv(PATIENCE_SECONDS))]) == [(1, 2)]
        live.child("redis").kill()
        question.put(failure(400, "Not now."))
        for tool in ("jump", "jump", "stop"):
            model.call(tool)
        updates = [json.loads(message) for message in feed]
    assert numbers(updates) == [(2, 3), (2, 4), (2, 5)]
    assert {update["episode"]["attempt"] for update in updates} == {1}
    assert (updates[-1]["done"], updates[-1]["episode"]["ended_reason"]) == (True, "stopped")
