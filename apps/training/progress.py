"""What a worker stores of a training. Each write needs the job's lease."""

import logging
from contextlib import suppress

from apps.common.errors import RefusedError
from apps.runs.jobs import lifecycle
from apps.runs.jobs.lifecycle import Lease
from apps.training import checkpoints
from apps.training.models import Checkpoint, Point, Training
from mineyard.learning.checkpoints import CheckpointError, parse_checkpoint
from mineyard.learning.planners.records import PlannerProgress, PlannerResult
from mineyard.learning.results import Progress, TrainingResult

log = logging.getLogger(__name__)


def rewind(lease: Lease, training: Training) -> tuple[int, bytes] | None:
    """The newest checkpoint that still loads, with its timesteps. What lies beyond it is trained anew."""
    content, reached = None, -1
    for row in training.checkpoints.order_by("-timesteps"):
        try:
            content, reached = checkpoints.load(row)[0], row.timesteps
            break
        except CheckpointError as error:
            log.warning("%s goes back to an earlier checkpoint. %s", training, error)
            with lifecycle.writing(lease):
                _drop(row)
    with lifecycle.writing(lease):
        training.points.filter(timesteps__gt=reached).delete()
        _reach(training, max(reached, 0))
    return None if content is None else (reached, content)


def _drop(row: Checkpoint) -> None:
    """One that something rests on only leaves its training, so that an upload can still mend it."""
    Checkpoint.objects.filter(pk=row.pk).update(training=None)
    with suppress(RefusedError):
        checkpoints.delete(row, row.owner)


def store_point(lease: Lease, training: Training, point: Progress | PlannerProgress) -> None:
    """Stores one point of a training's curves."""
    record = point.model_dump(mode="json", exclude={"event"})
    with lifecycle.writing(lease):
        Point.objects.create(training=training, timesteps=point.timesteps, record=record)
        _reach(training, point.timesteps)


def store_checkpoint(lease: Lease, training: Training, content: bytes) -> None:
    """Stores a checkpoint that a training has just written."""
    parsed = parse_checkpoint(content, f"The new checkpoint of training {training.pk}")
    with checkpoints.storing(content, parsed, training.run.owner_id) as row, lifecycle.writing(lease):
        every = training.settings.steps_between_saves
        planned = row.timesteps // every * every
        if planned and not training.checkpoints.filter(timesteps__gte=planned).exists():
            # Reaching a planned save earns its retries back, so that a long training outlives many faults.
            lease.job.failures = 0
            lease.held().update(failures=0)
        row.training = training
        row.save()
        _reach(training, row.timesteps)


def store_result(training: Training, result: TrainingResult | PlannerResult) -> None:
    """Stores a finished training's result. Call it in the transaction that finishes the job."""
    fields: dict[str, object] = {"outcome": result.model_dump(mode="json", exclude={"settings", "curve"})}
    if isinstance(result, TrainingResult):
        fields |= {"success": result.success_rate, "random_success": result.random_success_rate}
    Training.objects.filter(pk=training.pk).update(**fields)


def _reach(training: Training, timesteps: int) -> None:
    Training.objects.filter(pk=training.pk).update(timesteps=timesteps)
