import os

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from apps.runs.jobs import installation
from apps.runs.models import Installation
from apps.training.models import Checkpoint
from mineyard.errors import PlatformError
from mineyard_site.backup import cli, saving
from mineyard_site.settings import storage
from tests.platform.site.s3 import S3Server
from tests.platform.trainings import checkpoint_bytes, upload

LARGE = checkpoint_bytes(weights=2_500_000)
"""Past the size at which an upload goes in parts."""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with S3Server(tmp_path_factory.mktemp("s3")) as running:
        yield running


@pytest.fixture
def use_s3(server, settings, monkeypatch, tmp_path):
    server.bucket.objects.all().delete()
    for name, value in (server.environment | {"MINEYARD_HOME": str(tmp_path)}).items():
        monkeypatch.setenv(name, value)

    def use_s3():
        settings.STORAGES = settings.STORAGES | {"default": storage._files(os.environ["MINEYARD_S3_URL"])}

    return use_s3


def keys(server):
    return {each.key for each in server.bucket.objects.all()}


def test_a_checkpoint_lives_in_the_bucket(use_s3, server, transactional_db, api, pages, stored_files):
    use_s3()
    pk = upload(api, LARGE).json()["id"]
    assert keys(server) == {f"a folder/{Checkpoint.objects.get().file.name}"}
    assert api.get(f"/api/v1/checkpoints/{pk}/file/").content == LARGE
    assert pages.get("/disk/").status_code == 200
    server.bucket.objects.all().delete()
    assert "missing from the storage" in api.get(f"/api/v1/checkpoints/{pk}/file/").text
    upload(api, LARGE)
    assert pages.post(f"/checkpoints/{pk}/delete/").status_code == 302
    assert (keys(server), stored_files.exists()) == (set(), False)


def test_a_backup_moves_files_from_a_disk_into_a_bucket(use_s3, server, transactional_db, api, tmp_path):
    pk = upload(api, LARGE).json()["id"]
    installation.declare()
    default_storage.save("deep/er/\N{PICK} + %20", ContentFile(b"x"))
    names = set(saving.stored_files())
    cli.backup(from_disk := tmp_path / "disk.zip")

    use_s3()
    server.bucket.put_object(Key="another project's", Body=b"")
    default_storage.save("stale", ContentFile(b""))
    cli.restore(from_disk, replace=True)
    cli.backup(from_bucket := tmp_path / "bucket.zip")
    cli.restore(from_bucket, replace=True)
    assert keys(server) == {"another project's", *(f"a folder/{name}" for name in names)}
    assert api.get(f"/api/v1/checkpoints/{pk}/file/").content == LARGE
    installation.check_joining(Installation.objects.get())


def test_a_wrong_key_is_named(use_s3, transactional_db, monkeypatch, tmp_path):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    use_s3()
    with pytest.raises(PlatformError, match="SignatureDoesNotMatch"):
        cli.backup(tmp_path / "backup.zip")
    assert not list(tmp_path.glob("*backup.zip*"))
