"""Tells which samples of a file a dataset has already, even if they were renumbered or changed since."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from django.db.models import QuerySet

from apps.datasets.models import Change, Sample
from apps.datasets.writing import chunks
from mineyard._util.jsonfiles import whole_numbers


def _digest(record: Mapping[str, Any]) -> bytes:
    """Of the content without the id, however a file ordered or spelt it."""
    content = {name: value for name, value in record.items() if name != "id" and value is not None}
    return hashlib.sha256(json.dumps(whole_numbers(content), sort_keys=True).encode()).digest()[:16]


def _states(rows: QuerySet[Sample]) -> Iterator[tuple[str, str, bytes]]:
    """Each sample's id, its id in its file, and its digest: as it is, and as it was before each change."""
    for chunk in chunks(rows.values_list("pk", "key", "former_key", "content").iterator()):
        history = defaultdict(list)
        changes = Change.objects.filter(sample__in=[row[0] for row in chunk]).order_by("-pk")
        for pk, fields in changes.values_list("sample", "fields"):
            history[pk].append(fields)
        for pk, key, former_key, content in chunk:
            record = json.loads(content)
            yield key, former_key or key, _digest(record)
            for fields in history[pk]:
                # A change of the review state is listed first, and is not a field of the sample.
                reviewed = bool(fields) and fields[0][0] == "review" and "review" not in record
                record |= {name: old for name, old, _ in fields[reviewed:]}
                yield key, former_key or key, _digest(record)


class KnownSamples:
    """An index of a dataset's rows, which tells whether a sample is among them."""

    def __init__(self, rows: QuerySet[Sample]) -> None:
        self._ids: dict[bytes, set[str]] = defaultdict(set)
        for key, key_in_file, digest in _states(rows):
            self._ids[digest].update((key, key_in_file))

    def has(self, record: Mapping[str, Any], *, by_id: bool) -> bool:
        """`by_id` is false for a sample that had no id in its file."""
        ids = self._ids.get(_digest(record), set()) if self._ids else set()
        return str(record["id"]) in ids if by_id else bool(ids)

    def has_any(self, rows: QuerySet[Sample]) -> bool:
        return any(key_in_file in self._ids.get(digest, ()) for _, key_in_file, digest in _states(rows))
