"""The files that pages and the API hand out."""

import io
import zipfile

from django.http import HttpResponse

from apps.common.downloads import attachment
from apps.common.errors import RefusedError
from apps.runs.models import Run
from apps.training import checkpoints, selectors
from apps.training.models import Checkpoint, Training
from apps.training.queueing import missing_extra
from mineyard.learning.checkpoints import SUFFIX


def checkpoint_file(row: Checkpoint) -> HttpResponse:
    """A download of a checkpoint's file."""
    return attachment(row.label + SUFFIX, checkpoints.verified(row), "application/octet-stream")


def tensorboard_files(run: Run) -> HttpResponse:
    """A download of a run's curves as TensorBoard files, with a folder for each training.

    They are written from the stored points, and so equal the pages' curves.
    """
    if advice := missing_extra():
        raise RefusedError(None, advice)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for training in selectors.trainings().filter(run=run).prefetch_related("points"):
            folder = f"run-{run.pk}/{training.condition}/seed-{training.options['seed']}"
            archive.writestr(f"{folder}/events.out.tfevents.mineyard", _events(training))
    return attachment(f"run-{run.pk}-tensorboard.zip", content.getvalue(), "application/zip")


def _events(training: Training) -> bytes:
    from tensorboard.compat.proto.event_pb2 import Event
    from tensorboard.summary.writer.record_writer import RecordWriter

    file, began = io.BytesIO(), training.run.created_at.timestamp()
    writer = RecordWriter(file)
    writer.write(Event(wall_time=began, file_version="brain.Event:2").SerializeToString())
    for point in training.curve():
        event = Event(wall_time=began + point.wall_seconds, step=point.timesteps)
        for tag, value in point.scalars.items():
            event.summary.value.add(tag=tag, simple_value=value)
        writer.write(event.SerializeToString())
    return file.getvalue()
