"""What each stage minimises. A step's rows follow from the seed, so that a resumed training goes on."""

from collections.abc import Sequence
from functools import lru_cache
from statistics import fmean

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from mineyard.datasets.samples import RETURN, Query, Sample
from mineyard.datasets.vocabulary import Plan
from mineyard.learning.planners import decoding
from mineyard.learning.planners.network import PADDING, PlanNetwork, trimmed
from mineyard.learning.planners.settings import DTSettings, PlannerSettings
from mineyard.planning.execution import execute

_POOL = 4
_DRAWS = 8
_QUERIES_PER_ROW = 2
_TIME_SHARE = 0.3
_USUAL_SECONDS = 300
_STEP_SHARE = 0.01
"""Steps after the goal take no game time, and without this it learns never to stop."""


def reward(query: Query, plan: Plan) -> float:
    """The chance that the plan works, less up to 30% of it for its game time, and 1% for each step."""
    run = execute(query, plan)
    seconds = run.seconds or 0
    return run.chance * (1 - _TIME_SHARE * seconds / (seconds + _USUAL_SECONDS) - _STEP_SHARE * len(plan))


def token_losses(logits: Tensor, targets: Tensor) -> Tensor:
    """The cross-entropy of each target token, for each member of the ensemble."""
    wanted = targets[targets != PADDING]
    return functional.cross_entropy(logits.transpose(1, 2), wanted.expand(len(logits), -1), reduction="none")


@lru_cache(maxsize=2)
def _shuffled(seed: int, rows: int, epoch: int) -> list[int]:
    return list(np.random.default_rng([seed, epoch]).permutation(rows).tolist())


def _rows(seed: int, rows: int, start: int, count: int) -> list[int]:
    """A stretch of one shuffled epoch after another."""
    return [_shuffled(seed, rows, place // rows)[place % rows] for place in range(start, start + count)]


def imitated(settings: PlannerSettings, samples: Sequence[Sample]) -> Sequence[Sample]:
    """The samples to imitate: for T5, all but those of lost episodes.

    T5 is told no return, so it would take a lost episode for an example to follow.
    """
    return [s for s in samples if isinstance(settings, DTSettings) or s.extra.get(RETURN) != 0]


class Imitation:
    """The cross-entropy of the rows' plans."""

    def __init__(self, network: PlanNetwork, settings: PlannerSettings, samples: Sequence[Sample]) -> None:
        self._network, self._settings = network, settings
        samples = imitated(settings, samples)
        queries, is_dt = [sample.query for sample in samples], isinstance(settings, DTSettings)
        self._inputs = network.read(queries, [_return_of(sample) if is_dt else None for sample in samples])
        self._targets = network.targets([network.numbered(sample.plan) for sample in samples])
        tokens = (self._targets != PADDING).sum(dim=1)
        self._tokens = settings.batch_size * float(tokens.float().mean())
        # T5 computes its padding, so it takes rows of like length together.
        self._lengths = None if is_dt else (tokens + (self._inputs != PADDING).sum(dim=1)).tolist()

    def loss(self, step: int) -> tuple[Tensor | None, float]:
        """What to minimise, and the figure to report."""
        size, seed = self._settings.batch_size, self._settings.seed
        if self._lengths is None:
            rows = _rows(seed, len(self._inputs), step * size, size)
        else:
            pool, turn = divmod(step, _POOL)
            rows = _rows(seed, len(self._inputs), pool * _POOL * size, _POOL * size)
            first = size * int(np.random.default_rng([seed, pool]).permutation(_POOL)[turn])
            rows = sorted(rows, key=self._lengths.__getitem__)[first : first + size]
        targets = trimmed(self._targets[rows])
        losses = token_losses(self._network(self._inputs[rows], targets), targets)
        return losses.mean(dim=0).sum() / self._tokens, float(losses.detach().mean())


def _return_of(sample: Sample) -> float:
    given = sample.extra.get(RETURN)
    return execute(sample.query, sample.plan).chance if given is None else float(given)


class Reinforcement:
    """REINFORCE on the rows' queries alone. Each plan is weighed against the others drawn for its query."""

    def __init__(self, network: PlanNetwork, settings: PlannerSettings, samples: Sequence[Sample]) -> None:
        self._network, self._settings = network, settings
        self._queries = [sample.query for sample in samples]

    def loss(self, step: int) -> tuple[Tensor | None, float]:
        """None if no plan was better than another. The figure is the mean reward."""
        network, seed = self._network.eval(), self._settings.seed
        count = self._settings.batch_size * _QUERIES_PER_ROW
        queries = [self._queries[row] for row in _rows(seed, len(self._queries), step * count, count)]
        inputs = network.read(queries, [None] * count)
        share = decoding.at_random(np.random.default_rng([seed, step]))
        rows, plans, advantages, means = [], [], [], []
        for row, drawn in enumerate(decoding.unroll(network, inputs, _DRAWS, share)):
            rewards = {plan: reward(queries[row], network.named(plan)) for plan in drawn}
            means.append(mean := sum(rewards[plan] * drawn[plan] for plan in drawn) / _DRAWS)
            for plan in drawn:
                if abs(rewards[plan] - mean) > 1e-6:
                    rows.append(row)
                    plans.append(plan)
                    advantages.append((rewards[plan] - mean) * drawn[plan] / (_DRAWS - 1))
        if not rows:
            return None, fmean(means)
        targets = network.targets(plans)
        weights = torch.tensor(advantages, device=network.device)[(targets != PADDING).nonzero()[:, 0]]
        return (token_losses(network(inputs[rows], targets), targets) * weights).sum() / count, fmean(means)
