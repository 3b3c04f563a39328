"""The commands that write new samples."""

from pathlib import Path
from typing import Annotated

import typer

from mineyard.cli.datasets.shared_options import (
    Dataset,
    Encoding,
    Out,
    Seed,
    check_dataset_out,
    report_written,
    settings_for,
    within_caps,
)
from mineyard.cli.model_options import Mode, Sampling, SettingsFile
from mineyard.cli.output import AsJson, warn
from mineyard.errors import InputError, PlatformError

_MAX_SAMPLES = 100_000


def generate(
    out: Out,
    count: Annotated[
        int | None,
        typer.Option(min=1, max=_MAX_SAMPLES, help="So many varied starts. Default: each context once."),
    ] = None,
    task: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Default: the 13 dataset tasks.")
    ] = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Write optimal paths over the biomes, structures and tasks."""
    from mineyard.datasets.files import write_dataset
    from mineyard.datasets.vocabulary import TASKS
    from mineyard.planning import generation

    check_dataset_out(out)
    samples = list(generation.generate(count, seed, task or TASKS))
    write_dataset(samples, out)
    matters = sum(bool(sample.context_matters) for sample in samples)
    report_written(samples, out, as_json, f" The context matters in {matters:,}.", context_matters=matters)


def collect(
    traces: Annotated[list[Path], typer.Argument(metavar="TRACE...")], out: Out, as_json: AsJson = False
) -> None:
    """Write a sample for each successful episode of skills. The other traces are named, and left out."""
    from mineyard.datasets.files import write_dataset
    from mineyard.datasets.samples import Sample
    from mineyard.datasets.traces import sample_from_trace
    from mineyard.episodes.files import read_trace

    check_dataset_out(out, *traces)
    samples: list[Sample] = []
    for path in traces:
        trace = read_trace(path)
        try:
            samples.append(sample_from_trace(trace, len(samples) + 1))
        except InputError as error:
            warn(f"{path}: {error}")
    if not samples:
        raise InputError("None of the traces can be a sample.")
    write_dataset(samples, out)
    report_written(samples, out, as_json, left_out=len(traces) - len(samples))


def augment(
    context: typer.Context,
    path: Dataset,
    model: Annotated[str, typer.Option(metavar="SPEC", help="Such as openai/gpt-5.6-sol.")],
    out: Out,
    count: Annotated[int, typer.Option(min=1, max=_MAX_SAMPLES, help="How many to ask for.")] = 20,
    seed: Seed = 0,
    encoding: Encoding = None,
    settings: SettingsFile = None,
    mode: Mode = None,
    temperature: Sampling = None,
    as_json: AsJson = False,
) -> None:
    """Have a language model write samples like those of FILE. They go to a file of their own, for review."""
    from mineyard.datasets.files import read_dataset, write_dataset
    from mineyard.planning import augmentation
    from mineyard.providers.specs import is_model

    check_dataset_out(out, path)
    if not is_model(model):
        raise InputError(f"--model takes a language model, such as openai/MODEL, and {model} is not one.")
    examples = read_dataset(path, encoding)
    first_id = 1 + max((sample.id for sample in examples if isinstance(sample.id, int)), default=0)
    chosen = settings_for(model, context.params)
    samples, executable = [], 0
    drafts = augmentation.augment(model, examples, count, settings=chosen, seed=seed, first_id=first_id)
    try:
        with within_caps(chosen):
            for draft in drafts:
                if draft.sample and draft.verdict:
                    samples.append(draft.sample)
                    executable += draft.verdict.chance > 0
                else:
                    warn(f"One request gave no sample. {draft.flaw}")
    finally:
        # What has been paid for is kept, whatever ends the run.
        if samples:
            write_dataset(samples, out)
    if not samples:
        raise PlatformError(f"{model} wrote no sample. If it cannot call tools, try --mode json_schema.")
    remark = f" {executable:,} are executable; `mineyard dataset check` has the findings."
    report_written(samples, out, as_json, remark, executable=executable)
