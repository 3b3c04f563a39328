"""What the training of a planner reports and leaves. It imports no torch."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, model_validator

from mineyard._util.records import Record
from mineyard.learning.planners.settings import NETWORK, Decoding, PlannerSettings

MAX_WORDS = 20_000

Name = Annotated[str, Field(max_length=100)]
Stage = Literal["supervised", "reinforcement"]
AnySettings = Annotated[PlannerSettings, Field(discriminator="algorithm")]


class T5Shape(Record):
    """The sizes of a T5, as in the model's `config.json`."""

    vocab_size: int = Field(ge=2, le=300_000)
    d_model: int = Field(ge=1, le=4096)
    d_kv: int = Field(ge=1, le=256)
    d_ff: int = Field(ge=1, le=16_384)
    num_layers: int = Field(ge=1, le=48)
    num_decoder_layers: int = Field(ge=1, le=48)
    num_heads: int = Field(ge=1, le=64)
    relative_attention_num_buckets: int = Field(ge=4, le=256)
    relative_attention_max_distance: int = Field(ge=4, le=4096)
    layer_norm_epsilon: float = Field(gt=0, le=1)
    feed_forward_proj: Literal["relu", "gated-gelu"]


class DataSummary(Record):
    """What a planner was trained on: how many rows, and of which tasks."""

    digest: Name
    """Of the training rows, in their order."""
    train: NonNegativeInt
    val: NonNegativeInt
    tasks: list[Name] = Field(max_length=1000)


class PlannerInfo(Record):
    """What a planner's checkpoint says of itself: its settings, progress, vocabulary and data."""

    format_version: Literal[1] = 1
    kind: Literal["planner"] = "planner"
    settings: AnySettings
    timesteps: NonNegativeInt
    wall_seconds: NonNegativeFloat
    cpu_seconds: NonNegativeFloat
    skills: list[Name] = Field(min_length=1, max_length=1000)
    """The skill table, by id."""
    vocabulary: list[Name] = Field(max_length=MAX_WORDS)
    """A Decision Transformer's features, or the tokens added to a T5."""
    shape: T5Shape | None = None
    data: DataSummary
    decoding: Decoding
    """How it plans unless it is told otherwise."""
    fine_tunes: Name | None = None
    """The checksum of the checkpoint that it started from."""
    calibration: Name
    mineyard_version: Name

    @property
    def network(self) -> dict[str, object]:
        """The settings that a training from it must keep."""
        return self.settings.model_dump(include=set(NETWORK))

    @model_validator(mode="after")
    def _whole(self) -> Self:
        if (self.shape is None) == (self.settings.algorithm == "t5"):
            raise ValueError("A T5 has a shape, and no other planner has.")
        if len(set(self.vocabulary)) < len(self.vocabulary):
            raise ValueError("Its vocabulary has a word twice.")
        return self


class PlannerProgress(Record):
    """One point of the curves. Those of validation rows are of greedy plans, with no constraint."""

    event: Literal["progress"] = "progress"
    timesteps: int
    wall_seconds: float
    stage: Stage
    loss: float | None = None
    """For a token of the training rows, since the point before."""
    reward: float | None = None
    """Of the plans drawn for reinforcement, since the point before."""
    val_loss: float | None = None
    top1: float | None = None
    f1: float | None = None
    works: float | None = None
    game_seconds: float | None = None
    """Of the plans that work."""

    @property
    def scalars(self) -> dict[str, float]:
        """By TensorBoard tag."""
        return self.model_dump(exclude={"event", "timesteps", "wall_seconds", "stage"}, exclude_none=True)


class PlannerResult(Record):
    """What a planner's finished training leaves: its settings, times, checkpoint and curve."""

    format_version: Literal[1] = 1
    settings: AnySettings
    data: DataSummary
    calibration: str
    timesteps: int
    wall_seconds: float
    cpu_seconds: float
    checkpoint: str
    """A file name in the same folder."""
    curve: list[PlannerProgress]

    @property
    def stage_ends(self) -> list[PlannerProgress]:
        return list({point.stage: point for point in self.curve}.values())
