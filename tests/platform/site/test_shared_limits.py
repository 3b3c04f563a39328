"""Two web servers, a database and a Redis."""

import contextlib
import re
import subprocess

import httpx
import pytest

from mineyard._util.programs import find_redis
from tests.platform.running import MINEYARD, PATIENCE_SECONDS, Platform, form_token, wait_for


@contextlib.contextmanager
def started(command, **options):
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@pytest.fixture
def servers(tmp_path, tmp_path_factory):
    """The first one's commands, the Redis process, and a client of each web server."""
    socket = tmp_path_factory.mktemp("redis") / "socket"
    with contextlib.ExitStack() as stack:
        command = [find_redis(), "--port", "0", "--save", "", "--unixsocket", socket]
        redis = stack.enter_context(started(command))
        wait_for(socket.exists)
        first = Platform(tmp_path, {"MINEYARD_REDIS_URL": f"unix://{socket}", "MINEYARD_API_RATE": "4"})
        # One home takes one web server. With SQLite, the second home's database is a link to the first's.
        (other_home := tmp_path / "other").mkdir()
        (other_home / "mineyard.sqlite3").symlink_to(first.home / "mineyard.sqlite3")
        clients = []
        for home in (first.home, other_home):
            environment = first.environment | {"MINEYARD_HOME": str(home)}
            web = stack.enter_context(started([MINEYARD, "web", "--port", "0"], env=environment))
            address = re.search(r"http://\S+", web.stdout.readline())[0]
            client = httpx.Client(base_url=address, timeout=PATIENCE_SECONDS, trust_env=False)
            clients.append(stack.enter_context(client))
        yield first, redis, clients


def guess(client):
    token = form_token(client.get("sign-in/").text)
    fields = {"csrfmiddlewaretoken": token, "username": "admin", "password": "wrong"}
    return client.post("sign-in/", data=fields)


@pytest.mark.slow
def test_web_servers_share_their_limits_and_keep_them_while_redis_is_away(servers):
    platform, redis, clients = servers
    headers = platform.authorization
    calls = [client.get("api/v1/runs/", headers=headers).status_code for client in clients * 3]
    assert calls == [200] * 4 + [429] * 2
    guesses = [guess(client) for client in clients * 6]
    assert [reply.status_code for reply in guesses] == [200] * 10 + [429] * 2
    assert 0 < int(guesses[-1].headers["Retry-After"]) <= 900

    redis.terminate()
    redis.wait()
    assert [guess(client).status_code for client in clients] == [429, 429]
