"""How often each skill has its effect on the embedded pair, where its preconditions hold.

python -m benchmarks.skills [--seeds 1001-1020] [SKILL ...]
"""

import argparse

from benchmarks.skill_trials import TRIALS, attempt
from mineyard.cli.options import parse_seeds
from mineyard.worlds.embedded import EmbeddedWorld


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("skills", nargs="*", default=list(TRIALS))
    parser.add_argument("--seeds", type=parse_seeds, default=range(1001, 1021))
    options = parser.parse_args()
    wins = {}
    with EmbeddedWorld() as world:
        for skill in options.skills:
            results = {seed: attempt(world, skill, seed) for seed in options.seeds}
            wins[skill] = sum(worked for worked, _ in results.values())
            print(f"{skill}: {wins[skill]}/{len(results)}", flush=True)
            for seed, (worked, outcome) in results.items():
                if not worked:
                    print(f"  seed {seed}: {outcome.code}: {outcome.message}")
    print(f"All: {sum(wins.values())}/{len(wins) * len(options.seeds)}. Lowest: {min(wins.values())}.")


if __name__ == "__main__":
    main()
