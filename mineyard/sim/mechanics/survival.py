"""What time does to the bot: hunger, healing, nightfall and hostile mobs."""

import math

from mineyard.core.observation import DAWN, NIGHTFALL
from mineyard.rules.constants import (
    DAY_TICKS,
    DIFFICULTY_IDS,
    MAX_HEALTH,
    MIN_FOOD_TO_HEAL,
    RADAR_RANGE,
    TICKS_PER_SECOND,
)
from mineyard.sim.compiling import Struct, compiled, roll_below
from mineyard.sim.layout import tables as t
from mineyard.sim.layout.facts import DAWNS, FOOD, SHELTERED
from mineyard.sim.layout.records import DRAWS
from mineyard.sim.mechanics.surroundings import choose_kind

THREAT_DISTANCE = 16
MAX_ATTACK_SECONDS = 20
"""A mob that is near does harm for at most this many seconds of a skill."""
PEACEFUL, EASY, NORMAL, HARD = DIFFICULTY_IDS.values()
# Vanilla's numbers.
_SECONDS_PER_POINT = 4
_FOOD_PER_POINT_HEALED = 1.5
_STARVES_TO = (20.0, 10.0, 1.0, 0.0)
_SHARE_STOPPED_PER_ARMOR_POINT = 0.04


@compiled
def is_night(s: Struct) -> bool:
    """Whether it is night in the episode `s`."""
    return bool(NIGHTFALL <= s.time_of_day < DAWN)


@compiled
def is_threatened(s: Struct) -> bool:
    """Whether a hostile mob is close, and the bot has no shelter."""
    return bool(s.seen[t.THREAT] <= THREAT_DISTANCE and not s.facts[SHELTERED])


@compiled
def take_mob_damage(s: Struct, model: Struct, seconds: float) -> None:
    """Takes off the health that mobs cost in so many seconds, less what armour stops."""
    points = 0
    for index in range(len(t.ARMOR)):
        points += t.ARMOR_POINTS[index] * s.facts[t.WORN_AS[t.ARMOR[index]]]
    harm = model.harm_per_second[roll_below(s, DRAWS)] * min(seconds, MAX_ATTACK_SECONDS)
    s.health -= harm * (1 - _SHARE_STOPPED_PER_ARMOR_POINT * points)


@compiled
def pass_time(s: Struct, scenario: Struct, model: Struct, seconds: float, resting: bool) -> None:
    """Advances the clock, with what time brings: monsters, hunger and healing."""
    s.seconds += seconds
    s.took += seconds
    if scenario.daylight_cycle:
        ticks = seconds * TICKS_PER_SECOND
        s.facts[DAWNS] += int(((s.time_of_day - DAWN) % DAY_TICKS + ticks) // DAY_TICKS)
        s.time_of_day = (s.time_of_day + ticks) % DAY_TICKS
    if scenario.mob_spawning and seconds >= 1 and not s.summoned[t.THREAT]:
        s.reach[t.THREAT] = model.hostiles[int(is_night(s)), roll_below(s, DRAWS)]
        if s.reach[t.THREAT] < RADAR_RANGE:
            choose_kind(s, t.THREAT, False)
    if s.health <= 0:
        return
    hunger = 0.0 if resting else seconds * model.hunger_per_second
    if scenario.regeneration and s.health < MAX_HEALTH and s.facts[FOOD] >= MIN_FOOD_TO_HEAL:
        affordable = (s.saturation + s.facts[FOOD] - MIN_FOOD_TO_HEAL + 1) / _FOOD_PER_POINT_HEALED
        healed = min(MAX_HEALTH - s.health, seconds / _SECONDS_PER_POINT, max(affordable, 0))
        s.health += healed
        hunger += healed * _FOOD_PER_POINT_HEALED
    if scenario.difficulty == PEACEFUL:
        return
    if s.facts[FOOD] == 0:
        s.health = min(
            s.health, max(s.health - seconds / _SECONDS_PER_POINT, _STARVES_TO[scenario.difficulty])
        )
    s.saturation -= hunger
    if s.saturation <= -1:
        points = math.floor(-s.saturation)
        s.saturation += points
        s.facts[FOOD] = max(0, s.facts[FOOD] - points)
