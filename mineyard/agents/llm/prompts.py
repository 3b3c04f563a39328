"""What a model is shown after its settings' prompt. It states the rules and gives no hint on how to win."""

import json
from collections.abc import Sequence
from dataclasses import replace

from mineyard.agents.base import Briefing
from mineyard.agents.llm.provider import Ending
from mineyard.agents.settings import Mode, ModelSettings
from mineyard.jsonfiles import storable
from mineyard.worlds.actions import ActionSpec, Outcome
from mineyard.worlds.observation import Observation

PROMPT_VERSION = 2
"""Raise it with any change to this file: results under different prompts do not compare."""

NOT_RUN = "Not run: only the first call of a reply is."
NO_CALL = "The reply had no tool call."
UNUSABLE: dict[Ending, tuple[str, str]] = {
    "unreadable": ("no_action", "The tool call could not be parsed."),
    "cut": ("reply_cut", "The reply was cut off at its length limit, so no call of it was run."),
    "refused": ("reply_refused", "The model refused to answer, so no call was run."),
    "filtered": ("reply_filtered", "The provider's content filter blocked the reply, so no call was run."),
}
"""The outcome's code and message for each way that a reply can end early."""
_JSON_FORM = '{"thought": "...", "call": {"tool": "...", "args": {...}}}'
NO_JSON = f"The reply was no JSON object of the form {_JSON_FORM}."
PROBE = "This is a check of the connection. Call stop."
PROBE_TOOL = ActionSpec("stop", "End the check.", {"type": "object", "properties": {}})
_LONGEST_RESULT = 6000
# Anthropic may refuse a request to write out the model's reasoning.
_THOUGHT = {"type": "string", "description": "A short note for the reader on what this call is for."}


def instructions(briefing: Briefing, chosen: ModelSettings) -> str:
    lines = [
        chosen.prompt,
        f"Your goal: {briefing.task.goal}",
        f"You have {briefing.max_steps} steps.",
        "The game is checked after each step, and the episode ends by itself once this is true: "
        f"{briefing.task.success.describe()}."
        if briefing.task.success
        else "A person will judge the result.",
    ]
    if briefing.actions == "skills":
        lines.append("Each tool is a skill of many moves. The observation's `skills` lists those usable now.")
    return "\n".join([*lines, reply_form(briefing.offered, chosen.mode)]).strip()


def reply_form(tools: Sequence[ActionSpec], mode: Mode) -> str:
    if mode == "tools":
        return "Each reply is one step, and must be exactly one tool call."
    lines = [
        f"Each reply is one step, and must be exactly one JSON object: {_JSON_FORM}",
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
    return [_with_thought(spec) for spec in tools] if mode == "tools" else tools


def _with_thought(spec: ActionSpec) -> ActionSpec:
    """Many models write no text beside a tool call. It comes first, to precede the other arguments."""
    properties = {"thought": _THOUGHT} | spec.parameters.get("properties", {})
    required = ["thought", *spec.parameters.get("required", [])]
    return replace(
        spec, parameters=spec.parameters | {"type": "object", "properties": properties, "required": required}
    )


def observed(observation: Observation, step: int, max_steps: int) -> str:
    return f"Step {step} of {max_steps}. {observation.model_dump_json(exclude_none=True)}"


def remembered(observation: Observation, step: int) -> str:
    """What stays of an observation in the history."""
    return f"Step {step}. {observation.model_dump_json(include={'position', 'health', 'food', 'inventory'})}"


def result(outcome: Outcome) -> str:
    data = f" {json.dumps(outcome.data, separators=(',', ':'))}" if outcome.data else ""
    return storable(f"{outcome.code}: {outcome.message}{data}", _LONGEST_RESULT)
