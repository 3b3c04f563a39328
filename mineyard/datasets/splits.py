"""Seeded splits. Samples that ask the same question stay together, so none leaks."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

from pydantic import Field, StrictInt, StrictStr

from mineyard._util.decoding import decode
from mineyard._util.jsonfiles import MIB, FileError, at, parse_json, quote, read_bytes, whole_numbers
from mineyard._util.records import Record
from mineyard._util.validation import refuse_newer, validate, without_null_fields
from mineyard.datasets.samples import Query, Sample, SampleId
from mineyard.errors import InputError

MAX_SPLIT_BYTES = 32 * MIB
MAX_FOLDS = 20
Part = Literal["train", "val", "test"]
PARTS: tuple[Part, ...] = ("train", "val", "test")
_OTHER_NAMES = {"validation": "val", "valid": "val", "dev": "val"}


class Split(Record):
    """The ids of the samples for training, validation and testing."""

    format_version: Literal[1] = 1
    seed: int | None = None
    train: list[StrictInt | StrictStr] = Field(default_factory=list)
    val: list[StrictInt | StrictStr] = Field(default_factory=list)
    test: list[StrictInt | StrictStr] = Field(default_factory=list)

    def ids(self, part: Part) -> set[str]:
        """As text, since 7 and "7" name one sample."""
        return set(map(str, getattr(self, part)))

    def part(self, samples: Sequence[Sample], part: Part) -> list[Sample]:
        wanted = self.ids(part)
        return [sample for sample in samples if str(sample.id) in wanted]


def make_split(samples: Sequence[Sample], seed: int = 0, val: float = 0.1, test: float = 0.1) -> Split:
    """Splits samples by a hash of each question. `val` and `test` are the shares of those parts.

    A question's part follows from it and the seed alone, so no other sample can move it. The shares are
    therefore chances, which a small dataset meets only roughly.
    """
    _check_shares(val, test)
    ids: dict[Part, list[SampleId]] = {part: [] for part in PARTS}
    for sample in samples:
        draw = int.from_bytes(_hash(sample.query, seed)[:6]) / 2**48
        # From opposite ends, so that changing one share moves nothing between val and test.
        ids["test" if draw < test else "val" if draw >= 1 - val else "train"].append(sample.id)
    return Split(seed=seed, train=ids["train"], val=ids["val"], test=ids["test"])


def _check_shares(val: float, test: float) -> None:
    if not (val >= 0 and test >= 0 and val + test < 1):
        raise InputError("The shares of val and test may not be negative, and must leave some for train.")


def _hash(query: Query, seed: int) -> bytes:
    """The same in every version of Python, and whatever the order of the samples."""
    return hashlib.sha256(repr((seed, *query._replace(health=float(query.health)))).encode()).digest()


def stratified_split(
    samples: Sequence[Sample],
    seed: int = 0,
    val: float = 0.1,
    test: float = 0.1,
    kept: Mapping[Query, Part] | None = None,
) -> Split:
    """Splits samples so that each task meets the shares `val` and `test`.

    The questions of `kept` stay in their parts, and any other may move.
    """
    _check_shares(val, test)
    dealt = {query: PARTS.index(part) for query, part in (kept or {}).items()}
    hands = _deal(samples, [1 - val - test, val, test], seed, dealt)
    train, validation, held_out = ([sample.id for sample in hand] for hand in hands)
    return Split(seed=seed, train=train, val=validation, test=held_out)


def fold_parts(samples: Sequence[Sample], folds: int, seed: int = 0) -> list[list[Sample]]:
    """Divides samples into folds for cross-validation.

    Each sample is in one. A fold is empty only where there are fewer questions than folds.
    """
    if not 2 <= folds <= MAX_FOLDS:
        raise InputError(f"Cross-validation takes 2 to {MAX_FOLDS} folds, not {folds}.")
    return _deal(samples, [1 / folds] * folds, seed, {})


def _deal(
    samples: Sequence[Sample], shares: Sequence[float], seed: int, dealt: Mapping[Query, int]
) -> list[list[Sample]]:
    """Task by task, each question not yet dealt goes to the hand that is furthest below its share."""
    queries = [sample.query for sample in samples]
    sizes = Counter(queries)

    def lot(query: Query) -> tuple[str, bool, bytes]:
        return query.task, query not in dealt, _hash(query, seed)

    hand_of = dict(dealt)
    owed = [0.0] * len(shares)
    for query in sorted(sizes, key=lot):
        owed = [before + share * sizes[query] for before, share in zip(owed, shares, strict=True)]
        if query not in dealt:
            hand_of[query] = max(range(len(shares)), key=lambda n: (shares[n] > 0, round(owed[n], 6)))
        owed[hand_of[query]] -= sizes[query]
    hands = defaultdict(list)
    for sample, query in zip(samples, queries, strict=True):
        hands[hand_of[query]].append(sample)
    return [hands[hand] for hand in range(len(shares))]


def read_split(path: Path, samples: Sequence[Sample]) -> Split:
    """Reads a split of these samples from a JSON file."""
    return parse_split(read_bytes(path, MAX_SPLIT_BYTES), str(path), samples)


def parse_split(content: bytes, source: str, samples: Sequence[Sample]) -> Split:
    """Parses a split of these samples from JSON.

    Refuses an id that no sample has. An id in two parts is a leak, which checking reports.
    """
    data = parse_json(decode(content, source).text, source, max_bytes=MAX_SPLIT_BYTES, max_depth=3)
    refuse_newer(data, source, supported=1)
    if isinstance(data, dict):
        names = [_OTHER_NAMES.get(key.strip().lower(), key.strip().lower()) for key in data]
        if len(set(names)) < len(names):
            raise FileError(source, ["A part is given twice, under two names."])
        data = dict(zip(names, whole_numbers(data).values(), strict=True))
        for part in PARTS:
            for index, id_ in enumerate(data[part] if isinstance(data.get(part), list) else ()):
                if type(id_) not in (int, str):
                    raise FileError(source, [at([part, index], f"Expected an id, not {quote(id_)}.")])
    split = validate(Split, without_null_fields(data, Split), source)
    known = {str(sample.id) for sample in samples}
    for part in PARTS:
        if strangers := [id_ for id_ in getattr(split, part) if str(id_) not in known]:
            more = f", nor {len(strangers) - 1:,} more of this part" if len(strangers) > 1 else ""
            raise FileError(source, [at([part], f"The dataset has no id {quote(strangers[0])}{more}.")])
    return split
