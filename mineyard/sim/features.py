"""A policy's observation. It is read off an episode's record, whichever world filled that in."""

import numpy as np

from mineyard import rules
from mineyard.core.task.disturbances import STATIONS
from mineyard.rules.constants import DAY_TICKS, MAX_FOOD, MAX_HEALTH, RADAR_RANGE
from mineyard.rules.methods import PICKAXES
from mineyard.sim.compiling import Array, Struct, compiled
from mineyard.sim.layout import tables as t
from mineyard.sim.layout.conditions import can_start
from mineyard.sim.layout.facts import ALWAYS, BIOMES, DEPTH, FOOD, STANDING, STRUCTURES, Y
from mineyard.sim.layout.records import DEEDS, OK
from mineyard.sim.layout.sources import SITE, SOURCES
from mineyard.sim.mechanics.inventory import uses_left
from mineyard.sim.mechanics.procedures import allows
from mineyard.sim.mechanics.survival import is_night
from mineyard.skills.table import SKILLS

_COUNTED = [name for name in t.RESOURCES if name not in rules.ITEMS or rules.ITEMS[name].stack > 1]
# Crops would give a village away.
_VISIBLE = [source for source in SOURCES if source.habitat != SITE]

GROUPS: dict[str, tuple[str, ...]] = {
    "body": ("health", "food", "x", "y", "z", "depth", "time_of_day", "is_day", "failed", "tried_looting"),
    "owned": tuple(t.RESOURCES),
    "counts": (*_COUNTED, *(f"{pickaxe}_uses" for pickaxe in PICKAXES)),
    "nearby": (*STATIONS, *(f"{s.name}_{what}" for s in _VISIBLE for what in ("in_range", "nearness"))),
    "mask": tuple(SKILLS),
    "goal": (*t.RESOURCES, *DEEDS),
    "context": (*BIOMES, *STRUCTURES),
}
"""The features in order. Each lies between -1 and 1. Only an environment-aware policy gets `context`."""
_ENDS = np.cumsum([len(names) for names in GROUPS.values()]).tolist()
SPANS = {group: slice(end - len(GROUPS[group]), end) for group, end in zip(GROUPS, _ENDS, strict=True)}
_OWNED, _COUNTS, _NEARBY, _MASK, _GOAL, _CONTEXT = _ENDS[:-1]

_OWNED_FACTS = np.array(list(t.RESOURCES.values()))
_COUNTED_FACTS = np.array([t.RESOURCES[name] for name in _COUNTED])
_VISIBLE_SOURCES = np.array([SOURCES.index(source) for source in _VISIBLE])
_SOMETIMES_FORBIDDEN = np.array([skill.id for skill in SKILLS.values() if can_start(skill) != ALWAYS])
_MAX_COUNTED = 32
# Recipes turn on the first few of a thing, so those are spread widest.
_SQUASHED = (np.log1p(np.arange(_MAX_COUNTED + 1)) / np.log1p(_MAX_COUNTED)).astype(np.float32)
_MAX_USES, _FARTHEST, _HIGHEST = 256, 512, 128
_BIOME_COUNT, _SITE_COUNT = len(BIOMES), len(STRUCTURES)


def feature_names(env_aware: bool) -> list[str]:
    """The name of each entry of an observation. `env_aware` adds those of the context."""
    return [f"{g}.{name}" for g, names in GROUPS.items() if env_aware or g != "context" for name in names]


@compiled
def _clip(value: float) -> float:
    return min(max(value, -1.0), 1.0)


@compiled
def encode(s: Struct, scenario: Struct, out: Array) -> None:
    """Writes the observation of the episode `s` into `out`.

    `out` has room for the context only if the policy is to see it.
    """
    out[0] = _clip(s.health / MAX_HEALTH)
    out[1] = s.facts[FOOD] / MAX_FOOD
    out[2], out[3], out[4] = _clip(s.x / _FARTHEST), _clip(s.facts[Y] / _HIGHEST), _clip(s.z / _FARTHEST)
    out[5] = _clip(max(s.facts[DEPTH], 0) / _HIGHEST)
    out[6], out[7] = int(s.time_of_day) / DAY_TICKS, not is_night(s)
    out[8], out[9] = s.result != OK, s.tried_looting
    for index in range(len(_OWNED_FACTS)):
        out[_OWNED + index] = s.facts[_OWNED_FACTS[index]] > 0
    for index in range(len(_COUNTED_FACTS)):
        out[_COUNTS + index] = _SQUASHED[min(s.facts[_COUNTED_FACTS[index]], _MAX_COUNTED)]
    for kind in range(len(t.PICKAXE)):
        out[_COUNTS + len(_COUNTED_FACTS) + kind] = min(uses_left(s, kind), _MAX_USES) / _MAX_USES
    for station in range(len(t.STATION_ITEM)):
        out[_NEARBY + station] = s.facts[STANDING + station]
    for index in range(len(_VISIBLE_SOURCES)):
        source, place = _VISIBLE_SOURCES[index], _NEARBY + len(t.STATION_ITEM) + 2 * index
        out[place] = s.seen[source] <= t.RANGE[source]
        out[place + 1] = max(0.0, 1 - s.seen[source] / RADAR_RANGE)
    for skill in range(t.SKILL_COUNT):
        out[_MASK + skill] = 1
    for skill in _SOMETIMES_FORBIDDEN:
        out[_MASK + skill] = allows(s, skill)
    for index in range(_CONTEXT - _GOAL):
        out[_GOAL + index] = scenario.goal_features[index]
    if len(out) > _CONTEXT:
        for biome in range(_BIOME_COUNT):
            out[_CONTEXT + biome] = s.biome == biome
        for site in range(_SITE_COUNT):
            out[_CONTEXT + _BIOME_COUNT + site] = s.nearby >> site & 1
