"""Queues the runs that work on a dataset version, for the forms and the API alike."""

import itertools
from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from apps.common.errors import RefusedError, refusal_of_file
from apps.datasets import versions
from apps.datasets.models import Version
from apps.planning.models import AnswerFile, Augmentation, Evaluation, Part
from apps.runs import catalog, keys
from apps.runs.jobs import lifecycle
from apps.runs.models import Agent, Job, Run, Status
from apps.runs.queue.queueing import check_prices, take_turn
from apps.training import planners as learned
from mineyard._util.jsonfiles import FileError, storable
from mineyard.datasets.formats import MAX_BYTES
from mineyard.errors import InputError
from mineyard.planning.answers import parse_answers
from mineyard.planning.planners.specs import PLANNERS, check_planner_spec, is_fitted
from mineyard.providers.specs import is_model

PLANS, ANSWERS, AUGMENTATION = "plans", "answers", "augmentation"
LEARNED = "planner:"
MAX_PLANNERS = 20
MAX_REQUESTS = 10_000
"""To language models, in one run."""
MAX_QUEUED = 500


@transaction.atomic
def queue_plans(
    owner: User,
    dataset: str,
    planners: Sequence[str],
    part: str = Part.TEST,
    context: Sequence[bool] = (True,),
    free_text: Sequence[bool] = (False,),
    **caps: float | None,
) -> Run:
    """Queues an evaluation of each planner on a part of a dataset version.

    A language model is evaluated once in each combination of `context` and `free_text`.
    """
    version, planners = versions.find(dataset), list(dict.fromkeys(planners))
    size = version.size if part == Part.ALL else version.split_sizes[part]
    if not size:
        raise RefusedError("part", f"The {part} part of {version} is empty.")
    if not 1 <= len(planners) <= MAX_PLANNERS:
        raise RefusedError("planners", f"A run holds 1 to {MAX_PLANNERS} planners.")
    models = {spec: agent for spec in planners if (agent := _model_of(spec, version, part))}
    context, free_text = list(dict.fromkeys(context)), list(dict.fromkeys(free_text))
    conditions = list(itertools.product(context, free_text))
    _check_requests("planners", len(models) * len(conditions) * size)
    asked = {"planners": planners, "part": str(part), "context": context, "free_text": free_text}
    run = _create(owner, PLANS, version, asked | caps, list(models.values()))
    for spec in planners:
        # Only the trainers' machines are sure to have torch.
        queue = Job.Queue.TRAINING if spec.startswith(LEARNED) else Job.Queue.EMBEDDED
        for told, free in conditions if spec in models else [(None, None)]:
            [job] = lifecycle.enqueue(run, PLANS, 1, queue)
            Evaluation.objects.create(
                run=run,
                job=job,
                version=version,
                part=part,
                planner=spec,
                context=told,
                free_text=free,
                condition=_in_words(told, free),
                size=size,
            )
    return run


def _in_words(context: bool | None, free_text: bool | None) -> str:
    if context is None:
        return ""
    return f"{'with' if context else 'without'} context, {'free text' if free_text else 'skills'}"


def _model_of(spec: str, version: Version, part: str) -> Agent | None:
    """Checks the spec. None unless it is a language model."""
    if spec.startswith(LEARNED):
        learned.find(spec, "planners")
    elif is_model(spec) or (not PLANNERS.find(spec) and Agent.objects.filter(spec=spec).exists()):
        return _language_model(spec, "planners")
    else:
        try:
            check_planner_spec(spec, allow_local=False)
        except InputError as error:
            raise RefusedError("planners", str(error)) from None
        if is_fitted(spec) and part != Part.ALL and not version.split_sizes["train"]:
            raise RefusedError(
                "planners", f"{spec} learns from the train part, and that of {version} is empty."
            )
    return None


def _language_model(name: str, field: str) -> Agent:
    try:
        [agent] = catalog.playable_agents([name])
    except RefusedError as error:
        raise RefusedError(field, *error.problems) from None
    if not agent.is_model:
        raise RefusedError(field, f"The agent {name} is not a language model.")
    return agent


@transaction.atomic
def queue_augmentation(owner: User, dataset: str, model: str, count: int, seed: int = 0, **caps: Any) -> Run:
    """Queues a run that asks a model for `count` new samples.

    The examples are from the version's train part. The new samples go to its dataset, and are held.
    """
    version = versions.find(dataset)
    if not version.split_sizes["train"]:
        raise RefusedError(
            "dataset", f"The examples come from the train part, and that of {version} is empty."
        )
    _check_requests("count", count)
    asked = {"model": model, "count": count, "seed": seed} | caps
    run = _create(owner, AUGMENTATION, version, asked, [_language_model(model, "model")])
    Augmentation.objects.create(run=run, version=version)
    lifecycle.enqueue(run, AUGMENTATION, 1)
    return run


def queue_answers(owner: User, dataset: str, file: "UploadedFile[bytes]", encoding: str = "") -> Run:
    """Checks and stores a file of recorded answers, and queues their scoring."""
    version, name = versions.find(dataset), storable(file.name or "The file", 200)
    content = file.read(MAX_BYTES + 1)
    try:
        answers = parse_answers(content, name, encoding)
    except FileError as error:
        raise refusal_of_file("file", error) from None
    answer_file = AnswerFile(version=version)
    answer_file.file.save("answers.jsonl", ContentFile(content), save=False)
    try:
        with transaction.atomic():
            asked = {"file": name, "answers": len(answers), "encoding": encoding or None}
            answer_file.run = _create(owner, ANSWERS, version, asked, [])
            answer_file.save()
            lifecycle.enqueue(answer_file.run, ANSWERS, 1)
    except BaseException:
        answer_file.file.delete(save=False)
        raise
    return answer_file.run


def _check_requests(field: str, requests: int) -> None:
    if requests > MAX_REQUESTS:
        cause = f"A run may ask language models {MAX_REQUESTS:,} times, and this would ask {requests:,}."
        raise RefusedError(field, cause)


def _create(owner: User, kind: str, version: Version, asked: dict[str, Any], models: list[Agent]) -> Run:
    check_prices(models, asked.get("cost_cap"))
    take_turn(owner)
    waiting = Job.objects.filter(
        run__owner=owner, status=Status.QUEUED, kind__in=(PLANS, ANSWERS, AUGMENTATION)
    )
    if waiting.count() >= MAX_QUEUED:
        raise RefusedError(None, f"You have {MAX_QUEUED} jobs on datasets queued. Let some end first.")
    return Run.objects.create(
        owner=owner,
        kind=kind,
        parameters={"dataset": str(version)}
        | {name: value for name, value in asked.items() if value is not None},
        lineup={agent.spec: agent.configuration for agent in models},
        keys=keys.checked_uses(owner, models),
    )
