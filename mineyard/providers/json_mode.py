"""For models that cannot call tools: the call is the text of the reply, held to a JSON Schema."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from mineyard.core.actions import ActionSpec
from mineyard.providers.provider import Reply, ToolCall

_TEXT = {"type": "string"}


def reply_schema(tools: Sequence[ActionSpec]) -> dict[str, Any]:
    """In the subset of OpenAI's strict mode, which llama.cpp, vLLM and Ollama also take."""
    names_by_arguments = defaultdict(list)
    for spec in tools:
        names_by_arguments[json.dumps(_arguments(spec))].append(spec.name)
    calls = [
        _object(tool=_TEXT | {"enum": names}, args=json.loads(arguments))
        for arguments, names in names_by_arguments.items()
    ]
    return _object(thought=_TEXT, call={"anyOf": calls})


def small_reply_schema(tools: Sequence[ActionSpec]) -> dict[str, Any]:
    """For a provider that allows fewer optional arguments than the tools have."""
    args = _TEXT | {"description": "The JSON object of the arguments, as text."}
    return _object(
        thought=_TEXT, call=_object(tool=_TEXT | {"enum": [spec.name for spec in tools]}, args=args)
    )


def call_in(reply: Reply, *, in_text: bool) -> ToolCall | None:
    """The call to run: the first of a complete reply, or else the one that its text spells out."""
    if reply.ending != "complete":
        return None
    return reply.calls[0] if reply.calls else _read_call(reply.text) if in_text else None


def _read_call(text: str) -> ToolCall | None:
    """The thought is among its arguments, as in a tool call."""
    # Servers that do not enforce the schema let a model fence its JSON.
    fenced = re.fullmatch(r"```(?:json)?(.*)```", text.strip(), re.DOTALL)
    reply = ToolCall.parse("reply", fenced[1] if fenced else text).args
    match reply:
        case {"call": {"tool": str(name)} as stated} if isinstance(stated, dict):
            arguments = stated.get("args") or {}
            call = ToolCall.parse(name, arguments if isinstance(arguments, str) else json.dumps(arguments))
            args = {key: value for key, value in call.args.items() if value is not None}
            return ToolCall(name, {**args, "thought": reply.get("thought")}, call.flaw)
    return None


def _arguments(spec: ActionSpec) -> dict[str, Any]:
    """The strict mode has no optional keys, so null stands for one that is left out."""
    arguments = {}
    for name, schema in spec.parameters.get("properties", {}).items():
        kind = {key: schema[key] for key in ("type", "enum", "items") if key in schema}
        required = name in spec.parameters.get("required", [])
        arguments[name] = kind if required else {"anyOf": [kind, {"type": "null"}]}
    return _object(**arguments)


def _object(**properties: Any) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": [*properties],
        "additionalProperties": False,
    }
