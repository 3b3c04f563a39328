"""Reads and writes datasets as JSON, JSON Lines and CSV, and reads them as xlsx."""

import json
import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from mineyard._util.jsonfiles import FileError, quote, read_bytes
from mineyard._util.saving import write_text
from mineyard._util.validation import MAX_PROBLEMS
from mineyard.datasets import formats
from mineyard.datasets.rows import KEYS, read_fields
from mineyard.datasets.samples import FIELDS, REASONING_OUTDATED, RETURN, Sample, SampleId
from mineyard.datasets.spreadsheets import id_in, json_or_text, write_table
from mineyard.errors import InputError

FORMATS = ("json", "jsonl", "csv")
MAX_BYTES = formats.MAX_BYTES
MAX_SAMPLES = 250_000

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Reading:
    """The samples of a file, with notes on how it was read."""

    samples: list[Sample]
    notes: list[str]
    """What the file was taken for, and what was filled in or passed over."""
    numbered: frozenset[SampleId]
    """The ids that were made up for samples that had none."""


def _cell_value(text: str, field: str | None) -> Any:
    if field == "id":
        return id_in(text)
    # The reader of each other known field takes text.
    return json_or_text(text) if field in (None, "health") or text == "null" else text


_LAYOUT = formats.Layout("sample", KEYS, (("task",), ("reasoning_path",)), _cell_value)


def read_dataset(path: Path, encoding: str | None = None) -> list[Sample]:
    """Reads the samples of a file. Without `encoding`, it is detected. Raises `FileError`."""
    return parse_dataset(read_bytes(path, MAX_BYTES), str(path), encoding)


def parse_dataset(content: bytes, source: str, encoding: str | None = None) -> list[Sample]:
    """Parses a file's samples. It logs the fields that it does not know, since it returns no notes."""
    samples = parse_with_notes(content, source, encoding).samples
    for note in _unknown_fields(samples):
        logger.warning("%s: %s", source, note)
    return samples


def parse_with_notes(content: bytes, source: str, encoding: str | None = None) -> Reading:
    """Parses all of a file's samples or none, and notes how it read them.

    It raises `FileError`, whose problems name the row, the field and the cause.
    """
    records = formats.read_records(content, source, _LAYOUT, encoding)
    found: list[dict[str, Any]] = []
    problems: list[str] = []
    for place, row in records.rows:
        if len(found) == MAX_SAMPLES:
            raise FileError(source, [f"It has more than the limit of {MAX_SAMPLES:,} samples."])
        values, flaws = read_fields(row) if isinstance(row, dict) else ({}, [])
        found.append(values)
        if not values:
            problems.append(f"{place}: Expected an object with a sample's fields, not {quote(row)}.")
        elif flaws:
            named = f"{place} (id {quote(values['id'])})" if values.get("id") is not None else place
            problems += [f"{named}, {flaw}" for flaw in flaws]
        if len(problems) > MAX_PROBLEMS:
            problems[MAX_PROBLEMS - 1 :] = [f"{problems[MAX_PROBLEMS - 1]} (More problems are not shown.)"]
            break
    if problems or not found:
        raise FileError(source, problems or ["It has no samples."])
    notes = [f"Read as {records.form}.", *records.notes]
    if numbered := _number(found):
        notes.append(f"{len(numbered):,} samples had no id, and were numbered.")
    samples = [Sample(**values) for values in found]
    return Reading(samples, notes + _unknown_fields(samples), numbered)


def _unknown_fields(samples: list[Sample]) -> list[str]:
    keys = {key for sample in samples for key in sample.extra} - {*FIELDS, RETURN, REASONING_OUTDATED}
    names = ", ".join(map(quote, sorted(keys)[:20])) + (" and more" if len(keys) > 20 else "")
    return [f"These fields are not known, so they are kept but not used: {names}."] if keys else []


def _number(found: list[dict[str, Any]]) -> frozenset[SampleId]:
    """Gives those without an id the lowest that are free."""
    unnumbered = [values for values in found if "id" not in values]
    taken = {str(values["id"]) for values in found if "id" in values} if unnumbered else set()
    for values, free in zip(unnumbered, (n for n in count(1) if str(n) not in taken), strict=False):
        values["id"] = free
    return frozenset(values["id"] for values in unnumbered)


def export(samples: Iterable[Sample], file_format: str) -> Iterator[str]:
    """Yields a dataset file in pieces, to be written as UTF-8. Only CSV needs all samples at once."""
    if file_format == "csv":
        yield from write_table(list(samples))
        return
    lines = (json.dumps(sample.to_row(), ensure_ascii=False) for sample in samples)
    if file_format == "jsonl":
        yield from (f"{line}\n" for line in lines)
    else:
        yield "["
        yield from (f"{',' if index else ''}\n{line}" for index, line in enumerate(lines))
        yield "\n]\n"


def format_of(path: Path) -> str:
    """The format that a file name's suffix stands for. Raises `InputError` for any other suffix."""
    if (suffix := path.suffix.lower().removeprefix(".")) not in FORMATS:
        raise InputError(f"{path}: The name must end in .json, .jsonl or .csv, which says the format.")
    return suffix


def write_dataset(samples: Iterable[Sample], path: Path) -> None:
    """Writes samples to a file, in the format of its suffix."""
    write_text(export(samples, format_of(path)), path)
