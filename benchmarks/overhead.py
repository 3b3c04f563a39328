"""What the platform adds to an episode, against headless `mineyard bench`.

python -m benchmarks.overhead [--tasks stone_pickaxe iron_pickaxe] [--episodes 60]

Both play the same seeds with the expert, one episode at a time, after a few to warm up. A shared machine's
speed drifts by more than the overhead, so the two take turns of a second, each paused during the other's.
An episode's time runs from the end of the one before, and counts only its own side's turns. It exits 1 if
a task's overhead is 10% or more.
"""

import argparse
import contextlib
import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import numpy as np
import psutil
from scipy import stats

from benchmarks.cluster import MINEYARD, Cluster, family, running

WARM_UP = 5
TURN_SECONDS = 1
MAX_OVERHEAD = 0.10


class Side:
    """A process and its children, which run only in their turns."""

    def __init__(self, process: psutil.Process) -> None:
        self._process = process
        self._turns: list[tuple[float, float]] = []
        self._paused: list[psutil.Process] = []

    def pause(self) -> None:
        self._paused = family(self._process)
        self._suspend()

    def _suspend(self) -> None:
        for member in self._paused:
            with contextlib.suppress(psutil.NoSuchProcess):
                member.suspend()

    def resume(self) -> None:
        for member in self._paused:
            with contextlib.suppress(psutil.NoSuchProcess):
                member.resume()

    def take_turn(self) -> None:
        began = time.time()
        self.resume()
        time.sleep(TURN_SECONDS)
        # The children are not looked for again until these stand still, since that takes a while.
        self._suspend()
        self._turns.append((began, time.time()))
        self.pause()

    def seconds_of(self, ends: list[float]) -> list[float]:
        """Of each episode after the warm-up, from the moments at which they all ended."""
        own_clock = [sum(max(min(end, stop) - start, 0) for start, stop in self._turns) for end in ends]
        return list(np.diff(own_clock[WARM_UP - 1 :]))


def read_episodes(bench: subprocess.Popen[bytes]) -> list[tuple[float, str]]:
    assert bench.stdout is not None
    return [(time.time(), json.loads(line)["digest"]) for line in bench.stdout]


def measure(cluster: Cluster, task: str, episodes: int) -> tuple[list[float], list[float]]:
    """Each episode's seconds, headless and on the platform."""
    last = WARM_UP + episodes
    cluster.start("worker", [MINEYARD, "worker", "--queue", "embedded"])
    cluster.await_workers(1)
    platform = Side(cluster.roles["worker"])
    run = cluster.benchmark([task], ["expert"], range(1, last + 1))
    platform.pause()
    command = [MINEYARD, "bench", "--task", task, "--agent", "expert", "--seed", f"1-{last}", "--json"]
    with (
        subprocess.Popen(command, env=cluster.environment, stdout=subprocess.PIPE) as bench,
        ThreadPoolExecutor(1) as reader,
    ):
        headless, printed = Side(psutil.Process(bench.pid)), reader.submit(read_episodes, bench)
        try:
            headless.pause()
            while not (
                printed.done() and cluster.sql(f"SELECT ended_at FROM runs_run WHERE id = {run}")[0][0]
            ):
                platform.take_turn()
                headless.take_turn()
        finally:
            headless.resume()
            platform.resume()
    cluster.stop("worker")
    stored = cluster.episodes(run)
    if [digest for _, digest in printed.result()] != [episode["digest"] for episode in stored]:
        raise SystemExit(f"The two played different episodes of {task}.")
    return (
        headless.seconds_of([end for end, _ in printed.result()]),
        platform.seconds_of([datetime.fromisoformat(episode["ended_at"]).timestamp() for episode in stored]),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tasks", nargs="+", default=["gather_wood", "stone_pickaxe", "iron_pickaxe"])
    parser.add_argument("--episodes", type=int, default=60)
    options = parser.parse_args()
    over = []
    with running() as cluster:
        print(f"{cluster.database}; means of {options.episodes} episodes\n")
        print("| task | headless | platform | overhead | its 95% interval |")
        print("| --- " * 5 + "|")
        for task in options.tasks:
            headless, platform = measure(cluster, task, options.episodes)
            usual, ours = np.mean(headless), np.mean(platform)
            low, high = stats.ttest_rel(platform, headless).confidence_interval()
            print(
                f"| `{task}` | {1000 * usual:.0f} ms | {1000 * ours:.0f} ms | {ours / usual - 1:.1%} "
                f"| {low / usual:.1%} to {high / usual:.1%} |",
                flush=True,
            )
            if ours / usual - 1 >= MAX_OVERHEAD:
                over.append(task)
    if over:
        raise SystemExit(f"The overhead is {MAX_OVERHEAD:.0%} or more on {', '.join(over)}.")


if __name__ == "__main__":
    main()
