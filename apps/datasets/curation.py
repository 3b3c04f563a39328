"""Changes samples, keeps their history, and never overwrites what the curator has not seen.

A page or a client names the revision of the dataset that it showed. A sample that was changed or added after
that is left alone, and reported.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from django.contrib.auth.models import User
from django.db.models import F, QuerySet

from apps.common.errors import RefusedError
from apps.datasets import columns, models, selectors
from apps.datasets.models import Change, Dataset, Review
from apps.datasets.writing import chunks, next_revision
from mineyard._util.jsonfiles import FileError, quote
from mineyard.datasets.mapping import map_steps
from mineyard.datasets.rows import field_named, parse_sample
from mineyard.datasets.samples import REASONING_OUTDATED, Sample
from mineyard.planning.findings import CHECKER_VERSION, why_invalid
from mineyard.skills.table import find_skill, unknown_skill

Seen = Mapping[int, int]
"""For each dataset, the revision that the curator looked at."""
Columns = dict[str, Any]
Rows = QuerySet[models.Sample]

FIXED_FIELDS = ("id", "source")


class ConflictError(RefusedError):
    """Someone else changed the sample first."""


@dataclass
class Outcome:
    """What came of one change to many samples."""

    changed: int = 0
    unchanged: int = 0
    conflicts: list[str] = field(default_factory=list)
    """The ids of the samples that were left alone."""
    invalid: dict[str, str] = field(default_factory=dict)
    """By id, why a sample could not be saved as approved."""


@dataclass(frozen=True)
class Proposal:
    """A repair that is offered for a sample, and its chance of working."""

    sample: Sample
    works: float
    fields: list[list[Any]]
    """The change of its path, as `differences` gives it."""

    @property
    def outdates_reasoning(self) -> bool:
        return REASONING_OUTDATED in self.sample.extra


def revisions() -> dict[int, int]:
    """Each dataset's present revision, by id. Read it before the samples that are shown with it."""
    return dict(Dataset.objects.filter(ready=True).values_list("pk", "revision"))


def edited(sample: Sample, fields: Mapping[str, Any]) -> Sample:
    """A copy of the sample with these fields changed. None removes a field, and the others stay."""
    before, fields = sample.to_row(), {field_named(name) or name: value for name, value in fields.items()}
    for name in FIXED_FIELDS:
        if fields.get(name, before.get(name)) != before.get(name):
            raise RefusedError(name, f"A sample's {name} cannot be edited.")
    row = {name: value for name, value in (before | {**fields}).items() if fields.get(name, 0) is not None}
    if row.get("reasoning_text") != sample.reasoning_text:
        row.pop(REASONING_OUTDATED, None)
    after = parsed(row)
    return sample if after == sample else after.marked("edited")


def parsed(row: dict[str, Any]) -> Sample:
    """Makes a sample of a row's fields. Raises `RefusedError`."""
    try:
        return parse_sample(row)
    except FileError as error:
        raise RefusedError(None, *error.problems) from None


def edit(
    user: User, row: models.Sample, revision: int, fields: Mapping[str, Any], review: str | None
) -> bool:
    """Changes one sample's fields or review, and tells whether anything changed.

    It raises `ConflictError` if the sample has changed since `revision`.
    """

    def revise(now: models.Sample) -> Columns:
        verdict = {"review": review} if review else {}
        before = columns.sample_in(now)
        after = edited(before, fields)
        if after.reasoning_text == before.reasoning_text and _takes_repair(before, after):
            after = after.with_outdated_reasoning()
        return _rewritten(now, after) | verdict

    return _apply_to_one(user, "edited" if fields else review or "", row, revision, revise)


def _takes_repair(before: Sample, after: Sample) -> bool:
    """The editor's "Use this repair" arrives as an edit of the path."""
    if after.plan == before.plan:
        return False
    proposal = proposal_for(replace(after, reasoning_path=before.reasoning_path))
    return proposal is not None and proposal.sample.plan == after.plan


def set_review(user: User, rows: Rows, seen: Seen, review: Review) -> Outcome:
    """Sets the review status of those rows that have not changed since `seen`."""
    return _apply(user, review.value, rows, seen, lambda row: {"review": review.value})


def proposal_for(sample: Sample) -> Proposal | None:
    """The repair to offer for a sample. None if it works already, or cannot be repaired."""
    from mineyard.planning.repair import propose_repair

    if (repair := propose_repair(sample)) is None:
        return None
    paths = [list(sample.reasoning_path), list(repair.sample.reasoning_path)]
    return Proposal(repair.sample, repair.chance, [["reasoning_path", *paths]])


def _repaired(row: models.Sample) -> Columns:
    proposal = proposal_for(columns.sample_in(row))
    return _rewritten(row, proposal.sample) if proposal else {}


def accept_repair(user: User, row: models.Sample, revision: int) -> bool:
    """Applies one sample's repair, unless the sample has changed since `revision`."""
    return _apply_to_one(user, "repaired", row, revision, _repaired)


def accept_repairs(user: User, rows: Rows, seen: Seen) -> Outcome:
    """Applies the repairs of those rows that have not changed since `seen`.

    A sample's repair is always the same, so these are the ones that were shown.
    """
    return _apply(user, "repaired", rows, seen, _repaired)


def refuse_repairs(user: User, rows: Rows, seen: Seen) -> Outcome:
    """Records that the repairs of these rows were refused."""
    return _apply(user, "refused a repair", rows, seen, lambda row: {"repair_refused": True})


def map_unknown(user: User, rows: Rows, seen: Seen, mapping: Mapping[str, Sequence[str]]) -> Outcome:
    """Replaces unknown step names in these rows.

    Each name becomes the skills that are given for it. With none, its steps are dropped.
    """
    skills: dict[str, list[str]] = {name: [] for name in mapping}
    for name, targets in mapping.items():
        if find_skill(name):
            raise RefusedError("mapping", f"{quote(name)} is a skill already.")
        for target in targets:
            if (skill := find_skill(target)) is None:
                raise RefusedError("mapping", f"For {quote(name)}: {unknown_skill(target)}")
            skills[name].append(skill.name)

    def mapped(row: models.Sample) -> Sample:
        try:
            return map_steps(columns.sample_in(row), skills)
        except FileError as error:
            raise RefusedError("mapping", str(error)) from None

    rows = selectors.with_finding(rows, selectors.UNKNOWN_STEP)
    # A mapping that one sample cannot take changes none.
    for row in rows.iterator():
        mapped(row)
    return _apply(user, "mapped steps", rows, seen, lambda row: _rewritten(row, mapped(row)))


def recheck_outdated() -> None:
    """Checks again the samples that an older checker judged, as after an upgrade.

    It changes findings and no sample, so it needs no history and meets no conflict.
    """
    for dataset in Dataset.objects.exclude(checker=CHECKER_VERSION):
        rows = models.Sample.with_staged.filter(dataset=dataset)
        for chunk in chunks(list(rows.values_list("pk", flat=True))):
            samples = [(row, columns.sample_in(row)) for row in rows.filter(pk__in=chunk)]
            found = [(row, columns.columns_of(sample, columns.check(sample))) for row, sample in samples]
            with next_revision(dataset.pk):
                for row, new in found:
                    if differing := _differing(row, new):
                        rows.filter(pk=row.pk, revision=row.revision).update(**differing)
        Dataset.objects.filter(pk=dataset.pk).update(checker=CHECKER_VERSION)


def _rewritten(row: models.Sample, sample: Sample) -> Columns:
    if columns.content_of(sample) == row.content:
        return {}
    return columns.columns_of(sample, columns.check(sample)) | {"repair_refused": False}


def _differing(row: models.Sample, new: Columns) -> Columns:
    return {name: value for name, value in new.items() if getattr(row, name) != value}


def _apply_to_one(
    user: User, action: str, row: models.Sample, revision: int, revise: Callable[[models.Sample], Columns]
) -> bool:
    # Whoever names one sample has seen that it was added.
    seen = {row.dataset_id: max(revision, row.batch.revision or 0)}
    outcome = _apply(user, action, models.Sample.objects.filter(pk=row.pk), seen, revise)
    if outcome.conflicts:
        last = row.changes.first()
        raise ConflictError(
            None, f"{last.author if last else 'Someone'} changed this sample in the meantime."
        )
    if cause := outcome.invalid.get(row.key):
        raise columns.refusal_to_approve(cause)
    return bool(outcome.changed)


def _apply(
    user: User, action: str, rows: Rows, seen: Seen, revise: Callable[[models.Sample], Columns]
) -> Outcome:
    outcome, everything = Outcome(), models.Sample.with_staged.annotate(added=F("batch__revision"))
    chosen: dict[int, list[int]] = defaultdict(list)
    for dataset_id, pk in rows.order_by("pk").values_list("dataset", "pk"):
        chosen[dataset_id].append(pk)
    for dataset_id, pks in chosen.items():
        for chunk in chunks(pks):
            planned: list[tuple[models.Sample, Columns]] = []
            for row in everything.filter(pk__in=chunk):
                if max(row.revision, row.added or 0) > seen.get(dataset_id, -1):
                    outcome.conflicts.append(row.key)
                elif not (differing := _differing(row, revise(row))):
                    outcome.unchanged += 1
                elif cause := _why_not_approved(row, differing):
                    outcome.invalid[row.key] = cause
                else:
                    planned.append((row, differing))
            if planned:
                _store(user, action, dataset_id, planned, outcome)
    return outcome


def _why_not_approved(row: models.Sample, new: Columns) -> str | None:
    """None unless this change would leave an invalid sample approved."""
    if new.get("review", row.review) != Review.APPROVED or new.keys().isdisjoint(("review", "content")):
        return None
    return why_invalid(columns.sample_in(models.Sample(content=new.get("content", row.content))))


def _store(
    user: User, action: str, dataset_id: int, planned: list[tuple[models.Sample, Columns]], outcome: Outcome
) -> None:
    rows = models.Sample.with_staged
    history = {row.pk: _changed_fields(row, new) for row, new in planned}
    with next_revision(dataset_id) as revision:
        now = dict(rows.filter(pk__in=history).values_list("pk", "revision"))
        alike: dict[tuple[tuple[str, Any], ...], list[int]] = defaultdict(list)
        for row, new in planned:
            if now.get(row.pk) == row.revision:
                alike[tuple(new.items())].append(row.pk)
            else:
                outcome.conflicts.append(row.key)
                del history[row.pk]
        for values, pks in alike.items():
            rows.filter(pk__in=pks).update(revision=revision, **dict(values))
        Change.objects.bulk_create(
            Change(sample_id=pk, author=user, action=action, revision=revision, fields=fields)
            for pk, fields in history.items()
        )
    outcome.changed += len(history)


def _changed_fields(row: models.Sample, new: Columns) -> list[list[Any]]:
    changed = [["review", row.review, new["review"]]] if "review" in new else []
    if "content" in new:
        changed += differences(row.record, models.Sample(content=new["content"]).record)
    return changed


def differences(before: Mapping[str, Any], after: Mapping[str, Any]) -> list[list[Any]]:
    """The name, the old value and the new value of each field that differs."""
    names = dict.fromkeys([*before, *after])
    return [
        [name, before.get(name), after.get(name)] for name in names if before.get(name) != after.get(name)
    ]
