"""Gaining, spending and wearing out items."""

from mineyard.rules.constants import INVENTORY_SLOTS
from mineyard.sim.compiling import Struct, compiled, roll, roll_below, roll_between
from mineyard.sim.layout import tables as t
from mineyard.sim.layout.facts import FIRST_GROUP, ITEM_COUNT, SLOTS


@compiled
def change(s: Struct, fact: int, by: int) -> None:
    """Adds `by` to a fact, and keeps the groups' sums and the used slots true.

    What does not fit, or is not there, is left out.
    """
    before = s.facts[fact]
    after = max(0, before + by)
    if fact < ITEM_COUNT:
        stack = t.STACK[fact]
        others = s.facts[SLOTS] - (before + stack - 1) // stack
        after = min(after, max(before, (INVENTORY_SLOTS - others) * stack))
        s.facts[SLOTS] = others + (after + stack - 1) // stack
    s.facts[fact] = after
    index = 0
    while t.GROUPS_OF[fact, index] >= 0:
        s.facts[t.GROUPS_OF[fact, index]] += after - before
        index += 1


@compiled
def first_held(s: Struct, fact: int) -> int:
    """The first member of a group that is held, of which there must be one. An item gives itself."""
    if fact < FIRST_GROUP:
        return fact
    index = 0
    while not s.facts[t.MEMBERS[fact - FIRST_GROUP, index]]:
        index += 1
    return int(t.MEMBERS[fact - FIRST_GROUP, index])


@compiled
def spend(s: Struct, fact: int, count: int) -> None:
    """Removes up to `count` of an item, or of a group's members in their order."""
    while count > 0 and s.facts[fact]:
        item = first_held(s, fact)
        taken = min(count, s.facts[item])
        change(s, item, -taken)
        count -= taken


@compiled
def put_on(s: Struct, item: int) -> None:
    """Wears a piece of armour, and puts the one that it replaces into the inventory."""
    change(s, item, -1)
    for other in t.ARMOR:
        if t.ARMOR_SLOT[other] == t.ARMOR_SLOT[item] and s.facts[t.WORN_AS[other]]:
            change(s, t.WORN_AS[other], -1)
            change(s, other, 1)
    change(s, t.WORN_AS[item], 1)


@compiled
def uses_left(s: Struct, kind: int) -> int:
    """The durability that remains in all pickaxes of one kind, an index of `PICKAXE`."""
    return int(max(0, s.facts[t.PICKAXE[kind]] * t.PICKAXE_USES[kind] - s.worn_down[kind]))


@compiled
def dig(s: Struct, tools: int, blocks: int) -> int:
    """Wears down the cheapest of the tools first, as the bot does. Gives the blocks that they lasted for."""
    left = blocks
    while left and s.facts[tools]:
        item, kind = first_held(s, tools), 0
        while t.PICKAXE[kind] != item:
            kind += 1
        uses = min(left, max(0, t.PICKAXE_USES[kind] - s.worn_down[kind]))
        left -= uses
        s.worn_down[kind] += uses
        if s.worn_down[kind] >= t.PICKAXE_USES[kind]:
            s.worn_down[kind] -= t.PICKAXE_USES[kind]
            change(s, item, -1)
    return blocks - left


@compiled
def pick_up_drops(s: Struct, kind: int) -> None:
    """Rolls the drops of one kind of block or mob, and adds them to the inventory."""
    row = 0
    while t.DROPS[kind, row, 0] >= 0:
        if t.DROPS[kind, row, 3] >= 1 or roll(s) < t.DROPS[kind, row, 3]:
            count = roll_between(s, int(t.DROPS[kind, row, 1]), int(t.DROPS[kind, row, 2]))
            change(s, int(t.DROPS[kind, row, 0]), count)
        row += 1


@compiled
def empty_chest(s: Struct, table: int) -> None:
    """Rolls a loot table, and adds the items to the inventory."""
    for pool in range(t.FIRST_POOL[table], t.FIRST_POOL[table + 1]):
        for _ in range(roll_between(s, t.POOL_ROLLS[pool, 0], t.POOL_ROLLS[pool, 1])):
            ticket, entry = roll_below(s, t.POOL_ROLLS[pool, 2]), 0
            while ticket >= t.POOL_ENTRIES[pool, entry, 0]:
                ticket -= t.POOL_ENTRIES[pool, entry, 0]
                entry += 1
            if t.POOL_ENTRIES[pool, entry, 1] >= 0:
                count = roll_between(s, t.POOL_ENTRIES[pool, entry, 2], t.POOL_ENTRIES[pool, entry, 3])
                change(s, t.POOL_ENTRIES[pool, entry, 1], count)
