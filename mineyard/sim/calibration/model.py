"""Lays a calibration out for compiled code, and fills its gaps from the nearest thing that was recorded."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from mineyard import rules
from mineyard.errors import InputError
from mineyard.rules.constants import SEA_LEVEL
from mineyard.sim.calibration.file import ANY_BIOME, BANK_NAMES, UNSEEN, Calibration, Call
from mineyard.sim.compiling import Array, Struct
from mineyard.sim.layout import records as r
from mineyard.sim.layout.facts import BIOMES, INDEX, STRUCTURES
from mineyard.sim.layout.sources import SOURCES
from mineyard.skills.table import SKILLS

T = TypeVar("T")
_ENOUGH_CALLS = 6
_MODELS: dict[str, Struct] = {}


def evenly(values: Sequence[T], count: int) -> list[T]:
    """So many values, at even steps through the list. Of a sorted list these are quantiles."""
    return [values[int((index + 0.5) * len(values) / count)] for index in range(count)]


def compile_model(calibration: Calibration) -> Struct:
    """A calibration as the record that compiled code reads. It is cached by its digest."""
    if calibration.digest not in _MODELS:
        model = np.zeros(1, r.MODEL)[0]
        _lay_out_world(model, calibration)
        _lay_out_calls(model, calibration)
        _MODELS[calibration.digest] = model
    return _MODELS[calibration.digest]


def _lay_out_world(model: Struct, fitted: Calibration) -> None:
    def draws(values: Sequence[float]) -> list[float]:
        return [r.ABSENT if value == UNSEEN else value for value in evenly(values, r.DRAWS)]

    model["hunger_per_second"] = fitted.hunger_per_second
    model["harm_per_second"] = draws(fitted.harm_per_second)
    model["hostiles"] = [draws(values) for values in fitted.hostiles]
    model["start_biomes"] = draws([BIOMES.index(biome) for biome in fitted.start_biomes])
    model["forced_distances"] = draws(fitted.forced_distances)
    model["site_chances"] = [fitted.site_chances.get(name, (0, 0)) for name in STRUCTURES]
    for place, biome in enumerate(BIOMES):
        model["next_biomes"][place] = draws([BIOMES.index(b) for b in fitted.next_biomes.get(biome, [biome])])
        model["grounds"][place] = draws(fitted.grounds.get(biome, [SEA_LEVEL]))
        for index, source in enumerate(SOURCES):
            on_land = fitted.on_land.get(source.name, {}).get(biome, ([UNSEEN], [UNSEEN]))
            model["on_land"][index, place] = [draws(values) for values in on_land]
            in_rock = fitted.in_rock.get(source.name, {})
            bands = in_rock.get(ANY_BIOME, {}) | in_rock.get(biome, {}) or {0: [UNSEEN]}
            for band in range(r.BANDS):
                nearest = min((abs(other - band), other) for other in bands)[1]
                model["in_rock"][index, place, band] = draws(bands[nearest])


def _family(bank: str) -> tuple[object, ...]:
    """Banks of one family stand in for each other."""
    if (skill := SKILLS.get(bank)) is None:
        procedure, structure = bank.split("/")
        return procedure, rules.STRUCTURES[structure].underground
    method = next(iter(skill.methods), None)
    return skill.procedure, method and (method.station, bool(method.tools))


def _unlikeness() -> Array:
    """Of each two situations. Having a pickaxe matters most, then the layer, then the size of the job."""
    places = np.transpose(np.unravel_index(np.arange(r.SITUATIONS), (2, r.LAYERS, r.WAY_BINS)))
    return np.asarray(np.abs(places[:, None] - places) @ (5, 3, 2))


def _lay_out_calls(model: Struct, fitted: Calibration) -> None:
    calls = [(bank, call) for bank, recorded in fitted.calls.items() for call in recorded]
    known = {_family(bank) for bank, recorded in fitted.calls.items() if recorded}
    for bank in BANK_NAMES:
        if _family(bank) not in known:
            amount = SKILLS[bank].amount if bank in SKILLS else 1
            calls.append((bank, Call(0, 0, 1, amount, 1, 0, 0, 0, 0, 0, UNSEEN, 0, 0, 0, {})))
    if len(calls) > r.MAX_CALLS:
        raise InputError(f"The calibration holds {len(calls)} calls, and the simulator takes {r.MAX_CALLS}.")
    model["calls"][: len(calls)] = [call[1:-1] for _, call in calls]
    for row, (_, call) in enumerate(calls):
        for column, (item, count) in enumerate(call.extras.items()):
            model["extras"][row, column] = INDEX[item], count

    situations = np.array([call.situation for _, call in calls])
    banks = np.array([BANK_NAMES.index(bank) for bank, _ in calls])
    gaps = _unlikeness()
    families = [_family(bank) for bank in BANK_NAMES]
    for index, family in enumerate(families):
        rows = np.flatnonzero(banks == index)
        if not len(rows):
            rows = np.flatnonzero(np.array([other == family for other in families])[banks])
        for situation in range(r.SITUATIONS):
            gap = gaps[situation, situations[rows]]
            near = rows[gap <= np.sort(gap)[:_ENOUGH_CALLS][-1]]
            chosen = evenly(near.tolist(), min(len(near), r.CALLS_PER_SITUATION))
            model["choices"][index, situation, : len(chosen)] = chosen
            model["choice_counts"][index, situation] = len(chosen)
