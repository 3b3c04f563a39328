"""Celery's part: a message says only "claim the next job", and is acknowledged before the work begins."""

import logging
import threading
from typing import Any

from celery import current_app, shared_task, signals
from django.db import Error, connection

from apps.runs.jobs import installation, notify
from apps.runs.models import Job
from mineyard.errors import MineyardError
from workers.pool import pool
from workers.registry import job_handlers
from workers.runner import run_next_job

log = logging.getLogger(__name__)

stopping = threading.Event()
handlers = job_handlers.all()


@shared_task(name=notify.CLAIM_TASK)
def claim() -> None:
    """Works until none of this worker's queues has a job, so a busy worker does without Redis."""
    try:
        while not installation.has_another_build() and run_next_job(stopping, handlers, *_own_queues()):
            pass
    except Error as error:
        log.warning("The worker lost the database. The reaper will requeue any job that it had: %s", error)
        connection.close()


def _own_queues() -> list[str]:
    app: Any = current_app
    return list(app.amqp.queues.consume_from)


@signals.setup_logging.connect
def keep_django_logging(**_: object) -> None:
    """Celery leaves logging alone when this signal has a receiver."""


@signals.worker_ready.connect
def warm_a_pair(**_: object) -> None:
    """Starts the embedded world as the worker starts, so that its first job need not wait."""
    if Job.Queue.EMBEDDED not in _own_queues():
        return
    try:
        with pool.lease("embedded") as world:
            world.warm()
    except MineyardError as error:
        log.warning("The embedded world did not start. The first match will try again. %s", error)


@signals.worker_shutting_down.connect
def give_the_job_back(**_: object) -> None:
    """Tells the running job to go back to the queue, since the worker is shutting down."""
    stopping.set()


@signals.worker_shutdown.connect
def close_the_pool(**_: object) -> None:
    """Closes the worker's worlds as it exits."""
    pool.close()
