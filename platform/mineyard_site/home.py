"""The files in MINEYARD_HOME."""

import contextlib
import os
import secrets
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock

from mineyard._util import folders, saving
from mineyard._util.settings import current_settings
from mineyard.errors import InputError


def file(name: str) -> Path:
    """The path of a file in the home."""
    return folders.home() / name


def create() -> None:
    """Makes the folder, for its owner's eyes only, and the secret key."""
    key = file("secret-key")
    try:
        folders.home().mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(file("setup.lock")):
            key.touch(mode=0o600)
            if not key.read_text():
                key.write_text(secrets.token_urlsafe(50))
    except OSError as error:
        raise InputError(
            f"Cannot keep state in {folders.home()}: {error.strerror}. Set MINEYARD_HOME to another folder."
        ) from error


def secret_key() -> str:
    """The home's secret key.

    Before `create`, as when a type checker loads the settings, it is a random one for this process.
    """
    key = file("secret-key")
    return key.read_text() if key.exists() else secrets.token_urlsafe(50)


def address() -> str:
    """MINEYARD_PUBLIC_URL, or else where `mineyard up` last served this home."""
    if public := current_settings().public_url:
        return public
    saved = file("address")
    return saved.read_text() if saved.exists() else "http://127.0.0.1:8000"


def new_backup(purpose: str, suffix: str) -> Path:
    """A new path in the home's `backups/`. The names sort by time."""
    file("backups").mkdir(mode=0o700, exist_ok=True)
    return file("backups") / f"{purpose}-{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}{suffix}"


@contextlib.contextmanager
def creating(path: Path) -> Iterator[Path]:
    """Yields a private file to fill, which gets its name only once it is whole and on the disk."""
    descriptor, name = tempfile.mkstemp(".partial", f".{path.name}.", path.parent)
    try:
        yield Path(name)
        os.fsync(descriptor)
        Path(name).replace(path)
        saving.sync_folder(path.parent)
    finally:
        os.close(descriptor)
        Path(name).unlink(missing_ok=True)
