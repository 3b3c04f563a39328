"""The trained agents and planners, as `pyproject.toml` registers them. Only making one imports torch."""

import re
from pathlib import Path

from mineyard.agents.specs import HYBRID_POLICY
from mineyard.core.registry import Factory
from mineyard.learning.agent import checkpoint_agent, hybrid_agent
from mineyard.learning.planners import load_planner

CHECKPOINT_AGENT = Factory(checkpoint_agent, argument="PATH", actions="skills")
HYBRID_AGENT = Factory(
    hybrid_agent,
    argument=f"PLANNER{HYBRID_POLICY}PATH",
    pattern=rf"[^\x00]+{re.escape(HYBRID_POLICY)}[^\x00]+",
    needs=("settings",),
    actions="skills",
)
CHECKPOINT_PLANNER = Factory(lambda path: load_planner(Path(path)), argument="PATH")
