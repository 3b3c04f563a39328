"""A server's jar, and what it says of itself."""

import hashlib
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path

from mineyard._util.jsonfiles import KIB, parse_json
from mineyard.core.minecraft_versions import SUPPORTED, Release
from mineyard.errors import InputError

EULA = "https://aka.ms/MinecraftEULA"
_MAX_BYTES = 64 * KIB
_VANILLA, _PAPER = b"net.minecraft.bundler.Main", b"io.papermc.paperclip."


@dataclass(frozen=True)
class Jar:
    """A server's jar file, and the release that it holds."""

    path: Path
    release: Release
    digest: str
    """Tells this build from another, wherever it is kept."""


def read_jar(path: Path) -> Jar:
    """Finds out which release a jar holds. Raises `InputError` if it is no supported server."""
    try:
        with path.open("rb") as file:
            with zipfile.ZipFile(file) as archive:
                manifest, about = (
                    _member(archive, name) for name in ("META-INF/MANIFEST.MF", "version.json")
                )
            file.seek(0)
            digest = hashlib.file_digest(file, "sha256").hexdigest()[:16]
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror or error}.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise InputError(f"{path} is not a whole jar file ({error}).") from error
    stated = parse_json(about, f"{path}: version.json", max_bytes=_MAX_BYTES) if about else None
    if not (isinstance(stated, dict) and isinstance(stated.get("id"), str)) or not (
        _VANILLA in manifest or _PAPER in manifest
    ):
        raise InputError(f"{path} is not the server jar of {SUPPORTED}.")
    try:
        return Jar(path.absolute(), Release(stated["id"], paper=_PAPER in manifest), digest)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    if name not in archive.namelist():
        return b""
    with archive.open(name) as member:
        return member.read(_MAX_BYTES + 1)
