"""DQN with masking, and masked PPO."""

from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN
from stable_baselines3.common.utils import LinearSchedule
from stable_baselines3.common.vec_env import VecEnv
from torch.nn import functional

from mineyard.learning.evaluation import any_allowed
from mineyard.learning.policies import POLICIES, greedy, policy_options
from mineyard.learning.settings import TrainingSettings
from mineyard.sim.compiling import Array
from mineyard.sim.features import SPANS, feature_names

REWARD_SCALE = 0.05
"""Learners see rewards times this, so that values stay near the size of a network's first outputs."""
_GAP = 0.5
_STEPS_PER_UPDATE = 64
_FINAL_RATE_SHARE = 0.05


class MaskedDQN(DQN):
    """Double DQN with n-step returns and advantage learning. It explores among allowed skills only."""

    def _setup_model(self) -> None:
        super()._setup_model()
        self._generator = np.random.default_rng(self.seed)

    def predict(
        self, observation: Any, state: Any = None, episode_start: Any = None, deterministic: bool = False
    ) -> tuple[Array, None]:
        rows = np.atleast_2d(observation)
        skills = greedy(self.policy, rows)
        if not deterministic:
            exploring = self._generator.random(len(rows)) < self.exploration_rate
            skills[exploring] = any_allowed(rows[exploring][:, SPANS["mask"]], self._generator)
        return skills.reshape(np.shape(observation)[:-1]), None

    def _sample_action(
        self, learning_starts: int, action_noise: Any = None, n_envs: int = 1
    ) -> tuple[Array, Array]:
        """The original warms up with any action, allowed or not."""
        self.exploration_rate = self.exploration_schedule(1 - self.num_timesteps / self._total_timesteps)
        skills, _ = self.predict(self._last_obs)
        return skills, skills

    @torch.no_grad()
    def targets(self, batch: Any) -> torch.Tensor:
        best = self.q_net(batch.next_observations).argmax(dim=1, keepdim=True)
        now, later = self.q_net_target(torch.cat([batch.observations, batch.next_observations])).chunk(2)
        discounts = self.gamma if batch.discounts is None else batch.discounts
        returns = batch.rewards + (1 - batch.dones) * discounts * later.gather(1, best)
        # Most skills change nothing, and so are nearly as good as the best. Widening that gap keeps the
        # network's error from trapping the greedy policy in a loop of them.
        regret = now.max(dim=1, keepdim=True).values - now.gather(1, batch.actions.long())
        targets: torch.Tensor = returns - _GAP * regret
        return targets

    def train(self, gradient_steps: int, batch_size: int = 100) -> None:
        assert self.replay_buffer is not None
        self._update_learning_rate(self.policy.optimizer)
        for _ in range(gradient_steps):
            batch = self.replay_buffer.sample(batch_size)
            values = self.q_net(batch.observations).gather(1, batch.actions.long())
            loss = functional.smooth_l1_loss(values, self.targets(batch))
            self.policy.optimizer.zero_grad()
            torch.autograd.backward(loss)
            self.policy.optimizer.step()
            self.logger.record_mean("train/loss", loss.item())


def make_learner(
    settings: TrainingSettings, env: VecEnv, seed: int, *, pretrained: bool = False
) -> MaskedDQN | MaskablePPO:
    """Builds the DQN or PPO learner that the settings describe.

    A `pretrained` DQN explores little from the start.
    """
    shared: dict[str, Any] = {
        "policy": POLICIES[settings.algorithm],
        "env": env,
        "learning_rate": LinearSchedule(
            settings.learning_rate, settings.learning_rate * _FINAL_RATE_SHARE, 1
        ),
        "gamma": settings.gamma,
        "policy_kwargs": policy_options(settings, feature_names(settings.env_aware)),
        "seed": seed,
        "device": settings.device,
    }
    count = env.num_envs
    if settings.algorithm == "ppo":
        # A step on a pair is slow, so less is gathered between updates.
        steps = max(1024 // count, 8) if settings.world == "sim" else max(64 // count, 8)
        return MaskablePPO(
            n_steps=steps,
            batch_size=steps * count // 4,
            n_epochs=4,
            gae_lambda=0.8,
            ent_coef=0.01,
            **shared,
        )
    steps_per_update = _STEPS_PER_UPDATE if settings.world == "sim" else 1
    return MaskedDQN(
        buffer_size=max(min(settings.timesteps, 100_000), 16 * count),
        learning_starts=16 * steps_per_update,
        batch_size=128,
        n_steps=3,
        train_freq=max(steps_per_update // count, 1),
        gradient_steps=max(count // steps_per_update, 1),
        target_update_interval=max(32 * steps_per_update, count),
        exploration_initial_eps=0.05 if pretrained else 1.0,
        exploration_fraction=min(0.3, 60_000 / settings.timesteps),
        exploration_final_eps=0.05,
        **shared,
    )
