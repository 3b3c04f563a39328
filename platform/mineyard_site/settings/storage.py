"""The database and the stored files."""

import importlib.util
import secrets
from typing import Any
from urllib.parse import urlsplit

import dj_database_url

from mineyard._util.settings import current_settings
from mineyard.errors import InputError
from mineyard_site import home

_SQLITE_OPTIONS = {
    # A deferred transaction that turns into a write fails at once, instead of waiting its turn.
    "transaction_mode": "IMMEDIATE",
    "timeout": 30,
    # A commit returns once it is on the disk. On macOS that also takes fullfsync.
    "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA fullfsync=ON",
}
_POSTGRESQL_OPTIONS = {
    # Each request has a thread of its own, which would else open a connection of its own.
    "pool": {"min_size": 1, "max_size": 20, "max_idle": 30, "timeout": 10},
    "connect_timeout": 10,
    # By this a restore tells whether another of our processes is connected.
    "application_name": f"mineyard {secrets.token_hex(4)}",
}


def _require(module: str, extra: str, variable: str) -> None:
    if importlib.util.find_spec(module) is None:
        raise InputError(f'{variable} needs the extra {extra}. In a clone, run: pip install ".[{extra}]"')


def _database(url: str) -> dict[str, Any]:
    if not url:
        name = home.file("mineyard.sqlite3")
        return {"ENGINE": "django.db.backends.sqlite3", "NAME": name, "OPTIONS": _SQLITE_OPTIONS}
    try:
        given = dict(dj_database_url.parse(url, conn_health_checks=True))
    except ValueError:
        given = {}
    if given.get("ENGINE") != "django.db.backends.postgresql" or not given["NAME"]:
        # It holds a password, so the message does not repeat it.
        raise InputError(
            "DATABASE_URL must be like postgres://USER:PASSWORD@HOST:PORT/NAME, with any of / @ : # ? in "
            "the password percent-encoded. For SQLite, leave it unset."
        )
    _require("psycopg_pool", "postgres", "DATABASE_URL")
    options: Any = given.get("OPTIONS", {})
    return given | {"OPTIONS": _POSTGRESQL_OPTIONS | options}


def _files(url: str) -> dict[str, Any]:
    if not url:
        return {"BACKEND": "mineyard_site.stored_files.SyncedStorage"}
    parts = urlsplit(url)
    if parts.scheme != "s3" or not parts.netloc or {"@", ":"} & set(parts.netloc):
        raise InputError(
            "MINEYARD_S3_URL must be like s3://BUCKET or s3://BUCKET/FOLDER. The server's address goes in "
            "AWS_ENDPOINT_URL, and the key in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
        )
    _require("storages", "s3", "MINEYARD_S3_URL")
    options = {
        "bucket_name": parts.netloc,
        "location": parts.path.strip("/"),
        # As on a disk, a second file of one name gets another name.
        "file_overwrite": False,
        "max_memory_size": 16 * 1024 * 1024,
    }
    return {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": options}


DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATABASES = {"default": _database(current_settings().database_url.get_secret_value())}
MEDIA_ROOT = home.file("files")
STORAGES = {
    "default": _files(current_settings().s3_url.get_secret_value()),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
