"""A query as each network reads it. Items that serve alike count as one, such as any log."""

from collections.abc import Container

from mineyard.datasets.samples import Query
from mineyard.rules.constants import MAX_HEALTH
from mineyard.rules.resources import count_resources

_AMOUNTS = (1, 2, 3, 4, 5, 6, 8, 11, 16, 24, 32)
_HEIGHTS = (-50, -30, -12, 0, 16, 32, 48, 58, 66, 80)
_HEALTHS = (6, 10, 14, 18)
_SURFACE = 72
_STACK = 64


def features_of(query: Query, env_aware: bool) -> list[str]:
    """The names of the features that are true of a query. A number gives each mark that it passes."""
    height = _SURFACE if query.y_level is None else query.y_level
    held = count_resources(dict(query.inventory))
    context = [f"biome.{query.biome}", *(f"structure.{name}" for name in query.structures or ["none"])]
    return [
        f"task.{query.task}",
        *(context if env_aware else []),
        *(f"below.{mark}" for mark in _HEIGHTS if height < mark),
        *(f"holds.{name}.{mark}" for name, count in held.items() for mark in _AMOUNTS if count >= mark),
        *(f"health_below.{mark}" for mark in _HEALTHS if query.health < mark),
        f"time.{query.time_of_day}",
    ]


def prompt_of(query: Query, env_aware: bool, known: Container[str] | None = None) -> str:
    """A query as T5 reads it: `obtain_gold mesa mineshaft at 40 with 3 wood_log health 12 night`.

    Each word costs time, so what is usual is left out, and so is any item that is not `known`.
    """
    held = sorted(count_resources(dict(query.inventory)).items())
    items = [
        name if count == 1 else f"{min(count, _STACK)} {name}"
        for name, count in held
        if known is None or name in known
    ]
    parts = [
        query.task,
        *([query.biome, *query.structures] if env_aware else []),
        *([] if query.y_level is None else [f"at {query.y_level}"]),
        *(["with", *items] if items else []),
        *([f"health {query.health:.0f}"] if query.health < MAX_HEALTH else []),
        *([] if query.time_of_day == "day" else [query.time_of_day]),
    ]
    return " ".join(parts)
