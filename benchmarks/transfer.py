"""Checkpoints from the simulator, unchanged, on the embedded pair.

python -m benchmarks.transfer [--seeds 1-30] [--contexts] CHECKPOINT ...
"""

import argparse
from pathlib import Path
from statistics import fmean

from scipy.stats import binomtest

from mineyard.cli.options import parse_seeds
from mineyard.episodes.loop import play_episode
from mineyard.learning.agent import CheckpointAgent, find_checkpoint
from mineyard.learning.evaluation import evaluate
from mineyard.learning.policies import Policy
from mineyard.scoring import score_trace
from mineyard.sim.contexts import in_context
from mineyard.worlds.embedded import EmbeddedWorld


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoints", nargs="+", type=Path)
    parser.add_argument("--seeds", type=parse_seeds, default=range(1, 31))
    parser.add_argument("--contexts", action="store_true", help="play each seed in its biome and structures")
    options = parser.parse_args()
    print(
        "| task | simulator | pair | its 95% interval | steps, simulator / pair | game s, simulator / pair |"
    )
    with EmbeddedWorld() as pair:
        for checkpoint in map(find_checkpoint, options.checkpoints):
            task, agent = checkpoint.info.settings.tasks[0], CheckpointAgent(checkpoint)
            sim = evaluate(
                Policy(checkpoint).choose, task, range(1024), env_aware=True, contexts=options.contexts
            )
            traces = [
                play_episode(
                    pair, in_context(task, s) if options.contexts else task, agent, s, actions="skills"
                )
                for s in options.seeds
            ]
            lost = [trace for trace in traces if not score_trace(trace).success]
            for trace in lost:
                last = " ".join(f"{step.action.tool}:{step.outcome.code}" for step in trace.steps[-4:])
                print(f"  lost seed {trace.provenance.seed}: {trace.error or trace.ended_reason}; {last}")
            wins = len(traces) - len(lost)
            low, high = binomtest(wins, len(traces)).proportion_ci(method="wilson")
            print(
                f"| {task.id} | {sim.success_rate:.1%} | {wins}/{len(traces)} | {low:.0%} to {high:.0%} "
                f"| {fmean(sim.steps):.1f} / {fmean(len(trace.steps) for trace in traces):.1f} "
                f"| {fmean(sim.game_seconds):.0f} / {fmean(trace.game_seconds for trace in traces):.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
