"""The time and memory that `mineyard dataset check` takes, at growing sizes.

python -m benchmarks.datasets [--like DATASET] [--sizes 25000,50000,100000] [--format json] [--keep DIR]

The samples are those of DATASET, or of the starter dataset, each in a new state and half with a step left out
or moved. So no answer can be remembered from an earlier one.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from mineyard.datasets.files import FORMATS, read_dataset, write_dataset
from mineyard.datasets.samples import Sample
from mineyard.planning.starter import starter_samples

_KEEPSAKES = ("torch", "dirt", "string", "bone", "sand", "flint")


def varied(models: Sequence[Sample], count: int) -> Iterator[Sample]:
    dice = random.Random(0)
    for number in range(1, count + 1):
        model = dice.choice(models)
        path = list(model.reasoning_path)
        if len(path) > 1 and dice.random() < 0.5:
            step = path.pop(dice.randrange(len(path)))
            if dice.random() < 0.5:
                path.insert(dice.randrange(len(path) + 1), step)
        keepsakes = {item: dice.randint(1, 64) for item in dice.sample(_KEEPSAKES, 2)}
        yield replace(
            model,
            id=number,
            y_level=(model.y_level or 64) + dice.randint(-3, 3),
            inventory={**keepsakes, **(model.inventory or {})},
            reasoning_path=tuple(path),
        )


def check(path: Path) -> str:
    """As a process of its own, with its start and its output."""
    began = time.perf_counter()
    command = [sys.executable, "-m", "mineyard.cli", "dataset", "check", str(path), "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        assert child.stdout is not None
        output = child.stdout.read()
        usage = os.wait4(child.pid, 0)[2]
    seconds, report = time.perf_counter() - began, json.loads(output)
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    figures = f"{seconds:.1f} | {usage.ru_utime + usage.ru_stime:.1f} | {peak:,.0f}"
    size = path.stat().st_size / 2**20
    return f"| {report['samples']:,} | {size:.0f} | {len(report['problems']):,} | {figures} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--like", type=Path)
    parser.add_argument("--sizes", default="25000,50000,100000")
    parser.add_argument("--format", choices=FORMATS, default="json")
    parser.add_argument("--keep", type=Path, help="Leave the files in this folder.")
    options = parser.parse_args()
    models = read_dataset(options.like) if options.like else starter_samples()
    print(
        "| samples | file, MiB | findings | seconds | CPU seconds | peak memory, MiB |\n" + "| --- " * 6 + "|"
    )
    with tempfile.TemporaryDirectory() as scratch:
        # The first, of one sample, is not shown: it may have to compile the simulator.
        for index, size in enumerate([1, *map(int, options.sizes.split(","))]):
            path = (options.keep or Path(scratch)) / f"{size}.{options.format}"
            write_dataset(varied(models, size), path)
            row = check(path)
            if index:
                print(row, flush=True)


if __name__ == "__main__":
    main()
