"""Tells whether a disk that the platform writes to is full, and whether an error came of that."""

import shutil
import sqlite3
import tempfile
import time
from pathlib import Path

from django.db import OperationalError

from mineyard._util import folders, saving

MIN_FREE_BYTES = 1024 * 1024
REMEMBER_SECONDS = 60
_POSTGRESQL_DISK_FULL = "53100"
_DATABASE_FULL = "The database's disk is full."

# PostgreSQL cannot be asked for its free space, so its last refusal stands for a while.
_database_full_until = 0.0


def shortage() -> str | None:
    """Says which disk is full, if one is."""
    places = (
        ("Mineyard's home folder", folders.home()),
        ("the temporary files", Path(tempfile.gettempdir())),
    )
    for name, folder in places:
        if _is_full(folder):
            return f"The disk of {name} is full."
    return _DATABASE_FULL if time.monotonic() < _database_full_until else None


def shortage_behind(error: BaseException | None) -> str | None:
    """Says which disk is full, if that is what caused the error."""
    global _database_full_until
    if isinstance(error, OSError) and error.errno in saving.NO_SPACE:
        return shortage() or "The disk is too full for this file."
    if not isinstance(error, OperationalError):
        return None
    if getattr(error.__cause__, "sqlstate", None) == _POSTGRESQL_DISK_FULL:
        _database_full_until = time.monotonic() + REMEMBER_SECONDS
    if getattr(error.__cause__, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL:
        return shortage() or _DATABASE_FULL
    # SQLite also reports a full disk as an I/O error, or as a file that it cannot open.
    return shortage()


def _is_full(folder: Path) -> bool:
    """Only a write shows a spent quota, or a disk that has no room for another file's entry."""
    try:
        with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
            probe.write(b"\0")
        return shutil.disk_usage(folder).free < MIN_FREE_BYTES
    except OSError as error:
        return error.errno in saving.NO_SPACE
