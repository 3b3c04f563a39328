"""Which migrations a database has, against those that this release knows."""

from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from mineyard._util.version import __version__
from mineyard.errors import InputError

Migrations = frozenset[tuple[str, str]]


def known() -> Migrations:
    """The migrations that this release has."""
    return frozenset(MigrationLoader(None).graph.nodes)


def applied() -> Migrations:
    """The migrations that the database has. Raises `InputError` if one is from a later release."""
    found = frozenset(MigrationRecorder(connection).applied_migrations())
    refuse_newer(found, "The database")
    return found


def refuse_newer(migrations: Migrations, subject: str) -> None:
    """Raises `InputError`, which names `subject`, if this release lacks one of the migrations."""
    if unknown := migrations - known():
        raise InputError(
            f"{subject} is from a later Mineyard than this {__version__}, which lacks the migration "
            f"{'.'.join(min(unknown))!r}. Upgrade Mineyard."
        )
