"""Turns a spec such as `openai/gpt-5.6-sol` into an agent."""

import importlib
import re
from dataclasses import dataclass
from typing import Any

from mineyard._util.jsonfiles import quote
from mineyard._util.suggestions import did_you_mean
from mineyard.agents.llm.agent import LLMAgent
from mineyard.core.agent import Agent, Probed
from mineyard.errors import InputError
from mineyard.providers.client import ModelClient
from mineyard.providers.settings import ModelSettings

_MODEL = r"[A-Za-z0-9][A-Za-z0-9_.:/@+-]{0,127}"
_DEPLOYMENT = r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}"
"""It becomes a part of the address, so it has no slash."""
HYBRID, _POLICY = "hybrid:", "+checkpoint:"


@dataclass(frozen=True)
class Kind:
    prefix: str
    factory: str
    """`module:callable`. It is imported on use, because some are slow to load, and is given the argument."""
    argument: str = ""
    pattern: str = ""
    local: bool = False
    """It names a file or code on this machine."""
    model: bool = False
    """Its factory is also given the `ModelSettings`, and returns a `Provider`."""

    @property
    def usage(self) -> str:
        return self.prefix + self.argument

    def load(self) -> Any:
        module, name = self.factory.split(":")
        return getattr(importlib.import_module(module), name)


KINDS = (
    Kind("expert", "mineyard.agents.expert:Expert"),
    Kind("random", "mineyard.agents.random:RandomAgent"),
    Kind("openai/", "mineyard.providers.services:openai", "MODEL", _MODEL, model=True),
    Kind("azure/", "mineyard.providers.services:azure", "DEPLOYMENT", _DEPLOYMENT, model=True),
    Kind("copilot/", "mineyard.providers.services:copilot", "MODEL", _MODEL, model=True),
    Kind("anthropic/", "mineyard.providers.services:anthropic", "MODEL", _MODEL, model=True),
    Kind("gemini/", "mineyard.providers.services:gemini", "MODEL", _MODEL, model=True),
    Kind("openrouter/", "mineyard.providers.services:openrouter", "MODEL", _MODEL, model=True),
    Kind("ollama/", "mineyard.providers.services:ollama", "MODEL", _MODEL, model=True),
    Kind("plan:", "mineyard.agents.plan:PlanAgent", "SKILL,SKILL", r"\w{1,64}(,\w{1,64}){0,199}", local=True),
    Kind("checkpoint:", "mineyard.learning.agent:checkpoint_agent", "PATH", r"[^\x00]+", local=True),
    Kind(
        HYBRID,
        "mineyard.learning.agent:hybrid_agent",
        f"PLANNER{_POLICY}PATH",
        rf"[^\x00]+{re.escape(_POLICY)}[^\x00]+",
        local=True,
    ),
    Kind("script:", "mineyard.agents.script:ScriptAgent", "FILE", r"[^\x00]+", local=True),
    Kind("python:", "mineyard.agents.custom:CustomAgent", "module:Class", r"\w+(\.\w+)*:\w+", local=True),
)


def check_spec(spec: str, *, allow_local: bool) -> None:
    """Checks the form alone: it reads no file and needs no key. Raises `InputError`."""
    _kind_of(spec, allow_local)


def is_model(spec: str) -> bool:
    """Whether it names a language model."""
    return any(kind.model and spec.startswith(kind.prefix) for kind in KINDS)


def uses_model(spec: str) -> bool:
    """Whether `ModelSettings` apply to it, or to the planner that leads it."""
    return is_model(spec.removeprefix(HYBRID))


def model_of(spec: str) -> str:
    """The spec of the model that an agent `uses_model`."""
    return hybrid_parts(spec.removeprefix(HYBRID))[0] if spec.startswith(HYBRID) else spec


def hybrid_parts(text: str) -> tuple[str, str]:
    """The planner's spec and the policy's path."""
    planner, _, policy = text.rpartition(_POLICY)
    return planner, policy


def make_agent(spec: str, *, allow_local: bool = True, settings: ModelSettings | None = None) -> Agent:
    """Sends no request. Raises `InputError`, also for a missing key or a broken script."""
    kind = _kind_of(spec, allow_local)
    if kind.model:
        return LLMAgent(make_client(spec, settings or ModelSettings()))
    arguments: list[object] = [spec.removeprefix(kind.prefix)] if kind.argument else []
    agent: Agent = kind.load()(*arguments, *([settings] if kind.prefix == HYBRID else []))
    return agent


def make_client(spec: str, settings: ModelSettings) -> ModelClient:
    kind = _kind_of(spec, allow_local=True)
    if not kind.model:
        raise InputError(f"{quote(spec)} is no language model.")
    return ModelClient(spec, kind.load()(spec.removeprefix(kind.prefix), settings), settings)


def probe(agent: Agent) -> None:
    """Asks the agent's language model, if any, a short question. Raises `ProviderError` if it cannot play."""
    if isinstance(agent, Probed):
        agent.probe()


def _kind_of(spec: str, allow_local: bool) -> Kind:
    for kind in KINDS:
        if spec == kind.prefix or (kind.argument and spec.startswith(kind.prefix)):
            if kind.local and not allow_local:
                raise InputError(f"{kind.usage} names a file or code, so it works on the command line only.")
            if not re.fullmatch(kind.pattern, spec.removeprefix(kind.prefix)):
                raise InputError(f"The agent {quote(spec)} does not have the form {kind.usage}.")
            return kind
    usable = [kind.usage for kind in KINDS if allow_local or not kind.local]
    raise InputError(
        f"Unknown agent {quote(spec)}.{did_you_mean(spec, usable)} The agents are: {', '.join(usable)}."
    )
