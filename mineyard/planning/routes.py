"""The steps that no recipe names: those that reach a goal, and those that bring a thing into range."""

from collections.abc import Iterable, Iterator
from functools import cache

from mineyard import rules
from mineyard.core.task import Rule
from mineyard.datasets.vocabulary import Plan
from mineyard.planning.prerequisites import gives
from mineyard.rules.files import read_rules
from mineyard.rules.resources import resource_of
from mineyard.skills.executor import is_fight
from mineyard.skills.table import SKILLS

_ANY_CHEST = "loot_supply_chest"
_DESCENTS = tuple((name,) for name, skill in SKILLS.items() if skill.procedure == "descend")


def skills_of(structure: str, *procedures: str) -> list[str]:
    """The skills that act on a structure by one of these procedures, in the procedures' order."""
    return [
        name
        for procedure in procedures
        for name, skill in SKILLS.items()
        if skill.procedure == procedure and structure in skill.structures
    ]


@cache
def loot_steps(structure: str) -> Plan:
    """The steps that go to a structure and empty its chests."""
    loot = skills_of(structure, "loot") or (skills_of("blacksmith", "loot") if structure == "village" else [])
    return (*skills_of(structure, "visit", "disarm"), *(loot or [_ANY_CHEST]))


@cache
def approaches(step: str) -> tuple[Plan, ...]:
    """What may help where the step finds nothing to act on, the shortest first."""
    skill = SKILLS[step]
    if skill.procedure not in ("gather", "hunt", "use"):
        return ()
    if skill.procedure == "gather" and skill.methods[0].tools:
        # The deepest first only for what lies deep.
        descents = sorted(_DESCENTS, key=lambda way: SKILLS[way[0]].level or 0, reverse=skill.level is None)
        return (*descents, ("return_to_surface",))
    nearer = [("search_for_animals",)] if skill.procedure == "hunt" else []
    return (*nearer, ("return_to_surface",), ("explore",), ("return_to_surface", "explore"))


def goal_steps(rule: Rule) -> list[str]:
    """Each skill that can bring about a part of the rule."""
    return list(dict.fromkeys(step for branch in rule.branches() for step in _steps_for(branch)))


def _steps_for(rule: Rule) -> Iterator[str]:
    wanted = set(map(resource_of, (*rule.inventory, *rule.owned, *rule.worn)))
    for name, skill in SKILLS.items():
        if (
            (not wanted.isdisjoint(gives(name)) and not is_fight(skill))
            or (skill.procedure == "hunt" and not rule.killed_entity.keys().isdisjoint(skill.mobs))
            or (skill.procedure == "enclose" and rule.sheltered)
            or (skill.procedure == "cave" and rule.reached == "cave")
            or (skill.procedure == "visit" and rule.reached in skill.structures)
        ):
            yield name


def with_village(structures: Iterable[str]) -> set[str]:
    """The known structures among these, with the village that a blacksmith stands in."""
    known = {name for name in structures if name in rules.STRUCTURES}
    return known | {"village"} if "blacksmith" in known else known


@cache
def fitting_structures(biome: str) -> list[str]:
    """The structures that a biome can have. For a cave biome, those that lie underground."""
    if "cave" in read_rules("biomes")[biome]:
        return [name for name, structure in rules.STRUCTURES.items() if structure.underground]
    return [name for name, row in read_rules("structures").items() if biome in row["biomes"]]
