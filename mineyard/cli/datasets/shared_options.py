"""What the commands for datasets and plans share."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mineyard.cli.model_options import chosen_settings
from mineyard.cli.options import check_out
from mineyard.cli.output import emit, say, warn

if TYPE_CHECKING:
    from mineyard.agents import ModelSettings
    from mineyard.datasets.samples import Sample

Dataset = Annotated[Path, typer.Argument(metavar="FILE", help="JSON, JSON Lines, CSV or xlsx.")]
Out = Annotated[Path, typer.Option(metavar="FILE", help="It ends in .json, .jsonl or .csv.")]
SplitFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="The ids of train, val and test, as JSON.")
]
Encoding = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Of the samples and answers, such as windows-1251. Default: detected."),
]
Seed = Annotated[int, typer.Option(min=0, max=2**31 - 1)]


def check_dataset_out(out: Path, *read: Path | None) -> None:
    from mineyard.datasets.files import format_of

    format_of(out)
    check_out(out, *read)


def report_written(
    samples: Sequence["Sample"], out: Path, as_json: bool, remark: str = "", **more: object
) -> None:
    if as_json:
        emit({"samples": len(samples), "out": str(out), **more})
    else:
        say(f"Wrote {len(samples):,} samples to {out}.{remark}")


def settings_for(spec: str, options: Mapping[str, Any]) -> "ModelSettings | None":
    [chosen] = chosen_settings([spec], {**options, "settings_a": None})
    if chosen and (chosen.token_cap or chosen.cost_cap):
        warn("token_cap and cost_cap end an episode, and do not limit what this command spends.")
    return chosen
