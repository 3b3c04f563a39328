"""A trained network as a planner."""

import tempfile
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
import torch
from pydantic import JsonValue

from mineyard.datasets.samples import Query, Sample
from mineyard.datasets.vocabulary import Plan
from mineyard.errors import InputError
from mineyard.learning.checkpoints import PlannerCheckpoint, read_checkpoint
from mineyard.learning.planners import decoding, storage
from mineyard.learning.planners.network import PlanNetwork, chances
from mineyard.learning.planners.settings import Decoding
from mineyard.learning.settings import condition_name

_BEGINNINGS = 4096
"""The most plans that are grown at once."""
_QUERIES = 64


def decode(network: PlanNetwork, queries: Sequence[Query], how: Decoding) -> list[Plan]:
    """The network's plan for each query, decoded as `how` says."""
    greedy = how.decoding == "greedy"
    copies, share = (1, decoding.likeliest) if greedy else (how.samples, decoding.evenly)
    size = min(_QUERIES, max(_BEGINNINGS // copies, 1))
    plans = []
    for start in range(0, len(queries), size):
        some = queries[start : start + size]
        inputs = network.read(some, [how.target_return] * len(some))
        allowed = _executable(network, some) if how.constrained else None
        for drawn in decoding.unroll(network, inputs, copies, share, allowed):
            plans.append(network.named(decoding.consensus(drawn)))
    return plans


def _executable(network: PlanNetwork, queries: Sequence[Query]) -> decoding.Allowed:
    from mineyard.planning.execution import execute, next_steps

    def allowed(row: int, beginning: decoding.Plan) -> list[int]:
        query, prefix = queries[row], network.named(beginning)
        if execute(query, prefix).chance == 1:
            return [network.stop]
        return [*network.numbered(next_steps(query, prefix)), network.stop]

    return allowed


class LearnedPlanner:
    """The `Planner` of a trained Decision Transformer or T5."""

    def __init__(self, checkpoint: PlannerCheckpoint, how: Decoding, name: str | None = None) -> None:
        torch.set_num_threads(1)
        self.info = info = checkpoint.info
        if how.target_return is not None and info.settings.algorithm != "dt":
            raise InputError("Only a Decision Transformer takes a target_return.")
        self._network, self._how = storage.load_network(checkpoint).eval(), how
        self._prepared: dict[Query, Plan] = {}
        self.seen: Collection[str] = storage.seen_by(checkpoint)
        options = [f"{key}={value}".lower() for key, value in how if value != getattr(info.decoding, key)]
        self.name = name or ",".join([f"{info.settings.algorithm}-{checkpoint.checksum[:8]}", *options])
        self.settings: dict[str, JsonValue] = {
            "checksum": checkpoint.checksum,
            "condition": condition_name(info.settings),
            "trained_on": info.data.digest,
            "timesteps": info.timesteps,
            **how.model_dump(),
        }

    def prepare(self, queries: Sequence[Query]) -> None:
        """Plans for many at once, which is far quicker."""
        self._prepared = dict(zip(queries, decode(self._network, queries, self._how), strict=True))

    def plan(self, query: Query) -> Plan:
        if query not in self._prepared:
            self.prepare([query])
        return self._prepared[query]

    @torch.no_grad()
    def rank_next(self, query: Query, prefixes: Sequence[Plan]) -> list[Plan]:
        """The network's own ranking, which no constraint changes. A step that is no skill is passed over."""
        network = self._network
        inputs = network.read([query], [self._how.target_return])
        wanted = [tuple(network.numbered(prefix)) for prefix in prefixes]
        following: dict[decoding.Plan, Plan] = {}
        # Attention is causal, so one pass answers for a prefix and for all of its beginnings.
        for prefix in sorted(wanted, key=len, reverse=True):
            if prefix not in following:
                rows = chances(network(inputs, network.targets([prefix])))[:, : network.stop].cpu().numpy()
                for length, best in enumerate(np.argsort(-rows, axis=1, kind="stable")[:, :3].tolist()):
                    following[prefix[:length]] = network.named(best)
        return [following[prefix] for prefix in wanted]

    def refit(self, samples: Sequence[Sample]) -> "LearnedPlanner":
        from mineyard.learning.planners.data import TrainingData
        from mineyard.learning.planners.training import train_planner

        if self.info.fine_tunes:
            raise InputError(
                f"{self.name} was fine-tuned from another checkpoint, so it cannot be trained anew."
            )
        settings = self.info.settings
        device = "cpu" if settings.device == "cpu" else "auto"
        again = settings.model_copy(update={"device": device, "save_freq": settings.timesteps})
        with tempfile.TemporaryDirectory(prefix="mineyard-fold-") as folder:
            train_planner(again, TrainingData(samples), Path(folder))
            return LearnedPlanner(read_checkpoint(Path(folder)).planner(), self._how, self.name)
