import json
from collections.abc import Iterable
from typing import Any

from django.http import HttpResponse

from apps.common.downloads import attachment
from apps.datasets import selectors, versions
from apps.datasets.models import Dataset, Version
from mineyard.datasets.files import export
from mineyard.datasets.rows import parse_sample

TYPES = {"json": "application/json", "jsonl": "application/jsonl", "csv": "text/csv; charset=utf-8"}
FORMAT = f"(?P<file_format>{'|'.join(TYPES)})"
"""For a route."""


def working_copy(dataset: Dataset, file_format: str) -> HttpResponse:
    """A download of a dataset's samples that are in use now."""
    contents = selectors.in_use(dataset).values_list("content", flat=True)
    return _samples(dataset.name, file_format, map(json.loads, contents.iterator()))


def frozen_copy(version: Version, file_format: str) -> HttpResponse:
    """A download of a published version's samples."""
    return _samples(_name(version), file_format, versions.read(version)[1])


def split_file(version: Version) -> HttpResponse:
    """A download of a published version's split."""
    split = versions.read(version)[0]["split"]
    return attachment(f"{_name(version)}-split.json", json.dumps(split), TYPES["json"])


def _name(version: Version) -> str:
    return f"{version.dataset}-v{version.number}"


def _samples(name: str, file_format: str, rows: Iterable[dict[str, Any]]) -> HttpResponse:
    pieces = export(map(parse_sample, rows), file_format)
    return attachment(f"{name}.{file_format}", pieces, TYPES[file_format])
