"""Sorts a skill's calls into situations, alike for recorded calls and for simulated ones."""

from mineyard.sim.compiling import Struct, compiled
from mineyard.sim.layout import tables as t
from mineyard.sim.layout.facts import DEPTH, Y
from mineyard.sim.layout.records import ABSENT, LAYERS, LOOTINGS, VISITS, WAY_BINS
from mineyard.sim.mechanics.making import affordable, smeltable
from mineyard.sim.mechanics.surroundings import SITE_COUNT, distance_to
from mineyard.skills.mask import UNDERGROUND

TOP, BELOW, DEEP = range(LAYERS)
_LOWEST_TOP, _HIGHEST_DEEP = 52, 8
_UNSEEN_WAY = 64.0
_BURIED_Y = 20


@compiled
def layer_of(y: float, depth: float) -> int:
    """`TOP`, `BELOW` or `DEEP`, from the height and the depth under the surface."""
    if y < _HIGHEST_DEEP:
        return DEEP
    return BELOW if depth >= UNDERGROUND or y < _LOWEST_TOP else TOP


@compiled
def situation_of(has_pickaxe: bool, layer: int, way: float) -> int:
    """The index of a call's situation. `way` is the size of the job, which falls into five bins."""
    way_bin = int(way > 4) + int(way > 12) + int(way > 24) + int(way > 48)
    return (int(has_pickaxe) * LAYERS + layer) * WAY_BINS + way_bin


@compiled
def _nearest_site(s: Struct, among: int) -> int:
    nearest = -1
    for site in range(SITE_COUNT):
        if (s.nearby & among) >> site & 1 and (nearest < 0 or distance_to(s, site) < distance_to(s, nearest)):
            nearest = site
    return nearest


@compiled
def aim(s: Struct, skill: int) -> tuple[int, float, int]:
    """Finds what a skill would act on now.

    It gives the bank to draw a call from, or -1 with nothing to act on; the size of the job; and the
    structure.
    """
    procedure, source = t.PROCEDURE[skill], t.SOURCE[skill]
    if source >= 0:
        if s.seen[source] < ABSENT and s.seen[source] <= t.RANGE[source]:
            return skill, float(s.seen[source]), -1
        return (skill if procedure == t.SEEK or procedure == t.CAVE else -1), _UNSEEN_WAY, -1
    if t.TARGETS[skill]:
        site = _nearest_site(s, t.TARGETS[skill])
        if site < 0 and t.OR_ANY[skill]:
            site = _nearest_site(s, -1)
        if site < 0 or (procedure == t.DISARM and s.disarmed >> site & 1):
            return -1, 0.0, -1
        way = distance_to(s, site) + (abs(s.facts[Y] - _BURIED_Y) if t.BURIED[site] else s.facts[DEPTH])
        if procedure == t.DISARM:
            return skill, way, site
        return (LOOTINGS if procedure == t.LOOT and not s.looted >> site & 1 else VISITS) + site, way, site
    if procedure == t.DESCEND:
        return skill, float(s.facts[Y] - t.LEVEL[skill]), -1
    if procedure == t.ASCEND or procedure == t.EXPLORE:
        return skill, float(max(s.facts[DEPTH], 0)), -1
    if procedure == t.SMELT and affordable(s, skill) >= 0:
        return skill, float(smeltable(s, skill)), -1
    return skill, 0.0, -1


@compiled
def scale_between(procedure: int, recorded_way: float, way: float) -> float:
    """How much longer a job takes than a recorded one of another size."""
    if procedure == t.EXPLORE:
        return 1.0
    overhead = 0.4 if procedure == t.SMELT else 8.0
    return (way + overhead) / (recorded_way + overhead)
