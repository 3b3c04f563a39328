"""Writes a backup while the platform runs."""

import contextlib
import posixpath
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, cast

from django.core.files.storage import default_storage
from django.db import connection, models, transaction
from django.utils import timezone

from mineyard._util.version import __version__
from mineyard.errors import PlatformError
from mineyard_site import home, schema
from mineyard_site.backup import archive, tables

# A session's row is its cookie, so whoever read a backup could use it.
LEFT_EMPTY = {"sessions.session"}
MAX_ATTEMPTS = 3


class _OutdatedError(Exception):
    """A row of the snapshot was deleted with its file, before that file was copied."""


def save(path: Path) -> tuple[archive.Manifest, set[str]]:
    """Writes a backup. Returns its manifest, and the files that a row names and the storage lacks."""
    for _ in range(MAX_ATTEMPTS):
        with contextlib.suppress(_OutdatedError):
            return _write(path)
    raise PlatformError(
        f"No backup was made: stored files were deleted during each of {MAX_ATTEMPTS} attempts. Try it again."
    )


def _write(path: Path) -> tuple[archive.Manifest, set[str]]:
    with home.creating(path) as partial, zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED) as zipped:
        writer = archive.Writer(zipped)
        with _snapshot():
            migrations = schema.applied()
            found = tables.models_at(migrations)
            described = {label: _add_table(writer, label, model) for label, model in found.items()}
            named = set(_named_files(found.values()))
        # After the rows, since a file is stored before the row that names it.
        for name in stored_files():
            with contextlib.suppress(FileNotFoundError), default_storage.open(name) as file:
                writer.add(archive.file_entry(name), file.chunks())
        manifest = archive.Manifest(
            format="mineyard-backup",
            format_version=1,
            mineyard_version=__version__,
            created_at=timezone.now().isoformat(timespec="seconds"),
            migrations=sorted(migrations),
            tables=described,
            sha256=writer.sha256,
        )
        missing = named - set(manifest.files)
        if missing - set(_named_files(found.values())):
            raise _OutdatedError
        zipped.writestr(archive.MANIFEST, manifest.model_dump_json(indent=1))
    return manifest, missing


def stored_files(folder: str = "") -> Iterator[str]:
    """Yields the name of every stored file under a folder."""
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    yield from filter(archive.is_plain, (posixpath.join(folder, name) for name in sorted(files)))
    for name in sorted(folders):
        yield from stored_files(posixpath.join(folder, name))


@contextlib.contextmanager
def _snapshot() -> Iterator[None]:
    """One moment of the database, which holds up no writer."""
    with contextlib.ExitStack() as stack:
        if connection.vendor == "sqlite":
            sqlite = cast(Any, connection)
            sqlite.ensure_connection()
            stack.callback(setattr, sqlite, "transaction_mode", sqlite.transaction_mode)
            sqlite.transaction_mode = "DEFERRED"
        stack.enter_context(transaction.atomic())
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        yield


def _add_table(writer: archive.Writer, label: str, model: tables.Model) -> archive.Table:
    kept = label not in LEFT_EMPTY
    writer.add(archive.table_entry(label), tables.lines(model) if kept else [])
    rows = model._base_manager.count() if kept else 0
    return archive.Table(columns=list(tables.columns(model)), rows=rows, last_id=tables.last_id(model))


def _named_files(found: Iterable[tables.Model]) -> Iterator[str]:
    for model in found:
        for field in tables.columns(model).values():
            if isinstance(field, models.FileField):
                yield from filter(None, model._base_manager.values_list(field.attname, flat=True))
