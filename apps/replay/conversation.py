"""Lays a transcript out for reading. It knows no provider, so it hides nothing that one of them sends."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from mineyard._util.jsonfiles import MIB, storable


@dataclass(frozen=True)
class Passage:
    """One message of a conversation, and who wrote it."""

    speaker: str
    text: str


def prompt_passages(body: str) -> list[Passage]:
    """The messages in a request's body. Empty if its form is not known."""
    request = _parsed(body)
    match request:
        case {"messages": list(messages)} | {"input": list(messages)}:
            system = [
                Passage("system", _text(request[k])) for k in ("system", "instructions") if k in request
            ]
            return [*system, *map(_passage, messages)]
    return []


def reply_passages(body: str) -> list[Passage]:
    """The messages in a reply's body. Empty if its form is not known."""
    match _parsed(body):
        case {"choices": list(choices)}:
            return [_passage(choice.get("message")) for choice in choices if isinstance(choice, dict)]
        case {"output": list(items)}:
            return [_passage(item) for item in items]
        case {"message": dict(message)}:
            return [_passage(message)]
        case {"content": list(content)}:
            return [Passage("assistant", _text(content))]
    return []


def _parsed(body: str) -> Any:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None


def _passage(message: Any) -> Passage:
    if not isinstance(message, dict):
        return Passage("unknown", _text(message))
    rest = {key: value for key, value in message.items() if key not in ("role", "content") and value}
    speaker = message.get("role", "tool" if message.get("type") == "function_call_output" else "assistant")
    return Passage(_text(speaker), _text([message.get("content"), rest]))


def _text(content: Any) -> str:
    return storable("\n\n".join(_paragraphs(content)), MIB)


def _paragraphs(content: Any) -> Iterator[str]:
    match content:
        case {"type": "text" | "output_text", "text": str(text)} | str(text):
            yield text
        case list():
            for part in content:
                yield from _paragraphs(part)
        case _ if content:
            yield json.dumps(content, indent=2, ensure_ascii=False)
