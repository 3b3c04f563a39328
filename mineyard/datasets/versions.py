"""What makes one version of a dataset the same as another, and what lies between two."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from mineyard._util.jsonfiles import whole_numbers
from mineyard.datasets.samples import Sample, SampleId


class Edit(NamedTuple):
    """One step of a diff between two paths."""

    op: Literal["keep", "add", "remove"]
    step: str


@dataclass(frozen=True)
class Changes:
    """The samples that were added, removed or changed between two versions of a dataset."""

    added: list[SampleId]
    removed: list[SampleId]
    changed: dict[SampleId, list[str]]
    """The names of the fields that differ."""


def _text(value: Any) -> str:
    return json.dumps(whole_numbers(value), sort_keys=True)


def content_hash(samples: Iterable[Sample]) -> str:
    """The SHA-256 of all the samples' fields. The file's format and any order do not count."""
    digests = sorted(hashlib.sha256(_text(sample.to_row()).encode()).digest() for sample in samples)
    return hashlib.sha256(b"".join(digests)).hexdigest()


def diff_samples(old: Iterable[Sample], new: Iterable[Sample]) -> Changes:
    """Compares two versions. Samples are paired by id, and those that share an id in their order."""
    before = dict(_keyed(old))
    added = []
    changed: dict[SampleId, list[str]] = {}
    for key, sample in _keyed(new):
        if (earlier := before.pop(key, None)) is None:
            added.append(sample.id)
        elif earlier != sample or (sample.extra and _text(earlier.extra) != _text(sample.extra)):
            was, now = ({name: _text(v) for name, v in s.to_row().items()} for s in (earlier, sample))
            names = [name for name in was | now if was.get(name) != now.get(name)]
            changed[sample.id] = list(dict.fromkeys([*changed.get(sample.id, ()), *names]))
    return Changes(added, [sample.id for sample in before.values()], changed)


def _keyed(samples: Iterable[Sample]) -> Iterator[tuple[tuple[SampleId, int], Sample]]:
    seen: Counter[SampleId] = Counter()
    for sample in samples:
        seen[sample.id] += 1
        yield (sample.id, seen[sample.id]), sample


def diff_steps(old: Sequence[str], new: Sequence[str]) -> list[Edit]:
    """A shortest diff of two paths, which `difflib` does not promise.

    A step that moves is removed and added.
    """
    common = [[0] * (len(new) + 1) for _ in range(len(old) + 1)]
    for i in reversed(range(len(old))):
        for j in reversed(range(len(new))):
            same = old[i] == new[j]
            common[i][j] = common[i + 1][j + 1] + 1 if same else max(common[i + 1][j], common[i][j + 1])
    edits: list[Edit] = []
    i = j = 0
    while i < len(old) or j < len(new):
        if i < len(old) and j < len(new) and old[i] == new[j]:
            edits.append(Edit("keep", old[i]))
        elif j == len(new) or (i < len(old) and common[i + 1][j] >= common[i][j + 1]):
            edits.append(Edit("remove", old[i]))
        else:
            edits.append(Edit("add", new[j]))
        i += edits[-1].op != "add"
        j += edits[-1].op != "remove"
    return edits
