"""The variables of the environment, read through one object."""

import subprocess
import sys
import traceback
from pathlib import Path

import pytest

from mineyard._util import folders
from mineyard._util.settings import VARIABLES, current_settings
from mineyard.errors import InputError


@pytest.fixture(autouse=True)
def nothing_set(monkeypatch, tmp_path):
    for name in VARIABLES:
        monkeypatch.setenv(name, "")
    monkeypatch.chdir(tmp_path)


def test_an_empty_variable_has_its_default(monkeypatch):
    monkeypatch.setenv("MINEYARD_API_RATE", "  ")
    settings = current_settings()
    assert (settings.api_rate, settings.java_memory, settings.world_cache_mb) == (3000, "2G", 2000)
    assert (settings.url, settings.log_format, settings.home) == ("http://127.0.0.1:8000", "text", None)
    assert not any([settings.public_leaderboard, settings.accept_eula, settings.redis_url])


@pytest.mark.parametrize(
    ("name", "value", "field", "expected"),
    [
        ("MINEYARD_PUBLIC_URL", " https://Yard.example.test:443/", "public_url", "https://yard.example.test"),
        ("MINEYARD_PUBLIC_URL", "http://[::1]:8000", "public_url", "http://[::1]:8000"),
        ("MINEYARD_PUBLIC_LEADERBOARD", "On", "public_leaderboard", True),
        ("MINEYARD_JAVA_SPARE", "FALSE", "java_spare", False),
        ("MINEYARD_LOG_FORMAT", "JSON\n", "log_format", "json"),
        ("MINEYARD_LOG_LEVEL", "Error", "log_level", "error"),
        ("MINEYARD_WORLD_CACHE_MB", "0", "world_cache_mb", 0),
        ("MINEYARD_HOME", "a home ", "home", Path("a home ")),
        ("JAVA_HOME", "/opt/java", "java_home", "/opt/java"),
    ],
)
def test_a_changed_value_is_read_at_once(monkeypatch, name, value, field, expected):
    assert getattr(current_settings(), field) != expected
    monkeypatch.setenv(name, value)
    assert getattr(current_settings(), field) == expected


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("MINEYARD_PUBLIC_URL", "yard.example.test", "must be like https://example.org, with no path"),
        (
            "MINEYARD_PUBLIC_URL",
            "https://example.test/yard/",
            "must be like https://example.org, with no path",
        ),
        ("MINEYARD_PUBLIC_LEADERBOARD", "maybe", "must be 1 or 0"),
        ("MINEYARD_API_RATE", "0", "must be a whole number from 1"),
        ("MINEYARD_LOG_LEVEL", "debug", "must be one of info, warning, error"),
        ("MINEYARD_JAVA_MEMORY", "2G -Dx", "takes a size such as 2G or 1500M"),
        ("MINEYARD_WORLD_CACHE_MB", "-1", "takes a whole number of megabytes"),
    ],
)
def test_a_wrong_value_is_named(monkeypatch, name, value, message):
    monkeypatch.setenv(name, value)
    with pytest.raises(InputError) as refusal:
        current_settings()
    assert str(refusal.value) == f'{name} {message}, not "{value}".'


def test_wrong_secrets_are_named_together_and_never_shown(monkeypatch):
    monkeypatch.setenv("MINEYARD_SECRET_KEY", "hunter2")
    monkeypatch.setenv("MINEYARD_REDIS_URL", "http://:hunter2@127.0.0.1/")
    with pytest.raises(
        InputError, match=r"SECRET_KEY needs 50 .* MINEYARD_REDIS_URL must be like"
    ) as refusal:
        current_settings()
    assert "hunter2" not in "".join(traceback.format_exception(refusal.value))


def test_printing_the_settings_shows_no_secret(monkeypatch):
    secret = "redis://:" + "hunter2" * 8
    for name in ("TOKEN", "SECRET_KEY", "REDIS_URL", "S3_URL", "RCON_PASSWORD"):
        monkeypatch.setenv(f"MINEYARD_{name}", secret)
    monkeypatch.setenv("DATABASE_URL", secret)
    settings = current_settings()
    assert settings.database_url.get_secret_value() == secret
    assert "hunter2" not in f"{settings} {settings!r} {settings.model_dump_json()}"


def test_a_dotenv_file_sets_no_setting(monkeypatch):
    monkeypatch.delenv("MINEYARD_API_RATE")
    Path(".env").write_text("MINEYARD_API_RATE=5\n")
    assert current_settings().api_rate == 3000


def test_a_relative_home_follows_the_working_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("MINEYARD_HOME", "state")
    assert folders.home() == tmp_path / "state"
    monkeypatch.chdir(tmp_path.parent)
    assert folders.home() == tmp_path.parent / "state"


@pytest.mark.parametrize("file", ["mineyard/new.py", "apps/new.py", "workers/new.py"])
def test_the_linter_refuses_another_read_of_the_environment(file):
    done = subprocess.run(
        [sys.executable, "-m", "ruff", "check", "--no-cache", "--stdin-filename", file],
        input='import os\n\nprint(os.environ["A"], os.getenv("B"))\n',
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert done.stdout.count("is banned") == 2
