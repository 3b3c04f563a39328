"""Whatever picks the next tool or skill. See `docs/reference/agents.md`."""

from mineyard.agents.specs import check_spec, make_agent, probe
from mineyard.core.agent import Agent, Briefing, Decision, ForfeitError
from mineyard.providers.settings import Endpoint, ModelSettings

__all__ = [
    "Agent",
    "Briefing",
    "Decision",
    "Endpoint",
    "ForfeitError",
    "ModelSettings",
    "check_spec",
    "make_agent",
    "probe",
]
