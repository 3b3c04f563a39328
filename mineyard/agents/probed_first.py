from pydantic import JsonValue

from mineyard.agents.specs import probe
from mineyard.core.actions import Outcome
from mineyard.core.agent import Agent, Briefing, Decision
from mineyard.core.observation import Observation


class ProbedFirst:
    """Probes an agent's model before its first step, so that the episode has the probe's cost or error."""

    def __init__(self, agent: Agent) -> None:
        self.name, self._agent, self._passed = agent.name, agent, False

    @property
    def settings(self) -> dict[str, JsonValue]:
        return self._agent.settings

    def start(self, briefing: Briefing) -> None:
        self._agent.start(briefing)

    def decide(self, observation: Observation, last_outcome: Outcome | None) -> Decision:
        if not self._passed:
            probe(self._agent)
            self._passed = True
        return self._agent.decide(observation, last_outcome)
