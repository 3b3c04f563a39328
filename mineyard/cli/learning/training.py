"""What the commands that train share: options, where they start from, and their progress."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mineyard.cli.output import emit
from mineyard.errors import CancelledError, InputError

if TYPE_CHECKING:
    from mineyard.learning.checkpoints import AnyCheckpoint
    from mineyard.learning.planners.records import PlannerProgress
    from mineyard.learning.planners.settings import PlannerSettings
    from mineyard.learning.results import Progress, Saved
    from mineyard.learning.settings import TrainingSettings

Report = Callable[["Progress | PlannerProgress | Saved"], None]

Device = Annotated[str, typer.Option(help="cpu, cuda, cuda:N, mps or auto.")]
Out = Annotated[Path, typer.Option(metavar="DIR", help="Where checkpoints, curves and results go.")]
SaveFreq = Annotated[
    int | None,
    typer.Option(help="Steps between checkpoints, of which there may be 1,000. Default: a quarter of all."),
]
TrainingSeed = Annotated[int, typer.Option(help="Seeds the weights and the training.")]
Resume = Annotated[
    Path | None, typer.Option(metavar="PATH", help="Go on from a checkpoint, or from a folder's newest.")
]
FineTune = Annotated[
    Path | None, typer.Option(metavar="PATH", help="Start a new training from a checkpoint's weights.")
]


def starting_points(resume: Path | None, fine_tune: Path | None) -> list["AnyCheckpoint | None"]:
    """The checkpoints to resume and to fine-tune from. At most one may be given."""
    from mineyard.learning.checkpoints import read_checkpoint

    if resume and fine_tune:
        raise InputError("Give --resume or --fine-tune, not both.")
    return [read_checkpoint(path) if path else None for path in (resume, fine_tune)]


@contextmanager
def watching(
    settings: "TrainingSettings | PlannerSettings", out: Path, *, as_json: bool
) -> Iterator[tuple[Report, Callable[[], bool]]]:
    """What a training reports to, and what tells it of Ctrl-C."""
    from mineyard.learning.job import stop_signals

    with stop_signals() as stop, reporter(settings, as_json=as_json) as report:
        try:
            yield report, stop.is_set
        except CancelledError:
            raise CancelledError(
                f"Stopped, and saved. Go on with the same command and --resume {out}."
            ) from None


@contextmanager
def reporter(settings: "TrainingSettings | PlannerSettings", *, as_json: bool) -> Iterator[Report]:
    """Gives a function that shows a training's progress, as text or as JSON lines."""
    from rich import progress
    from rich.console import Console

    from mineyard.learning.settings import condition_name

    name = condition_name(settings)
    if as_json:
        yield lambda event: emit({**event.model_dump(), "condition": name, "seed": settings.seed})
        return
    columns = (*progress.Progress.get_default_columns(), progress.TextColumn("{task.fields[success]}"))
    with progress.Progress(*columns, console=Console(stderr=True)) as bar:
        line = bar.add_task(f"{name}, seed {settings.seed}", total=settings.timesteps, success="")

        def report(event: "Progress | PlannerProgress | Saved") -> None:
            if event.event == "progress":
                shares = {"success": event.scalars.get("eval_success"), "works": event.scalars.get("works")}
                shown = (f"{label} {share:.0%}" for label, share in shares.items() if share is not None)
                bar.update(line, completed=event.timesteps, success="".join(shown))

        yield report
