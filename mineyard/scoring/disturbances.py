"""The disturbances that fired: which faults they excuse, and when their loss is made good."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Literal, Self

from pydantic import BaseModel, Field, PositiveInt, model_validator

from mineyard import rules
from mineyard._util.validation import validate
from mineyard.core.actions import Action
from mineyard.core.task import Task
from mineyard.core.trace import Step
from mineyard.rules.constants import SMELT_TICKS
from mineyard.scoring.progress import Inventory, inventories_of, possessions
from mineyard.scoring.steps import listed, named_item

EXCUSED_STEPS = 3
BACK_WITHIN_BLOCKS = 8
_SHORTAGES = ("missing_ingredient", "missing_item", "missing_station")
_STATIONS = {"craft": "crafting_table", "smelt": "furnace"}


class _Loss(BaseModel):
    """The data of a `disturbance` event."""

    kind: Literal["take_items", "remove_station", "spawn_mob", "displace"]
    taken: dict[str, PositiveInt] = Field(default_factory=dict)
    entity: str = ""
    count: PositiveInt = 1
    origin: tuple[float, float, float] | None = Field(default=None, alias="from")

    @model_validator(mode="after")
    def _says_what_was_lost(self) -> Self:
        if not {"spawn_mob": self.entity, "displace": self.origin}.get(self.kind, self.taken):
            raise ValueError(f"It does not say what {self.kind} did.")
        return self


class FiredDisturbance:
    """A disturbance that happened. It is shown each later step, until the agent has recovered."""

    def __init__(self, loss: _Loss, after: Step, task: Task, achieved: list[str]) -> None:
        self.loss, self.number, self.recovered = loss, after.number, False
        self._task, self._achieved = task, achieved
        self._kills_needed = after.state.killed_entities.get(loss.entity, 0) + loss.count
        self._items_needed: dict[str, int] | None = None

    def see(self, step: Step, achieved: list[str]) -> None:
        self.recovered = self.recovered or self._is_recovered_by(step, achieved)

    def _is_recovered_by(self, step: Step, achieved: list[str]) -> bool:
        loss, task = self.loss, self._task
        if loss.kind == "spawn_mob":
            return step.state.killed_entities.get(loss.entity, 0) >= self._kills_needed
        if loss.kind == "displace" and loss.origin:
            x, _, z = loss.origin
            distance = math.hypot(step.state.position.x - x, step.state.position.z - z)
            return distance <= BACK_WITHIN_BLOCKS or achieved != self._achieved
        if self._items_needed is None:
            left = possessions(step.observation)
            self._items_needed = {
                item: _held_like(item, left, task) + _held_like(item, loss.taken, task) for item in loss.taken
            }
        # The items need not all be held at once.
        self._items_needed = {
            item: count
            for item, count in self._items_needed.items()
            if all(_held_like(item, inventory, task) < count for inventory in inventories_of(step))
        }
        return not self._items_needed


def disturbances_after(step: Step, task: Task, achieved: list[str]) -> list[FiredDisturbance]:
    """The disturbances that fired after a step. `achieved` are the milestones achieved by then."""
    source = f"The disturbance after step {step.number}"
    losses = (validate(_Loss, event.data, source) for event in step.events if event.kind == "disturbance")
    return [FiredDisturbance(loss, step, task, achieved) for loss in losses]


def _held_like(item: str, inventory: Inventory, task: Task) -> int:
    """Items of one milestone stand in for each other: birch planks make up for oak planks."""
    node = next((node for node in task.milestones if node.matches(item)), None)
    return node.held(inventory) if node else inventory.get(item, 0)


def is_excused(step: Step, products: Sequence[str], recent: Sequence[FiredDisturbance]) -> bool:
    """Whether the step failed to craft or smelt because a disturbance had just taken an item.

    Args:
        products: What the step tried to make.
        recent: The disturbances of the last few steps.
    """
    taken = {item for disturbance in recent for item in disturbance.loss.taken}
    return bool(products and taken and step.outcome.code in _SHORTAGES and taken.intersection(_lacking(step)))


def _lacking(step: Step) -> list[str]:
    """The items of which more would have helped."""
    if step.action.tool not in _STATIONS:
        return listed(step, "missing")
    held = step.observation.inventory
    short = [
        options for options, count in _needs(step.action) if sum(held.get(o, 0) for o in options) < count
    ]
    station = [_STATIONS[step.action.tool]] if step.outcome.code == "missing_station" else []
    return [*station, *chain.from_iterable(short)]


def _needs(action: Action) -> Iterator[tuple[Sequence[str], float]]:
    """Each as the items that would do, and how many of them."""
    count = action.args.get("count")
    batches = count if isinstance(count, int | float) else 1
    if action.tool == "smelt":
        fuel = named_item(action, "fuel")
        yield [named_item(action, "input")], batches
        yield [fuel], batches * SMELT_TICKS / (rules.burn_ticks(fuel) or math.inf)
    else:
        for recipe in rules.recipes_for(named_item(action, "item")):
            yield from ((need.options, need.count * batches) for need in recipe.ingredients)
