"""Carries out a task's disturbances through the console."""

import fnmatch
from collections.abc import Callable
from typing import Any

from mineyard.core.actions import Event
from mineyard.core.observation import Cell, Observation
from mineyard.core.task.disturbances import Displace, Disturbance, RemoveStation, SpawnMob, TakeItems
from mineyard.rules.constants import INVENTORY_SLOTS, MAX_STACK_SIZE
from mineyard.worlds.console.commands import Console


class Disturber:
    """Applies disturbances to one player, and reports each as an event.

    Args:
        look: Gives the player's present observation.
        settle: Lets so many ticks pass.
    """

    def __init__(
        self, console: Console, username: str, look: Callable[[], Observation], settle: Callable[[int], None]
    ) -> None:
        self._console = console
        self._username = username
        self._look = look
        self._settle = settle

    def fire(self, disturbance: Disturbance) -> Event:
        match disturbance:
            case TakeItems():
                effect = self._take(disturbance)
            case RemoveStation():
                effect = self._remove(disturbance.station)
            case SpawnMob():
                effect = self._spawn(disturbance)
            case Displace():
                effect = self._displace(disturbance)
        if effect is None:
            message = f"The disturbance {disturbance.kind} found nothing to act on."
            return Event(kind="disturbance_skipped", message=message, data={"kind": disturbance.kind})
        message, data = effect
        return Event(kind="disturbance", message=message, data={"kind": disturbance.kind, **data})

    def _take(self, disturbance: TakeItems) -> tuple[str, dict[str, Any]] | None:
        taken: dict[str, int] = {}
        for pattern, left in disturbance.items.items():
            for item in fnmatch.filter(self._look().inventory, pattern):
                if left and (count := self._console.take(self._username, item, left)):
                    taken[item] = taken.get(item, 0) + count
                    left -= count
        listed = ", ".join(f"{count} {item}" for item, count in taken.items())
        return (f"Taken from the inventory: {listed}.", {"taken": taken}) if taken else None

    def _remove(self, station: str) -> tuple[str, dict[str, Any]] | None:
        """Every one that is held or stands in range, or the loss would cost nothing."""
        removed = self._console.take(self._username, station, INVENTORY_SLOTS * MAX_STACK_SIZE)
        gone: set[Cell] = set()
        while (standing := self._look().nearest(station)) and standing.cell not in gone:
            self._console.set_block(standing.cell, "air")
            gone.add(standing.cell)
            self._settle(0)
        return (f"The {station} was removed.", {"taken": {station: 1}}) if removed or gone else None

    def _spawn(self, disturbance: SpawnMob) -> tuple[str, dict[str, Any]]:
        # The one cell that is sure to be free, in a tunnel too.
        here = self._look().position.block()
        for _ in range(disturbance.count):
            self._console.summon(disturbance.entity, here)
        self._settle(0)
        data = {"entity": disturbance.entity, "count": disturbance.count}
        return f"{disturbance.count} {disturbance.entity} appeared.", data

    def _displace(self, disturbance: Displace) -> tuple[str, dict[str, Any]] | None:
        start = self._look().position.block()
        dx, dz = disturbance.offset
        if not self._console.put_on_surface(self._username, start[0] + int(dx), start[2] + int(dz)):
            return None
        self._settle(0)
        end = self._look().position.block()
        return f"The bot was moved from {start} to {end}.", {"from": list(start), "to": list(end)}
