"""Agents of skills side by side on the tech-tree suite: its 13 tasks on seeds 1 to 10.

python -m benchmarks.hierarchy OUT.jsonl NAME=SPEC ... [--world sim] [--tasks iron_pickaxe --seeds 1-40]

Each episode is added to OUT.jsonl as it ends, so that a second run goes on, or adds an agent.
"""

import argparse
import json
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import Any

from mineyard.agents import make_agent
from mineyard.cli.options import parse_seeds
from mineyard.datasets.vocabulary import TASKS
from mineyard.episodes.loop import play_episode
from mineyard.scoring import score_trace
from mineyard.scoring.statistics import mean_rate_interval
from mineyard.sim.world import SimWorld
from mineyard.tasks import load_task
from mineyard.worlds.embedded import EmbeddedWorld


def show(name: str, by_task: dict[str, list[dict[str, Any]]]) -> None:
    rates = [fmean(game["success"] for game in games) for games in by_task.values()]
    low, high = mean_rate_interval(rates, [len(games) for games in by_task.values()])
    games = [game for each in by_task.values() for game in each]
    wins = " ".join(str(sum(game["success"] for game in each)) for each in by_task.values())
    print(
        f"| {name} | {fmean(rates):.1%} | {low:.1%} to {high:.1%} "
        f"| {fmean(game['score'] for game in games):.3f} | {wins} |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("agents", nargs="+", metavar="NAME=SPEC")
    parser.add_argument("--world", choices=["embedded", "sim"], default="embedded")
    parser.add_argument("--tasks", nargs="+", default=TASKS)
    parser.add_argument("--seeds", type=parse_seeds, default=range(1, 11))
    options = parser.parse_args()
    lines = options.out.read_text().splitlines() if options.out.exists() else []
    played = {tuple(game["key"]): game for game in map(json.loads, lines)}
    tasks = [load_task(name) for name in options.tasks]
    print(f"| agent | success | its 95% interval | score | wins: {' '.join(task.id for task in tasks)} |")
    with SimWorld() if options.world == "sim" else EmbeddedWorld() as world, options.out.open("a") as log:
        agents = {name: make_agent(spec) for name, spec in (entry.split("=", 1) for entry in options.agents)}
        who = {
            name: json.dumps([a.name, a.settings, world.kind, world.version]) for name, a in agents.items()
        }
        # Seed by seed, so that a run that is cut short still compares every agent.
        for seed, name, task in product(options.seeds, agents, tasks):
            if (key := (who[name], task.version, seed)) in played:
                continue
            trace = play_episode(world, task, agents[name], seed, actions="skills")
            if trace.error:
                raise SystemExit(f"{name} on {task.id}, seed {seed}: {trace.error}")
            card = score_trace(trace)
            played[key] = {"key": key, "task": task.id, "success": card.success, "score": card.score}
            print(json.dumps(played[key]), file=log, flush=True)
    for name in agents:
        show(name, {t.id: [played[who[name], t.version, seed] for seed in options.seeds] for t in tasks})


if __name__ == "__main__":
    main()
