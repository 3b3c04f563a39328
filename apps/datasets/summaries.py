"""Counts coverage, findings and path lengths, as JSON data."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from django.core.cache import cache

from apps.datasets import columns, imports, selectors
from apps.datasets.models import Batch, Dataset

COLUMNS = ("task", "biome", "structures", "source", "length", "works", "codes", "fingerprint")
MAX_NAMES = 40
"""Of each kind. A file may give any number of names that Mineyard does not know."""

Summary = dict[str, Any]


def of_dataset(dataset: Dataset) -> Summary:
    """The summary of a dataset's samples in use. It is cached for each revision."""
    key = f"summary-{dataset.pk}-{dataset.created_at.timestamp()}-{dataset.revision}"
    rows = selectors.in_use(dataset).values_list(*COLUMNS)
    return dict(cache.get_or_set(key, lambda: summarise(rows.iterator()), timeout=None) or {})


def of_preview(batch: Batch) -> Summary:
    """The summary of a staged batch. Its duplicates include those of the dataset's samples."""
    earlier = selectors.in_use(batch.dataset).exclude(batch=batch).values_list("fingerprint", flat=True)
    return summarise(imports.staged_in(batch).values_list(*COLUMNS).iterator(), earlier)


def summarise(rows: Iterable[tuple[Any, ...]], earlier: Iterable[str] = ()) -> Summary:
    """Counts rows into a summary.

    Each row holds `COLUMNS`. `earlier` are the fingerprints of samples that come before them.
    """
    seen, chances = set(earlier), []
    findings: Counter[str] = Counter()
    lengths: Counter[int] = Counter()
    groups: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    tasks: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for task, biome, structures, source, length, works, codes, fingerprint in rows:
        outcome = "always" if works == 1 else "sometimes" if works else "never"
        context = [("biome", biome), *(("structure", name) for name in columns.parted(structures))]
        for kind, name in (("task", task), ("source", source), *context):
            groups[kind][name][outcome] += 1
        for kind, name in context:
            tasks[kind][name][task] += 1
        for code in columns.parted(codes):
            findings[code] += 1
        if fingerprint in seen:
            findings[selectors.DUPLICATE] += 1
        seen.add(fingerprint)
        lengths[length] += 1
        chances.append(works)
    kept = {kind: _commonest(groups[kind]) for kind in ("task", "biome", "structure", "source")}
    return {
        "samples": len(chances),
        "executable": sum(chance > 0 for chance in chances),
        "works": math.fsum(chances) / len(chances) if chances else None,
        "findings": dict(findings.most_common()),
        "lengths": sorted(lengths.items()),
        "outcomes": kept,
        "tasks": {
            kind: {name: {task: tasks[kind][name][task] for task in kept["task"]} for name in kept[kind]}
            for kind in ("biome", "structure")
        },
    }


def _commonest(groups: dict[str, Counter[str]]) -> dict[str, dict[str, int]]:
    names = sorted(groups, key=lambda name: (-groups[name].total(), name))[:MAX_NAMES]
    return {name: {outcome: groups[name][outcome] for outcome in selectors.OUTCOMES} for name in names}
