"""A job that one machine refuses, for want of a key or a jar, is offered to the others before it fails."""

from apps.runs.jobs import clock, installation, lifecycle
from apps.runs.jobs.lifecycle import Lease
from apps.runs.jobs.scheduling import machine_of, machines_that_refused
from apps.runs.models import ACTIVE, Job, Worker

_left: dict[int, Job] = {}
"""The runs that this process leaves to others, each with the job that it gave back."""


def pass_on(lease: Lease, message: str) -> bool:
    """Gives a job back for another machine to try.

    It returns False, and the job is still this worker's, if no other machine is left to try.
    """
    if not _untried_machines(lease.job):
        return False
    lifecycle.pass_on(lease, message)
    _left[lease.job.run_id] = lease.job
    return True


def runs_left_to_others() -> list[int]:
    """The ids of the runs whose jobs this worker leaves to other machines.

    Once those are gone, or have given it back too, this worker takes a run's jobs again.
    """
    for run, job in list(_left.items()):
        if not (Job.objects.filter(run=run, status__in=ACTIVE).exists() and _untried_machines(job)):
            del _left[run]
    return list(_left)


def _untried_machines(job: Job) -> set[str]:
    live = Worker.objects.filter(seen_at__gte=clock.now() - Worker.SILENCE, build=installation.BUILD)
    others = {machine_of(worker.name) for worker in live if job.queue in worker.queues}
    others.discard(machine_of(job.worker))
    return others and others - machines_that_refused(job.run_id)
