"""The cheapest way to each item, given what is in sight."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, lru_cache

from mineyard import rules
from mineyard.core.observation import Observation
from mineyard.rules.methods import Method, methods_for
from mineyard.rules.resources import matching

LEVELS = {"coal": 48, "copper": 48, "iron": 16, "lapis": 0, "gold": -16, "redstone": -52, "diamond": -52}
"""Where to look for an ore that the radar does not show."""

_EVERYWHERE = {
    "stone": None,
    "dirt": None,
    "gravel": None,
    "deepslate": -8,
    **{f"{layer}{ore}_ore": level for ore, level in LEVELS.items() for layer in ("", "deepslate_")},
}
_TREES = tuple(dict.fromkeys(log for biome in rules.BIOMES.values() for log in biome.trees))
_SOMEWHERE = (
    *_TREES,
    *matching(
        ("sand", "clay", "sugar_cane", "melon", "pumpkin", "sweet_berry_bush", "emerald_ore"), rules.BLOCKS
    ),
    *("wheat", "carrots", "potatoes", "obsidian"),
    *rules.MOBS,
)
# The radar leaves these out, and trying to mine one is how to find it.
_UNDERFOOT = ("grass", "oak_leaves", "dandelion", "poppy")

_IN_SIGHT, _BURIED, _FAR_AWAY = 1.0, 3.0, 40.0
_STEP = {"craft": 0.1, "smelt": 1.0, "use": 0.0, "mine": 0.0, "hunt": 0.5}
_TOOL_SHARE = 0.1

Allowed = Callable[[Method], bool]


def level_of(block: str) -> int | None:
    """The height to dig at for a block, or None if it has no usual one."""
    return _EVERYWHERE.get(block)


def off_radar(block: str) -> bool:
    """Whether the radar leaves this block out, so that only trying to mine it finds it."""
    return block in _UNDERFOOT


@dataclass(frozen=True)
class Costs:
    """The estimated effort to get one of each item, and the cheapest method for it."""

    per_item: dict[str, float]
    best: dict[str, Method]

    def of(self, item: str) -> float:
        return self.per_item.get(item, math.inf)

    def cheapest(self, options: Iterable[str]) -> Method | None:
        return min(
            (self.best[o] for o in options if o in self.best), key=lambda m: self.of(m.item), default=None
        )

    def of_ingredients(self, method: Method) -> float:
        return sum(min(map(self.of, part.options)) * part.count for part in method.takes) / method.makes


def costs_for(goals: frozenset[str], seen: Observation, allowed: Allowed) -> Costs:
    """The costs of the goal items and of what they are made from, given what is in sight."""
    methods = _methods_behind(goals, allowed)
    relevant = _names_in(methods)
    # Nearest first, so that the nearest tree wins; ranks change less often than distances.
    in_sight = tuple(dict.fromkeys(thing.name for thing in seen.in_sight if thing.name in relevant))
    return _solve(methods, in_sight, frozenset(relevant & seen.inventory.keys()))


@dataclass(frozen=True, eq=False)
class _Methods:
    """Compared by identity, which makes it a cheap cache key."""

    all: tuple[Method, ...]


@lru_cache(maxsize=256)
def _methods_behind(goals: frozenset[str], allowed: Allowed) -> _Methods:
    items = [*sorted(goals), "crafting_table", "furnace", "coal", "stone_pickaxe"]
    methods = []
    known = set(items)
    for item in items:
        for method in filter(allowed, methods_for(item)):
            if method.source and not _natural(method.source):
                continue
            methods.append(method)
            new = [
                o
                for o in (*(o for p in method.takes for o in p.options), *method.tools[:1])
                if o not in known
            ]
            known.update(new)
            items += new
    return _Methods(tuple(reversed(methods)))


@cache
def _natural(source: str) -> bool:
    return source in (*_EVERYWHERE, *_SOMEWHERE, *_UNDERFOOT)


@lru_cache(maxsize=256)
def _names_in(methods: _Methods) -> frozenset[str]:
    sources = {method.source for method in methods.all if method.source}
    return frozenset(sources | {option for m in methods.all for part in m.takes for option in part.options})


def _source_cost(source: str, in_sight: tuple[str, ...]) -> float:
    hostile = source in rules.MOBS and rules.MOBS[source].hostile
    if source in in_sight:
        return _IN_SIGHT + in_sight.index(source) / 100 + hostile
    if source in _EVERYWHERE or source in _UNDERFOOT:
        return _BURIED
    return _FAR_AWAY * (1 + hostile) + _SOMEWHERE.index(source) / 100


@lru_cache(maxsize=256)
def _solve(methods: _Methods, in_sight: tuple[str, ...], held: frozenset[str]) -> Costs:
    costs = Costs({}, {})
    _relax(costs, methods, in_sight)
    # What a task hands out may be an ingredient that the world does not offer.
    if gifts := held - costs.per_item.keys():
        costs.per_item.update(dict.fromkeys(gifts, _IN_SIGHT))
        _relax(costs, methods, in_sight, gifts)
    return costs


def _relax(
    costs: Costs, methods: _Methods, in_sight: tuple[str, ...], fixed: frozenset[str] = frozenset()
) -> None:
    changed = True
    while changed:
        changed = False
        for method in methods.all:
            effort = _STEP[method.kind] + (_source_cost(method.source, in_sight) if method.source else 0)
            effort += _TOOL_SHARE * costs.of(method.tools[0]) if method.tools else 0
            cost = effort / method.makes + costs.of_ingredients(method)
            if cost < costs.of(method.item) and method.item not in fixed:
                costs.per_item[method.item], costs.best[method.item] = cost, method
                changed = True
