"""Every write to a dataset's samples is a short transaction with a number of its own."""

import contextlib
import itertools
from collections.abc import Iterable, Iterator
from typing import TypeVar

from django.db import transaction
from django.db.models import F

from apps.common.errors import RefusedError
from apps.datasets.models import Dataset

CHUNK = 500
"""Samples in one transaction."""

Item = TypeVar("Item")


@contextlib.contextmanager
def next_revision(dataset_id: int) -> Iterator[int]:
    """Opens a transaction on a dataset, and yields its new revision number.

    It holds the dataset's row, so that revisions are committed in their order.
    """
    with transaction.atomic():
        dataset = Dataset.objects.filter(pk=dataset_id)
        if not dataset.update(revision=F("revision") + 1):
            raise RefusedError(None, "The dataset has been deleted.")
        yield dataset.values_list("revision", flat=True).get()


def chunks(items: Iterable[Item]) -> Iterator[list[Item]]:
    """Yields the items in lists of up to `CHUNK`."""
    rest = iter(items)
    while chunk := list(itertools.islice(rest, CHUNK)):
        yield chunk
