"""The task that a query sets."""

from functools import lru_cache

from mineyard.core.task import Rule, Task
from mineyard.core.task.names import MAX_COUNT
from mineyard.datasets.samples import Query
from mineyard.tasks import find_bundled

GAINS = ("obtain_food", "craft_furnace", "smelt_iron")
"""For these, what is held at the start does not count."""

Head = tuple[tuple[str, int], ...]


def head_start(query: Query) -> Head:
    """The items that the task asks to gain, and that the query's inventory holds already."""
    if query.task not in GAINS:
        return ()
    return tuple(entry for entry in query.inventory if entry[0] in _asked(query.task) and entry[1] > 0)


@lru_cache(maxsize=len(GAINS))
def _asked(task: str) -> frozenset[str]:
    rule = found.success if (found := find_bundled(task)) else None
    return frozenset(item for branch in (rule.branches() if rule else ()) for item in branch.inventory)


@lru_cache(maxsize=1024)
def task_named(name: str, head: Head = ()) -> Task | None:
    """A bundled task that has a success rule, asking for more than the head start."""
    task = find_bundled(name)
    if task is None or task.success is None:
        return None
    return task.model_copy(update={"success": _raised(task.success, dict(head))}) if head else task


def _raised(rule: Rule, held: dict[str, int]) -> Rule:
    inventory = {item: count + min(held.get(item, 0), MAX_COUNT) for item, count in rule.inventory.items()}
    return rule.model_copy(update={"inventory": inventory, "any_of": [_raised(r, held) for r in rule.any_of]})
