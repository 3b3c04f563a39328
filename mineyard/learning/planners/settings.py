"""What the training of a planner is asked to do, and how its plans are decoded."""

import math
from typing import Annotated, Literal, Self

from pydantic import Field, StrictBool, StrictInt, model_validator

from mineyard._util.jsonfiles import FileError, at, quote
from mineyard._util.records import Record
from mineyard._util.validation import reject, validate
from mineyard.learning.settings import MAX_CHECKPOINTS, Device, Seed

T5_SMALL = "google-t5/t5-small"
HEAD_WIDTH = 16
MAX_PLAN_LENGTH = 40

Updates = Annotated[StrictInt, Field(ge=1, le=10_000_000)]
Rate = Annotated[float, Field(gt=0, le=1)]
Method = Literal["greedy", "consensus"]


class Decoding(Record):
    """How a network's probabilities are turned into one plan."""

    decoding: Method
    constrained: bool = False
    """Only skills that can execute are chosen, and the plan ends when it reaches the goal."""
    samples: int = Field(256, ge=1, le=4096)
    """The plans that a consensus is drawn from."""
    target_return: float | None = Field(None, ge=0, le=1)
    """The chance of success to ask of a Decision Transformer. Without one it imitates all its data."""


class _Shared(Record):
    format_version: Literal[1] = 1
    timesteps: Updates
    """Updates of the weights, in all."""
    seed: Seed = 0
    env_aware: StrictBool = True
    save_freq: Annotated[StrictInt, Field(ge=1)] | None = None
    """Updates between checkpoints: by default a quarter of them all."""
    device: Device = "cpu"

    @property
    def steps_between_saves(self) -> int:
        return self.save_freq or math.ceil(self.timesteps / 4)

    @property
    def supervised_steps(self) -> int:
        return self.timesteps

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        if self.timesteps > MAX_CHECKPOINTS * self.steps_between_saves:
            reject([(["save_freq"], f"This would write more than {MAX_CHECKPOINTS} checkpoints.")])
        return self


class DTSettings(_Shared):
    """The settings for training a Decision Transformer."""

    algorithm: Literal["dt"] = "dt"
    timesteps: Updates = 600
    batch_size: Annotated[StrictInt, Field(ge=1, le=4096)] = 48
    learning_rate: Rate = 0.003
    weight_decay: Annotated[float, Field(ge=0, le=10)] = 0.1
    dropout: Annotated[float, Field(ge=0, le=0.9)] = 0.2
    width: Annotated[StrictInt, Field(ge=HEAD_WIDTH, le=256, multiple_of=HEAD_WIDTH)] = 64
    layers: Annotated[StrictInt, Field(ge=1, le=6)] = 2
    members: Annotated[StrictInt, Field(ge=1, le=16)] = 4
    """Networks that are trained side by side, and whose chances are averaged."""


class T5Settings(_Shared):
    """The settings for fine-tuning T5."""

    algorithm: Literal["t5"] = "t5"
    base: Annotated[str, Field(min_length=1, max_length=500, pattern=r"^[^\x00]+$")] = T5_SMALL
    """A model on the Hugging Face hub, or a folder."""
    timesteps: Updates = 700
    reinforce_steps: Annotated[StrictInt, Field(ge=0)] | None = None
    """How many of the updates, the last, are by reinforcement: by default a tenth."""
    batch_size: Annotated[StrictInt, Field(ge=1, le=4096)] = 16
    learning_rate: Rate = 0.004
    """As a share of each tensor's size, as is the next."""
    reinforce_rate: Rate = 0.0002
    weight_decay: Annotated[float, Field(ge=0, le=10)] = 0.0
    dropout: Annotated[float, Field(ge=0, le=0.9)] = 0.0

    @property
    def supervised_steps(self) -> int:
        return self.timesteps - (
            self.timesteps // 10 if self.reinforce_steps is None else self.reinforce_steps
        )

    @model_validator(mode="after")
    def _stages_fit(self) -> Self:
        if self.supervised_steps < 0:
            reject([(["reinforce_steps"], f"They are a part of the {self.timesteps} timesteps.")])
        return self


PlannerSettings = DTSettings | T5Settings
ALGORITHMS = ("dt", "t5")
MANY_ROWS = 2000
_FOR_MANY_ROWS: dict[str, object] = {
    "timesteps": 2500,
    "batch_size": 64,
    "learning_rate": 0.006,
    "dropout": 0.05,
    "members": 1,
}
"""With this much data a Decision Transformer gains more from updates than from regularisation."""
NETWORK = ("algorithm", "env_aware", "width", "layers", "members", "base")
"""What a fine-tuning must keep, where its algorithm has it."""


def planner_settings(data: dict[str, object], source: str, rows: int = 0) -> PlannerSettings:
    """Checks `data` as the settings of its `algorithm`, with the defaults for so many training rows."""
    algorithm = data.get("algorithm")
    if algorithm == "dt":
        return validate(DTSettings, (_FOR_MANY_ROWS if rows >= MANY_ROWS else {}) | data, source)
    if algorithm == "t5":
        return validate(T5Settings, data, source)
    raise FileError(source, [at(["algorithm"], f"Expected dt or t5, not {quote(algorithm)}.")])
