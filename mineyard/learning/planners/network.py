"""What training and decoding need of a network. A token is a skill's id, or the stop token after the last."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence

import torch
from torch import Tensor, nn

from mineyard.datasets.samples import Query
from mineyard.errors import InputError
from mineyard.learning.planners.records import MAX_WORDS

PADDING = -1

Advance = Callable[[Tensor, Tensor], Tensor]
"""Grows plans by one token. It is given the index of each among those of the call before, and its new token,
and returns the chances of the next. The first call indexes the inputs, and gives the stop token."""


class PlanNetwork(nn.Module, ABC):
    """The base of the networks that read a query and give a plan's next token."""

    def __init__(self, skills: Sequence[str], vocabulary: Sequence[str]) -> None:
        super().__init__()
        self.skills = list(skills)
        self.vocabulary = {word: index for index, word in enumerate(vocabulary)}
        self.stop = len(skills)
        self._tokens = {name: token for token, name in enumerate(skills)}

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def learn_words(self, queries: Iterable[Query]) -> None:
        """Grows the vocabulary by what these queries hold."""
        new = sorted({word for query in queries for word in self._words(query)} - self.vocabulary.keys())
        if len(self.vocabulary) + len(new) > MAX_WORDS:
            raise InputError(f"The training rows hold more than {MAX_WORDS:,} different names.")
        if new:
            self._grow(new)
            self.vocabulary |= {word: index for index, word in enumerate(new, len(self.vocabulary))}

    def step_sizes(self) -> list[tuple[nn.Parameter, float]]:
        """The weights that are trained, each with its factor for the learning rate."""
        return [(weights, 1.0) for weights in self.parameters()]

    @abstractmethod
    def _words(self, query: Query) -> Iterable[str]: ...

    @abstractmethod
    def _grow(self, words: Sequence[str]) -> None: ...

    @abstractmethod
    def read(self, queries: Sequence[Query], returns: Sequence[float | None]) -> Tensor:
        """A row of inputs for each."""

    @abstractmethod
    def forward(self, inputs: Tensor, targets: Tensor) -> Tensor:
        """By member, the logits for each target that is no padding, given the targets before it."""

    @abstractmethod
    def begin(self, inputs: Tensor) -> Advance: ...

    def numbered(self, plan: Iterable[str]) -> list[int]:
        """Without the steps that are none of its skills."""
        return [self._tokens[step] for step in plan if step in self._tokens]

    def named(self, tokens: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.skills[token] for token in tokens)

    def targets(self, plans: Sequence[Sequence[int]]) -> Tensor:
        return self.padded([[*plan, self.stop] for plan in plans])

    def padded(self, rows: Sequence[Sequence[int]]) -> Tensor:
        longest = max(map(len, rows))
        return torch.tensor([[*row, *[PADDING] * (longest - len(row))] for row in rows], device=self.device)

    def shifted(self, targets: Tensor) -> Tensor:
        """The token before each. The stop token also starts a plan."""
        start = torch.full_like(targets[:, :1], self.stop)
        return torch.cat([start, targets[:, :-1].clamp(min=0)], dim=1)


def trimmed(rows: Tensor) -> Tensor:
    """The rows without the columns that are all padding."""
    return rows[:, : int((rows != PADDING).sum(dim=1).max())]


def chances(logits: Tensor) -> Tensor:
    """Each token's probability, averaged over the members of the ensemble."""
    return logits.softmax(dim=-1).mean(dim=0)
