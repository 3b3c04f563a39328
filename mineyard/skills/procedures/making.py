"""Crafting and smelting, with a station that is nearby or set down, and taken along afterwards."""

from collections.abc import Callable

from mineyard import rules
from mineyard.core.actions import Outcome
from mineyard.rules.methods import FUELS, Method
from mineyard.skills.context import Routine, SkillContext, done
from mineyard.skills.mask import affordable, fuel_capacity, station_nearby
from mineyard.skills.procedures.building import return_to, set_down
from mineyard.skills.table import Skill, methods_of


def take_along(context: SkillContext, station: str) -> Routine[None]:
    """Mines the nearest such station to carry it, if the bot has the tool for that."""
    tools = tuple(rules.BLOCKS[station].tools)
    standing = context.seen.nearest(station)
    if standing and (not tools or context.first_held(tools)):
        x, y, z = standing.cell
        yield from context.do(
            f"I will need the {station} again.", "mine_block", block_type=station, x=x, y=y, z=z
        )


def _at_station(
    context: SkillContext, station: str | None, work: Callable[[], Routine[Outcome]]
) -> Routine[Outcome]:
    if station is None:
        return (yield from work())
    if (
        not station_nearby(station, context.seen)
        and not (placed := (yield from set_down(context, station))).ok
    ):
        return placed
    outcome = yield from work()
    yield from take_along(context, station)
    return outcome


def _craft(context: SkillContext, methods: tuple[Method, ...], batches: int) -> Routine[Outcome]:
    def work() -> Routine[Outcome]:
        left = batches
        outcome = Outcome.of("interrupted", "The ingredients were used up on the way.")
        while left and (method := affordable(methods, context.seen)):
            count = method.times_possible(context.seen.inventory, left)
            outcome = yield from context.do("", "craft", item=method.item, count=count)
            if not outcome.ok:
                break
            left -= count
            if rules.armor_slot(method.item):
                yield from context.do("", "equip", item=method.item)
        return outcome

    first = affordable(methods, context.seen)
    return (yield from _at_station(context, first.station if first else None, work))


def craft(context: SkillContext, skill: Skill) -> Routine[Outcome]:
    """Crafts up to `skill.amount` batches of the skill's item."""
    return (yield from _craft(context, skill.methods, skill.amount))


def smelt(context: SkillContext, skill: Skill) -> Routine[Outcome]:
    """Smelts up to `skill.amount` items, as far as the ingredients and the fuel last."""

    def work() -> Routine[Outcome]:
        left = skill.amount
        outcome = Outcome.of("interrupted", "The ingredients were used up on the way.")
        while left and (method := affordable(skill.methods, context.seen)):
            held = context.seen.inventory
            fuel = next((fuel for fuel in FUELS if fuel_capacity(fuel, held)), None)
            if fuel is None:
                break
            count = method.times_possible(held, min(left, fuel_capacity(fuel, held)))
            outcome = yield from context.do(
                "", "smelt", input=method.takes[0].options[0], fuel=fuel, count=count
            )
            if not outcome.ok:
                break
            left -= count
        return outcome

    return (yield from _at_station(context, "furnace", work))


def hold_or_craft(context: SkillContext, items: tuple[str, ...]) -> Routine[Outcome]:
    """Crafts one of these items, unless the inventory has one already."""
    if context.first_held(items):
        return done("Already held.")
    return (yield from _craft(context, methods_of("craft", items), 1))


def door(context: SkillContext, skill: Skill) -> Routine[Outcome]:
    """Places a door beside the bot, and crafts one first if it has none."""
    home = context.seen.position.block()
    outcome = yield from hold_or_craft(context, skill.items)
    yield from return_to(context, home)
    item = context.first_held(skill.items)
    return (yield from set_down(context, item, tall=True)) if item else outcome
