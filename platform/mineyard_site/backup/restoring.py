"""Replaces the database and the stored files with a backup's: all of them, or nothing."""

import contextlib
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from django.core.exceptions import ValidationError
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage, storages
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from mineyard._util import folders
from mineyard._util.jsonfiles import MIB
from mineyard.errors import InputError
from mineyard_site import home, schema
from mineyard_site.backup import archive, saving, tables

BATCH_BYTES = 4 * MIB
BAD_ROW = (ValueError, TypeError, OverflowError, RecursionError, ValidationError)


def check(backup: archive.Reader) -> dict[str, tables.Model]:
    """Checks a backup as far as that is possible without the database, and returns its models."""
    migrations = frozenset(backup.manifest.migrations)
    schema.refuse_newer(migrations, str(backup.path))
    graph = MigrationLoader(None).graph
    if any(not migrations.issuperset(graph.forwards_plan(each)) for each in migrations):
        raise backup.damaged("its migrations lack some that they build on")
    found = tables.models_at(migrations)
    expected = {label: list(tables.columns(model)) for label, model in found.items()}
    given = {label: table.columns for label, table in backup.manifest.tables.items()}
    for label in sorted({*expected, *given}):
        if expected.get(label) != given.get(label):
            raise backup.damaged(f"the table {label!r} is not as its migrations leave it")
    backup.verify()
    return found


def restore(backup: archive.Reader, *, replace: bool) -> Path | None:
    """Puts a backup in place. Returns the path of a backup of what was here, if anything was."""
    _check_room(backup)
    found = check(backup)
    _check_stopped()
    old_files = set(saving.stored_files())
    before = None
    if schema.applied() or old_files:
        if not replace:
            raise InputError(
                "There is a database or a stored file here already. "
                "To put the backup in their place, add --replace, which first backs them up."
            )
        saving.save(before := home.new_backup("before-restore", ".zip"))
    new_files = backup.manifest.files
    # SQLite can change its tables in a transaction only while it does not check keys.
    with (
        _files_undone_on_failure(before) as touched,
        connection.constraint_checks_disabled(),
        transaction.atomic(),
    ):
        _empty_tables(frozenset(backup.manifest.migrations), found)
        _fill_tables(backup, found)
        for name in new_files:
            touched.append(name)
            _put(backup, name)
    for name in old_files.difference(new_files):
        default_storage.delete(name)
    return before


def _check_room(backup: archive.Reader) -> None:
    here = connection.vendor == "sqlite" or isinstance(storages["default"], FileSystemStorage)
    if here and backup.size > (free := shutil.disk_usage(folders.home()).free):
        raise InputError(
            f"{backup.path} unpacks to {backup.size // MIB:,} MiB, and {folders.home()} has room for "
            f"{free // MIB:,}."
        )


def _check_stopped() -> None:
    if connection.vendor != "postgresql":
        return
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() "
            "AND application_name LIKE 'mineyard %' "
            "AND application_name <> current_setting('application_name')"
        )
        if cursor.fetchone():
            raise InputError("Mineyard is using this database. Stop the web server, reaper and workers.")


def _empty_tables(migrations: schema.Migrations, found: dict[str, tables.Model]) -> None:
    if (applied := schema.applied()) != migrations:
        with connection.schema_editor() as editor:
            for model in tables.models_at(applied).values():
                table = editor.quote_name(model._meta.db_table)
                editor.execute(editor.sql_delete_table % {"table": table})
        if applied:
            MigrationExecutor(connection).recorder.flush()
        executor = MigrationExecutor(connection)
        graph = executor.loader.graph
        order = dict.fromkeys(each for target in sorted(migrations) for each in graph.forwards_plan(target))
        executor.migrate([], [(executor.loader.get_migration(*each), False) for each in order])
        if connection.vendor == "postgresql":
            # A migration leaves the keys that it adds checked at once, and some tables point at each other.
            with connection.cursor() as cursor:
                cursor.execute("SET CONSTRAINTS ALL DEFERRED")
    names = [model._meta.db_table for model in found.values()]
    connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), names))


def _fill_tables(backup: archive.Reader, found: dict[str, tables.Model]) -> None:
    try:
        for label, model in found.items():
            inserter, table = tables.Inserter(model), backup.manifest.tables[label]
            for batch in _batches(backup, label, inserter):
                inserter.insert(batch)
            if model._base_manager.count() != table.rows:
                raise backup.damaged(f"the table {label!r} does not have its {table.rows:,} rows")
        connection.check_constraints()
        for label, model in found.items():
            tables.set_last_id(model, backup.manifest.tables[label].last_id)
    except (IntegrityError, DataError, *BAD_ROW) as error:
        raise backup.damaged(f"the database refuses a row ({_brief(error)})") from None


def _batches(backup: archive.Reader, label: str, inserter: tables.Inserter) -> Iterator[list[list[object]]]:
    batch: list[list[object]] = []
    size = 0
    for number, line in enumerate(backup.lines(archive.table_entry(label)), 1):
        try:
            batch.append(inserter.parse(line))
        except BAD_ROW as error:
            raise backup.damaged(f"row {number:,} of {label!r} is not valid ({_brief(error)})") from None
        if (size := size + len(line)) > BATCH_BYTES:
            yield batch
            batch, size = [], 0
    yield batch


def _brief(error: Exception) -> str:
    return str(error).partition("\n")[0][:300]


@contextlib.contextmanager
def _files_undone_on_failure(before: Path | None) -> Iterator[list[str]]:
    """The storage has no transactions. Yields a list for the names that are about to be written."""
    touched: list[str] = []
    try:
        yield touched
    except BaseException:
        for name in reversed(touched):
            with contextlib.suppress(OSError):  # The last may never have been made.
                default_storage.delete(name)
        if before:
            _put_back(before, touched)
        raise


def _put_back(before: Path, names: Iterable[str]) -> None:
    with archive.reading(before) as old:
        for name in set(names).intersection(old.manifest.files):
            _put(old, name)


def _put(backup: archive.Reader, name: str) -> None:
    default_storage.delete(name)
    with backup.open(archive.file_entry(name)) as content:
        if (saved := default_storage.save(name, File(content))) != name:
            default_storage.delete(saved)
            raise backup.damaged(f"the storage cannot hold a file named {name!r}")
