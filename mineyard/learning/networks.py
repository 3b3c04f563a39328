"""The encoders, and the two policies over them. The mask is read from the observation itself."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import torch
from gymnasium import spaces
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.type_aliases import PyTorchObs
from stable_baselines3.dqn.policies import DQNPolicy, QNetwork
from torch import Tensor, nn

WIDTH = 128
_TOKEN_WIDTH, _HEADS = 32, 2
_FORBIDDEN = -1e8


class Encoder(BaseFeaturesExtractor):
    """The base of the feature extractors. It can apply the mask that an observation holds."""

    def __init__(self, observation_space: spaces.Box, features: Sequence[str]) -> None:
        """`features` are the names of the observation's entries, each `group.name`."""
        super().__init__(observation_space, WIDTH)
        sizes = {
            group: len(list(names)) for group, names in groupby(features, lambda name: name.split(".")[0])
        }
        self.group_sizes = list(sizes.values())
        first = sum(self.group_sizes[: list(sizes).index("mask")])
        self._mask = slice(first, first + sizes["mask"])

    def masked(self, scores: Tensor, observations: Tensor) -> Tensor:
        return scores.masked_fill(observations[:, self._mask] == 0, _FORBIDDEN)


class MlpEncoder(Encoder):
    """Encodes an observation with a multilayer perceptron."""

    def __init__(self, observation_space: spaces.Box, features: Sequence[str]) -> None:
        super().__init__(observation_space, features)
        self.layers = nn.Sequential(
            nn.Linear(len(features), WIDTH),
            nn.LayerNorm(WIDTH),
            nn.ReLU(),
            nn.Linear(WIDTH, WIDTH),
            nn.ReLU(),
        )

    def forward(self, observations: Tensor) -> Tensor:
        encoded: Tensor = self.layers(observations)
        return encoded


class TransformerEncoder(Encoder):
    """Encodes an observation with a transformer.

    Each group of features is a token: body, inventory, surroundings, mask, goal and context.
    """

    def __init__(self, observation_space: spaces.Box, features: Sequence[str]) -> None:
        super().__init__(observation_space, features)
        self.embeddings = nn.ModuleList(nn.Linear(size, _TOKEN_WIDTH) for size in self.group_sizes)
        self.attention = nn.TransformerEncoderLayer(
            _TOKEN_WIDTH, _HEADS, 2 * _TOKEN_WIDTH, dropout=0, batch_first=True, norm_first=True
        )
        self.head = nn.Sequential(
            nn.Flatten(),
            nn.Linear(len(self.group_sizes) * _TOKEN_WIDTH, WIDTH),
            nn.LayerNorm(WIDTH),
            nn.ReLU(),
        )

    def forward(self, observations: Tensor) -> Tensor:
        groups = torch.split(observations, self.group_sizes, dim=1)
        tokens = torch.stack(
            [embed(group) for embed, group in zip(self.embeddings, groups, strict=True)], dim=1
        )
        encoded: Tensor = self.head(self.attention(tokens))
        return encoded


ENCODERS = {"mlp": MlpEncoder, "transformer": TransformerEncoder}


class MaskedQNetwork(QNetwork):
    """Dueling Q-values. A forbidden skill has none, so no greedy choice or target can fall on it."""

    features_extractor: Encoder

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.value = nn.Linear(WIDTH, 1)

    def forward(self, obs: PyTorchObs) -> Tensor:
        assert isinstance(obs, Tensor)
        encoded = self.features_extractor(obs)
        advantages = self.q_net(encoded)
        values = self.value(encoded) + advantages - advantages.mean(dim=1, keepdim=True)
        return self.features_extractor.masked(values, obs)


class MaskedDQNPolicy(DQNPolicy):
    """A DQN policy whose networks are `MaskedQNetwork`s."""

    def make_q_net(self) -> QNetwork:
        return MaskedQNetwork(**self._update_features_extractor(self.net_args)).to(self.device)
