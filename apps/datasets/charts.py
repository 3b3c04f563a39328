"""Lays out a summary for its templates."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import Any

from apps.datasets.selectors import OUTCOMES
from apps.datasets.summaries import Summary
from mineyard.datasets.vocabulary import BIOMES, STRUCTURES, TASKS

VOCABULARY = {"task": TASKS, "biome": BIOMES, "structure": STRUCTURES}
MAX_BINS = 25


@dataclass(frozen=True)
class Bar:
    """One bar of a chart: the samples of one task, source, biome or structure."""

    name: str
    total: int
    outcomes: dict[str, int]
    cells: list[tuple[str, int]]
    """Its samples of each task."""


def charts_of(summary: Summary) -> dict[str, Any]:
    """The template context for a summary's bar charts, coverage tables and path lengths."""
    tasks = _names(summary, "task")
    bars = {kind: _bars(summary, kind, tasks) for kind in ("task", "source", "biome", "structure")}
    lengths = _bins(summary["lengths"])
    return {
        "tasks": tasks,
        "bars": [(kind, rows, max((bar.total for bar in rows), default=0)) for kind, rows in bars.items()],
        "matrices": [
            (kind, bars[kind], max(count for bar in bars[kind] for _, count in bar.cells))
            for kind in ("biome", "structure")
        ],
        "covered": [
            (kind, len(summary["outcomes"][kind].keys() & known), len(known))
            for kind, known in VOCABULARY.items()
        ],
        "findings": sorted(summary["findings"].items(), key=lambda entry: (-entry[1], entry[0])),
        "lengths": lengths,
        "commonest_length": max((count for _, count in lengths), default=0),
    }


def _names(summary: Summary, kind: str) -> list[str]:
    """The whole vocabulary, so that a gap shows, and then the dataset's own names."""
    return list(dict.fromkeys([*VOCABULARY.get(kind, ()), *sorted(summary["outcomes"][kind])]))


def _bars(summary: Summary, kind: str, tasks: list[str]) -> list[Bar]:
    bars = []
    for name in _names(summary, kind):
        outcomes = {each: summary["outcomes"][kind].get(name, {}).get(each, 0) for each in OUTCOMES}
        by_task = summary["tasks"].get(kind, {}).get(name, {})
        cells = [(task, by_task.get(task, 0)) for task in tasks]
        bars.append(Bar(name, sum(outcomes.values()), outcomes, cells))
    return bars


def _bins(lengths: list[tuple[int, int]]) -> list[tuple[str, int]]:
    if not lengths:
        return []
    shortest, longest = lengths[0][0], lengths[-1][0]
    width = math.ceil((longest - shortest + 1) / MAX_BINS)
    counts: Counter[int] = Counter()
    for length, count in lengths:
        counts[length - (length - shortest) % width] += count
    return [
        (f"{start}\N{EN DASH}{start + width - 1}" if width > 1 else str(start), counts[start])
        for start in range(shortest, longest + 1, width)
    ]
