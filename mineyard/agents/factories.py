"""The built-in agents that need no training, as `pyproject.toml` registers them."""

from mineyard.agents.custom import python_agent
from mineyard.agents.expert import Expert
from mineyard.agents.plan import PlanAgent
from mineyard.agents.random import RandomAgent
from mineyard.agents.script import ScriptAgent
from mineyard.core.registry import Factory
from mineyard.core.scripts import SKILL_LIST
from mineyard.core.user_classes import MODULE_AND_CLASS

EXPERT = Factory(Expert, "Plans backward from the recipes. Needs no API key.")
RANDOM = Factory(RandomAgent, "Picks its actions by chance: the floor.")
PLAN = Factory(PlanAgent, argument="SKILL,SKILL", pattern=SKILL_LIST)
SCRIPT = Factory(ScriptAgent, argument="FILE")
PYTHON = Factory(python_agent, argument="module:Class", pattern=MODULE_AND_CLASS)
