"""An episode's countable state is one vector of facts: items, sums over groups of items, and a few numbers.

The mask and the goals are conditions on that vector, so one small loop evaluates them all.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from mineyard import rules
from mineyard.core.task.disturbances import STATIONS
from mineyard.sim.compiling import Array, compiled

ARMOR = tuple(item for item in rules.ITEMS if rules.armor_slot(item))
STRUCTURES = tuple(rules.STRUCTURES)
BIOMES = tuple(rules.BIOMES)
UNBOUNDED = 2**31 - 1
_MAX_GROUPS = 128


def worn(item: str) -> str:
    """The name of the fact that a piece of armour is worn."""
    return f"worn {item}"


def standing(station: str) -> str:
    """The name of the fact that a station stands nearby."""
    return f"standing {station}"


def at(place: str) -> str:
    """The name of the fact that the bot is at a structure or in a cave."""
    return f"at {place}"


def killed(mob: str) -> str:
    """The name of the fact that counts the kills of a mob."""
    return f"killed {mob}"


NAMES = (
    *rules.ITEMS,
    *map(worn, ARMOR),
    *map(standing, STATIONS),
    *map(at, (*STRUCTURES, "cave")),
    *map(killed, rules.MOBS),
    *("food level", "y", "depth", "used slots", "sheltered", "dawns"),
)
INDEX = {name: index for index, name in enumerate(NAMES)}
ITEM_COUNT = len(rules.ITEMS)
FIRST_GROUP = len(NAMES)
FACT_COUNT = FIRST_GROUP + _MAX_GROUPS
FOOD, Y, DEPTH, SLOTS, SHELTERED, DAWNS = range(INDEX["food level"], FIRST_GROUP)
STANDING, AT, IN_CAVE = INDEX[standing(STATIONS[0])], INDEX[at(STRUCTURES[0])], INDEX[at("cave")]

GROUPS: dict[tuple[int, ...], int] = {}
"""The fact that holds the sum of these facts. `tables` names every group, before any code is compiled."""


def total(names: Iterable[str]) -> int:
    """The fact that counts all of these together. They are spent in the order given."""
    members = tuple(dict.fromkeys(INDEX[name] for name in names))
    if len(members) == 1:
        return members[0]
    fact = GROUPS.setdefault(members, FIRST_GROUP + len(GROUPS))
    assert fact < FACT_COUNT
    return fact


def owned(items: Iterable[str]) -> int:
    """The fact that counts these items, whether held or worn."""
    return total(name for item in items for name in (item, worn(item)) if name in INDEX)


class Bound(NamedTuple):
    """A check that a fact lies from `least` to `most`."""

    fact: int
    least: int = 1
    most: int = UNBOUNDED


Condition = list[list[Bound]]
"""It holds if every bound of any one of its lists does."""
ALWAYS: Condition = [[Bound(Y, -UNBOUNDED)]]


def both(first: Condition, second: Condition) -> Condition:
    """The condition that holds when both of two conditions do."""
    return [one + other for one in first for other in second]


def pack(conditions: Sequence[Condition]) -> tuple[Array, Array]:
    """Lays conditions out as arrays for `holds`.

    It gives rows of fact, least, most and the row where the next alternative starts; and each condition's
    first row.
    """
    rows: list[tuple[int, ...]] = []
    starts = [0]
    for condition in conditions:
        for bounds in condition:
            following = len(rows) + len(bounds)
            rows += [(*bound, following) for bound in bounds]
        starts.append(len(rows))
    return np.array(rows, np.int32).reshape(-1, 4), np.array(starts, np.int32)


@compiled
def holds(rows: Array, start: int, end: int, facts: Array) -> bool:
    """Whether the condition that is packed in `rows[start:end]` is true of `facts`."""
    row = start
    while row < end:
        value, following = facts[rows[row, 0]], rows[row, 3]
        if value < rows[row, 1] or value > rows[row, 2]:
            row = following
        elif row + 1 == following:
            return True
        else:
            row += 1
    return False
