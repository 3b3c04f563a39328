"""The Decision Transformer under cross-validation, and on a split's test rows.

python -m benchmarks.dt_folds DATASET SPLIT PART ... [--device cuda] [--processes N]

folds   5 folds, with the default settings; blind does the same without the context.
test    trains on the split's train rows and tests on its test rows, on 5 seeds.
"""

import argparse
import multiprocessing
import tempfile
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from mineyard.datasets.files import read_dataset
from mineyard.datasets.samples import Sample
from mineyard.datasets.splits import fold_parts, read_split
from mineyard.learning.agent import planner_from
from mineyard.learning.checkpoints import PlannerCheckpoint, read_checkpoint
from mineyard.learning.planners.data import TrainingData
from mineyard.learning.planners.settings import DTSettings
from mineyard.learning.planners.training import train_planner
from mineyard.planning.evaluation import evaluate
from mineyard.planning.metrics import Evaluation, Result

Changes = dict[str, Any]

FOLDS, SEEDS = 5, 5
DECODINGS: dict[str, Changes] = {
    "consensus": {},
    "greedy": {"decoding": "greedy"},
    "consensus, return 1": {"target_return": 1},
    "greedy, return 1, constrained": {"decoding": "greedy", "target_return": 1, "constrained": True},
}
METRICS = ("top1", "top3", "coverage", "efficiency", "f1", "shortcut", "works")


def trained(changes: Changes, rows: Sequence[Sample]) -> PlannerCheckpoint:
    with tempfile.TemporaryDirectory() as folder:
        train_planner(DTSettings(**changes), TrainingData(rows), Path(folder))
        return read_checkpoint(Path(folder)).planner()


def tested(changes: Changes, rows: Sequence[Sample], test: Sequence[Sample]) -> dict[str, list[Result]]:
    checkpoint = trained(changes, rows)
    return {name: evaluate(planner_from(checkpoint, how), test).results for name, how in DECODINGS.items()}


def parted(rows: Sequence[Sample], folds: int) -> list[tuple[list[Sample], list[Sample]]]:
    parts = fold_parts(rows, folds)
    return [([row for other in parts if other is not part for row in other], part) for part in parts]


def show(title: str, parts: Sequence[dict[str, list[Result]]], *, intervals: bool = True) -> None:
    for name in parts[0]:
        whole = Evaluation(planner="dt", settings={}, results=[r for part in parts for r in part[name]])
        cells = [f"{100 * (getattr(whole.summary, metric) or 0):.1f}" for metric in METRICS]
        print(f"| {title}, {name} | {' | '.join(cells)} |")
        if intervals:
            spans = (whole.intervals[metric] for metric in METRICS)
            print(
                f"| 95% | {' | '.join(f'{100 * low:.1f} to {100 * high:.1f}' for low, high in spans)} |",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("split", type=Path)
    parser.add_argument("parts", nargs="+", choices=["folds", "blind", "test"])
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--processes", type=int, default=1)
    options = parser.parse_args()
    samples = read_dataset(options.dataset)
    split, device = read_split(options.split, samples), options.device
    print(f"| | {' | '.join(METRICS)} |")
    with ProcessPoolExecutor(options.processes, multiprocessing.get_context("spawn")) as pool:
        for part in (part for part in options.parts if part != "test"):
            usual = {"device": device, "env_aware": part != "blind"}
            jobs = [pool.submit(tested, usual, rows, test) for rows, test in parted(samples, FOLDS)]
            show(part, [job.result() for job in jobs])
        if "test" in options.parts:
            rows, test = split.part(samples, "train"), split.part(samples, "test")
            jobs = [
                pool.submit(tested, {"seed": seed, "device": device}, rows, test) for seed in range(SEEDS)
            ]
            show(f"test rows, {SEEDS} seeds", [job.result() for job in jobs], intervals=False)


if __name__ == "__main__":
    main()
