"""Which milestones are achieved."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from mineyard.core.observation import Observation
from mineyard.core.state import State
from mineyard.core.task import Milestone, Task
from mineyard.core.trace import Step

Inventory = Mapping[str, int]


class Progress:
    """Tracks which of a task's milestones an episode has achieved, inventory by inventory."""

    def __init__(self, milestones: Sequence[Milestone], start: Inventory) -> None:
        self._milestones = {node.id: node for node in milestones}
        self._most_held: Counter[str] = Counter()
        self._totals: Counter[str] = Counter()
        self._achieved: set[str] = set()
        self.see([start])

    @property
    def achieved(self) -> list[str]:
        return [name for name in self._milestones if name in self._achieved]

    def see(self, inventories: Iterable[Inventory]) -> None:
        for inventory in inventories:
            for item, count in inventory.items():
                if count > self._most_held[item]:
                    self._credit(item, count - self._most_held[item])
                    self._most_held[item] = count

    def is_premature(self, products: Sequence[str]) -> bool | None:
        """For an action that crafts or smelts these items; None if it is no attempt at a milestone."""
        candidates = [[node for node in self._milestones.values() if node.matches(item)] for item in products]
        if not any(candidates):
            return None
        # A macro skill makes its own ingredients on the way.
        made = {node.id for nodes in candidates for node in nodes}
        return any(
            all(self._is_blocked(node, made - {other.id for other in nodes}) for node in nodes)
            for nodes in candidates
            if nodes
        )

    def _is_blocked(self, node: Milestone, made: set[str]) -> bool:
        return any(
            name not in self._achieved and name not in made and not self._milestones[name].tool
            for name in node.deps
        )

    def _credit(self, item: str, more: int) -> None:
        for node in self._milestones.values():
            if node.matches(item):
                self._totals[node.id] += more
                if self._totals[node.id] >= node.count:
                    self._achieve(node.id)

    def _achieve(self, name: str) -> None:
        if name not in self._achieved:
            self._achieved.add(name)
            for dependency in self._milestones[name].deps:
                self._achieve(dependency)


def achieved_milestones(task: Task, initial_state: State, steps: Iterable[Step]) -> list[str]:
    """The ids of the milestones that these steps achieved, in the task's order."""
    progress = Progress(task.milestones, possessions(initial_state))
    for step in steps:
        progress.see(inventories_of(step))
    return progress.achieved


def possessions(player: State | Observation) -> Counter[str]:
    """Counts what a player carries and wears, by item."""
    return Counter(player.inventory) + Counter(player.worn)


def inventories_of(step: Step) -> list[Inventory]:
    """What was held after each tool call of the step."""
    return [*(call.inventory for call in step.calls), possessions(step.state)]
