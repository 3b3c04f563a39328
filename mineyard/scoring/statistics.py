"""95% intervals and paired tests, as pure functions. `docs/results/statistics.md` has their coverage.

A *stratum* is one task's results, with one value from 0 to 1 for each seed. Every task weighs the same.
"""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist, fmean

import numpy as np
from numpy.typing import NDArray

ALPHA = 0.05
Z = NormalDist().inv_cdf(1 - ALPHA / 2)
RESAMPLES = 2000
_SEED = 0
_MAX_EXACT_FLIPS = 14
_TIE = 1e-9

Interval = tuple[float, float]
Values = NDArray[np.float64]


def wilson(rate: float, trials: float) -> Interval:
    """Wilson's 95% interval for a success rate that was seen in so many trials."""
    pull = Z**2 / trials
    centre = (rate + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
    return 0.0 if rate == 0 else centre - reach, 1.0 if rate == 1 else centre + reach


def mover(rates: Sequence[float], intervals: Sequence[Interval]) -> Interval:
    """The MOVER interval for the mean of independent rates, built from each rate's own interval."""
    pairs = list(zip(rates, intervals, strict=True))
    below = math.hypot(*(rate - low for rate, (low, _) in pairs)) / len(pairs)
    above = math.hypot(*(high - rate for rate, (_, high) in pairs)) / len(pairs)
    return max(0.0, fmean(rates) - below), min(1.0, fmean(rates) + above)


def mean_rate_interval(rates: Sequence[float], trials: Sequence[int]) -> Interval:
    """The 95% interval for the mean of several tasks' rates. For one task it is Wilson's.

    MOVER alone is too narrow where many tasks have few seeds. So it is widened, where need be, to Wilson's
    interval for the mean at the effective number of trials: as many as would give the same variance.
    """
    tasks = list(zip(rates, trials, strict=True))
    low, high = mover(rates, [wilson(rate, count) for rate, count in tasks])
    mean = fmean(rates)
    spread = mean * (1 - mean)
    # One seed says nothing of its task's variance, so the most that the mean allows stands in.
    variance = fmean(rate * (1 - rate) / (count - 1) if count > 1 else spread for rate, count in tasks)
    total = sum(trials)
    if variance == 0 or total == 1:
        return low, high
    wider = wilson(mean, spread * len(tasks) / variance * total / (total - 1))
    return min(low, wider[0]), max(high, wider[1])


def mean_score_interval(strata: Values) -> Interval:
    """The 95% interval for the mean of a table of scores, with a row a task and a column a seed.

    It is Agresti and Coull's: about two scores of 0 and two of 1 are added to the data. They stand for the
    rare failure or success that a few seeds do not show, and that no resampling of them can find.
    """
    mean, added = float(strata.mean()), Z**2 / 2
    # One seed says nothing of its task's variance, so the most that the mean allows stands in.
    variance = float(strata.var(axis=1, ddof=1).mean()) if strata.shape[1] > 1 else mean * (1 - mean)
    total = strata.size + 2 * added
    centre = (strata.size * mean + added) / total
    squares = strata.size * (variance + (mean - centre) ** 2) + added * (centre**2 + (1 - centre) ** 2)
    reach = Z * math.sqrt(squares) / total
    return max(0.0, centre - reach), min(1.0, centre + reach)


@dataclass(frozen=True)
class Difference:
    """The mean of paired differences, with its 95% interval and p-value."""

    mean: float
    interval: Interval
    """It leaves out zero exactly when the difference is significant."""
    p_value: float
    pairs: int

    @property
    def significant(self) -> bool:
        return self.p_value < ALPHA


def paired_difference(differences: Sequence[Values]) -> Difference:
    """Tests whether two agents differ, from each task's differences on the same seeds.

    The interval is Bonett and Price's, but the test decides on which side of zero its nearer end lies.
    """
    values = np.concatenate(differences)
    weights = np.concatenate([np.full(len(task), 1 / len(task) / len(differences)) for task in differences])
    mean, p_value = float(np.sum(weights * values)), _sign_flip_test(weights * values)
    # Mirrored so that the difference is positive, and the end nearer to zero is the lower one.
    sign = math.copysign(1, mean)
    near, far = _bonett_price(sign * values, weights)
    if p_value < ALPHA:
        near = max(near, _test_based_limit(abs(mean), p_value))
    elif near > 0:
        near = max(-1.0, min(0.0, _test_based_limit(abs(mean), p_value)))
    return Difference(mean, (near, far) if sign > 0 else (-far, -near), p_value, len(values))


def _bonett_price(values: Values, weights: Values) -> Interval:
    """It adds one pair won outright by each side, here with weighted pairs."""
    mean, extra = float(np.sum(weights * values)), float(np.sum(weights**2))
    padded = np.append(values, [1, -1])
    padded_weights = np.append(weights, [extra, extra]) / (1 + 2 * extra)
    centre = float(np.sum(padded_weights * padded))
    reach = Z * math.sqrt(np.sum((padded_weights * (padded - centre)) ** 2))
    return max(-1.0, min(mean, centre - reach)), min(1.0, max(mean, centre + reach))


def _test_based_limit(mean: float, p_value: float) -> float:
    """Miettinen's lower limit, from the standard error that would give this p. It is zero at `ALPHA`."""
    z = -NormalDist().inv_cdf(max(p_value / 2, sys.float_info.min))
    return mean * (1 - Z / max(z, _TIE))


def _sign_flip_test(terms: Values) -> float:
    """How often a sum this far from zero comes about if each pair might as well have been swapped."""
    terms = terms[np.abs(terms) > _TIE**2]
    count, observed = len(terms), abs(terms.sum()) * (1 - _TIE) - _TIE**2
    if count and np.ptp(np.abs(terms)) < _TIE**2:
        # Every pair weighs the same, which makes it McNemar's exact test.
        ways = tail = 1
        for fewer in range(min(int((terms > 0).sum()), int((terms < 0).sum()))):
            ways = ways * (count - fewer) // (fewer + 1)
            tail += ways
        return float(min(1.0, 2 * tail / 2**count))
    if count <= _MAX_EXACT_FLIPS:
        flips = np.arange(2**count)[:, None] >> np.arange(count) & 1
        return float(np.mean(np.abs(terms.sum() - 2 * flips @ terms) >= observed))
    drawn = np.random.default_rng(_SEED).integers(2, size=(RESAMPLES, count), dtype=np.bool_)
    sums = terms.sum() - 2 * np.einsum("rc,c->r", drawn, terms)
    return (int(np.sum(np.abs(sums) >= observed)) + 1) / (RESAMPLES + 1)


def signed(value: float, decimals: int) -> str:
    """Formats a number with its sign.

    It gets more decimals where it would round to zero: an interval that leaves out zero must look so.
    """
    if _TIE < abs(value) <= 10**-decimals / 2:
        decimals = -math.floor(math.log10(abs(value)))
    return f"{value:+z.{decimals}f}"
