"""Plays a policy in the simulator, on seeds that training never plays."""

from collections.abc import Callable

import numpy as np

from mineyard.core.task import Task
from mineyard.learning.results import Evaluation
from mineyard.sim.compiling import Array
from mineyard.sim.engine import Simulator
from mineyard.sim.features import SPANS
from mineyard.sim.layout.records import RUNNING, WON

Choose = Callable[[Array], Array]
"""A skill id for each row of observations."""


def evaluate(choose: Choose, task: Task, seeds: range, *, env_aware: bool, contexts: bool) -> Evaluation:
    """Plays a task once on each seed. `choose` gives a skill for each row of observations."""
    sim = Simulator([task], seeds, env_aware=env_aware, contexts=contexts, restart=False)
    skills = np.zeros(len(seeds), np.int64)
    while (running := sim.statuses == RUNNING).any():
        skills[running] = choose(sim.observations[running])
        sim.step(skills)
    return Evaluation(
        task=task.id,
        success=(sim.statuses == WON).tolist(),
        game_seconds=sim.totals[:, 1].round(1).tolist(),
        steps=sim.totals[:, 0].astype(int).tolist(),
    )


def any_allowed(masks: Array, generator: np.random.Generator) -> Array:
    """One allowed skill for each row, each as likely as another."""
    return np.asarray((masks * (1 + generator.random(masks.shape))).argmax(axis=-1))


def masked_random(seed: int = 0) -> Choose:
    """A policy that picks among the allowed skills at random."""
    generator = np.random.default_rng(seed)
    return lambda observations: any_allowed(observations[:, SPANS["mask"]], generator)
