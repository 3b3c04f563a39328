"""How many paths of a dataset are executable, and how many would be under laxer rules.

python -m benchmarks.executable DATASET
"""

import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from mineyard.datasets.files import read_dataset
from mineyard.datasets.samples import Query
from mineyard.planning.execution import execute
from mineyard.planning.repair import propose_repair
from mineyard.skills.table import SKILLS


def _with_blacksmith(query: Query) -> Query:
    return (
        query._replace(structures=(*query.structures, "blacksmith"))
        if "village" in query.structures
        else query
    )


def _with_blocks(query: Query) -> Query:
    return query._replace(inventory=(*query.inventory, ("dirt", SKILLS["build_walls_and_roof"].amount)))


FAVOURS: dict[str, Callable[[Query], Query]] = {
    "trees are in range everywhere": lambda query: query._replace(biome="forest", y_level=None),
    "every village has a blacksmith": _with_blacksmith,
    "a shelter needs no blocks": _with_blocks,
}


def main() -> None:
    samples = read_dataset(Path(sys.argv[1]))
    counts: Counter[str] = Counter()
    chances = repaired = 0.0
    for sample in samples:
        queries, outcome = [sample.query], execute(sample.query, sample.plan)
        counts["whatever the luck"] += outcome.chance == 1
        counts["executable"] += outcome.chance > 0
        for name, favour in FAVOURS.items():
            queries += map(favour, list(queries))
            counts[f"and {name}"] += any(execute(query, sample.plan).chance for query in queries)
        counts["and steps after the goal may fail"] += any(
            execute(q, sample.plan).goal_chance for q in queries
        )
        counts["only steps after the goal may fail"] += outcome.goal_chance > 0
        chances += outcome.chance
        repaired += mended.chance if (mended := propose_repair(sample)) else outcome.chance
    for name, count in counts.items():
        print(f"| {name} | {count} |")
    print(f"works: {chances / len(samples):.1%}, and {repaired / len(samples):.1%} with every repair")


if __name__ == "__main__":
    main()
