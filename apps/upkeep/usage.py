"""What takes up the disk."""

import shutil
from dataclasses import dataclass
from typing import Any

from django.core.files.storage import default_storage
from django.db import connection
from django.db.models import QuerySet, Sum

from apps.runs.models import Episode, Run
from apps.training.models import Checkpoint
from mineyard._util import folders

MAX_SHOWN = 10


@dataclass(frozen=True)
class Usage:
    """How many bytes the database and the stored files take, and how many are free."""

    database: int
    reusable: int | None
    """Of the database: SQLite keeps what was deleted as room for new rows."""
    checkpoints: int
    other_files: int
    free: int
    """On the disk of MINEYARD_HOME."""


def measure() -> Usage:
    """Measures the present use of the disk."""
    if connection.vendor == "sqlite":
        page = _number("PRAGMA page_size")
        database, reusable = page * _number("PRAGMA page_count"), page * _number("PRAGMA freelist_count")
    else:
        database, reusable = _number("SELECT pg_database_size(current_database())"), None
    checkpoints = Checkpoint.objects.aggregate(size=Sum("size", default=0))["size"]
    return Usage(database, reusable, checkpoints, _size_below(""), shutil.disk_usage(folders.home()).free)


def _number(statement: str) -> int:
    with connection.cursor() as cursor:
        cursor.execute(statement)
        return int(cursor.fetchone()[0])


def _size_below(folder: str) -> int:
    """Checkpoints have their sizes in the database, which spares a bucket thousands of requests."""
    if folder == f"{Checkpoint.file.field.upload_to}/":
        return 0
    try:
        inner, files = default_storage.listdir(folder)
        own = sum(default_storage.size(folder + name) for name in files)
    except FileNotFoundError:
        return 0
    return own + sum(_size_below(f"{folder}{name}/") for name in inner)


def runs_by_steps() -> list[tuple[Run, int]]:
    """The runs that have stored the most steps, each with that number."""
    return _largest(Episode.objects.values_list("run").annotate(total=Sum("step_count")))


def runs_by_checkpoints() -> list[tuple[Run, int]]:
    """The runs whose checkpoints take the most room, each with their bytes."""
    trained = Checkpoint.objects.exclude(training=None)
    return _largest(trained.values_list("training__run").annotate(total=Sum("size")))


def _largest(totals: QuerySet[Any, Any]) -> list[tuple[Run, int]]:
    by_run = dict(totals.filter(total__gt=0).order_by("-total")[:MAX_SHOWN])
    runs = Run.objects.select_related("owner").in_bulk(by_run)
    return [(runs[pk], total) for pk, total in by_run.items() if pk in runs]
