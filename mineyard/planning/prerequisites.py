"""What each skill needs, and which skills supply it. Like the tech tree, it all follows from the recipes."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

from mineyard import rules
from mineyard.rules.methods import FUELS, PICKAXES, Method
from mineyard.rules.resources import resource_of
from mineyard.rules.tech_tree import TECH_TREE
from mineyard.skills.demand import parts_of
from mineyard.skills.table import BUILDING_BLOCKS, SKILLS, Skill, find_skill, methods_of

_UNREACHABLE = 99
_PLURALS = {"wood_log": "logs", "stone": "cobblestone", "raw_meat": "raw meat", "iron_ore": "iron ore"}
_PLURALS |= {"gold_ore": "gold ore", "planks": "planks", "coal": "coal"}


@dataclass(frozen=True, eq=False)
class Need:
    """Something that a skill needs: `count` of any of the items in `options`."""

    options: tuple[str, ...]
    count: int = 1
    wording: str = ""

    @cached_property
    def resources(self) -> frozenset[str]:
        return frozenset(map(resource_of, self.options))

    @cached_property
    def _options(self) -> frozenset[str]:
        return frozenset(self.options)

    def held(self, inventory: Mapping[str, int]) -> int:
        return sum(count for item, count in inventory.items() if item in self._options)

    @cached_property
    def suppliers(self) -> tuple[str, ...]:
        """A fight is no way to plan, and a better pickaxe needs the one that would do."""
        wanted = {self.options[0]} if self.options[0] in PICKAXES else self.resources
        return tuple(
            name
            for name, skill in SKILLS.items()
            if not wanted.isdisjoint(gives(name)) and not any(rules.MOBS[mob].hostile for mob in skill.mobs)
        )

    def __str__(self) -> str:
        if self.wording:
            return self.wording
        resource = resource_of(self.options[0])
        if resource in _PLURALS:
            return _PLURALS[resource] if self.count == 1 else f"{self.count} {_PLURALS[resource]}"
        return f"{self.count} {resource.replace('_', ' ')}{'s' * (self.count > 1)}"


Needs = tuple[Need, ...]


@cache
def gives(step: str) -> frozenset[str]:
    """The resources that a skill gains, apart from what chests hold."""
    parts = parts_of(skill) if (skill := find_skill(step)) else []
    return frozenset(resource_of(method.item) for part in parts for method in part.methods)


def nodes_of(step: str) -> tuple[str, ...]:
    """The nodes of the tech tree that a skill yields."""
    return tuple(node.id for node in TECH_TREE.values() if node.resource in gives(step))


def _tool(tools: tuple[str, ...]) -> Needs:
    name = tools[0].replace("_", " ") if tools else ""
    wording = "a pickaxe" if tools == PICKAXES else f"{'an' if name[:1] == 'i' else 'a'} {name} or better"
    return (Need(tools, 1, wording),) if tools else ()


def _to_make(method: Method) -> Needs:
    return (
        *(Need(part.options, part.count) for part in method.takes),
        *([Need((method.station,), 1, f"a {method.station.replace('_', ' ')}")] if method.station else []),
        *([Need(FUELS, 1, "fuel")] if method.kind == "smelt" else []),
    )


@cache
def _ways(name: str) -> tuple[Needs, ...]:
    """The skill can start with all that any one of them lists."""
    skill = SKILLS[name]
    match skill.procedure:
        case "gather":
            return (_tool(skill.methods[0].tools),)
        case "craft" | "smelt":
            return tuple(map(_to_make, skill.methods))
        case "use" | "door" if skill.items:
            return (*map(_to_make, methods_of("craft", skill.items)), (Need(skill.items),))
        case "place":
            return ((Need(skill.items, 1, f"a {skill.items[0].replace('_', ' ')}"),),)
        case "enclose":
            return ((Need(BUILDING_BLOCKS, skill.amount, f"{skill.amount} blocks to build with"),),)
        case "eat":
            return ((Need(tuple(rules.FOODS), 1, "something to eat"),),)
        case "descend":
            return (_tool(PICKAXES),)
        case "sequence":
            return tuple(way for part in skill.parts for way in _ways(part))
    return ((),)


def _tier_of(needs: Iterable[Need], tiers: Mapping[str, int]) -> int:
    return max((1 + min((tiers[s] for s in n.suppliers), default=_UNREACHABLE) for n in needs), default=0)


@cache
def tiers() -> dict[str, int]:
    """For each skill, how many skills must run one after the other to lead up to it."""
    found = dict.fromkeys(SKILLS, _UNREACHABLE)
    while found != (lower := {name: min(_tier_of(way, found) for way in _ways(name)) for name in SKILLS}):
        found = lower
    return found


@cache
def _easiest_first(name: str) -> list[Needs]:
    """Without the ways that no skill leads to."""
    ways = sorted(_ways(name), key=lambda way: (_tier_of(way, tiers()), sum(need.count for need in way)))
    return [way for way in ways if _tier_of(way, tiers()) < _UNREACHABLE]


def needs(step: str) -> Needs:
    """What a skill needs, when it is done in the easiest way."""
    return _easiest_first(step)[0]


def lacking(skill: Skill, inventory: Mapping[str, int]) -> list[Need]:
    """The skill's needs that the inventory does not meet, in the way that lacks least."""
    ways = ([need for need in way if need.held(inventory) < need.count] for way in _easiest_first(skill.name))
    return min(ways, key=len)


@lru_cache(maxsize=65536)
def is_possible(step: str, at_hand: frozenset[str]) -> bool:
    """Whether these resources are of the kinds that a skill needs, whatever their amounts."""
    return any(all(not need.resources.isdisjoint(at_hand) for need in way) for way in _easiest_first(step))


def leading_to(steps: Iterable[str]) -> list[str]:
    """These skills and all that can supply them, directly or not, in the order of the tech tree."""
    found: set[str] = set()
    waiting = list(steps)
    while waiting:
        if (step := waiting.pop()) not in found:
            found.add(step)
            waiting += [supplier for need in needs(step) for supplier in need.suppliers]
    return sorted(found, key=lambda name: (tiers()[name], SKILLS[name].id))


def _awaited(step: str, at_hand: Collection[str], visited: set[str]) -> Iterator[Need]:
    """Its needs that are not at hand, and those of whatever would supply them."""
    if step in SKILLS and step not in visited:
        visited.add(step)
        ways = ([need for need in way if need.resources.isdisjoint(at_hand)] for way in _easiest_first(step))
        for need in min(ways, key=len):
            yield need
            if need.suppliers:
                yield from _awaited(min(need.suppliers, key=tiers().__getitem__), at_hand, visited)


def _later_supplier(step: str, at_hand: Collection[str], later: Sequence[str]) -> int | None:
    for need in _awaited(step, at_hand, set()):
        for index, other in enumerate(later):
            if other != step and not need.resources.isdisjoint(gives(other)):
                return index
    return None


def out_of_order(plan: Sequence[str], held: Iterable[str]) -> Iterator[tuple[int, int]]:
    """Each step that comes before one of its prerequisites, and that one, by their indexes."""
    at_hand = set(map(resource_of, held))
    for index, step in enumerate(plan):
        later = plan[index + 1 :]
        found = None if _prerequisites(step).isdisjoint(later) else _later_supplier(step, at_hand, later)
        if found is not None:
            yield index, index + 1 + found
        at_hand |= gives(step)


@cache
def _prerequisites(step: str) -> frozenset[str]:
    """All that could matter, which spares most steps a closer look."""
    if step not in SKILLS:
        return frozenset()
    direct = (supplier for way in _easiest_first(step) for need in way for supplier in need.suppliers)
    return frozenset(leading_to(direct)) - {step}


def in_order(plan: Sequence[str], held: Iterable[str]) -> list[int]:
    """A stable topological sort, as indexes: a prerequisite moves up to just before the first to need it."""
    at_hand = set(map(resource_of, held))
    waiting, done = list(range(len(plan))), []

    def place(index: int) -> None:
        waiting.remove(index)
        while (found := _later_supplier(plan[index], at_hand, [plan[i] for i in waiting])) is not None:
            place(waiting[found])
        done.append(index)
        at_hand.update(gives(plan[index]))

    while waiting:
        place(waiting[0])
    return done
