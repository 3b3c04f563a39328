"""How long the platform takes to import and check a dataset, and whether time and memory grow linearly.

python -m benchmarks.dataset_import [--sizes 25000,50000,100000] [--format jsonl]

Each size gets a new process and a temporary home. The file is previewed and accepted through the API, passing
through all of Django without a socket. Its samples are the starter's, each with another height and inventory,
so that no check is answered from a cache, and half of the paths are damaged. It exits 1 if a size takes more
than a minute for 100,000 samples, or if the largest costs over 1.5 times as much per sample as the smallest.
"""

import argparse
import json
import multiprocessing
import os
import random
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from mineyard._util.jsonfiles import MIB
from mineyard.datasets.files import FORMATS, write_dataset
from mineyard.datasets.samples import Sample
from mineyard.planning.starter import starter_samples
from mineyard_site.setup import prepare_database

SECONDS_A_SAMPLE = 60 / 100_000
MAX_GROWTH = 1.5
_ODDS_AND_ENDS = ("dirt", "stick", "bread", "coal", "torch", "oak_planks", "cobblestone")


def samples(count: int) -> Iterator[Sample]:
    dice, models = random.Random(0), starter_samples()
    for number in range(1, count + 1):
        model = dice.choice(models)
        path = list(model.reasoning_path)
        if number % 2 and path:
            step = path.pop(dice.randrange(len(path)))
            if dice.random() < 0.5:
                path.insert(dice.randint(0, len(path)), step)
        inventory = {item: dice.randint(1, 64) for item in dice.sample(_ODDS_AND_ENDS, 2)}
        height = None if model.y_level is None else model.y_level + dice.randint(0, 8)
        yield replace(model, id=number, reasoning_path=tuple(path), inventory=inventory, y_level=height)


def _peak_mib() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (MIB if sys.platform == "darwin" else 1024)


def measure(file: Path) -> dict[str, Any]:
    os.environ["MINEYARD_HOME"] = str(file.with_suffix(""))
    for name in ("DATABASE_URL", "MINEYARD_REDIS_URL"):
        os.environ.pop(name, None)
    prepare_database()
    from django.db import connection
    from rest_framework.test import APIClient

    from apps.datasets import columns
    from mineyard_site.accounts.models import ApiToken
    from mineyard_site.accounts.services import first_admin

    client = APIClient(
        headers={"Authorization": f"Token {ApiToken.issue(first_admin())}", "Host": "localhost"}
    )
    # A process loads the compiled simulator once, whatever the size.
    columns.check(starter_samples()[0])
    client.get("/api/v1/datasets/")
    memory, cpu, start = _peak_mib(), time.process_time(), time.perf_counter()
    with file.open("rb") as content:
        preview = client.post(
            "/api/v1/imports/", {"file": content, "dataset": "large"}, format="multipart"
        ).json()
    checked = time.perf_counter()
    accepted = client.post(f"/api/v1/imports/{preview['id']}/accept/", {}, format="json").json()
    end = time.perf_counter()
    connection.close()
    return {
        "samples": accepted["samples"],
        "executable": preview["summary"]["executable"],
        "file_mib": round(file.stat().st_size / MIB, 1),
        "seconds": round(end - start, 2),
        "accept_seconds": round(end - checked, 2),
        "cpu_seconds": round(time.process_time() - cpu, 2),
        "added_mib": round(_peak_mib() - memory),
        "load": round(os.getloadavg()[0], 1),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", default="25000,50000,100000")
    parser.add_argument("--format", choices=FORMATS, default="jsonl")
    asked = parser.parse_args()
    found = []
    for size in sorted(map(int, asked.sizes.split(","))):
        with tempfile.TemporaryDirectory() as folder, multiprocessing.get_context("spawn").Pool(1) as child:
            write_dataset(samples(size), file := Path(folder, f"large.{asked.format}"))
            found.append(child.apply(measure, [file]))
        print(json.dumps(found[-1]), flush=True)
        assert found[-1]["samples"] == size
    small, large = found[0], found[-1]
    growth = {
        cost: round(large[cost] / large["samples"] / (max(small[cost], 1) / small["samples"]), 2)
        for cost in ("seconds", "added_mib")
    }
    print(json.dumps({"growth_per_sample": growth}))
    quick = all(each["seconds"] < each["samples"] * SECONDS_A_SAMPLE for each in found)
    sys.exit(0 if quick and max(growth.values()) <= MAX_GROWTH else 1)


if __name__ == "__main__":
    main()
