"""How plans are scored. `docs/concepts/plan-metrics.md` defines each metric."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Literal

import numpy as np
from pydantic import Field, JsonValue

from mineyard._util.records import Record
from mineyard.core.usage import Tokens, Usage
from mineyard.datasets.samples import SampleId
from mineyard.datasets.vocabulary import NO_STRUCTURE, Plan
from mineyard.errors import InputError
from mineyard.planning.routes import with_village
from mineyard.scoring.statistics import Difference, Interval, Z, paired_difference
from mineyard.skills.table import SKILLS

METRICS = ("score", "works", "f1", "coverage", "efficiency", "top1", "top3", "shortcut")
Grouping = Literal["task", "biome", "structure"]
GROUPINGS: tuple[Grouping, ...] = ("task", "biome", "structure")
_FIELD_WORK = "harvest_village_crops"


def coverage(reference: Plan, plan: Plan) -> float:
    """The share of the reference's steps that the plan has."""
    return fmean(step in plan for step in reference) if reference else 1.0


def efficiency(reference: Plan, plan: Plan, unmatched: int) -> float:
    """The reference's length over the plan's, at most 1. `unmatched` steps add to the plan's length."""
    return len(reference) / max(len(reference), len(plan) + unmatched) if plan else 0.0


def f1(reference: Plan, plan: Plan, unmatched: int = 0) -> float:
    """The F1 of the plan's steps against the reference's, in any order. `unmatched` steps are wrong."""
    shared = (Counter(reference) & Counter(plan)).total()
    steps = len(reference) + len(plan) + unmatched
    return 2 * shared / steps if steps else 1.0


def takes_shortcut(plan: Plan, structures: Sequence[str]) -> bool:
    """Whether the plan makes use of one of these nearby structures."""
    near = with_village(structures)
    used = (SKILLS[step].structures for step in plan if step in SKILLS)
    return any(not near.isdisjoint(names) for names in used) or ("village" in near and _FIELD_WORK in plan)


class Result(Record):
    """How one planner did on one sample."""

    id: SampleId
    task: str
    biome: str
    structures: tuple[str, ...]
    context_matters: bool
    reference: Plan
    plan: Plan
    top1_hits: int
    top3_hits: int
    works: float
    failure: str | None = None
    text: str | None = None
    """What a language model said."""
    unmatched: int = 0
    """The steps of that text that name no skill. The plan lacks them, but they count in its length."""
    tokens: Tokens | None = None

    @property
    def has_shortcut(self) -> bool:
        return self.context_matters and bool(with_village(self.structures))

    @property
    def shares(self) -> dict[str, tuple[float, float]]:
        """For each metric, what it adds to the numerator and to the denominator."""
        overlap = f1(self.reference, self.plan, self.unmatched)
        brevity = efficiency(self.reference, self.plan, self.unmatched)
        counts = self.has_shortcut
        return {
            "score": ((overlap + self.works * brevity) / 2, 1),
            "works": (self.works, 1),
            "f1": (overlap, 1),
            "coverage": (coverage(self.reference, self.plan), 1),
            "efficiency": (brevity, 1),
            "top1": (self.top1_hits, len(self.reference)),
            "top3": (self.top3_hits, len(self.reference)),
            "shortcut": (counts and takes_shortcut(self.plan, self.structures), counts),
            "reference_shortcut": (counts and takes_shortcut(self.reference, self.structures), counts),
        }


class Metrics(Record):
    """The metrics over `n` results, each as a share of 1."""

    n: int
    top1: float
    top3: float
    coverage: float
    f1: float
    efficiency: float
    shortcut: float | None
    """None where no sample has a shortcut to take."""
    reference_shortcut: float | None
    works: float
    score: float


Table = dict[str, np.ndarray[tuple[int, int], np.dtype[np.float64]]]


def _table(results: Sequence[Result]) -> Table:
    """For each metric, the numerators and the denominators."""
    if not results:
        raise InputError("There are no samples to score.")
    rows = [result.shares for result in results]
    return {name: np.array([row[name] for row in rows], np.float64).T for name in rows[0]}


def summarise(results: Sequence[Result]) -> Metrics:
    """Computes the metrics over these results."""
    shares = {
        name: math.fsum(hits) / total if (total := trials.sum()) else None if "shortcut" in name else 0
        for name, (hits, trials) in _table(results).items()
    }
    return Metrics.model_validate({"n": len(results), **shares})


def _interval(hits: np.ndarray, trials: np.ndarray) -> Interval:
    """Agresti and Coull's, for a ratio of sums over samples. The steps of one sample are not independent."""
    share, usual = hits.sum() / trials.sum(), trials[trials > 0].mean()
    padded_hits = np.append(hits, [0, 0, usual, usual])
    padded_trials = np.append(trials, [usual] * 4)
    centre = padded_hits.sum() / padded_trials.sum()
    reach = Z * math.hypot(*(padded_hits - centre * padded_trials)) / padded_trials.sum()
    return float(max(0, min(share, centre - reach))), float(min(1, max(share, centre + reach)))


class Evaluation(Record):
    """One planner's results on a set of samples."""

    planner: str
    settings: dict[str, JsonValue] = Field(default_factory=dict)
    results: list[Result]
    seen: int = 0
    """How many of the samples ask a question that the planner had learnt from."""
    usage: Usage = Usage()
    """Of every request to a language model."""

    @property
    def summary(self) -> Metrics:
        return summarise(self.results)

    @property
    def intervals(self) -> dict[str, Interval]:
        """At 95%."""
        table = _table(self.results)
        return {name: _interval(*table[name]) for name in METRICS if table[name][1].any()}

    def by(self, grouping: Grouping) -> dict[str, Metrics]:
        """A sample with two structures counts for each."""
        groups = defaultdict(list)
        for result in self.results:
            names = (
                result.structures or [NO_STRUCTURE]
                if grouping == "structure"
                else [getattr(result, grouping)]
            )
            for name in names:
                groups[name].append(result)
        return {name: summarise(groups[name]) for name in sorted(groups)}


def compare(first: Evaluation, second: Evaluation) -> dict[str, Difference]:
    """Each metric's paired difference, `first` less `second`, on the samples that both were scored on.

    It is empty if there are none.
    """
    others = defaultdict(list)
    for result in second.results:
        others[result.id, result.reference].append(result)
    pairs = [(one, twins.pop(0)) for one in first.results if (twins := others[one.id, one.reference])]
    if not pairs:
        return {}
    ones, twos = (_table(side) for side in zip(*pairs, strict=True))
    differences = {}
    for name in METRICS:
        (hits, trials), other_hits = ones[name], twos[name][0]
        if (counted := trials > 0).any():
            differences[name] = paired_difference([(hits - other_hits)[counted] / trials[counted].mean()])
    return differences
