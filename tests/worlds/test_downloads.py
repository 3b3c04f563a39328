"""Jars, and their downloads from sites on loopback."""

import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from mineyard.core.minecraft_versions import Release
from mineyard.errors import InputError, PlatformError
from mineyard.worlds.real.java import downloads
from mineyard.worlds.real.java.downloads import download
from mineyard.worlds.real.java.jars import read_jar
from tests.support.java import jar_bytes, java  # noqa: F401

# ruff: noqa: F811


def kept(java):
    return [file.name for file in (java.cache / "java" / "jars").iterdir() if file.suffix != ".lock"]


@pytest.mark.parametrize("name", ["1.20.4", "paper-1.21.4"])
def test_the_version_asked_for_is_fetched_once(java, name):
    java.sites.offer(name)
    with ThreadPoolExecutor(3) as workers:
        (jar,) = set(workers.map(download, [Release.named(name)] * 3))
    assert (str(jar.release), jar.path.read_bytes()) == (name, jar_bytes(name))
    assert java.sites.asked.count(f"/{name}.jar") == 1


@pytest.mark.parametrize("name", ["1.20.4", "paper-1.21.4"])
def test_a_damaged_download_is_thrown_away_and_the_next_try_works(java, name):
    java.sites.offer(name)
    java.sites.files[f"/{name}.jar"] += b"!"
    with pytest.raises(PlatformError, match=r"has the sha(1|256) .* and should have"):
        download(Release.named(name))
    assert kept(java) == []
    java.sites.offer(name)
    assert download(Release.named(name)).path.name in kept(java)


@pytest.mark.parametrize(
    ("name", "path", "body", "error", "message"),
    [
        ("1.20.4", "/manifest.json", {"versions": []}, InputError, "has no 1.20.4"),
        ("1.20.4", "/manifest.json", b"<html>", PlatformError, "could not be downloaded"),
        ("1.20.4", "/1.20.4", {"downloads": {}}, PlatformError, "could not be downloaded"),
        ("1.20.4", "/1.20.4.jar", None, PlatformError, "404"),
        ("1.20.4", "/1.20.4.jar", bytes(2000), PlatformError, "so it is no server jar"),
        ("paper-1.21.2", "/v3/projects/paper/versions/1.21.2/builds", None, InputError, "no stable build"),
        (
            "paper-1.21",
            "/v3/projects/paper/versions/1.21/builds",
            [{"channel": "BETA"}],
            InputError,
            "no stable",
        ),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_site_that_fails_is_reported(java, monkeypatch, name, path, body, error, message):
    monkeypatch.setattr(downloads, "MAX_JAR", 1000)
    java.sites.offer(name)
    java.sites.files[path] = body
    with pytest.raises(error, match=message):
        download(Release.named(name))
    assert kept(java) == []


def test_another_version_than_was_asked_for_is_not_kept(java):
    java.sites.offer("1.20.4", jar_bytes("1.21"))
    with pytest.raises(PlatformError, match=r"turned out to be 1\.21"):
        download(Release("1.20.4"))
    assert kept(java) == []


@pytest.mark.parametrize(
    ("main", "about", "message"),
    [
        ("net.minecraft.client.Main", '{"id": "1.20.1"}', "is not the server jar"),
        ("net.minecraft.bundler.Main", "", "is not the server jar"),
        ("net.minecraft.bundler.Main", '{"id": 1.2}', "is not the server jar"),
        ("net.minecraft.bundler.Main", '{"id": ', "version.json"),
        ("net.minecraft.bundler.Main", " " * 10**6, "version.json"),
    ],
    ids=range(5),
)
def test_what_is_no_server_jar_is_refused(tmp_path, main, about, message):
    with zipfile.ZipFile(path := tmp_path / "some.jar", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("META-INF/MANIFEST.MF", f"Main-Class: {main}\n")
        archive.writestr("version.json", about)
    with pytest.raises(InputError, match=message):
        read_jar(path)


def test_no_damage_to_a_jar_gives_a_traceback(tmp_path):
    whole, refused = jar_bytes("1.20.1"), 0
    for place in range(len(whole)):
        (path := tmp_path / "some.jar").write_bytes(whole[:place] + b"\xff" + whole[place + 1 :])
        try:
            assert read_jar(path).release == Release("1.20.1")
        except InputError:
            refused += 1
    assert refused > 100
