"""`mineyard backup` and `mineyard restore`. They load Django only when they run."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mineyard.cli.output import AsJson, emit, say, warn
from mineyard.errors import InputError, PlatformError

if TYPE_CHECKING:
    from mineyard_site.backup.archive import Manifest


def backup(
    file: Annotated[
        Path | None,
        typer.Argument(help="A new zip file. If left out, one in the home's backups.", show_default=False),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Save the database and the stored files in one file. The platform may be running."""
    with _platform("No backup was made"):
        from mineyard_site import home, schema
        from mineyard_site.backup import saving

        if not schema.applied():
            raise InputError("There is no database to back up. Are MINEYARD_HOME and DATABASE_URL right?")
        file = file or home.new_backup("mineyard", ".zip")
        if file.exists():
            raise InputError(f"{file} exists. Name a new file.")
        if not file.parent.is_dir():
            raise InputError(f"The folder {file.parent} does not exist.")
        if file.resolve().is_relative_to(home.file("files").resolve()):
            raise InputError(f"{file} is among the files that it would hold. Name another folder.")
        manifest, missing = saving.save(file)
    for name in sorted(missing):
        warn(f"The backup lacks {name}, which the database names and the storage does not have.")
    _report("Saved", file, manifest, as_json, missing=sorted(missing))


def restore(
    file: Annotated[Path, typer.Argument(help="A file from `mineyard backup`.")],
    replace: Annotated[bool, typer.Option("--replace", help="Back up what is here, and replace it.")] = False,
    only_check: Annotated[bool, typer.Option("--check", help="Only check that the file is whole.")] = False,
    as_json: AsJson = False,
) -> None:
    """Put a backup in place. The platform must be stopped."""
    with _platform("The restore failed"):
        from mineyard_site import upgrade
        from mineyard_site.backup import archive, restoring
        from mineyard_site.up.locks import claim_idle_home

        with archive.reading(file) as opened:
            if only_check:
                restoring.check(opened)
                return _report("Checked", file, opened.manifest, as_json)
            with claim_idle_home(), upgrade.alone():
                before = restoring.restore(opened, replace=replace)
    _report("Restored", file, opened.manifest, as_json, replaced=before and str(before))
    if before and not as_json:
        say(f"What was here before is in {before}")
    return None


@contextlib.contextmanager
def _platform(failure: str) -> Iterator[None]:
    from django.db import DatabaseError

    from mineyard._util import folders
    from mineyard_site.setup import check_database, set_up_django

    set_up_django()
    check_database()
    faults: tuple[type[Exception], ...] = (OSError,)
    with contextlib.suppress(ImportError):
        from botocore.exceptions import BotoCoreError, ClientError  # type: ignore[import-untyped]

        faults += (BotoCoreError, ClientError)
    try:
        yield
    except DatabaseError as error:
        advice = f"If SQLite's file is damaged, move mineyard.sqlite3* out of {folders.home()} and restore."
        damaged = any(words in str(error) for words in ("malformed", "not a database"))
        raise PlatformError(f"{failure}, through the database: {error}. {advice * damaged}".strip()) from None
    except faults as error:
        raise PlatformError(f"{failure}: {error}") from None


def _report(verb: str, file: Path, manifest: "Manifest", as_json: bool, **more: object) -> None:
    rows, files = sum(table.rows for table in manifest.tables.values()), len(manifest.files)
    if as_json:
        emit({"backup": str(file), "created_at": manifest.created_at, "rows": rows, "files": files, **more})
    else:
        say(f"{verb} {file}, of {manifest.created_at}. Rows: {rows:,}. Files: {files:,}.")
