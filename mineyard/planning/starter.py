"""The dataset of a fresh install: what `mineyard dataset generate` writes, kept so that nobody waits."""

from pathlib import Path

from mineyard.datasets.files import read_dataset
from mineyard.datasets.samples import Sample
from mineyard.planning.findings import Verdict

STARTER = Path(__file__).parent / "data" / "starter.jsonl"


def starter_samples() -> list[Sample]:
    """Reads the starter dataset."""
    return read_dataset(STARTER)


def starter_verdict() -> Verdict:
    """The verdict of every starter sample. A test holds the checker to it."""
    return Verdict(1.0)
