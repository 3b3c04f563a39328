"""The figures of a point of the curves."""

from collections.abc import Sequence
from statistics import fmean

import torch

from mineyard.datasets.samples import Sample
from mineyard.learning.planners.network import PADDING, PlanNetwork, chances
from mineyard.learning.planners.planner import decode
from mineyard.learning.planners.settings import Decoding
from mineyard.planning.execution import execute
from mineyard.planning.metrics import f1


@torch.no_grad()
def figures(network: PlanNetwork, samples: Sequence[Sample], target_return: float | None) -> dict[str, float]:
    """The network's validation metrics on these samples, by name. Empty if there are none."""
    if not samples:
        return {}
    network.eval()
    queries = [sample.query for sample in samples]
    targets = network.targets([network.numbered(sample.plan) for sample in samples])
    guesses = chances(network(network.read(queries, [target_return] * len(queries)), targets))
    wanted = targets[targets != PADDING]
    hits = (guesses[:, : network.stop].argmax(dim=1) == wanted)[wanted != network.stop]
    plans = decode(network, queries, Decoding(decoding="greedy", target_return=target_return))
    runs = [execute(query, plan) for query, plan in zip(queries, plans, strict=True)]
    seconds = [run.seconds for run in runs if run.chance and run.seconds is not None]
    return {
        "val_loss": -float(guesses.gather(1, wanted[:, None]).clamp(min=1e-30).log().mean()),
        **({"top1": float(hits.float().mean())} if len(hits) else {}),
        "f1": fmean(f1(sample.plan, plan) for sample, plan in zip(samples, plans, strict=True)),
        "works": fmean(run.chance for run in runs),
        **({"game_seconds": fmean(seconds)} if seconds else {}),
    }
