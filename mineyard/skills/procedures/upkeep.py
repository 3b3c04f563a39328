"""Looking after the bot itself: waiting, eating and tidying the inventory."""

from collections.abc import Mapping
from functools import cache

from mineyard import rules
from mineyard.core.actions import Outcome
from mineyard.rules.constants import MAX_FOOD, MAX_STACK_SIZE
from mineyard.rules.methods import FUELS
from mineyard.skills.context import Routine, SkillContext, done
from mineyard.skills.table import SKILLS, Skill

_BULK = ("dirt", "cobblestone", "cobbled_deepslate")
_DUMP_DISTANCE = 4


def wait(context: SkillContext, skill: Skill) -> Routine[Outcome]:
    """Waits for `skill.amount` seconds."""
    return (yield from context.do("", "wait", seconds=skill.amount))


def best_food(context: SkillContext) -> str | None:
    """The food in the inventory that fills most, or None."""
    held = rules.FOODS.keys() & context.seen.inventory
    return max(sorted(held), key=rules.FOODS.__getitem__, default=None)


def eat(context: SkillContext, skill: Skill) -> Routine[Outcome]:
    """Eats up to `skill.amount` items, the best first, until the food bar is full."""
    for _ in range(skill.amount):
        food = best_food(context)
        if food is None or context.seen.food >= MAX_FOOD:
            break
        if not (outcome := (yield from context.do("", "eat", item=food))).ok:
            return outcome
    return done(f"Food is {context.seen.food} of {MAX_FOOD}.")


@cache
def _useful() -> frozenset[str]:
    used = {option for s in SKILLS.values() for m in s.methods for part in m.takes for option in part.options}
    named = {item for skill in SKILLS.values() for item in skill.items}
    tools = {item.name for item in rules.ITEMS.values() if item.durability}
    return frozenset({*used, *named, *tools, *rules.FOODS, *FUELS, *_BULK, "bucket", "chest"})


def junk_in(held: Mapping[str, int]) -> dict[str, int]:
    """What can be thrown away: items that are of no use, and building blocks beyond one stack."""
    surplus = {item: held[item] - MAX_STACK_SIZE for item in _BULK if held.get(item, 0) > MAX_STACK_SIZE}
    return surplus | {item: count for item, count in held.items() if item not in _useful()}


def throw_away(context: SkillContext, keep: frozenset[str] = frozenset()) -> Routine[Outcome]:
    """Drops junk a few steps off and returns, or the bot would pick it all up again."""

    def junk() -> dict[str, int]:
        return junk_in({item: count for item, count in context.seen.inventory.items() if item not in keep})

    if not junk():
        return done("Nothing held is junk.")
    x, y, z = context.seen.position.block()
    yield from context.do("Stepping aside to drop junk.", "move_to", x=x + _DUMP_DISTANCE, y=y, z=z)
    yield from context.do("Facing away from my path.", "turn", direction="east")
    dropped = junk()
    for item, count in dropped.items():
        yield from context.do(f"{item} is junk.", "drop", item=item, count=count)
    yield from context.do("Leaving the junk behind.", "move_to", x=x - 1, y=y, z=z)
    return done(f"Dropped {len(dropped)} kinds of junk.")


def discard(context: SkillContext, skill: Skill) -> Routine[Outcome]:
    """Throws away all junk."""
    return (yield from throw_away(context))
