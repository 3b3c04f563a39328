"""An agent in one file. In this folder, run:

mineyard bench --task gather_wood --agent python:lumberjack:Lumberjack
"""

from mineyard import Action, Briefing, Decision, Observation, Outcome


class Lumberjack:
    """Cuts oak logs until the episode ends."""

    name = "lumberjack"

    def start(self, briefing: Briefing) -> None:
        """Is called before each episode. This agent has nothing to remember."""

    def decide(self, observation: Observation, last_outcome: Outcome | None) -> Decision:
        """Is called before each step, and picks the tool to call."""
        return Decision("I need wood.", Action(tool="mine_block", args={"block_type": "oak_log"}))
