"""Whatever picks the next tool or skill. See `docs/reference/agents.md`."""

from mineyard.agents.base import Agent, Briefing, Decision, ForfeitError
from mineyard.agents.settings import Endpoint, ModelSettings
from mineyard.agents.specs import check_spec, is_model, make_agent, probe

__all__ = [
    "Agent",
    "Briefing",
    "Decision",
    "Endpoint",
    "ForfeitError",
    "ModelSettings",
    "check_spec",
    "is_model",
    "make_agent",
    "probe",
]
