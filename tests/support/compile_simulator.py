"""Fills the simulator's cache of compiled code. Without it, each of the tests' processes compiles its own."""

from mineyard import load_task, make_agent, open_world, play_episode
from mineyard.datasets.samples import Query
from mineyard.planning.execution import execute, next_steps
from mineyard.planning.search import best_plan
from mineyard.sim.engine import Simulator

task, query = load_task("obtain_wooden_pickaxe"), Query("obtain_wooden_pickaxe")
simulator = Simulator([task], seeds=range(2))
simulator.step(simulator.masks.argmax(axis=1))
play_episode(open_world("sim"), task, make_agent("expert"), 1, actions="skills")
execute(query, best_plan(query))
next_steps(query, ())
