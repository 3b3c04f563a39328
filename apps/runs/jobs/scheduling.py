"""Which jobs may be claimed now, and whose turn it is."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime

from django.db.models import Count, Exists, F, Max, OuterRef, QuerySet

from apps.runs.jobs import clock
from apps.runs.models import ACTIVE, Job, Run, Status

NEVER = datetime.min.replace(tzinfo=UTC)


def claimable(queues: Sequence[str]) -> QuerySet[Job]:
    """The queued jobs of these queues that a worker may take now."""
    running = Job.objects.filter(status=Status.RUNNING, run__most_running__isnull=False)
    by_run = running.values("run").annotate(count=Count("pk"))
    full = by_run.filter(count__gte=F("run__most_running")).values("run")
    held = Job.objects.filter(holding=True).values("resource")
    due = Job.objects.filter(status=Status.QUEUED, queue__in=queues, not_before__lte=clock.now())
    return due.exclude(run__in=full).exclude(resource__in=held)


def runs_in_turn(jobs: QuerySet[Job], queues: Sequence[str]) -> list[Run]:
    """The runs of these jobs, in the order in which they are served.

    The user with the fewest jobs running goes first, then the one who waited longest. So do their runs.
    """
    waiting = Run.objects.filter(Exists(jobs.filter(run=OuterRef("pk"))), status__in=ACTIVE)
    runs = list(waiting.only("owner", "served_at"))
    if len(runs) < 2:
        return runs
    busy = list(Job.objects.filter(status=Status.RUNNING, queue__in=queues).values_list("run__owner", "run"))
    by_owner, by_run = Counter(owner for owner, _ in busy), Counter(run for _, run in busy)
    theirs = Run.objects.filter(owner__in={run.owner_id for run in runs})
    served = dict(theirs.order_by().values_list("owner").annotate(Max("served_at")))

    def turn(run: Run) -> tuple[int, datetime, int, datetime, int]:
        owner = run.owner_id
        return by_owner[owner], served.get(owner) or NEVER, by_run[run.pk], run.served_at or NEVER, run.pk

    return sorted(runs, key=turn)


def machine_of(worker: str) -> str:
    """The host in a worker's name, `host:pid`."""
    return worker.rpartition(":")[0]


def machines_that_refused(run_id: int) -> set[str]:
    """The machines whose workers have passed on a job of this run.

    They leave its jobs to the others, for as long as there are any.
    """
    tried = Job.objects.filter(run=run_id, attempt__gt=0).values_list("setbacks", flat=True)
    return {machine_of(each["refused_by"]) for setbacks in tried for each in setbacks if "refused_by" in each}
