"""Items that serve alike, under one name: any log is `wood_log`."""

import fnmatch
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache

_MEATS = ("beef", "porkchop", "mutton", "chicken", "rabbit")
_GROUPS = {
    "wood_log": ("*_log",),
    "planks": ("*_planks",),
    "stone": ("cobblestone", "cobbled_deepslate", "blackstone"),
    "coal": ("coal", "charcoal"),
    "iron_ore": ("raw_iron", "iron_ore", "deepslate_iron_ore"),
    "gold_ore": ("raw_gold", "gold_ore", "deepslate_gold_ore"),
    "raw_meat": _MEATS,
    "cooked_meat": tuple(f"cooked_{meat}" for meat in _MEATS),
    "door": ("*_door",),
    # The item called stone is smelted, and crafts no tool.
    "smelted_stone": ("stone",),
}


def matching(patterns: Iterable[str], names: Iterable[str]) -> tuple[str, ...]:
    """The names that fit any of the `*_suffix` patterns, in the patterns' order."""
    known = list(names)
    return tuple(dict.fromkeys(name for pattern in patterns for name in fnmatch.filter(known, pattern)))


@cache
def resource_of(item: str) -> str:
    """The name of an item's group, such as `wood_log`, or else the item's own name."""
    return next((name for name, patterns in _GROUPS.items() if matching(patterns, [item])), item)


def count_resources(items: Mapping[str, int]) -> Counter[str]:
    """Sums item counts by resource."""
    counts: Counter[str] = Counter()
    for item, count in items.items():
        counts[resource_of(item)] += count
    return counts
