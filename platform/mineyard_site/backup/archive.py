"""The format: a zip of `manifest.json`, `tables/MODEL.jsonl` and `files/NAME`."""

import contextlib
import hashlib
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import IO, Literal

from pydantic import Field

from mineyard._util.jsonfiles import MIB, parse_json
from mineyard._util.records import Record
from mineyard._util.validation import refuse_newer, validate
from mineyard.errors import InputError

FORMAT, VERSION = "mineyard-backup", 1
MANIFEST = "manifest.json"
MAX_MANIFEST_BYTES = 256 * MIB
MAX_ROW_BYTES = 256 * MIB
MAX_NAME_LENGTH = 1024
CLUTTER = re.compile(r"/$|^__MACOSX/|(^|/)\.DS_Store$")
"""What a file manager adds when it packs a backup again. It may also put all of it in one folder."""
ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError)


class Table(Record):
    """What a backup's manifest says of one table."""

    columns: list[str]
    rows: int = Field(ge=0)
    last_id: int | None = Field(ge=0, lt=2**63)
    """The highest ever given, so that a deleted run's address is never another's."""


class Manifest(Record):
    """What a backup holds: its versions, migrations, tables and checksums."""

    format: Literal["mineyard-backup"]
    format_version: Literal[1]
    mineyard_version: str
    created_at: str
    migrations: list[tuple[str, str]]
    tables: dict[str, Table]
    sha256: dict[str, str]
    """Of every other entry."""

    @property
    def files(self) -> list[str]:
        return [name.removeprefix("files/") for name in self.sha256 if name.startswith("files/")]


class Writer:
    """Adds entries to a backup, and keeps their checksums for the manifest."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self.sha256: dict[str, str] = {}

    def add(self, name: str, pieces: Iterable[bytes]) -> None:
        digest = hashlib.sha256()
        with self._archive.open(name, "w", force_zip64=True) as entry:
            for piece in pieces:
                digest.update(piece)
                entry.write(piece)
        self.sha256[name] = digest.hexdigest()


class Reader:
    """Reads a backup. Nothing is unpacked by its name, and every byte is checked before any is used."""

    def __init__(self, path: Path, archive: zipfile.ZipFile) -> None:
        self.path, self._archive = path, archive
        self.size = sum(entry.file_size for entry in archive.infolist())
        for entry in archive.infolist():
            # The others unpack without a bound on memory.
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise self.damaged(f"{entry.filename!r} is compressed by another method than deflate")
        manifests = (name for name in archive.namelist() if PurePosixPath(name).name == MANIFEST)
        self._folder = min(manifests, key=len, default="").removesuffix(MANIFEST)
        self._names = [name.removeprefix(self._folder) for name in archive.namelist() if name != self._folder]
        self.manifest = self._manifest()
        self._check_names()

    def damaged(self, cause: str) -> InputError:
        return InputError(f"{self.path} is damaged: {cause}.")

    def open(self, name: str) -> IO[bytes]:
        return self._archive.open(self._folder + name)

    def verify(self) -> None:
        for name, expected in self.manifest.sha256.items():
            digest = hashlib.sha256()
            with self._reading(name) as entry:
                while piece := entry.read(MIB):
                    digest.update(piece)
            if digest.hexdigest() != expected:
                raise self.damaged(f"{name!r} does not match its checksum")

    def lines(self, name: str) -> Iterator[bytes]:
        with self.open(name) as entry:
            while line := entry.readline(MAX_ROW_BYTES + 1):
                if len(line) > MAX_ROW_BYTES:
                    raise self.damaged(f"a row of {name!r} is larger than {MAX_ROW_BYTES // MIB} MiB")
                yield line

    @contextlib.contextmanager
    def _reading(self, name: str) -> Iterator[IO[bytes]]:
        try:
            with self.open(name) as entry:
                yield entry
        except (*ZIP_FAULTS, OSError, KeyError) as error:
            raise self.damaged(f"{name!r} cannot be unpacked ({error})") from None

    def _manifest(self) -> Manifest:
        if MANIFEST not in self._names:
            raise InputError(f"{self.path} is not a backup of Mineyard: it has no {MANIFEST}.")
        with self._reading(MANIFEST) as entry:
            content = entry.read(MAX_MANIFEST_BYTES + 1)
        data = parse_json(content, source := f"{self.path}: {MANIFEST}", max_bytes=MAX_MANIFEST_BYTES)
        if not isinstance(data, dict) or data.get("format") != FORMAT:
            raise InputError(f"{self.path} is not a backup of Mineyard: its {MANIFEST} is of another kind.")
        refuse_newer(data, source, VERSION)
        return validate(Manifest, data, source)

    def _check_names(self) -> None:
        files = self.manifest.files
        for name in files:
            if not is_plain(name):
                raise self.damaged(f"the name {name!r} is not one that a stored file can have")
        if both := {str(folder) for name in files for folder in PurePosixPath(name).parents} & set(files):
            raise self.damaged(f"{min(both)!r} is both a file and a folder")
        expected = {MANIFEST, *map(table_entry, self.manifest.tables), *map(file_entry, files)}
        names = [name for name in self._names if name in expected or not CLUTTER.search(name)]
        if len(set(names)) != len(names):
            raise self.damaged("it has two entries of one name")
        for found in (set(names), {MANIFEST, *self.manifest.sha256}):
            if name := min(found ^ expected, default=""):
                raise self.damaged(f"{name!r} is {'missing' if name in expected else 'not expected'}")


def is_plain(name: str) -> bool:
    """Whether a file's name is a relative path that cannot lead out of its folder."""
    return (
        len(name) <= MAX_NAME_LENGTH
        and not {"\\", "\0"} & set(name)
        and not {"", ".", ".."} & set(name.split("/"))
    )


def table_entry(label: str) -> str:
    """The name in a backup of a model's table."""
    return f"tables/{label}.jsonl"


def file_entry(name: str) -> str:
    """The name in a backup of a stored file."""
    return f"files/{name}"


@contextlib.contextmanager
def reading(path: Path) -> Iterator[Reader]:
    """Opens a backup for the length of its block. Raises `InputError` if it is none."""
    try:
        archive = zipfile.ZipFile(path)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except ZIP_FAULTS as error:
        raise InputError(f"{path} is not a backup of Mineyard, or is cut short: {error}.") from None
    with archive:
        yield Reader(path, archive)
