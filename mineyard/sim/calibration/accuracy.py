"""How far the simulator is from traces that it was not fitted to."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from mineyard._util.records import Record
from mineyard.core.trace import Trace
from mineyard.sim.calibration.file import Calibration
from mineyard.sim.calibration.model import compile_model
from mineyard.sim.calibration.transitions import Transition, harvest_of, transitions
from mineyard.sim.compiling import Struct
from mineyard.sim.layout import records as r
from mineyard.sim.layout import tables as t
from mineyard.sim.layout.facts import INDEX, worn
from mineyard.sim.mechanics.procedures import run
from mineyard.skills.table import SKILLS

_REPEATS = 16


class Means(Record):
    """The mean results of one skill's calls."""

    success: float
    seconds: float
    items: float
    """Gained, of those that the skill is for."""
    wear: float
    """Pickaxe uses."""


class SkillError(Record):
    """One skill's mean results in the game (`pair`) and in the simulator (`sim`)."""

    skill: str
    calls: int
    pair: Means
    sim: Means


def errors_by_skill(calibration: Calibration, traces: Sequence[Trace]) -> list[SkillError]:
    """Compares each skill's recorded results with simulated ones.

    It puts the simulator in the state from before each recorded step, and runs the same skill.
    """
    model = compile_model(calibration)
    recorded, simulated = defaultdict(list), defaultdict(list)
    for step in (step for trace in traces for step in transitions(trace)):
        recorded[step.skill.name].append(_measure(step, step.after))
        for repeat in range(_REPEATS):
            s = step.before.copy()
            s["dice"] = len(recorded[step.skill.name]) * _REPEATS + repeat
            run(s, step.scenario, model, step.skill.id)
            simulated[step.skill.name].append(_measure(step, s))
    return [
        SkillError(
            skill=name, calls=len(recorded[name]), pair=_means(recorded[name]), sim=_means(simulated[name])
        )
        for name in SKILLS
        if name in recorded
    ]


def _measure(step: Transition, after: Struct) -> tuple[float, ...]:
    change = after["facts"] - step.before["facts"]
    wanted = [INDEX[name] for item in harvest_of(step.skill) for name in (item, worn(item)) if name in INDEX]
    broken = np.maximum(-change[t.PICKAXE], 0) @ t.PICKAXE_USES
    wear = broken + (after["worn_down"] - step.before["worn_down"]).sum()
    return after["result"] == r.OK, after["took"], max(0, change[wanted].sum()), max(0, wear)


def _means(rows: list[tuple[float, ...]]) -> Means:
    columns = (round(fmean(map(float, column)), 3) for column in zip(*rows, strict=True))
    return Means(**dict(zip(Means.model_fields, columns, strict=True)))
