"""The tech tree. Its nodes and rewards are data; what each node needs follows from the recipes."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from mineyard.rules.files import read_rules
from mineyard.rules.methods import Method, methods_for
from mineyard.rules.registry import ITEMS
from mineyard.rules.resources import count_resources, resource_of


@dataclass(frozen=True)
class Node:
    """A node of the tech tree, and the reward for reaching it."""

    id: str
    reward: float
    resource: str | None = None
    """Holding or wearing one reaches the node."""
    all_of: tuple[str, ...] = ()
    """For a gate: reaching these nodes reaches it."""

    @cached_property
    def ingredients(self) -> dict[str, int]:
        """What one batch takes, by node."""
        takes = self._method.takes if self._method else ()
        return {_NODE_BY_RESOURCE[resource_of(part.options[0])]: part.count for part in takes}

    @cached_property
    def requires(self) -> tuple[str, ...]:
        """The nodes that come directly before it."""
        method = self._method
        if method is None:
            return self.all_of
        return (*self.ingredients, *method.tools[:1], *([method.station] if method.station else []))

    @cached_property
    def _method(self) -> Method | None:
        """The usual way: from the ground where it lies there, else from other nodes."""
        methods = [m for item in ITEMS if resource_of(item) == self.resource for m in methods_for(item)]
        dug = [m for m in methods if m.kind == "mine" and str(m.source).endswith(("_log", "_ore", "stone"))]
        made = [
            m
            for m in methods
            if m.takes and all(resource_of(part.options[0]) in _NODE_BY_RESOURCE for part in m.takes)
        ]
        return next(iter(dug or made), None)


TECH_TREE: dict[str, Node] = {
    row["id"]: Node(row["id"], row["reward"], row.get("resource"), tuple(row.get("all_of", ())))
    for row in read_rules("tech_tree")
}
_NODE_BY_RESOURCE = {node.resource: node.id for node in TECH_TREE.values() if node.resource}


def reached_nodes(owned: Mapping[str, int], before: frozenset[str] = frozenset()) -> frozenset[str]:
    """The ids of the nodes in `before`, and of those that owning these items reaches."""
    reached = before | {
        _NODE_BY_RESOURCE[name] for name in +count_resources(owned) if name in _NODE_BY_RESOURCE
    }
    return reached | {
        node.id for node in TECH_TREE.values() if node.all_of and reached.issuperset(node.all_of)
    }
