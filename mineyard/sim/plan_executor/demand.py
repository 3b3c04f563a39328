"""`mineyard.skills.demand`, compiled: whether a step must be repeated for the sake of those after it."""

from collections.abc import Iterable, Mapping

import numpy as np

from mineyard import rules
from mineyard.rules.constants import SMELT_TICKS
from mineyard.rules.crafting import Ingredient
from mineyard.rules.methods import Method
from mineyard.rules.resources import count_resources, resource_of
from mineyard.sim.compiling import Array, Struct, compiled, wide
from mineyard.sim.layout import facts
from mineyard.sim.layout import tables as t
from mineyard.sim.mechanics.procedures import allows
from mineyard.skills.demand import FUELS, FURNACE_LOAD, yields
from mineyard.skills.table import BUILDING_BLOCKS, SKILLS, Skill

_SKILLS = list(SKILLS.values())
YIELDED = tuple(sorted(set().union(*map(yields, _SKILLS))))
"""The resources that steps are repeated for. Each has a bit."""
assert len(YIELDED) < 63


def _placed(skill: Skill) -> list[Ingredient]:
    if skill.procedure == "enclose":
        return [Ingredient(BUILDING_BLOCKS, skill.amount)]
    return [Ingredient(skill.items, 1)] if skill.procedure == "place" else []


def _resources(items: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(resource_of, items)))


_METHODS: list[Method] = list(dict.fromkeys(way for skill in _SKILLS for way in t.ways_to_make(skill)))
_PARTS = list(
    dict.fromkeys([*(p for m in _METHODS for p in m.takes), *(p for s in _SKILLS for p in _placed(s))])
)
_NAMED = [*(method.item for method in _METHODS), *(option for part in _PARTS for option in part.options)]
RESOURCES = tuple(dict.fromkeys([*YIELDED, *_resources(_NAMED)]))
RESOURCE_COUNT, _YIELDED_COUNT = len(RESOURCES), len(YIELDED)

YIELDS = t.column((sum(1 << YIELDED.index(name) for name in yields(s)) for s in _SKILLS), np.int64)
_YIELDS_LISTED = t.padded(sorted(map(YIELDED.index, yields(skill))) for skill in _SKILLS)
_OWNED = [
    (resource_of(i), facts.INDEX[n]) for i in rules.ITEMS for n in (i, facts.worn(i)) if n in facts.INDEX
]
_MEMBERS = t.padded([fact for resource, fact in _OWNED if resource == name] for name in RESOURCES)
_WAYS = t.padded([_METHODS.index(method) for method in t.ways_to_make(skill)] for skill in _SKILLS)
_PRODUCT = t.column(RESOURCES.index(resource_of(method.item)) for method in _METHODS)
_MAKES = t.column(method.makes for method in _METHODS)
_TAKES = t.padded([_PARTS.index(part) for part in method.takes] for method in _METHODS)
_OPTIONS = t.padded([RESOURCES.index(name) for name in _resources(part.options)] for part in _PARTS)
_COUNT = t.column(part.count for part in _PARTS)
_PLACES = t.column(next(map(_PARTS.index, _placed(skill)), -1) for skill in _SKILLS)
_KEEPS_PACE = t.column((s.amount == 1 and not any(map(rules.armor_slot, s.items)) for s in _SKILLS), bool)
_FUEL = t.column((RESOURCES.index(name), rules.burn_ticks(item)) for name, item in FUELS.items())


def lay_out(items: Mapping[str, int]) -> Array:
    """Item counts as an array with an entry for each of `RESOURCES`."""
    counts = count_resources(items)
    return t.column(counts[name] for name in RESOURCES)


@compiled
def _held(s: Struct, resource: int) -> int:
    count = index = 0
    while _MEMBERS[resource, index] >= 0:
        count += s.facts[_MEMBERS[resource, index]]
        index += 1
    return count


@compiled
def _among(resource: int, earlier: int) -> bool:
    return resource < _YIELDED_COUNT and earlier >> resource & 1 == 1


@compiled
def _in_prospect(s: Struct, method: int, earlier: int) -> bool:
    index = 0
    while _TAKES[method, index] >= 0:
        part, option, count = _TAKES[method, index], 0, 0
        while _OPTIONS[part, option] >= 0 and count < _COUNT[part]:
            resource = _OPTIONS[part, option]
            count += _COUNT[part] if _among(resource, earlier) else _held(s, resource)
            option += 1
        if count < _COUNT[part]:
            return False
        index += 1
    return True


@compiled
def _need(needed: Array, part: int, times: int, earlier: int) -> None:
    option = 0
    while _OPTIONS[part, option] >= 0 and not _among(_OPTIONS[part, option], earlier):
        option += 1
    needed[_OPTIONS[part, option if _OPTIONS[part, option] >= 0 else 0]] += _COUNT[part] * times


@compiled
def _rounded_up(count: int, per: int) -> int:
    return -(-count // per)


@compiled
def _undo_making(s: Struct, needed: Array, skill: int, least: int, earlier: int) -> int:
    way = 0
    while _WAYS[skill, way] >= 0 and not _in_prospect(s, _WAYS[skill, way], earlier):
        way += 1
    method = _WAYS[skill, way if _WAYS[skill, way] >= 0 else 0]
    product = _PRODUCT[method]
    in_hand = 0 if _among(product, earlier) else _held(s, product)
    batches = max(least, _rounded_up(needed[product] - in_hand, _MAKES[method]))
    needed[product], index = 0, 0
    while _TAKES[method, index] >= 0:
        _need(needed, _TAKES[method, index], batches, earlier)
        index += 1
    if t.PROCEDURE[skill] == t.SMELT:
        for index in range(len(_FUEL)):
            fuel, ticks = _FUEL[index, 0], _FUEL[index, 1]
            count = batches // FURNACE_LOAD * _rounded_up(FURNACE_LOAD * SMELT_TICKS, ticks)
            count += _rounded_up(batches % FURNACE_LOAD * SMELT_TICKS, ticks)
            if _among(fuel, earlier) or _held(s, fuel) >= count:
                needed[fuel] += count
                break
    return batches


@compiled
def _undo_macro(s: Struct, needed: Array, trial: Array, skill: int, earlier: int) -> None:
    parts, calls = 0, 1
    while t.PARTS[skill, parts] >= 0:
        parts += 1
    for _ in range(2):
        for resource in range(RESOURCE_COUNT):
            trial[resource] = needed[resource]
        least, calls = calls, 0
        for index in range(parts - 1, -1, -1):
            part = t.PARTS[skill, index]
            calls = max(calls, _rounded_up(_undo_making(s, trial, part, least, earlier), t.AMOUNT[part]))
    for index in range(parts - 1, -1, -1):
        part = t.PARTS[skill, index]
        _undo_making(s, needed, part, calls if _KEEPS_PACE[part] else 1, earlier)


@compiled
def _undo(s: Struct, needed: Array, trial: Array, skill: int, earlier: int) -> None:
    procedure = t.PROCEDURE[skill]
    if procedure == t.SEQUENCE:
        _undo_macro(s, needed, trial, skill, earlier)
    elif _WAYS[skill, 0] >= 0:
        if t.USED_ITEMS[skill] < 0 or not s.facts[t.USED_ITEMS[skill]]:
            _undo_making(s, needed, skill, wide(1), earlier)
    elif _PLACES[skill] >= 0:
        _need(needed, _PLACES[skill], wide(1), earlier)
    else:
        index = 0
        while _YIELDS_LISTED[skill, index] >= 0:
            needed[_YIELDS_LISTED[skill, index]] = 0
            index += 1


@compiled
def _is_short(s: Struct, needed: Array, skill: int) -> bool:
    index = 0
    while _YIELDS_LISTED[skill, index] >= 0:
        resource = _YIELDS_LISTED[skill, index]
        if needed[resource] and _held(s, resource) < needed[resource]:
            return allows(s, wide(skill))
        index += 1
    return False


@compiled
def wants_more(s: Struct, plan: Array, position: int, goal: Array, needed: Array, trial: Array) -> bool:
    """Whether the plan's step at `position` must be repeated for the later steps or the goal.

    `needed` and `trial` are scratch arrays.
    """
    skill = plan[position]
    if not YIELDS[skill]:
        return False
    for resource in range(RESOURCE_COUNT):
        needed[resource] = goal[resource]
    for later in range(len(plan) - 1, position, -1):
        earlier = 0
        for index in range(position, later):
            earlier |= YIELDS[plan[index]]
        _undo(s, needed, trial, plan[later], earlier)
    if t.PROCEDURE[skill] != t.SEQUENCE:
        return _is_short(s, needed, skill)
    index = 0
    while t.PARTS[skill, index] >= 0 and not _is_short(s, needed, wide(t.PARTS[skill, index])):
        index += 1
    return bool(t.PARTS[skill, index] >= 0)
