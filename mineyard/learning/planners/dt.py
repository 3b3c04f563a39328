"""The Decision Transformer. A step's token is the sum of the return asked for, the query and the skills
so far. Several small networks run as one batch, since their mean is far steadier on a few hundred plans.
"""

import math
from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from mineyard.datasets.samples import Query
from mineyard.learning.planners.inputs import features_of
from mineyard.learning.planners.network import PADDING, Advance, PlanNetwork, chances
from mineyard.learning.planners.settings import HEAD_WIDTH, DTSettings

_POSITIONS = 32
"""Later steps share the last one's embedding."""
_RETURN_COLUMNS = 2
_HIDDEN_RETURNS = 0.5
"""The share of training plans whose return is hidden, so that it can also plan without being given one."""

Attend = Callable[[int, Tensor], Tensor]
"""Is given a layer's number, and its queries, keys and values side by side."""


class _Linear(nn.Module):
    """One linear map for each member."""

    def __init__(self, members: int, inputs: int, outputs: int, spread: float | None = None) -> None:
        super().__init__()
        spread = 1 / math.sqrt(3 * inputs) if spread is None else spread
        self.weight = nn.Parameter(torch.randn(members, inputs, outputs) * spread)
        self.bias = nn.Parameter(torch.zeros(members, 1, outputs))

    def forward(self, rows: Tensor) -> Tensor:
        return torch.baddbmm(self.bias, rows, self.weight)


class _Block(nn.Module):
    def __init__(self, members: int, width: int) -> None:
        super().__init__()
        self.project = _Linear(members, width, 3 * width)
        self.merge = _Linear(members, width, width)
        self.widen = _Linear(members, width, 2 * width)
        self.narrow = _Linear(members, 2 * width, width)


def _normed(rows: Tensor) -> Tensor:
    return functional.layer_norm(rows, rows.shape[-1:])


def _attention(queries: Tensor, keys_and_values: Tensor, *, causal: bool) -> Tensor:
    """Each is by member, plan, step and channel."""
    heads = [
        torch.unflatten(part.flatten(0, 1), -1, (-1, HEAD_WIDTH)).transpose(1, 2)
        for part in (queries, *keys_and_values.chunk(2, dim=-1))
    ]
    seen = functional.scaled_dot_product_attention(heads[0], heads[1], heads[2], is_causal=causal)
    return seen.transpose(1, 2).reshape(queries.shape)


class DecisionTransformer(PlanNetwork):
    """A causal transformer that writes a plan, given a query and the return to aim for."""

    def __init__(self, settings: DTSettings, skills: Sequence[str], features: Sequence[str]) -> None:
        super().__init__(skills, features)
        self._settings = settings
        members, width, tokens = settings.members, settings.width, self.stop + 1
        self.situation = _Linear(members, _RETURN_COLUMNS + len(features), width, 0)
        self.history = _Linear(members, 2 * tokens + _POSITIONS, width, 0.05)
        self.blocks = nn.ModuleList(_Block(members, width) for _ in range(settings.layers))
        self.head = _Linear(members, width, tokens)

    def _words(self, query: Query) -> list[str]:
        return features_of(query, self._settings.env_aware)

    def _grow(self, words: Sequence[str]) -> None:
        self.situation.weight = nn.Parameter(functional.pad(self.situation.weight, (0, 0, 0, len(words))))

    def read(self, queries: Sequence[Query], returns: Sequence[float | None]) -> Tensor:
        rows = torch.zeros(len(queries), _RETURN_COLUMNS + len(self.vocabulary))
        for row, query, asked in zip(rows.numpy(), queries, returns, strict=True):
            known = [self.vocabulary[name] for name in self._words(query) if name in self.vocabulary]
            row[_RETURN_COLUMNS:][known] = 1
            if asked is not None:
                row[:_RETURN_COLUMNS] = asked, 1 - asked
        return rows.to(self.device)

    def forward(self, inputs: Tensor, targets: Tensor) -> Tensor:
        plans, steps = (targets != PADDING).nonzero(as_tuple=True)
        last = functional.one_hot(self.shifted(targets), self.stop + 1).float()
        rows = self._embed(
            self._situations(inputs)[:, plans], last[plans, steps], last.cumsum(1)[plans, steps], steps
        )
        width, places = self._settings.width, plans * targets.shape[1] + steps

        def attend(_: int, projected: Tensor) -> Tensor:
            # Only attention sees padding, which would else be half of the work.
            padded = projected.new_zeros(len(projected), targets.numel(), 3 * width)
            padded = torch.unflatten(padded.index_copy(1, places, projected), 1, targets.shape)
            seen = _attention(padded[..., :width], padded[..., width:], causal=True)
            return seen.flatten(1, 2).index_select(1, places)

        return self._logits(rows, attend)

    def begin(self, inputs: Tensor) -> Advance:
        situations, width = self._situations(inputs), self._settings.width
        used = inputs.new_zeros(len(inputs), self.stop + 1)
        past = [situations.new_zeros(*situations.shape[:2], 0, 2 * width) for _ in self.blocks]

        def advance(parents: Tensor, tokens: Tensor) -> Tensor:
            nonlocal situations, used
            last = functional.one_hot(tokens, self.stop + 1).float()
            situations, used = situations[:, parents], used[parents] + last

            def attend(layer: int, projected: Tensor) -> Tensor:
                step = projected[:, :, None]
                past[layer] = torch.cat([past[layer][:, parents], step[..., width:]], dim=2)
                return _attention(step[..., :width], past[layer], causal=False)[:, :, 0]

            steps = torch.full_like(tokens, past[0].shape[2])
            return chances(self._logits(self._embed(situations, last, used, steps), attend))

        return advance

    def _situations(self, inputs: Tensor) -> Tensor:
        inputs = inputs.expand(self._settings.members, -1, -1)
        if self.training:
            asked, facts = inputs[..., :_RETURN_COLUMNS], inputs[..., _RETURN_COLUMNS:]
            shown = torch.rand_like(asked[..., :1]) >= _HIDDEN_RETURNS
            inputs = torch.cat([asked * shown, self._dropped(facts, 0.5)], dim=-1)
        embedded: Tensor = self.situation(inputs)
        return embedded

    def _embed(self, situations: Tensor, last: Tensor, used: Tensor, steps: Tensor) -> Tensor:
        places = functional.one_hot(steps.clamp(max=_POSITIONS - 1), _POSITIONS)
        history = torch.cat([last, used.clamp(max=2), places], dim=-1)
        return self._dropped(situations + self.history(history.expand(len(situations), -1, -1)))

    def _logits(self, rows: Tensor, attend: Attend) -> Tensor:
        for layer, block in enumerate(self.blocks):
            assert isinstance(block, _Block)
            rows = rows + self._dropped(block.merge(attend(layer, block.project(_normed(rows)))))
            rows = rows + self._dropped(block.narrow(functional.gelu(block.widen(_normed(rows)))))
        logits: Tensor = self.head(_normed(rows))
        return logits

    def _dropped(self, rows: Tensor, share: float = 1) -> Tensor:
        return functional.dropout(rows, self._settings.dropout * share, self.training)
