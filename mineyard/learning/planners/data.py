"""The rows that a planner learns from: a dataset's samples, or stored episodes."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from mineyard._util.jsonfiles import quote
from mineyard.agents.hybrid import goal_name
from mineyard.core.trace import Trace
from mineyard.datasets.files import write_dataset
from mineyard.datasets.rows import parse_sample
from mineyard.datasets.samples import RETURN, Query, Sample
from mineyard.datasets.splits import Split, stratified_split
from mineyard.datasets.traces import plan_of
from mineyard.errors import InputError
from mineyard.learning.planners.records import DataSummary
from mineyard.learning.planners.settings import MAX_PLAN_LENGTH
from mineyard.skills.table import SKILLS, unknown_skill

MAX_ROWS = 200_000
_FILES = ("train.jsonl", "val.jsonl")
_UNFINISHED = ("running", "cancelled", "error")


@dataclass(frozen=True)
class TrainingData:
    """The samples that a planner is trained and validated on."""

    train: Sequence[Sample]
    val: Sequence[Sample] = ()
    """Only watched: nothing is learnt from them, and no checkpoint is chosen by them."""

    def __post_init__(self) -> None:
        if not 1 <= len(self.train) <= MAX_ROWS:
            raise InputError(f"A planner learns from 1 to {MAX_ROWS:,} rows, not {len(self.train):,}.")
        for sample in (*self.train, *self.val):
            if flaw := _flaw(sample):
                raise InputError(f"Sample {quote(sample.id)}: {flaw}")

    @classmethod
    def read(cls, folder: Path) -> "TrainingData":
        """What `write` wrote. A published version may have extra fields that an import would now refuse."""
        files = (folder / name for name in _FILES)
        parts = (file.read_bytes().splitlines() if file.exists() else () for file in files)
        return cls(*([parse_sample(json.loads(line)) for line in lines] for lines in parts))

    def write(self, folder: Path) -> None:
        for name, samples in zip(_FILES, (self.train, self.val), strict=True):
            if samples:
                write_dataset(samples, folder / name)

    @cached_property
    def summary(self) -> DataSummary:
        rows = [(sample.fingerprint, sample.extra.get(RETURN)) for sample in self.train]
        return DataSummary(
            digest=hashlib.sha256(repr(rows).encode()).hexdigest()[:16],
            train=len(self.train),
            val=len(self.val),
            tasks=sorted({sample.query.task for sample in self.train})[:1000],
        )

    @property
    def has_returns(self) -> bool:
        return any(sample.extra.get(RETURN) is not None for sample in self.train)


def _flaw(sample: Sample) -> str | None:
    if unknown := [step for step in sample.plan if step not in SKILLS]:
        return f"{unknown_skill(unknown[0])} `mineyard dataset check` lists every such step."
    query = sample.query
    if (
        max(map(len, (query.task, query.biome, query.time_of_day, *query.structures, *dict(query.inventory))))
        > 64
    ):
        return "It has a name of more than 64 characters."
    given = sample.extra.get(RETURN)
    if given is not None and not (isinstance(given, int | float) and 0 <= given <= 1):
        return f"Its {RETURN} is a number from 0 to 1, not {quote(given)}."
    return None


def from_dataset(samples: Sequence[Sample], split: Split | None) -> TrainingData:
    """Makes training data of a dataset's samples. Without a split, a tenth of the rows is for validation."""
    repeated = [id_ for id_, count in Counter(str(sample.id) for sample in samples).items() if count > 1]
    if repeated:
        raise InputError(f"Several samples have the id {quote(repeated[0])}, so they cannot be split.")
    split = split or stratified_split(samples, test=0)
    for one, other in (("train", "test"), ("val", "test"), ("train", "val")):
        if both := sorted(split.ids(one) & split.ids(other)):  # type: ignore[arg-type]
            raise InputError(f"The split has the id {quote(both[0])} in {one} and in {other}.")
    return TrainingData(split.part(samples, "train"), split.part(samples, "val"))


def from_episodes(traces: Iterable[Trace]) -> TrainingData:
    """Makes training data of stored episodes. Every tenth is for validation.

    Those of tools, and those that did not end, are left out.
    """
    usable = (t for t in traces if t.provenance.actions == "skills" and t.ended_reason not in _UNFINISHED)
    parts: tuple[list[Sample], list[Sample]] = [], []
    for number, trace in enumerate(usable, 1):
        parts[number % 10 == 0].extend(_samples_of(trace, number))
    if not parts[0]:
        raise InputError("No episode to learn from: it takes one that was played with skills to its end.")
    return TrainingData(parts[0], [sample for sample in parts[1] if sample.extra[RETURN]])


def _samples_of(trace: Trace, number: int) -> Iterator[Sample]:
    """From each step on, what the agent went on to do. Its return is 1 if it won."""
    goal, won = goal_name(trace.task), trace.ended_reason == "success"
    for start, step in enumerate(trace.steps):
        plan = plan_of(trace.steps[start:])
        if step.outcome.ok and 0 < len(plan) <= MAX_PLAN_LENGTH:
            query = Query.observed(goal, step.observation)
            yield Sample.answering(query, plan, id=f"{number}.{step.number}", extra={RETURN: int(won)})
