"""The jobs on dataset versions: evaluating a planner, scoring recorded answers, and augmenting."""

from collections.abc import Callable
from typing import Any

from django.db.models import F

from apps.datasets import imports, versions
from apps.datasets.models import Review
from apps.datasets.writing import CHUNK
from apps.planning.models import AnswerFile, Augmentation, Evaluation, Part, Result
from apps.planning.queueing import ANSWERS, AUGMENTATION, LEARNED, PLANS
from apps.runs.jobs import lifecycle
from apps.runs.jobs.lifecycle import Lease, LeaseLostError
from apps.runs.results.charges import charge
from apps.training import planners as learned
from mineyard._util.jsonfiles import storable
from mineyard.core.request_log import RequestLog
from mineyard.datasets.samples import Sample
from mineyard.errors import InputError
from mineyard.planning import metrics
from mineyard.planning.answers import parse_answers, score_answers
from mineyard.planning.findings import CHECKER_VERSION
from mineyard.planning.planners import make_planner
from mineyard.planning.planners.specs import is_fitted
from mineyard.providers.settings import ModelSettings
from workers import training
from workers.recorder import EpisodeRecorder
from workers.registry import job_handlers

Lost = Callable[[], bool]
MAX_FLAW_LENGTH = 300
MAX_FLAWS = 200


class _Spending:
    """A run's language model, as it was when the run was queued, held to the run's caps."""

    def __init__(self, lease: Lease, lost: Lost, name: str) -> None:
        queued = lease.job.run.lineup[name]
        self.name, self.spec, self.settings = (
            name,
            queued["model"],
            ModelSettings.model_validate(queued["settings"]),
        )
        self._recorder = EpisodeRecorder(lease, lost)
        self.requests = RequestLog(
            self._recorder.cancelled, lambda usage, _: charge(lease.job.run, name, usage)
        )

    def check_may_ask(self) -> None:
        self._recorder.check_caps(self.name, self.requests)
        if self._recorder.cancelled():
            raise LeaseLostError


@job_handlers.register(PLANS)
def evaluate_planner(lease: Lease, lost: Lost) -> Callable[[], None]:
    """The handler that evaluates one planner. Returns the function that stores the result."""
    row = Evaluation.objects.get(job=lease.job)
    frozen = versions.load(row.version)
    samples = (
        frozen.samples if row.part == Part.ALL else frozen.part("val" if row.part == Part.VAL else "test")
    )
    if row.context is None:
        outcome = _computed(lease, lost, row, samples, frozen.part("train"))
        _store_results(lease, row, outcome.results)
    else:
        outcome = _asked(lease, _Spending(lease, lost, row.planner), row, samples)
    return _finisher([(row, outcome)])


def _computed(
    lease: Lease, lost: Lost, row: Evaluation, samples: list[Sample], train: list[Sample]
) -> metrics.Evaluation:
    from mineyard.planning.evaluation import cross_validate, evaluate

    done = 0

    def count(_: metrics.Result) -> None:
        nonlocal done
        done += 1
        if lost():
            raise LeaseLostError
        if done % max(10, len(samples) // 100) == 0:
            with lifecycle.writing(lease):
                Evaluation.objects.filter(pk=row.pk).update(done=done)

    if row.planner.startswith(LEARNED):
        return evaluate(training.stored_planner(learned.find(row.planner)), samples, on_result=count)
    if row.part == Part.ALL and is_fitted(row.planner):
        return cross_validate(make_planner(row.planner, train=samples), samples, on_result=count)
    return evaluate(make_planner(row.planner, train=train, allow_local=False), samples, on_result=count)


def _asked(lease: Lease, model: _Spending, row: Evaluation, samples: list[Sample]) -> metrics.Evaluation:
    """It goes on after the answers that an earlier attempt stored."""
    from mineyard.planning.evaluation import score_sample

    told, free = bool(row.context), bool(row.free_text)
    planner = make_planner(model.spec, settings=model.settings, context=told, free_text=free)
    results = [metrics.Result.model_validate(result.record) for result in row.results.all()]
    for sample in samples[len(results) :]:
        model.check_may_ask()
        with model.requests.active():
            results.append(result := score_sample(planner, sample))
        with lifecycle.writing(lease):
            Result.objects.create(evaluation=row, number=len(results), record=result.model_dump(mode="json"))
            Evaluation.objects.filter(pk=row.pk).update(done=len(results))
    return metrics.Evaluation(planner=planner.name, settings=planner.settings, results=results)


@job_handlers.register(ANSWERS)
def score_answer_file(lease: Lease, lost: Lost) -> Callable[[], None]:
    """The handler that scores a file of recorded answers. Returns the function that stores them."""
    answer_file = AnswerFile.objects.get(run=lease.job.run)
    try:
        with answer_file.file.open("rb") as file:
            asked = answer_file.run.parameters
            answers = parse_answers(file.read(), asked["file"], asked.get("encoding"))
    except FileNotFoundError:
        raise InputError("The file of answers is missing from the storage.") from None
    outcomes = score_answers(answers, versions.load(answer_file.version).samples)
    with lifecycle.writing(lease):
        lease.job.evaluations.all().delete()
        rows = Evaluation.objects.bulk_create(
            Evaluation(run=answer_file.run, job=lease.job, version=answer_file.version, **_recorded(outcome))
            for outcome in outcomes
        )
    for row, outcome in zip(rows, outcomes, strict=True):
        _store_results(lease, row, outcome.results)
    return _finisher(list(zip(rows, outcomes, strict=True)))


def _recorded(outcome: metrics.Evaluation) -> dict[str, Any]:
    return {
        "planner": outcome.planner,
        "condition": outcome.settings["condition"],
        "size": len(outcome.results),
    }


def _store_results(lease: Lease, row: Evaluation, results: list[metrics.Result]) -> None:
    """In place of those of an earlier attempt."""
    for start in range(0, len(results), CHUNK):
        rows = [
            Result(evaluation=row, number=number, record=result.model_dump(mode="json"))
            for number, result in enumerate(results[start : start + CHUNK], start + 1)
        ]
        with lifecycle.writing(lease):
            row.results.filter(number__range=(start + 1, start + CHUNK)).delete()
            Result.objects.bulk_create(rows)


def _finisher(outcomes: list[tuple[Evaluation, metrics.Evaluation]]) -> Callable[[], None]:
    figures = {row.pk: _figures(outcome) for row, outcome in outcomes}

    def store() -> None:
        for pk, fields in figures.items():
            Evaluation.objects.filter(pk=pk).update(done=F("size"), checker=CHECKER_VERSION, **fields)

    return store


def _figures(outcome: metrics.Evaluation) -> dict[str, Any]:
    return {
        "settings": outcome.settings,
        "seen": outcome.seen,
        "metrics": outcome.summary.model_dump(),
        "intervals": outcome.intervals,
        "breakdown": {
            grouping: {name: figures.model_dump() for name, figures in outcome.by(grouping).items()}
            for grouping in metrics.GROUPINGS
        },
    }


@job_handlers.register(AUGMENTATION)
def augment_dataset(lease: Lease, lost: Lost) -> Callable[[], None]:
    """The handler that has a language model write samples.

    Each sample is added as it comes, so a cancel or a second attempt loses and repeats none.
    """
    from mineyard.planning.augmentation import augment

    run = lease.job.run
    made, model = Augmentation.objects.get(run=run), _Spending(lease, lost, run.parameters["model"])
    count, examples = run.parameters["count"], versions.load(made.version).part("train")
    seed = run.parameters["seed"]
    drafts = augment(
        model.spec, examples, count - made.asked, settings=model.settings, seed=seed + made.asked
    )
    with model.requests.active():
        for draft in drafts:
            made.asked += 1
            with lifecycle.writing(lease):
                if draft.sample and draft.verdict:
                    checked = [(draft.sample, draft.verdict)]
                    imports.add(run.owner, made.version.dataset, checked, f"run {run.pk}", Review.HELD)
                    made.added += 1
                    made.executable += draft.verdict.chance > 0
                elif len(made.flaws) < MAX_FLAWS:
                    made.flaws.append([made.asked, storable(draft.flaw or "", MAX_FLAW_LENGTH)])
                made.save()
            if made.asked < count:
                model.check_may_ask()
    return lambda: None
