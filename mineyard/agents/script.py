"""Plays a fixed list of calls."""

import hashlib
import json
from collections.abc import Iterator

from pydantic import Field, JsonValue, RootModel

from mineyard.agents.base import Briefing, Decision
from mineyard.folders import path_in_spec
from mineyard.jsonfiles import MIB, read_json, storable, whole_numbers
from mineyard.records import Record
from mineyard.tasks.task import MAX_STEPS
from mineyard.validation import validate, without_null_fields
from mineyard.worlds.actions import Action, Outcome
from mineyard.worlds.observation import Observation

MAX_SCRIPT_BYTES = 1 * MIB
MAX_SCRIPT_DEPTH = 10


class _Line(Record):
    tool: str = Field(min_length=1, max_length=64)
    args: dict[str, JsonValue] | None = None
    thought: str = ""


class _Script(RootModel[list[_Line]]):
    root: list[_Line] = Field(max_length=MAX_STEPS)


def read_script(path: str) -> list[_Line]:
    data = read_json(path_in_spec(path), max_bytes=MAX_SCRIPT_BYTES, max_depth=MAX_SCRIPT_DEPTH)
    return validate(_Script, without_null_fields(data, _Script), path).root


class ScriptAgent:
    def __init__(self, path: str) -> None:
        self._script = read_script(path)
        self._remaining: Iterator[_Line] = iter(())
        self.name = storable(f"script:{path}", 200)
        calls = json.dumps(
            [[line.tool, whole_numbers(line.args or {})] for line in self._script], sort_keys=True
        )
        self.settings: dict[str, JsonValue] = {"script_sha256": hashlib.sha256(calls.encode()).hexdigest()}

    def start(self, briefing: Briefing) -> None:
        self._remaining = iter(self._script)

    def decide(self, observation: Observation, last_outcome: Outcome | None) -> Decision:
        line = next(self._remaining, _Line(tool="stop", thought="The script has ended."))
        return Decision(line.thought, Action(tool=line.tool, args=line.args or {}))
