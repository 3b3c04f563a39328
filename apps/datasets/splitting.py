"""Chooses the split of a new version, so that a sample stays in the part in which it was last published."""

from collections import Counter
from collections.abc import Iterable, Sequence

from apps.datasets.versions import Frozen, parts_by_id
from mineyard.datasets.samples import Query, Sample, SampleId
from mineyard.datasets.splits import PARTS, Part, Split, stratified_split


class EarlierParts:
    """Where each sample and each question was last published. One that a version left out is remembered."""

    def __init__(self, newest_first: Iterable[Frozen]) -> None:
        self._of_id: dict[str, Part | None] = {}
        self._of_question: dict[Query, Part] = {}
        self._trained: set[str] = set()
        for version in newest_first:
            parts = parts_by_id(version.split)
            self._trained |= version.split.ids("train") - self._of_id.keys()
            for sample in version.samples:
                self._of_id.setdefault(str(sample.id), parts.get(str(sample.id)))
            # A split file may have put a question in two parts. It then counts as test data.
            for part in reversed(PARTS):
                for sample in version.part(part):
                    self._of_question.setdefault(sample.query, part)

    def _of(self, sample: Sample) -> Part | None:
        return self._of_id.get(str(sample.id), self._of_question.get(sample.query))

    def dealt_around(self, samples: Sequence[Sample], seed: int, val: float, test: float) -> Split:
        """Only new questions are dealt. One that an edit made of an old sample takes that sample's part."""
        edited = {sample.query: part for sample in samples if (part := self._of_id.get(str(sample.id)))}
        return stratified_split(samples, seed, val, test, edited | self._of_question)

    def carried_over(self, samples: Sequence[Sample], last: Split) -> Split:
        """The split of a file. New questions go to train, so that its val and test stay the user's choice."""
        ids: dict[Part, list[SampleId]] = {part: [] for part in PARTS}
        listed = {part: last.ids(part) for part in PARTS}
        asked = {sample.query: part for sample in samples if (part := self._of(sample))} | self._of_question
        for sample in samples:
            key = str(sample.id)
            part = self._of_id.get(key, asked.get(sample.query, "train"))
            for each in PARTS:
                if each == part or key in listed[each]:
                    ids[each].append(sample.id)
        return Split(seed=last.seed, train=ids["train"], val=ids["val"], test=ids["test"])

    def moves(self, new: Frozen) -> Counter[tuple[Part | None, Part | None]]:
        """How many samples would go from each part to each other. None is no part."""
        parts = parts_by_id(new.split)
        # An id in two parts of a split file is trained on, whatever else it is in.
        newly_trained = new.split.ids("train") - self._trained
        published = (s for s in new.samples if str(s.id) in self._of_id or s.query in self._of_question)
        pairs = (
            (self._of(s), "train" if str(s.id) in newly_trained else parts.get(str(s.id))) for s in published
        )
        return Counter((before, after) for before, after in pairs if before != after)
