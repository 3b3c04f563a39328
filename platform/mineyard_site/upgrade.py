"""Migrates the database, and keeps what an upgrade could spoil."""

import contextlib
import sqlite3
import sys
from collections.abc import Iterator
from pathlib import Path

from django.core.management import call_command
from django.db import connection
from filelock import FileLock

from mineyard.errors import PlatformError
from mineyard_site import home, schema

KEPT_COPIES = 3
# Any number that other programs on the database are unlikely to pick.
ADVISORY_LOCK = int.from_bytes(b"mineyard")


@contextlib.contextmanager
def alone() -> Iterator[None]:
    """Keeps out every other upgrade or restore: on this machine, and with PostgreSQL on any."""
    with FileLock(home.file("setup.lock")), contextlib.ExitStack() as stack:
        if connection.vendor == "postgresql":
            cursor = stack.enter_context(connection.cursor())
            cursor.execute("SELECT pg_advisory_lock(%s)", [ADVISORY_LOCK])
            stack.callback(cursor.execute, "SELECT pg_advisory_unlock(%s)", [ADVISORY_LOCK])
        yield


def migrate() -> None:
    """Applies any new migrations. It first keeps a copy of a SQLite database."""
    applied = schema.applied()
    copied = applied and applied != schema.known() and connection.vendor == "sqlite"
    if copied:
        print(f"Upgrading the database. The old one is kept as {_copy_sqlite()}", file=sys.stderr)
    call_command("migrate", interactive=False, verbosity=0)
    if copied:
        # Only now, so that an upgrade which fails again and again does not push the good copy out.
        for old in sorted(home.file("backups").glob("before-upgrade-*.sqlite3"))[:-KEPT_COPIES]:
            old.unlink()


def _copy_sqlite() -> Path:
    try:
        path = home.new_backup("before-upgrade", ".sqlite3")
        with home.creating(path) as partial, contextlib.closing(sqlite3.connect(partial)) as copy:
            connection.connection.backup(copy)
    except (OSError, sqlite3.Error) as error:
        raise PlatformError(f"The database was not upgraded, since copying it failed: {error}") from None
    return path
