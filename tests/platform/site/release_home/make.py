"""Makes `0.1.0.tar.xz` with the release's own code. `test_release_home.py` opens it with today's.

    python tests/platform/site/release_home/make.py

It needs a clone that has the release's commit. The archive holds:

    home/          the home of a platform that was used and then stopped
    backup.zip     `mineyard backup` of that home
    files/         what the command line wrote: a trace, its recording and a calibration
    expected.json  the users' secrets, and what the release answered at each of many addresses
"""

import gzip
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import httpx

RELEASE = "0be5ff4"
ARCHIVE = Path(__file__).resolve().with_name("0.1.0.tar.xz")
PASSWORD = "a password for the tests"
TASK = {"id": "one_log", "goal": "Get a log. Добудь бревно.", "success": {"inventory": {"oak_log": 1}}}
ADD_USERS = f"""
from django.contrib.auth.models import User
User.objects.create_user("bob", password={PASSWORD!r}, is_staff=True)
User.objects.create_user("vic", password={PASSWORD!r})
"""


def main():
    with tempfile.TemporaryDirectory() as folder:
        repository = Path(__file__).resolve().parents[4]
        source = subprocess.run(["git", "archive", RELEASE], cwd=repository, capture_output=True, check=True)
        subprocess.run(["tar", "-x", "-C", folder], input=source.stdout, check=True)
        environment = os.environ | {"PYTHONPATH": os.pathsep.join([folder, f"{folder}/platform"])}
        subprocess.run([sys.executable, __file__, folder], env=environment, check=True)


def make_with_the_release(folder):
    """Runs in a process whose `mineyard` and `tests` are the release's."""
    import mineyard
    from tests.platform.running import Platform, session_cookie
    from tests.support.openai_server import OpenAIServer, says, tool_call

    assert Path(mineyard.__file__).is_relative_to(folder)
    work = folder / "work"
    (work / "files").mkdir(parents=True)
    with OpenAIServer(lambda request: says(tool_call("look_around"))) as model:
        platform = Platform(work, model.environment | {"PYTHONPATH": os.environ["PYTHONPATH"]})
        with platform:
            manage = [sys.executable, folder / "manage.py", "shell", "-c", ADD_USERS]
            subprocess.run(manage, env=platform.environment, check=True)
            tokens = {name: platform.output("token", name) for name in ("admin", "bob", "vic")}
            headers = {"Authorization": f"Token {tokens['admin']}", "Cookie": session_cookie(platform)}
            with httpx.Client(base_url=platform.address, headers=headers, trust_env=False, timeout=60) as web:
                use_the_command_line(platform)
                use_the_platform(platform, web)
                expected = {"password": PASSWORD, "tokens": tokens, **read_everything(web)}
    platform.output("backup", "backup.zip")
    (work / "expected.json").write_text(json.dumps(expected, indent=1))
    home = shutil.copytree(platform.home, work / "home", ignore=shutil.ignore_patterns("*.lock", "address"))
    with tarfile.open(ARCHIVE, "w:xz") as archive:
        for name in (home.name, "backup.zip", "files", "expected.json"):
            archive.add(work / name, name)


def use_the_command_line(platform):
    platform.output("bench", "--task", "gather_wood", "--agent", "expert", "--seed", "2", "--out", "files")
    platform.output("sim", "record", "--out", "recorded", "--episodes", "7")
    platform.output("sim", "calibrate", "recorded", "--out", "files/calibration.json")


def use_the_platform(platform, web):
    from tests.platform.running import wait_for

    def post(path, **body):
        reply = web.post(f"/api/v1/{path}", **body)
        assert reply.is_success, reply.text
        return reply.json()

    def finish(run):
        wait_for(lambda: platform.api(f"runs/{run['id']}/")["ended_at"])
        run = platform.api(f"runs/{run['id']}/")
        assert run["status"] == "finished", run
        return run["id"]

    def run(kind, **fields):
        return finish(post("runs/", json={"kind": kind, **fields}))

    post("tasks/", json=TASK | {"max_steps": 5})
    post("tasks/", json=TASK | {"max_steps": 3})
    prices = {"input_price": 2, "output_price": 10}
    post("agents/", json={"name": "priced", "model": "openai/test-model", "settings": prices})
    run("benchmark", tasks=["one_log"], agents=["priced"], seeds=[1], name="A model", tags=["kept"])
    finish(post("suites/quick/run/", json={"agents": ["expert"]}))
    run("duel", agents=["expert", "random"], seeds=[1])
    deleted = run("benchmark", tasks=["gather_wood"], agents=["expert"], seeds=[1])
    web.delete(f"/api/v1/runs/{deleted}/").raise_for_status()

    [trace] = (platform.folder / "files").glob("gather_wood*.json")
    upload = post("submissions/", files={"file": (trace.name, trace.read_bytes())}, data={"agent": "mine"})
    wait_for(lambda: platform.api(f"submissions/{upload['id']}/")["status"] == "verified")

    samples = web.get("/api/v1/datasets/starter/export/json/").json()[::12]
    preview = post("imports/", files={"file": ("few.json", json.dumps(samples))}, data={"dataset": "few"})
    post(f"imports/{preview['id']}/accept/", json={})
    sample = platform.api("samples/?dataset=few")["results"][0]
    change = {"revision": sample["revision"], "sample": {"y_level": 70}, "review": "approved"}
    web.patch(f"/api/v1/samples/{sample['id']}/", json=change).raise_for_status()
    post("datasets/few/versions/", json={"note": "The first", "seed": 5, "val": 0.2, "test": 0.3})
    run("plans", dataset="few@1", planners=["nearest"])

    short = {"timesteps": 512, "save_freq": 512, "envs": 8, "eval_episodes": 16}
    training = run("training", tasks=["gather_wood"], algorithm="ppo", **short)
    checkpoint = platform.api(f"checkpoints/?run={training}")["results"][0]
    policy = post(f"checkpoints/{checkpoint['id']}/agent/")["agent"]
    run("benchmark", tasks=["one_log"], agents=[policy], seeds=[1], actions="skills")


def read_everything(web):
    def get(path):
        return web.get(path).raise_for_status()

    def ids(kind):
        return [row["id"] for row in get(f"/api/v1/{kind}/").json()["results"]]

    calls = [
        "tasks/one_log/",
        "agents/",
        "suites/quick@1/",
        "leaderboard/?suite=quick@1",
        "leaderboard/duels/",
    ]
    calls += ["samples/?dataset=few", "datasets/few/versions/1/", "datasets/few/versions/1/split/"]
    calls += ["datasets/few/versions/1/export/json/", "datasets/starter/versions/1/split/"]
    for kind, parts in {
        "runs": [""],
        "episodes": ["", "steps/", "trace/"],
        "submissions": [""],
        "evaluations": ["", "results/"],
        "trainings": ["", "result/"],
        "checkpoints": [""],
    }.items():
        calls += [f"{kind}/{pk}/{part}" for pk in ids(kind) for part in parts]
    recordings = {pk: gzip.decompress(get(f"/episodes/{pk}/recording/").content) for pk in ids("episodes")}
    checkpoints = {pk: get(f"/api/v1/checkpoints/{pk}/file/").content for pk in ids("checkpoints")}
    return {
        "calls": {call: get(f"/api/v1/{call}").json() for call in calls},
        "recordings": {pk: hashlib.sha256(text).hexdigest() for pk, text in recordings.items()},
        "checkpoints": {pk: hashlib.sha256(content).hexdigest() for pk, content in checkpoints.items()},
    }


if __name__ == "__main__":
    make_with_the_release(Path(sys.argv[1])) if sys.argv[1:] else main()
