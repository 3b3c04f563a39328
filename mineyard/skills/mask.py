"""Which skills can start. It rests on inventory, stations, hunger and depth alone, never on the context."""

from collections.abc import Iterable, Mapping

from mineyard import rules
from mineyard.core.actions import Outcome
from mineyard.core.observation import Observation
from mineyard.rules.constants import MAX_FOOD, SMELT_TICKS
from mineyard.rules.methods import FUELS, PICKAXES, Method
from mineyard.skills.table import BUILDING_BLOCKS, SKILLS, STATION_RANGE, Skill, methods_of

UNDERGROUND = 4
"""Blocks below the surface."""
LEVEL_SLACK = 4


def allowed_skills(seen: Observation) -> list[str]:
    """The names of the skills that can start now, in the order of their ids."""
    return [name for name, skill in SKILLS.items() if obstacle(skill, seen) is None]


def has_station(station: str, seen: Observation) -> bool:
    """Whether a crafting table or furnace is carried, or stands nearby."""
    return station in seen.inventory or station_nearby(station, seen)


def station_nearby(station: str, seen: Observation) -> bool:
    """Whether such a station stands within `STATION_RANGE` blocks."""
    standing = seen.nearest(station)
    return standing is not None and standing.distance <= STATION_RANGE


def fuel_capacity(fuel: str, inventory: Mapping[str, int]) -> int:
    """How many items the inventory's stock of one fuel can smelt."""
    return inventory.get(fuel, 0) * rules.burn_ticks(fuel) // SMELT_TICKS


def affordable(methods: Iterable[Method], seen: Observation) -> Method | None:
    """The first of the methods for which the inventory has the ingredients, or None."""
    return next((method for method in methods if method.times_possible(seen.inventory, 1)), None)


def parts_to_run(skill: Skill, seen: Observation) -> list[Skill]:
    """A macro's parts, without those that make armour which is owned already."""
    owned = {item for item in (*seen.inventory, *seen.worn) if rules.armor_slot(item)}
    return [SKILLS[part] for part in skill.parts if owned.isdisjoint(SKILLS[part].items)]


def obstacle(skill: Skill, seen: Observation) -> Outcome | None:
    """Why the skill cannot start, as an outcome that is the agent's fault. None if it can."""
    held = seen.inventory
    match skill.procedure:
        case "gather":
            too_high = skill.level is not None and seen.position.y > skill.level
            return _needs_tool(skill.methods[0].tools, held) or _unless(
                not too_high, f"It needs y {skill.level} or less."
            )
        case "craft" | "smelt":
            return _making(skill.methods, seen)
        case "use" | "door" if skill.items and held.keys().isdisjoint(skill.items):
            return _making(methods_of("craft", skill.items), seen)
        case "place":
            return _needs(skill.items, 1, held)
        case "enclose":
            return _needs(BUILDING_BLOCKS, skill.amount, held)
        case "eat":
            return _needs(tuple(rules.FOODS), 1, held) or _unless(
                seen.food < MAX_FOOD, "The food bar is full."
            )
        case "descend":
            above = skill.level is not None and seen.position.y > skill.level + LEVEL_SLACK
            return _needs_tool(PICKAXES, held) or _unless(
                above, f"The bot is no higher than y {skill.level}."
            )
        case "ascend":
            return _unless(seen.depth >= UNDERGROUND, "The bot is at the surface.")
        case "discard":
            return _unless(seen.used_slots >= skill.amount, f"Fewer than {skill.amount} slots are used.")
        case "sequence":
            obstacles = [obstacle(part, seen) for part in parts_to_run(skill, seen)]
            return None if None in obstacles else next(iter(obstacles), _unless(False, "Nothing is lacking."))
    return None


def _unless(possible: bool, message: str) -> Outcome | None:
    return None if possible else Outcome.of("not_possible", message)


def _lacking(code: str, message: str, options: Iterable[str]) -> Outcome:
    return Outcome.of(code, message, {"missing": list(options)})


def _name(options: tuple[str, ...]) -> str:
    return options[0] if len(options) == 1 else f"{options[0]} or the like"


def _needs(options: tuple[str, ...], count: int, held: Mapping[str, int]) -> Outcome | None:
    if sum(held.get(option, 0) for option in options) >= count:
        return None
    return _lacking("missing_item", f"It needs {count} {_name(options)}.", options)


def _needs_tool(tools: tuple[str, ...], held: Mapping[str, int]) -> Outcome | None:
    if not tools or not held.keys().isdisjoint(tools):
        return None
    return _lacking("wrong_tool", f"It needs a {tools[0]} or better.", tools)


def _making(methods: tuple[Method, ...], seen: Observation) -> Outcome | None:
    held = seen.inventory
    method = affordable(methods, seen)
    if method is None:
        short = [part for way in methods for part in way.takes if part.held(held) < part.count]
        missing = dict.fromkeys(option for part in short for option in part.options)
        like = "" if len(missing) == 1 else " or the like"
        return _lacking(
            "missing_ingredient", f"It needs {short[0].count} {short[0].options[0]}{like}.", missing
        )
    if method.station and not has_station(method.station, seen):
        return _lacking("missing_station", f"It needs a {method.station}, held or nearby.", [method.station])
    if method.kind == "smelt" and not any(fuel_capacity(fuel, held) for fuel in FUELS):
        return _lacking("missing_ingredient", "It needs coal, planks or logs to burn.", FUELS)
    return None
