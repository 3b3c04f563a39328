"""Requeues the jobs of silent workers, and makes up for wake-ups that were lost or are now due."""

import logging
import time
from datetime import timedelta

from django.db import Error, connection

from apps.runs.jobs import clock, lifecycle, notify, scheduling
from apps.runs.models import Installation, Job, Status, Worker

log = logging.getLogger(__name__)

REAP_SECONDS = 1
MAX_GAP_SECONDS = 10
GRACE_SECONDS = 5
FORGET_WORKERS_AFTER = timedelta(minutes=10)


class Reaper:
    """Requeues the jobs of workers that have gone silent.

    After a gap in its own view of the database, it gives the workers time: they may have had the same.
    """

    def __init__(self) -> None:
        self._looked_at = self._watching_since = float("-inf")

    def reap(self) -> None:
        now = clock.now()
        Installation.objects.update(patrolled_at=now)
        # The wall clock goes on while a laptop sleeps, and so do the leases.
        if abs(time.time() - self._looked_at) > MAX_GAP_SECONDS:
            self._watching_since = time.time()
        self._looked_at = time.time()
        if abs(self._looked_at - self._watching_since) < GRACE_SECONDS:
            return
        for job in lifecycle.reap():
            about = {"job": job.pk, "run": job.run_id, "attempt": job.attempt, "worker": job.worker}
            log.warning("%s is taken from %s, which is silent.", job, job.worker, extra=about)
        Worker.objects.filter(seen_at__lt=now - FORGET_WORKERS_AFTER).delete()


def wake_for_waiting_jobs() -> None:
    """Wakes the workers of each queue that has jobs due and no message waiting."""
    for queue in Job.objects.filter(status=Status.QUEUED).values_list("queue", flat=True).distinct():
        # While wake-ups lie in the queue, every worker is busy and more would only pile up.
        if not notify.redis().llen(queue) and (
            due := scheduling.claimable([queue])[: notify.MAX_WAKE_UPS].count()
        ):
            notify.wake_workers(due, queue)


def run_reaper() -> None:
    """Reaps and wakes workers for ever, and outlasts faults of the database and of Redis."""
    reaper = Reaper()
    while True:
        try:
            reaper.reap()
            wake_for_waiting_jobs()
        except (Error, *notify.REDIS_FAILURES) as error:
            log.warning("The reaper will try again: %s", error)
            connection.close()
        time.sleep(REAP_SECONDS)
