"""How tools are offered to a model in each mode. A change here needs a new `prompts.PROMPT_VERSION`."""

from collections.abc import Sequence
from dataclasses import replace

from mineyard.core.actions import ActionSpec
from mineyard.providers.settings import Mode

JSON_FORM = '{"thought": "...", "call": {"tool": "...", "args": {...}}}'
# Anthropic may refuse a request to write out the model's reasoning.
_THOUGHT = {"type": "string", "description": "A short note for the reader on what this call is for."}


def reply_form(tools: Sequence[ActionSpec], mode: Mode) -> str:
    """The instructions on the form of a reply. In the `json_schema` mode they list the tools."""
    if mode == "tools":
        return "Each reply is one step, and must be exactly one tool call."
    lines = [
        f"Each reply is one step, and must be exactly one JSON object: {JSON_FORM}",
        "The thought is a short note for the reader. An argument marked ? may be null. The tools:",
    ]
    return "\n".join([*lines, *(f"{spec.name}({_signature(spec)}): {spec.description}" for spec in tools)])


def _signature(spec: ActionSpec) -> str:
    described = []
    for name, schema in spec.parameters.get("properties", {}).items():
        kind = "|".join(map(str, schema.get("enum", [schema.get("type", "any")])))
        if "minimum" in schema and "maximum" in schema:
            kind += f" from {schema['minimum']} to {schema['maximum']}"
        described.append(f"{name}{'' if name in spec.parameters.get('required', []) else '?'}: {kind}")
    return ", ".join(described)


def offered(tools: Sequence[ActionSpec], mode: Mode) -> Sequence[ActionSpec]:
    """The tools as they are sent. For tool calling, each gains a `thought` argument."""
    return [_with_thought(spec) for spec in tools] if mode == "tools" else tools


def _with_thought(spec: ActionSpec) -> ActionSpec:
    """Many models write no text beside a tool call. It comes first, to precede the other arguments."""
    properties = {"thought": _THOUGHT} | spec.parameters.get("properties", {})
    required = ["thought", *spec.parameters.get("required", [])]
    return replace(
        spec, parameters=spec.parameters | {"type": "object", "properties": properties, "required": required}
    )
