"""What a task does to an agent in the middle of an episode, so that robustness can be measured."""

import math
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, StrictInt, StrictStr, model_validator

from mineyard._util.records import Record
from mineyard.core.task import names

STATIONS = ("crafting_table", "furnace")
MIN_DISPLACEMENT = 16


class _Triggered(Record):
    after_step: Annotated[StrictInt, Field(ge=1)] | None = None
    after_milestone: StrictStr | None = None

    @model_validator(mode="after")
    def _one_trigger(self) -> Self:
        if (self.after_step is None) == (self.after_milestone is None):
            raise ValueError("Give exactly one of after_step and after_milestone.")
        return self


class TakeItems(_Triggered):
    """Takes items out of the player's inventory."""

    kind: Literal["take_items"]
    items: names.PatternCounts = Field(min_length=1)
    """The most to take of each item or `*_suffix` pattern."""


class RemoveStation(_Triggered):
    """Removes a crafting table or furnace."""

    kind: Literal["remove_station"]
    station: Annotated[StrictStr, AfterValidator(names.one_of("station", STATIONS))]


class SpawnMob(_Triggered):
    """Summons monsters near the player."""

    kind: Literal["spawn_mob"]
    entity: names.Monster
    count: names.MobCount = 1


def _far_enough(offset: tuple[int, int]) -> tuple[int, int]:
    if math.hypot(*offset) < MIN_DISPLACEMENT:
        raise ValueError(f"A displacement must be at least {MIN_DISPLACEMENT} blocks.")
    return offset


class Displace(_Triggered):
    """Teleports the player by an offset along x and z."""

    kind: Literal["displace"]
    offset: Annotated[tuple[names.Shift, names.Shift], AfterValidator(_far_enough)]


_KINDS: dict[str, type[_Triggered]] = {
    "take_items": TakeItems,
    "remove_station": RemoveStation,
    "spawn_mob": SpawnMob,
    "displace": Displace,
}


def _by_kind(value: object) -> object:
    if isinstance(value, _Triggered):
        return value
    if not isinstance(value, dict) or not isinstance(value.get("kind"), str):
        raise ValueError(f"Expected an object whose kind is one of {', '.join(_KINDS)}.")
    kind = names.one_of("kind", _KINDS)(value["kind"])
    return _KINDS[kind].model_validate(value | {"kind": kind})


Disturbance = Annotated[TakeItems | RemoveStation | SpawnMob | Displace, BeforeValidator(_by_kind)]
