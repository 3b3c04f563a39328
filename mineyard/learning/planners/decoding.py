"""Turns a network's chances into plans. Plans that share a beginning are computed once."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from mineyard.learning.planners.network import PlanNetwork
from mineyard.learning.planners.settings import MAX_PLAN_LENGTH
from mineyard.sim.compiling import Array

_GOLDEN = (5**0.5 - 1) / 2

Plan = tuple[int, ...]
Allowed = Callable[[int, Plan], Sequence[int]]
"""The tokens that may follow the beginning of a plan for the input of that index. Never none."""
Share = Callable[[Array, Array, Sequence[Plan]], Array]
"""Shares each beginning's copies out among the next tokens, by their chances."""


def likeliest(chances: Array, copies: Array, _: Sequence[Plan]) -> Array:
    """Gives all copies of each plan its likeliest next token: greedy decoding."""
    return np.asarray(np.eye(chances.shape[1], dtype=int)[chances.argmax(axis=1)] * copies[:, None])


def evenly(chances: Array, copies: Array, plans: Sequence[Plan]) -> Array:
    """Shares each plan's copies among the next tokens by systematic sampling.

    That is closer to the chances than a draw, and the same in any batch.
    """
    offsets = [
        (0.5 + sum((n + 1) ** 2 * (t + 1) for n, t in enumerate(plan)) * _GOLDEN) % 1 for plan in plans
    ]
    sums = chances.cumsum(axis=1)
    edges = np.floor(sums / sums[:, -1:] * copies[:, None] + np.array(offsets)[:, None]).astype(int)
    return np.asarray(np.diff(edges, axis=1, prepend=0))


def at_random(generator: np.random.Generator, temperature: float = 1) -> Share:
    """Makes a `Share` that draws each copy's next token at random, at this temperature."""

    def share(chances: Array, copies: Array, _: Sequence[Plan]) -> Array:
        softened = chances ** (1 / temperature)
        return generator.multinomial(copies, softened / softened.sum(axis=1, keepdims=True))

    return share


@torch.no_grad()
def unroll(
    network: PlanNetwork, inputs: Tensor, copies: int, share: Share, allowed: Allowed | None = None
) -> list[Counter[Plan]]:
    """Decodes `copies` plans for each row of inputs, and counts how often each came.

    Args:
        share: Divides a plan's copies among its next tokens.
        allowed: Limits the tokens that may come next.
    """
    advance, finished = network.begin(inputs), [Counter[Plan]() for _ in inputs]
    rows = parents = np.arange(len(inputs))
    tokens, counts = np.full(len(inputs), network.stop), np.full(len(inputs), copies)
    plans: list[Plan] = [()] * len(inputs)
    for _ in range(MAX_PLAN_LENGTH):
        step = (torch.as_tensor(indexes, device=network.device) for indexes in (parents, tokens))
        # The floor leaves a choice where the constraint forbids all that the network wants.
        chances = np.nan_to_num(advance(*step).cpu().double().numpy()) + 1e-30
        if allowed:
            kept = np.zeros_like(chances)
            for mask, row, plan in zip(kept, rows.tolist(), plans, strict=True):
                mask[list(allowed(row, plan))] = 1
            chances *= kept
        shares = share(chances, counts, plans)
        for index in np.flatnonzero(shares[:, network.stop]):
            finished[rows[index]][plans[index]] += int(shares[index, network.stop])
        parents, tokens = np.nonzero(shares[:, : network.stop])
        plans = [(*plans[parent], token) for parent, token in zip(parents, tokens.tolist(), strict=True)]
        rows, counts = rows[parents], shares[parents, tokens]
        if not plans:
            break
    for row, plan, count in zip(rows.tolist(), plans, counts.tolist(), strict=True):
        finished[row][plan] += count
    return finished


def consensus(drawn: Counter[Plan]) -> Plan:
    """The plan with the best mean F1 against all that were drawn. Of equals, the one drawn most often."""
    plans, weights = zip(*drawn.most_common(), strict=True)
    columns: dict[tuple[int, int], int] = {}
    uses = [
        [columns.setdefault((token, plan[:n].count(token)), len(columns)) for n, token in enumerate(plan)]
        for plan in plans
    ]
    has = np.zeros((len(plans), len(columns)))
    for row, used in zip(has, uses, strict=True):
        row[used] = 1
    lengths = has.sum(axis=1)
    agreement = 2 * (has @ has.T) / np.maximum(lengths + lengths[:, None], 1)
    best: Plan = plans[int((agreement @ np.array(weights)).round(9).argmax())]
    return best
