import io
import pickle
import zipfile
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.runs.jobs import lifecycle
from apps.runs.models import Agent
from apps.training import progress
from apps.training.models import Checkpoint
from mineyard.skills.table import SKILLS
from tests.platform.trainings import checkpoint_bytes, post_run, upload

pytestmark = pytest.mark.database

GOOD = checkpoint_bytes()


def zipped():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("policy.pth", pickle.dumps({"weights": [1]}))
    return content.getvalue()


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_an_upload_comes_back_unchanged_with_its_settings_and_skill_table(api, pages, stored_files):
    first, second = upload(api, GOOD), upload(api, GOOD, "a copy")
    row = first.json()
    assert (first.status_code, second.status_code, second.json()) == (201, 200, row)
    assert (row["skills"], row["settings"]["tasks"]) == (list(SKILLS), ["obtain_wooden_pickaxe"])
    assert api.get(f"/api/v1/checkpoints/{row['id']}/file/").content == GOOD
    assert pages.get(f"/checkpoints/{row['id']}/file/").content == GOOD
    assert row["checksum"] in pages.get(f"/checkpoints/{row['id']}/").text
    assert len(files_in(stored_files)) == 1


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (pickle.dumps({"weights": [1]}), "It is a pickle"),
        (zipped(), "It is a zip"),
        (GOOD[:-1] + b"\0", "its checksum does not match"),
        (GOOD[:100], "it is cut short"),
        (b"", "It is empty"),
    ],
    ids=["pickle", "zip", "changed", "cut", "empty"],
)
def test_what_is_no_checkpoint_is_refused_with_the_reason(api, pages, stored_files, content, reason):
    reply = upload(api, content)
    assert (reply.status_code, reason in reply.json()["file"][0]) == (400, True)
    page = pages.post("/checkpoints/", {"file": SimpleUploadedFile("<b>mine", content)}).text
    assert (reason in page, "&lt;b&gt;mine" in page) == (True, True)
    assert (Checkpoint.objects.count(), files_in(stored_files)) == (0, [])


@pytest.mark.parametrize(
    ("harm", "reason"),
    [
        (lambda path: path.write_bytes(GOOD[:-1] + b"\0"), "its checksum does not match"),
        (lambda path: path.write_bytes(checkpoint_bytes(seed=9)), "another checksum"),
        (Path.unlink, "missing from the storage"),
    ],
    ids=["changed", "swapped", "lost"],
)
def test_a_stored_file_is_verified_at_every_use_and_an_upload_mends_it(api, pages, harm, reason):
    pk = upload(api, GOOD).json()["id"]
    harm(Path(Checkpoint.objects.get().file.path))
    for reply in (
        api.get(f"/api/v1/checkpoints/{pk}/file/"),
        api.post(f"/api/v1/checkpoints/{pk}/agent/"),
        post_run(api, fine_tune=pk),
        pages.get(f"/checkpoints/{pk}/file/", follow=True),
    ):
        assert reason in reply.text
    upload(api, GOOD)
    assert api.get(f"/api/v1/checkpoints/{pk}/file/").content == GOOD


def test_one_click_makes_an_agent_that_is_queued_with_skills_only(api, pages):
    row = upload(api, GOOD).json()
    name = f"policy:dqn-{row['checksum'][:12]}"
    assert name in pages.post(f"/checkpoints/{row['id']}/agent/", follow=True).text
    assert api.post(f"/api/v1/checkpoints/{row['id']}/agent/").json()["agent"] == name
    assert Agent.objects.filter(factory="checkpoint").count() == 1
    request = {"kind": "benchmark", "tasks": ["gather_wood"], "agents": [name], "seeds": [1]}
    refusal = api.post("/api/v1/runs/", request, format="json")
    assert refusal.json() == {"actions": [f"{name} plays only with skills."]}
    assert api.post("/api/v1/runs/", request | {"actions": "skills"}, format="json").status_code == 201


def test_only_an_unused_checkpoint_is_deleted_and_only_by_its_owner(api, client, member, stored_files):
    free, playing, tuned = (upload(api, checkpoint_bytes(seed=seed)).json()["id"] for seed in range(3))
    api.post(f"/api/v1/checkpoints/{playing}/agent/")
    post_run(api, fine_tune=tuned)
    lease = lifecycle.claim("a trainer", "training")
    progress.store_checkpoint(lease, lease.job.training, checkpoint_bytes(at=512))
    needed = lease.job.training.checkpoints.get().pk
    for pk, reason in [(playing, "It is the agent"), (tuned, "starts from it"), (needed, "has not ended")]:
        assert reason in api.delete(f"/api/v1/checkpoints/{pk}/").text
    client.force_login(member)
    assert "Only its owner" in client.post(f"/checkpoints/{free}/delete/", follow=True).text
    assert api.delete(f"/api/v1/checkpoints/{free}/").status_code == 204
    assert Checkpoint.objects.count() == len(files_in(stored_files)) == 3


def test_a_worker_that_lost_its_job_leaves_no_row_and_no_file(api, stored_files):
    post_run(api)
    lease = lifecycle.claim("a trainer", "training")
    lifecycle.cancel(lease.job.run)
    with pytest.raises(lifecycle.LeaseLostError):
        progress.store_checkpoint(lease, lease.job.training, GOOD)
    assert (Checkpoint.objects.count(), files_in(stored_files)) == (0, [])
