import json
from dataclasses import replace

from pydantic import JsonValue

from mineyard._util.jsonfiles import storable
from mineyard.agents.llm import prompts
from mineyard.agents.llm.caps import Caps
from mineyard.core.actions import Action, Outcome
from mineyard.core.agent import MAX_THOUGHT_LENGTH, Briefing, Decision
from mineyard.core.observation import Observation
from mineyard.providers import json_mode
from mineyard.providers.client import ModelClient
from mineyard.providers.probe import probe_model
from mineyard.providers.provider import ContextOverflowError, Conversation, Exchange, Reply
from mineyard.providers.tool_format import offered

HISTORY_CHARACTERS = 120_000
_MAX_NAME_LENGTH = 64
_TOLD_BY_PROVIDER = {
    "endpoint",
    "api",
    "temperature",
    "top_p",
    "max_output_tokens",
    "reasoning_effort",
    "context_tokens",
}


class LLMAgent:
    """Plays by asking a language model for each step."""

    def __init__(self, client: ModelClient) -> None:
        self.name = client.spec
        self._client, self._chosen = client, client.chosen

    @property
    def settings(self) -> dict[str, JsonValue]:
        return {
            **self._client.settings,
            **self._chosen.model_dump(exclude=_TOLD_BY_PROVIDER, exclude_none=True),
            "prompt_version": prompts.PROMPT_VERSION,
            "history_characters": HISTORY_CHARACTERS,
        }

    def probe(self) -> None:
        probe_model(self._client)

    def start(self, briefing: Briefing) -> None:
        self._instructions = prompts.instructions(briefing, self._chosen)
        self._tools = offered(briefing.offered, self._chosen.mode)
        self._step, self._max_steps = 0, briefing.max_steps
        self._history: list[Exchange] = []
        self._unanswered: tuple[str, Reply] | None = None
        self._caps = Caps(self._chosen)

    def decide(self, observation: Observation, last_outcome: Outcome | None) -> Decision:
        self._caps.enforce(observation, last_outcome)
        self._step += 1
        attached = self._file(last_outcome) if last_outcome else False
        while True:
            notice = (
                f"{prompts.result(last_outcome)}\n"
                if last_outcome and not (attached and self._history)
                else ""
            )
            try:
                reply = self._ask(notice, observation)
            except ContextOverflowError:
                if not self._history:
                    raise
                self._forget()
            else:
                decision = self._decision(reply)
                self._caps.note(decision, reply.usage)
                return decision

    def _file(self, outcome: Outcome) -> bool:
        """Files the last reply with its results. Returns whether it had a call to attach the outcome to."""
        if self._unanswered is None:
            return False
        (prompt, reply), self._unanswered = self._unanswered, None
        results = [prompts.NOT_RUN if index else prompts.result(outcome) for index in range(len(reply.calls))]
        self._history.append(Exchange(prompt, reply, results))
        while (
            len(self._history) > self._chosen.history_steps
            or sum(map(_length, self._history)) > HISTORY_CHARACTERS
        ):
            self._forget()
        return bool(reply.calls)

    def _ask(self, notice: str, observation: Observation) -> Reply:
        prompt = notice + prompts.observed(observation, self._step, self._max_steps)
        reply = self._client.complete(Conversation(self._instructions, self._tools, self._history, prompt))
        # Servers refuse to take back half a reply, so the model is only told what became of it.
        if reply.ending == "complete":
            short = notice + prompts.remembered(observation, self._step)
            self._unanswered = prompt if reply.needs_exact_history else short, reply
        return reply

    def _forget(self) -> None:
        # Half at a time: between cuts the conversation only grows, which providers' prompt caches reward.
        kept = self._history[(len(self._history) + 1) // 2 :]
        self._history = [replace(exchange, rooted=False) for exchange in kept]

    def _decision(self, reply: Reply) -> Decision:
        in_text = self._chosen.mode == "json_schema"
        call = json_mode.call_in(reply, in_text=in_text)
        if call is None:
            no_call = "no_action", prompts.NO_JSON if in_text else prompts.NO_CALL
            refusal = Outcome.of(*prompts.UNUSABLE.get(reply.ending, no_call))
            return Decision(
                storable(reply.text, MAX_THOUGHT_LENGTH), Action(tool="none"), reply.tokens, refusal
            )
        args = dict(call.args)
        stated = args.pop("thought", None)
        return Decision(
            thought=storable(
                stated if stated and isinstance(stated, str) else reply.text, MAX_THOUGHT_LENGTH
            ),
            action=Action(tool=storable(call.name, _MAX_NAME_LENGTH), args=args),
            tokens=reply.tokens,
            refusal=Outcome.of("no_action", f"The arguments were not read. {call.flaw}")
            if call.flaw
            else None,
        )


def _length(exchange: Exchange) -> int:
    return len(exchange.prompt) + len(json.dumps(exchange.reply.native)) + sum(map(len, exchange.results))
