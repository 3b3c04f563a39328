"""Finds and reads published versions.

A version is one file of gzipped JSON Lines: a header with its split and its changes, then its samples.
"""

import gzip
import hashlib
import io
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from apps.common.errors import RefusedError
from apps.datasets.models import Dataset, Version
from mineyard._util.jsonfiles import quote
from mineyard._util.suggestions import did_you_mean
from mineyard.datasets.rows import parse_sample
from mineyard.datasets.samples import Sample
from mineyard.datasets.splits import PARTS, Part, Split

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Frozen:
    """The samples and the split of a published version."""

    samples: list[Sample]
    split: Split
    dealing: dict[str, float] | None = None
    """The seed and the shares, unless the split came from a file."""

    def part(self, name: Part) -> list[Sample]:
        return self.split.part(self.samples, name)


def parts_by_id(split: Split) -> dict[str, Part]:
    """The part of the split that each sample id is in."""
    return {key: part for part in PARTS for key in split.ids(part)}


def find(spec: str, field: str = "dataset") -> Version:
    """The version `name@3`, or with `name` alone the latest. Raises `RefusedError` for `field`."""
    name, at, number = spec.partition("@")
    published = find_dataset(name, field).versions.select_related("dataset").order_by("-number")
    if at:
        published = published.filter(number=int(number) if re.fullmatch("[0-9]{1,9}", number) else 0)
    if version := published.first():
        return version
    missing = f"no version {quote(number)}" if at else "no version yet. Publish one on its page"
    raise RefusedError(field, f"{name} has {missing}.")


def find_dataset(name: str, field: str = "dataset") -> Dataset:
    """The dataset with this name. Raises `RefusedError` for `field`."""
    ready = Dataset.objects.filter(ready=True)
    if dataset := ready.filter(name=name).first():
        return dataset
    hint = did_you_mean(name, ready.values_list("name", flat=True))
    raise RefusedError(field, f"No dataset is named {quote(name)}.{hint}")


def choices() -> list[tuple[str, str]]:
    """Every published version, as choices for a form."""
    listed = Version.objects.select_related("dataset").defer("summary")
    return [(str(version), f"{version} ({version.size:,} samples)") for version in listed]


def load(version: Version) -> Frozen:
    """Reads a version's samples and split from its file."""
    header, rows = read(version)
    samples = [parse_sample(row) for row in rows]
    return Frozen(samples, Split.model_validate(header["split"]), header.get("dealing"))


def read(version: Version) -> tuple[dict[str, Any], Iterator[dict[str, Any]]]:
    """A version's header, and its samples as JSON data.

    It is refused unless the file is the one that was stored.
    """
    try:
        with version.file.storage.open(version.file.name or "", "rb") as file:
            content = file.read()
    except FileNotFoundError:
        raise RefusedError(None, f"The file of {version} is missing from the storage.") from None
    if hashlib.sha256(content).hexdigest() != version.checksum:
        raise RefusedError(None, f"The file of {version} is damaged: its checksum has changed.")
    lines = map(json.loads, gzip.GzipFile(fileobj=io.BytesIO(content)))
    return next(lines), lines


def packed(header: dict[str, Any], contents: Iterable[str]) -> bytes:
    """The bytes of a version's file: the header and a sample a line, gzipped."""
    buffer = io.BytesIO()
    with gzip.open(buffer, "wt", compresslevel=3, encoding="utf-8", newline="\n") as file:
        file.write(json.dumps({"format_version": FORMAT_VERSION} | header) + "\n")
        file.writelines(f"{content}\n" for content in contents)
    return buffer.getvalue()
