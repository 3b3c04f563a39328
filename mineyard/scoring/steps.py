"""A step as the dimensions see it, whichever kind of file it came from."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from mineyard._util.jsonfiles import whole_numbers
from mineyard.core.actions import Action
from mineyard.core.trace import Step
from mineyard.rules import normalise_name, smelting_product
from mineyard.scoring.progress import Inventory


@dataclass(frozen=True)
class ScoredStep:
    """What the dimensions need to know of one step."""

    number: int
    action: Action
    agent_fault: bool
    advanced: bool
    """It got somewhere new, so it is no loop even if it repeats an earlier action."""
    products: Sequence[str]
    """What it tried to craft or smelt."""
    inventories: Sequence[Inventory]
    """What was held during it and after it."""


def identity(action: Action) -> str:
    """A key for an action, equal for calls that differ only in their arguments' order or spelling."""
    args = {
        name: normalise_name(value) if isinstance(value, str) else whole_numbers(value)
        for name, value in action.args.items()
        if value is not None
    }
    return json.dumps([action.tool, args], sort_keys=True)


def named_item(action: Action, argument: str) -> str:
    """The normalised name that one of an action's arguments gives. Empty if it is not text."""
    value = action.args.get(argument)
    return normalise_name(value) if isinstance(value, str) else ""


def listed(skill_step: Step, key: str) -> list[str]:
    """The items that a skill's outcome lists under the key."""
    items = skill_step.outcome.data.get(key)
    return [item for item in items if isinstance(item, str)] if isinstance(items, list) else []


def tool_products(action: Action) -> list[str]:
    """The item that a `craft` or `smelt` call tries to make. Empty for any other call."""
    if action.tool == "craft":
        return [named_item(action, "item")]
    if action.tool == "smelt" and (product := smelting_product(named_item(action, "input"))):
        return [product]
    return []
