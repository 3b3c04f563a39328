"""How large a recording is, and how much it slows an episode.

python -m benchmarks.recording [--task iron_pickaxe] [--seeds 1001-1020]

The expert plays each seed four times on one warm pair, twice with a recording and twice without. It thinks
for next to no time, so no agent is slowed by a larger share.
"""

import argparse
import statistics
import time

import psutil

from mineyard.agents.expert import Expert
from mineyard.cli.options import parse_seeds
from mineyard.episodes.loop import play_episode
from mineyard.episodes.recording import Recording
from mineyard.tasks import load_task
from mineyard.worlds.embedded import EmbeddedWorld


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", type=load_task, default="iron_pickaxe")
    parser.add_argument("--seeds", type=parse_seeds, default=range(1001, 1021))
    options = parser.parse_args()
    wall, cpu = {False: 0.0, True: 0.0}, {False: 0.0, True: 0.0}
    sizes, unchanged = [], 0
    with EmbeddedWorld() as pair:
        node = psutil.Process(pair.warm().pid)

        def cpu_seconds() -> float:
            return time.process_time() + sum(node.cpu_times()[:2])

        play_episode(pair, options.task, Expert(), 0, recording=Recording())
        for index, seed in enumerate(options.seeds):
            digests = set()
            # Whichever goes first on a seed pays for code that was not yet compiled.
            for recorded in (False, True, True, False) if index % 2 else (True, False, False, True):
                recording = Recording() if recorded else None
                started, used = time.monotonic(), cpu_seconds()
                trace = play_episode(pair, options.task, Expert(), seed, recording=recording)
                wall[recorded] += time.monotonic() - started
                cpu[recorded] += cpu_seconds() - used
                digests.add(trace.digest)
                if recording:
                    sizes.append(len(recording.content(trace.digest)) / 1000)
            unchanged += len(digests) == 1
    print(f"Size: median {statistics.median(sizes):.0f} kB, at most {max(sizes):.0f} kB")
    for name, seconds in (("Wall", wall), ("CPU", cpu)):
        plain, more = seconds[False] / len(sizes), seconds[True] / seconds[False] - 1
        print(f"{name} time: {plain:.2f} s an episode without a recording, {more:+.1%} with one")
    print(f"Same digest: {unchanged}/{len(options.seeds)}")


if __name__ == "__main__":
    main()
