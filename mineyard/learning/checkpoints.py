"""A checkpoint is one safetensors file: numbers, and JSON that describes them. Reading one runs no code."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar, cast

import numpy as np
import safetensors.numpy
from pydantic import Field, NonNegativeFloat, NonNegativeInt
from safetensors import SafetensorError

from mineyard._util.jsonfiles import MIB, FileError, parse_json, quote
from mineyard._util.records import Record
from mineyard._util.saving import write_bytes
from mineyard._util.validation import refuse_newer, validate
from mineyard.errors import InputError
from mineyard.learning.planners.records import Name, PlannerInfo
from mineyard.learning.settings import TrainingSettings
from mineyard.skills.table import SKILLS

SUFFIX = ".safetensors"
MAX_BYTES = 1024 * MIB
"""Room for t5-base."""
MAX_HEADER_BYTES = 4 * MIB
_LENGTH_BYTES = 8
BYTES = "bytes."
"""Begins the name of a tensor that holds bytes, and no weights."""

Tensors = dict[str, np.ndarray[Any, Any]]


class CheckpointError(FileError):
    """A checkpoint cannot be used."""


class CheckpointInfo(Record):
    """What a policy's checkpoint says of itself: its settings, progress, skills and features."""

    format_version: Literal[1] = 1
    kind: Literal["policy"] = "policy"
    settings: TrainingSettings
    timesteps: NonNegativeInt
    wall_seconds: NonNegativeFloat
    cpu_seconds: NonNegativeFloat
    skills: list[Name] = Field(min_length=1, max_length=1000)
    """The skill table, by id."""
    features: list[Name] = Field(min_length=1, max_length=4000)
    calibration: Name
    mineyard_version: Name


AnyInfo = CheckpointInfo | PlannerInfo
Info = TypeVar("Info", bound=AnyInfo, covariant=True)


@dataclass(frozen=True)
class Stored(Generic[Info]):
    """A checkpoint that has been read: its description and its tensors."""

    info: Info
    checksum: str
    """SHA-256 of the description and of every tensor."""
    tensors: Tensors
    source: str
    """Names it in messages."""

    def policy(self) -> "Checkpoint":
        return cast(Checkpoint, self._of_kind("policy"))

    def planner(self) -> "PlannerCheckpoint":
        return cast(PlannerCheckpoint, self._of_kind("planner"))

    def _of_kind(self, kind: str) -> object:
        if self.info.kind != kind:
            cause = f"It is a {self.info.settings.algorithm} {self.info.kind}, and a {kind} is needed here."
            raise CheckpointError(self.source, [cause])
        return self


Checkpoint = Stored[CheckpointInfo]
PlannerCheckpoint = Stored[PlannerInfo]
AnyCheckpoint = Stored[AnyInfo]


def write_checkpoint(path: Path, info: AnyInfo, tensors: Tensors) -> None:
    """Writes a checkpoint atomically, so that a reader finds the whole file or none."""
    description = info.model_dump_json()
    metadata = {"mineyard": description, "checksum": _checksum(description, tensors)}
    write_bytes([safetensors.numpy.save(tensors, metadata)], path)


def read_checkpoint(path: Path) -> AnyCheckpoint:
    """Reads a checkpoint's file, or the newest checkpoint in a training's folder."""
    try:
        if path.is_dir():
            if not (found := checkpoints_in(path)):
                raise InputError(f"The folder {path} holds no checkpoint.")
            path = found[-1]
        with path.open("rb") as file:
            check_size(path.stat().st_size, str(path))
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise CheckpointError(str(path), [f"It cannot be read: {error.strerror}."]) from None
    return parse_checkpoint(content, str(path))


def check_size(size: int, source: str) -> None:
    """Raises `CheckpointError` if `size` bytes are too many for a checkpoint."""
    if size > MAX_BYTES:
        raise CheckpointError(source, [f"It is larger than the limit of {MAX_BYTES // MIB} MiB."])


def parse_checkpoint(content: bytes, source: str) -> AnyCheckpoint:
    """Parses and checks a checkpoint's bytes. Raises `CheckpointError` with the reason."""
    try:
        return _parse(content, source)
    except FileError as error:
        raise CheckpointError(source, error.problems) from None


def _parse(content: bytes, source: str) -> AnyCheckpoint:
    def refusal(cause: str) -> FileError:
        return FileError(source, [cause])

    check_size(len(content), source)
    length = int.from_bytes(content[:_LENGTH_BYTES], "little")
    if length > MAX_HEADER_BYTES or content[_LENGTH_BYTES : _LENGTH_BYTES + 1] != b"{":
        raise refusal(_what_else(content))
    if _LENGTH_BYTES + length > len(content):
        raise refusal("It is damaged: it is cut short.")
    try:
        header = parse_json(
            content[_LENGTH_BYTES : _LENGTH_BYTES + length], source, max_bytes=MAX_HEADER_BYTES
        )
    except FileError as error:
        raise refusal(f"It is damaged: its header cannot be read. {error.problems[0]}") from None
    metadata = header.pop("__metadata__", None)
    if not isinstance(metadata, dict) or not isinstance(description := metadata.get("mineyard"), str):
        raise refusal("It is a safetensors file, but Mineyard did not write it: it has no description.")
    for name, entry in header.items():
        dtype, meaning = ("U8", "bytes") if name.startswith(BYTES) else ("F32", "32-bit floats")
        if not isinstance(entry, dict) or entry.get("dtype") != dtype:
            raise refusal(f"It is damaged: it has a tensor that is not of {meaning}.")
    try:
        tensors = safetensors.numpy.load(content)
    except (SafetensorError, ValueError) as error:
        raise refusal(f"It is damaged: {str(error)[:200]}.") from None
    if (checksum := _checksum(description, tensors)) != metadata.get("checksum"):
        raise refusal("It is damaged: its checksum does not match its contents.")
    data = parse_json(description, source, max_bytes=MAX_HEADER_BYTES)
    refuse_newer(data, source, supported=1)
    plans = isinstance(data, dict) and data.get("kind") == "planner"
    info = validate(PlannerInfo, data, source) if plans else validate(CheckpointInfo, data, source)
    for number, (name, ours) in enumerate(zip(info.skills, [*SKILLS, None], strict=False)):
        if name != ours:
            raise refusal(f"Its skill {number} is {quote(name)}, which is not so here. Upgrade Mineyard.")
    if not tensors or not all(np.isfinite(tensor).all() for tensor in tensors.values()):
        raise refusal("Its weights are missing, or are not all finite numbers.")
    return Stored(info, checksum, tensors, source)


def _what_else(content: bytes) -> str:
    advice = f"A checkpoint is a {SUFFIX} file from `mineyard train`."
    if content.startswith(b"PK"):
        return f"It is a zip, like torch's and SB3's, whose pickles can run code. {advice}"
    if content.startswith(b"\x80") or (content[:1] in b"(c}]" and content.endswith(b".")):
        return f"It is a pickle, which can run code when it is loaded. {advice}"
    return f"It is {'not a safetensors file' if content else 'empty'}. {advice}"


def _checksum(description: str, tensors: Mapping[str, np.ndarray[Any, Any]]) -> str:
    digest = hashlib.sha256(description.encode())
    for name, tensor in sorted(tensors.items()):
        digest.update(json.dumps([name, tensor.shape]).encode() + tensor.tobytes())
    return digest.hexdigest()


def checkpoint_path(folder: Path, timesteps: int) -> Path:
    """Where a training saves its checkpoint after so many timesteps."""
    return folder / f"checkpoint-{timesteps:010d}{SUFFIX}"


def checkpoints_in(folder: Path) -> list[Path]:
    """The checkpoint files in a training's folder, the newest last."""
    return sorted(folder.glob(f"checkpoint-*{SUFFIX}"))
