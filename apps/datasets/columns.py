"""Turns the library's samples into rows, and back."""

import json
from collections.abc import Iterable
from typing import Any

from apps.common.errors import RefusedError
from apps.datasets import models
from mineyard.datasets.rows import parse_sample
from mineyard.datasets.samples import Sample
from mineyard.datasets.vocabulary import NO_STRUCTURE
from mineyard.planning.findings import Verdict

NO_SOURCE = "unknown"
_ENCODER = json.JSONEncoder(ensure_ascii=False)


def check(sample: Sample) -> Verdict:
    """Runs the checker on a sample. Never call it in a transaction: it may compile the simulator."""
    from mineyard.planning.checking import check_sample

    return check_sample(sample)


def refusal_to_approve(cause: str) -> RefusedError:
    """The error for a sample that cannot be approved, with the cause."""
    return RefusedError("review", f"This sample cannot be saved as approved. {cause}")


def columns_of(sample: Sample, verdict: Verdict) -> dict[str, Any]:
    """The column values of the row that stores a checked sample."""
    query = sample.query
    return {
        "key": str(sample.id),
        "number": sample.id if isinstance(sample.id, int) else None,
        "task": query.task,
        "biome": query.biome,
        "structures": joined(query.structures or (NO_STRUCTURE,)),
        "source": sample.source or NO_SOURCE,
        "length": len(sample.reasoning_path),
        "works": verdict.chance,
        "codes": joined(dict.fromkeys(finding.code for finding in verdict.findings)),
        "fingerprint": sample.fingerprint,
        "content": content_of(sample),
    }


def content_of(sample: Sample) -> str:
    """A sample as the JSON text that its row stores."""
    return _ENCODER.encode(sample.to_row())


def sample_in(row: models.Sample) -> Sample:
    """The library's sample that a row stores."""
    return parse_sample(row.record)


def joined(names: Iterable[str]) -> str:
    """Names as `|a|b|`, so that a query can look for `|a|` on any database."""
    return "|".join(("", *(name.replace("|", "/") for name in names), ""))


def parted(names: str) -> list[str]:
    """The names in text that `joined` made."""
    return names.split("|")[1:-1]
