"""What the commands for datasets and plans share."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mineyard.cli.model_options import chosen_settings
from mineyard.cli.options import check_out
from mineyard.cli.output import emit, say
from mineyard.errors import MineyardError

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
    """Refuses an output file of an unknown format, or one that the command also reads."""
    from mineyard.datasets.files import format_of

    format_of(out)
    check_out(out, *read)


def report_written(
    samples: Sequence["Sample"], out: Path, as_json: bool, remark: str = "", **more: object
) -> None:
    """Prints how many samples went to `out`. `more` holds further fields for `--json`."""
    if as_json:
        emit({"samples": len(samples), "out": str(out), **more})
    else:
        say(f"Wrote {len(samples):,} samples to {out}.{remark}")


def settings_for(spec: str, options: Mapping[str, Any]) -> "ModelSettings | None":
    """The settings of the model that `spec` names, from the command's options."""
    [chosen] = chosen_settings([spec], {**options, "settings_a": None})
    return chosen


def within_caps(chosen: "ModelSettings | None") -> AbstractContextManager[None]:
    """Outside an episode, a model's `token_cap` and `cost_cap` hold for all the requests in this block."""
    from mineyard.core.request_log import RequestLog

    def check() -> bool:
        for name, used in (("token_cap", "tokens"), ("cost_cap", "cost")):
            cap = getattr(chosen, name, None)
            if cap and (getattr(log.usage, used, None) or 0) >= cap:
                raise MineyardError(f"The {name} of {cap:,} is reached, so no further request was sent.")
        return False

    log = RequestLog(check)
    return log.active()
