"""Plays a fixed list of calls."""

import hashlib
import json
from collections.abc import Iterator

from pydantic import JsonValue

from mineyard._util.jsonfiles import storable, whole_numbers
from mineyard.core.actions import Action, Outcome
from mineyard.core.agent import Briefing, Decision
from mineyard.core.observation import Observation
from mineyard.core.scripts import ScriptLine, read_script


class ScriptAgent:
    """Makes the calls in the script file at `path`, in order, and then stops."""

    def __init__(self, path: str) -> None:
        self._script = read_script(path)
        self._remaining: Iterator[ScriptLine] = iter(())
        self.name = storable(f"script:{path}", 200)
        calls = json.dumps(
            [[line.tool, whole_numbers(line.args or {})] for line in self._script], sort_keys=True
        )
        self.settings: dict[str, JsonValue] = {"script_sha256": hashlib.sha256(calls.encode()).hexdigest()}

    def start(self, briefing: Briefing) -> None:
        self._remaining = iter(self._script)

    def decide(self, observation: Observation, last_outcome: Outcome | None) -> Decision:
        line = next(self._remaining, ScriptLine(tool="stop", thought="The script has ended."))
        return Decision(line.thought, Action(tool=line.tool, args=line.args or {}))
