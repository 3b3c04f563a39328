"""How often trained planners' plans work in contexts that they never met, with and without the constraint.

python -m benchmarks.planners data OUT                  writes OUT/generated.jsonl and OUT/split.json
python -m benchmarks.planners test OUT CHECKPOINT ...   tests on the split's test rows; `val` on its val rows

A row counts only if no training row has its task, biome, structures and inventory, at whatever height.
"""

import argparse
from pathlib import Path
from statistics import fmean

from mineyard.datasets.files import read_dataset, write_dataset
from mineyard.datasets.samples import Sample
from mineyard.datasets.splits import Split, read_split
from mineyard.learning.agent import planner_from
from mineyard.learning.checkpoints import read_checkpoint
from mineyard.planning.evaluation import evaluate
from mineyard.planning.execution import execute
from mineyard.planning.generation import generate
from mineyard.rules.resources import count_resources
from mineyard.scoring.statistics import wilson

VAL, TEST = 300, 600


def context(sample: Sample) -> object:
    query = sample.query
    return (
        query.task,
        query.biome,
        query.structures,
        frozenset(count_resources(dict(query.inventory)).items()),
    )


def write_data(out: Path, rows: int) -> None:
    samples = list({sample.query[:5]: sample for sample in generate(rows)}.values())
    ids = [sample.id for sample in samples]
    split = Split(train=ids[: -VAL - TEST], val=ids[-VAL - TEST : -TEST], test=ids[-TEST:])
    out.mkdir(parents=True, exist_ok=True)
    write_dataset(samples, out / "generated.jsonl")
    (out / "split.json").write_text(split.model_dump_json())
    print(f"{len(split.train):,} rows to train, {VAL} to validate and {TEST} to test.")


def test(out: Path, paths: list[Path], part: str) -> None:
    samples = read_dataset(out / "generated.jsonl")
    split = read_split(out / "split.json", samples)
    met = {context(sample) for sample in split.part(samples, "train")}
    held_out = [s for s in split.part(samples, "test" if part == "test" else "val") if context(s) not in met]
    print(f"{len(held_out)} rows have a context that training never met.")
    print("| checkpoint | decoding | works | its 95% interval | f1 | game time, against the best plan's |")
    for path in paths:
        checkpoint = read_checkpoint(path)
        for constrained in (False, True):
            evaluation = evaluate(planner_from(checkpoint, {"constrained": constrained}), held_out)
            times = [
                (
                    execute(sample.query, tuple(result.plan)).seconds or 0,
                    execute(sample.query, sample.plan).seconds or 0,
                )
                for sample, result in zip(held_out, evaluation.results, strict=True)
                if result.works == 1
            ]
            summary, (low, high) = evaluation.summary, wilson(evaluation.summary.works, len(held_out))
            print(
                f"| {path} | {'constrained' if constrained else 'free'} | {summary.works:.1%} "
                f"| {low:.1%} to {high:.1%} | {summary.f1:.1%} "
                f"| {fmean(own for own, _ in times) / fmean(best for _, best in times):.3f} |",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("job", choices=["data", "val", "test"])
    parser.add_argument("out", type=Path)
    parser.add_argument("checkpoints", nargs="*", type=Path)
    parser.add_argument("--rows", type=int, default=9000)
    options = parser.parse_args()
    if options.job == "data":
        write_data(options.out, options.rows)
    else:
        test(options.out, options.checkpoints, options.job)


if __name__ == "__main__":
    main()
