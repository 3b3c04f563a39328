"""Fills the small disk of a running platform, and frees it. `test_disk.py` mounts the disk."""

import json
import os
import sys
import urllib.error
import urllib.request
from pathlib import Path

import pytest

from tests.platform.running import DIRECT, Platform, session_cookie, wait_for

RUN = {"kind": "benchmark", "tasks": ["gather_wood"], "agents": ["expert"], "seeds": [1]}
HOME_FULL = "The disk of Mineyard's home folder is full."


def fill_the_disk_and_free_it(platform):
    def send(path, headers, body=None):
        try:
            reply = DIRECT.open(urllib.request.Request(platform.address + path, body, headers))
        except urllib.error.HTTPError as error:
            reply = error
        with reply:
            return reply.status, reply.read().decode()

    call = platform.authorization | {"Content-Type": "application/json"}
    browser, filler = {"Cookie": session_cookie(platform)}, platform.home / "filler"
    assert "full-disk" not in send("/runs/", browser)[1]
    assert json.loads(send("/healthz", {})[1])["status"] == "ok"

    disk = os.statvfs(platform.home)
    assert disk.f_blocks * disk.f_frsize <= 24 * 2**20, "This must never fill a real disk."
    with filler.open("wb", buffering=0) as file, pytest.raises(OSError, match="No space"):
        file.writelines(iter(lambda: bytes(4096), None))
    # SQLite's log may have room for a few more rows.
    replies = (send("/api/v1/runs/", call, json.dumps(RUN).encode()) for _ in range(200))
    status, text = next(reply for reply in replies if reply[0] != 201)
    assert (status, json.loads(text)) == (507, {"detail": f"{HOME_FULL} Free some space, and try again."})
    health = json.loads(send("/healthz", {})[1])
    assert (health["status"], health["disk"]) == ("degraded", HOME_FULL)
    for path in ("/runs/", "/leaderboard/", "/disk/"):
        status, text = send(path, browser)
        assert (status, "home folder is full" in text) == (200, True), text
    assert send("/api/v1/runs/", call)[0] == 200

    filler.unlink()
    assert platform.ended(platform.queue("gather_wood", "expert"))["success"]
    wait_for(lambda: all(run["status"] == "finished" for run in platform.api("runs/")["results"]))
    assert json.loads(send("/healthz", {})[1])["status"] == "ok"


if __name__ == "__main__":
    with Platform(Path(sys.argv[1])) as running:
        fill_the_disk_and_free_it(running)
