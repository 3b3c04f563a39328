"""The agent `collector`."""

from mineyard import Action, Briefing, Decision, Observation, Outcome


class Collector:
    """Mines the blocks that the task asks it to hold."""

    def start(self, briefing: Briefing) -> None:
        """Reads what to collect from the task's success rule."""
        rule = briefing.task.success
        self._wanted = dict(rule.inventory) if rule else {}

    def decide(self, observation: Observation, last_outcome: Outcome | None) -> Decision:
        """Mines the first item that is still lacking."""
        for item, count in self._wanted.items():
            if observation.inventory.get(item, 0) < count:
                return Decision(f"I need more {item}.", Action(tool="mine_block", args={"block_type": item}))
        return Decision("Nothing is left to mine.", Action(tool="stop"))
