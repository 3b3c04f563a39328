"""Language models as planners, with no examples."""

from collections.abc import Sequence

from pydantic import JsonValue

from mineyard.core.actions import ActionSpec
from mineyard.core.usage import Prices
from mineyard.datasets.goals import GAINS, task_named
from mineyard.datasets.matching import match_answer
from mineyard.datasets.samples import Query
from mineyard.datasets.vocabulary import MAX_PLAN_STEPS, Plan, canonical_step, tidy_name
from mineyard.planning.planners.base import Proposal
from mineyard.providers import json_mode
from mineyard.providers.client import ModelClient
from mineyard.providers.probe import probe_model
from mineyard.providers.provider import Conversation, Reply
from mineyard.providers.settings import DEFAULT_PROMPT, ModelSettings
from mineyard.providers.specs import make_client
from mineyard.rules.constants import MAX_HEALTH
from mineyard.skills.table import SKILLS

PROMPT_VERSION = 1
OPENING = "You are playing Minecraft Java Edition 1.20.1 in survival mode."
STEPS_SCHEMA: dict[str, JsonValue] = {"type": "array", "items": {"type": "string", "enum": list(SKILLS)}}
SKILL_GUIDE = "\n".join(
    [
        "A plan is a list of these skills. It has no amounts: a gathering, crafting or smelting step is "
        "repeated until there is enough for the steps after it. No missing step is added, and every step "
        "must be possible.",
        *(f"- {name}: {skill.description}" for name, skill in SKILLS.items()),
    ]
)
_SUBMIT = ActionSpec(
    "submit_plan",
    "Hand in the plan.",
    {
        "type": "object",
        "properties": {"steps": STEPS_SCHEMA},
        "required": ["steps"],
        "additionalProperties": False,
    },
)
_FREE_TEXT = "Answer with a numbered list, one step a line."


def describe(query: Query, *, context: bool = True) -> str:
    """A query as the text of a prompt.

    Without `context`, the biome, the structures and the height are left out, and nothing else.
    """
    task = task_named(query.task)
    goal = f" {task.goal}" if task else ""
    gain = " What you hold already does not count." if query.task in GAINS and query.inventory else ""
    held = ", ".join(f"{count} {item}" for item, count in query.inventory) or "empty"
    surroundings = [
        f"Biome: {query.biome}",
        f"Nearby structures: {', '.join(query.structures) or 'none'}",
        f"Y level: {'the surface' if query.y_level is None else query.y_level}",
    ]
    state = [
        f"Inventory: {held}",
        f"Health: {query.health:g} of {MAX_HEALTH}",
        f"Time of day: {query.time_of_day}",
    ]
    return "\n".join([f"Task: {query.task}.{goal}{gain}", *(surroundings if context else ()), *state])


def opening(chosen: ModelSettings) -> str:
    """The system prompt's first part: the user's own prompt, or else a short one for planning.

    The default prompt of the settings is about playing step by step.
    """
    return OPENING if chosen.prompt == DEFAULT_PROMPT else chosen.prompt


def ask_for_call(
    client: ModelClient, instructions: str, tool: ActionSpec, prompt: str
) -> tuple[dict[str, JsonValue], Reply]:
    """Asks a model to call one tool. Gives the call's arguments, empty if it made none, and the reply."""
    form = (
        f"Answer by calling {tool.name}."
        if client.chosen.mode == "tools"
        else f"Answer in JSON, with a call of {tool.name}."
    )
    reply = client.complete(Conversation(f"{instructions}\n\n{form}", [tool], [], prompt))
    call = json_mode.call_in(reply, in_text=True)
    return call.args if call else {}, reply


class ModelPlanner:
    """Asks a language model for each plan.

    Args:
        context: Whether the prompt tells the biome, the structures and the height.
        free_text: Whether the model answers in prose, which is then matched to skills.
    """

    def __init__(self, spec: str, chosen: ModelSettings, *, context: bool, free_text: bool) -> None:
        self._client = make_client(spec, chosen)
        self._chosen, self._context, self._free_text = chosen, context, free_text
        self.name = spec
        self._takes_tools = False

    @property
    def settings(self) -> dict[str, JsonValue]:
        return {
            **self._client.settings,
            **self._chosen.model_dump(include=set(Prices.model_fields), exclude_none=True),
            "context": self._context,
            "free_text": self._free_text,
            **({} if self._free_text else {"mode": self._chosen.mode}),
            "prompt": opening(self._chosen),
            "prompt_version": PROMPT_VERSION,
        }

    def probe(self) -> None:
        if not self._free_text:
            probe_model(self._client)
        self._takes_tools = True

    def plan(self, query: Query) -> Plan:
        return self.propose(query).plan

    def propose(self, query: Query) -> Proposal:
        prompt = (
            f"{describe(query, context=self._context)}\n\nWhat is the best sequence of steps for this task?"
        )
        if self._free_text:
            instructions = f"{opening(self._chosen)}\n\n{_FREE_TEXT}"
            reply = self._client.complete(Conversation(instructions, [], [], prompt))
            # Half a list is no plan, and a refusal is none either.
            matched = match_answer(
                reply.text if reply.ending == "complete" else "", f"{instructions}\n{prompt}"
            )
            return Proposal(matched.plan, reply.text, matched.unmatched, reply.tokens, reply.usage)
        instructions = f"{opening(self._chosen)}\n\n{SKILL_GUIDE}"
        arguments, reply = ask_for_call(self._client, instructions, _SUBMIT, prompt)
        if not (arguments or reply.calls or self._takes_tools) and reply.ending == "complete":
            # A server that drops the tools would else be scored as a model that never has a plan.
            self.probe()
        self._takes_tools |= bool(reply.calls)
        steps = arguments.get("steps")
        named = names_in(steps if isinstance(steps, list) else [])
        # Not every server holds a model to the schema. A name that is no skill stays, and fails the plan.
        return Proposal(named, reply.text or None, tokens=reply.tokens, usage=reply.usage)


def names_in(steps: Sequence[JsonValue]) -> Plan:
    """A model's list of steps as a plan: names tidied, aliases resolved, and the length limited."""
    return tuple(canonical_step(tidy_name(str(step)[:64])) for step in steps[:MAX_PLAN_STEPS])
