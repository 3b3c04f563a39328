"""What a model was sent and what it answered, byte for byte, without storing its history again each step."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

# Between two objects of a list, such as messages or tools.
_SEAM = re.compile(r'(?<=\},)(?= ?\{")')


@dataclass(frozen=True)
class Transcript:
    """The bodies of one request and of its reply."""

    request: str
    reply: str


class Packer:
    """Stores an episode's transcripts without repeating text.

    It cuts each request into pieces, and numbers those that no earlier request had.
    """

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def pack(self, transcript: Transcript) -> dict[str, Any]:
        new: list[str] = []
        spans: list[list[int]] = []
        for piece in _SEAM.split(transcript.request):
            if piece not in self._numbers:
                self._numbers[piece] = len(self._numbers)
                new.append(piece)
            number = self._numbers[piece]
            if spans and spans[-1][1] == number:
                spans[-1][1] += 1
            else:
                spans.append([number, number + 1])
        return {"pieces": new, "request": spans, "reply": transcript.reply}


def unpack(packed: Iterable[Mapping[str, Any]]) -> Transcript | None:
    """Rebuilds an episode's last transcript, from what `Packer` gave for it and for all before it."""
    pieces: list[str] = []
    last = None
    for last in packed:
        pieces += last["pieces"]
    if last is None:
        return None
    return Transcript("".join("".join(pieces[start:end]) for start, end in last["request"]), last["reply"])
