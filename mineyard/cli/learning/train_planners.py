"""The commands that train planners."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mineyard._util.saving import writable_folder
from mineyard.cli.datasets.shared_options import Encoding
from mineyard.cli.learning.training import (
    Device,
    FineTune,
    Out,
    Resume,
    SaveFreq,
    TrainingSeed,
    starting_points,
    watching,
)
from mineyard.cli.output import AsJson, emit, say, table
from mineyard.errors import InputError

if TYPE_CHECKING:
    from mineyard.learning.planners.data import TrainingData

Dataset = Annotated[Path | None, typer.Option(metavar="FILE", help="Default: the starter dataset.")]
SplitFile = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="It learns from the train ids alone. Default: all rows but a tenth."),
]
Episodes = Annotated[
    list[Path] | None,
    typer.Option(metavar="PATH", help="A trace of skills, or a folder of them, in place of a dataset."),
]
Updates = Annotated[int | None, typer.Option(help="Updates of the weights, in all.")]
BatchSize = Annotated[int | None, typer.Option(help="Rows in an update.")]
LearningRate = Annotated[float | None, typer.Option(help="AdamW's highest learning rate.")]
WeightDecay = Annotated[float | None, typer.Option(help="AdamW's weight decay.")]
Dropout = Annotated[float | None, typer.Option(help="The share of units dropped while it trains.")]
Aware = Annotated[bool, typer.Option("--env-aware/--blind", help="Show it the biome and structures.")]


def train_dt(
    context: typer.Context,
    out: Out,
    dataset: Dataset = None,
    split: SplitFile = None,
    encoding: Encoding = None,
    episodes: Episodes = None,
    timesteps: Updates = None,
    seed: TrainingSeed = 0,
    env_aware: Aware = True,
    members: Annotated[int | None, typer.Option(help="Networks whose chances are averaged.")] = None,
    width: Annotated[int | None, typer.Option(help="The size of a token's vector.")] = None,
    layers: Annotated[int | None, typer.Option(help="Transformer layers in a network.")] = None,
    batch_size: BatchSize = None,
    learning_rate: LearningRate = None,
    weight_decay: WeightDecay = None,
    dropout: Dropout = None,
    save_freq: SaveFreq = None,
    device: Device = "cpu",
    resume: Resume = None,
    fine_tune: FineTune = None,
    as_json: AsJson = False,
) -> None:
    """Train a Decision Transformer. Ctrl-C saves a checkpoint and exits 1."""
    _train("dt", dict(context.params))


def train_t5(
    context: typer.Context,
    out: Out,
    dataset: Dataset = None,
    split: SplitFile = None,
    encoding: Encoding = None,
    episodes: Episodes = None,
    base: Annotated[
        str | None, typer.Option(metavar="NAME|DIR", help="The pretrained T5. Default: google-t5/t5-small.")
    ] = None,
    timesteps: Updates = None,
    reinforce_steps: Annotated[
        int | None, typer.Option(help="How many of them, the last, are by reinforcement. Default: a tenth.")
    ] = None,
    seed: TrainingSeed = 0,
    env_aware: Aware = True,
    batch_size: BatchSize = None,
    learning_rate: LearningRate = None,
    reinforce_rate: Annotated[float | None, typer.Option(help="The learning rate of reinforcement.")] = None,
    weight_decay: WeightDecay = None,
    dropout: Dropout = None,
    save_freq: SaveFreq = None,
    device: Device = "cpu",
    resume: Resume = None,
    fine_tune: FineTune = None,
    as_json: AsJson = False,
) -> None:
    """Fine-tune a pretrained T5 to plan. Ctrl-C saves a checkpoint and exits 1."""
    _train("t5", dict(context.params))


def _train(algorithm: str, given: dict[str, Any]) -> None:
    from mineyard.learning import require_extra
    from mineyard.learning.job import summary
    from mineyard.learning.planners.settings import planner_settings

    out, as_json = Path(given.pop("out")), given.pop("as_json")
    resume, fine_tune, dataset, split = (
        Path(path) if (path := given.pop(name)) else None
        for name in ("resume", "fine_tune", "dataset", "split")
    )
    earlier, start = (found.planner() if found else None for found in starting_points(resume, fine_tune))
    data = _data(dataset, split, [Path(path) for path in given.pop("episodes") or ()], given.pop("encoding"))
    chosen = {key: value for key, value in given.items() if value is not None} | {"algorithm": algorithm}
    if (origin := earlier or start) and origin.info.settings.algorithm == algorithm:
        chosen = origin.info.network | chosen
    settings = planner_settings(chosen, "The options", len(data.train))
    require_extra()
    from mineyard.learning.planners.training import train_planner

    with watching(settings, out, as_json=as_json) as (report, cancelled):
        result = train_planner(
            settings,
            data,
            writable_folder(out),
            resume=earlier,
            fine_tune=start,
            report=report,
            cancelled=cancelled,
        )
    if as_json:
        emit(summary(result, out))
        return
    say(f"Trained on {len(data.train):,} rows in {result.wall_seconds:.0f} s.")
    if data.val:
        say("Greedy plans for validation rows, with no constraint:")
        rows = [
            (point.stage, *(f"{share or 0:.1%}" for share in (point.top1, point.f1, point.works)))
            for point in result.stage_ends
        ]
        table(["after", "top1", "f1", "works"], rows)
    say(f"Checkpoint: {out / result.checkpoint}")


def _data(
    dataset: Path | None, split: Path | None, episodes: list[Path], encoding: str | None
) -> "TrainingData":
    from mineyard.datasets.files import read_dataset
    from mineyard.datasets.splits import read_split
    from mineyard.episodes.files import read_trace
    from mineyard.learning.planners.data import from_dataset, from_episodes
    from mineyard.planning.starter import starter_samples

    if episodes and (dataset or split):
        raise InputError("Give --episodes or --dataset, not both.")
    if episodes:
        files = [
            file for path in episodes for file in (sorted(path.rglob("*.json")) if path.is_dir() else [path])
        ]
        return from_episodes(map(read_trace, files))
    samples = read_dataset(dataset, encoding) if dataset else starter_samples()
    return from_dataset(samples, read_split(split, samples) if split else None)
