"""Reads a script: a fixed list of calls, for an agent or a planner."""

from pydantic import Field, JsonValue, RootModel

from mineyard._util.folders import path_in_spec
from mineyard._util.jsonfiles import MIB, read_json
from mineyard._util.records import Record
from mineyard._util.validation import validate, without_null_fields
from mineyard.core.task.definition import MAX_STEPS

MAX_SCRIPT_BYTES = 1 * MIB
MAX_SCRIPT_DEPTH = 10
SKILL_LIST = r"\w{1,64}(,\w{1,64}){0,199}"
"""The form of the argument of `plan:`, which is a script written in the spec."""


class ScriptLine(Record):
    """One call of a script, with an optional thought."""

    tool: str = Field(min_length=1, max_length=64)
    args: dict[str, JsonValue] | None = None
    thought: str = ""


class _Script(RootModel[list[ScriptLine]]):
    root: list[ScriptLine] = Field(max_length=MAX_STEPS)


def read_script(path: str) -> list[ScriptLine]:
    """Reads and checks a script's JSON file. Raises `FileError`."""
    data = read_json(path_in_spec(path), max_bytes=MAX_SCRIPT_BYTES, max_depth=MAX_SCRIPT_DEPTH)
    return validate(_Script, without_null_fields(data, _Script), path).root
