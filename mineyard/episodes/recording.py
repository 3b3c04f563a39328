"""What is kept beside a trace so that people can watch it. No score or digest rests on it.

`docs/reference/recordings.md` describes the file.
"""

import gzip
import json
from dataclasses import dataclass
from typing import Any, Literal

from mineyard._util.jsonfiles import MIB
from mineyard.core.transcripts import Packer, Transcript
from mineyard.errors import PlatformError
from mineyard.worlds.scene import Camera

FORMAT_VERSION = 1
SUFFIX = ".recording.jsonl.gz"
MAX_BYTES = 32 * MIB
"""Of each kind. An episode that goes on past it is not recorded further."""

Kind = Literal["clip", "transcript"]


@dataclass(frozen=True)
class Part:
    """One line of a recording: the clip or the transcript of a step."""

    kind: Kind
    step: int
    content: bytes
    """One line of JSON, gzipped by itself."""


class Recording:
    """Grows while one episode is played."""

    def __init__(self) -> None:
        self.parts: list[Part] = []
        self._camera: Camera | None = None
        self._packer = Packer()
        self._room: dict[Kind, int] = {"clip": MAX_BYTES, "transcript": MAX_BYTES}

    def begin(self, camera: Camera | None) -> None:
        self._camera = camera
        self.add_clip(0)

    def add_transcript(self, step: int, transcript: Transcript | None) -> None:
        if transcript:
            packed = {"kind": "transcript", "step": step, **self._packer.pack(transcript)}
            self._add(Part("transcript", step, gzipped_line(packed)))

    def add_clip(self, number: int) -> None:
        if self._camera and self._room["clip"] > 0:
            try:
                self._add(Part("clip", number, self._camera(number)))
            except PlatformError:
                # The step stands without its clip. If the world is gone, the next step finds that out.
                self._camera = None

    def take(self) -> list[Part]:
        """Hands over the parts that are new, for one who stores them as they come."""
        taken, self.parts = self.parts, []
        return taken

    def content(self, digest: str) -> bytes:
        return file_content(digest, [part.content for part in self.parts])

    def _add(self, part: Part) -> None:
        self._room[part.kind] -= len(part.content)
        if self._room[part.kind] >= 0:
            self.parts.append(part)


def file_content(digest: str, parts: list[bytes]) -> bytes:
    """Gzip files that follow one another are one gzip file."""
    return b"".join(
        [gzipped_line({"kind": "recording", "format_version": FORMAT_VERSION, "digest": digest}), *parts]
    )


def read_line(content: bytes) -> Any:
    """The JSON value in a part's content."""
    return json.loads(gzip.decompress(content))


def gzipped_line(value: object) -> bytes:
    """A JSON value as a part's content."""
    return gzip.compress(json.dumps(value, separators=(",", ":")).encode() + b"\n", mtime=0)
