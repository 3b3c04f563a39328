"""The simulator's speed on one core, with observations, masks, rewards and resets.

python -m benchmarks.simulator [--crafter PYTHON]

PYTHON is an interpreter that has the package crafter. Crafter is another game: it steps single moves and
draws pixels, where the simulator steps whole skills.
"""

import argparse
import subprocess
import time

import numpy as np

from mineyard.agents.expert import Expert
from mineyard.episodes.loop import play_episode
from mineyard.learning.evaluation import any_allowed
from mineyard.sim.compiling import Array
from mineyard.sim.contexts import in_context
from mineyard.sim.engine import Simulator
from mineyard.sim.layout.records import NOT_ALLOWED, RUNNING
from mineyard.sim.world import SimWorld
from mineyard.skills.table import SKILLS
from mineyard.tasks import load_task

TASK = load_task("obtain_diamond_pickaxe")
ENVS, STEPS = 256, 4_000_000
CRAFTER = """
import time, crafter, numpy
env, actions = crafter.Env(seed=0), numpy.random.default_rng(0).integers(17, size=2000)
env.reset()
wall, cpu, resets = time.perf_counter(), time.process_time(), 0
for action in actions:
    if env.step(action)[2]:
        env.reset()
        resets += 1
print(len(actions), resets, time.perf_counter() - wall, time.process_time() - cpu)
"""


def show(name: str, steps: float, resets: float, wall: float, cpu: float) -> None:
    print(f"| {name} | {steps:,.0f} | {resets:,.0f} | {steps / wall:,.0f} | {steps / cpu:,.0f} |", flush=True)


def timed(name: str, seeds: list[int], script: Array) -> None:
    """The skills are chosen beforehand, so that only the simulator is timed."""
    sim = Simulator([TASK], seeds, env_aware=True)
    steps = resets = refused = 0
    wall, cpu = time.perf_counter(), time.process_time()
    while steps < STEPS:
        sim.reset(seeds)
        for skills in script:
            sim.step(skills)
            resets += int(np.count_nonzero(sim.statuses != RUNNING))
            refused += int(np.count_nonzero(sim.episodes["result"] == NOT_ALLOWED))
        steps, resets = steps + script.size, resets + len(seeds)
    show(name, steps, resets, time.perf_counter() - wall, time.process_time() - cpu)
    assert not refused, "A refused skill does no work, and would flatter the figure."


def random_play() -> tuple[list[int], Array]:
    seeds, generator, script = list(range(ENVS)), np.random.default_rng(0), []
    sim = Simulator([TASK], seeds)
    for _ in range(500):
        script.append(any_allowed(sim.masks, generator))
        sim.step(script[-1])
    return seeds, np.array(script)


def expert_play(length: int = 18) -> tuple[list[int], Array]:
    """The openings of the expert's episodes. Its skills do work, where most random ones find nothing."""
    openings: dict[int, list[int]] = {}
    seed = 0
    while len(openings) < ENVS:
        trace = play_episode(SimWorld(), in_context(TASK, seed), Expert(), seed, actions="skills")
        if len(trace.steps) > length and all(step.outcome.fault != "agent" for step in trace.steps):
            openings[seed] = [SKILLS[step.action.tool].id for step in trace.steps[:length]]
        seed += 1
    return list(openings), np.array(list(openings.values())).T.copy()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--crafter", metavar="PYTHON")
    options = parser.parse_args()
    print("| play | steps | resets | steps a second | steps a CPU second |")
    timed("simulator, masked random", *random_play())
    timed("simulator, the expert's skills", *expert_play())
    if options.crafter:
        show(
            "Crafter, random", *map(float, subprocess.check_output([options.crafter, "-c", CRAFTER]).split())
        )


if __name__ == "__main__":
    main()
