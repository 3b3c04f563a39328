"""Carries out one job of any kind: claims it, keeps its lease, and reports how it ended."""

import contextlib
import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping

from django.db import Error, connection

from apps.common import disk_space
from apps.runs.jobs import lifecycle
from apps.runs.jobs.lifecycle import Lease, LeaseLostError
from mineyard.errors import CancelledError, InputError, PlatformError, ProviderError
from mineyard.worlds.real.java.runtime import NoJavaError
from workers import handoff
from workers.registration import draining, own_name
from workers.registry import Handler, job_handlers

log = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 0.5


def run_next_job(
    stopping: threading.Event, handlers: Mapping[str, Handler] | None = None, *queues: str
) -> bool:
    """Claims and carries out one job, and tells whether there was one.

    Once `stopping` is set, the job goes back to the queue.
    `handlers` replace the registered ones. Without `queues`, a job of any queue is taken.
    """
    # On a full disk a job would lose its work, and with a model its money.
    if stopping.is_set() or disk_space.shortage():
        return False
    lease = lifecycle.claim(own_name(), *queues, skipped_runs=handoff.runs_left_to_others())
    if lease is None:
        return False
    job, began = lease.job, time.monotonic()
    about = {"job": job.pk, "run": job.run_id, "kind": job.kind, "attempt": job.attempt, "worker": job.worker}
    log.info("%s began.", job, extra=about)
    try:
        with _keeping(lease, stopping) as lost:
            outcome = _carry_out(lease, handlers or job_handlers.all(), lost.is_set, about)
    except (LeaseLostError, CancelledError):
        outcome = "lost"
    if job.resource:
        lifecycle.release(lease)
    seconds = round(time.monotonic() - began, 3)
    log.info("%s ended: %s.", job, outcome, extra=about | {"outcome": outcome, "seconds": seconds})
    return True


def _carry_out(
    lease: Lease, handlers: Mapping[str, Handler], lost: Callable[[], bool], about: Mapping[str, object]
) -> str:
    try:
        lifecycle.finish(lease, handlers[lease.job.kind](lease, lost))
    except (LeaseLostError, CancelledError):
        raise
    except InputError as error:
        if not handoff.pass_on(lease, str(error)):
            lifecycle.fail(lease, str(error))
        return "refused"
    except PlatformError as error:
        if isinstance(error, NoJavaError) and handoff.pass_on(lease, str(error)):
            return "refused"
        lifecycle.retry(lease, str(error), "provider" if isinstance(error, ProviderError) else "platform")
        return "fault"
    except Exception as error:
        log.exception("%s failed unexpectedly.", lease.job, extra=about)
        if isinstance(error, Error):
            _drop_a_broken_connection()
        internal = f"An internal error ({type(error).__name__}). The worker's log has the rest."
        lifecycle.retry(lease, disk_space.shortage_behind(error) or internal)
        return "fault"
    return "finished"


def _drop_a_broken_connection() -> None:
    if connection.connection is not None and not connection.is_usable():
        connection.close()


@contextlib.contextmanager
def _keeping(lease: Lease, stopping: threading.Event) -> Iterator[threading.Event]:
    """Heartbeats from a thread, since a model may think for longer than a lease lasts."""
    done, lost = threading.Event(), threading.Event()

    def beat() -> None:
        if lost.is_set():
            return lifecycle.renew(lease) if lease.job.resource else None
        if stopping.is_set():
            lifecycle.hand_back(lease)
        return lifecycle.heartbeat(lease)

    def keep() -> None:
        while not done.wait(HEARTBEAT_SECONDS):
            try:
                beat()
            except LeaseLostError:
                draining.set()
                lost.set()
            except Error as error:
                log.warning("%s missed a heartbeat: %s", lease.job, error)
                connection.close()
        connection.close()

    thread = threading.Thread(target=keep, name="heartbeat", daemon=True)
    thread.start()
    try:
        yield lost
    finally:
        done.set()
        thread.join()
        draining.clear()
