from django import template
from django.contrib.auth.models import User

from apps.runs.jobs.pool_status import PoolStatus
from apps.runs.kinds import KINDS, Progress, owns
from apps.runs.labels import tags_of
from apps.runs.models import Run

register = template.Library()
register.filter("tags", tags_of)


@register.filter
def summary(run: Run) -> tuple[str, str]:
    return KINDS[run.kind].summary(run)


@register.filter
def can_rerun(run: Run) -> bool:
    return KINDS[run.kind].queue is not None


@register.filter
def progress(run: Run) -> Progress | None:
    found = KINDS[run.kind].progress(run)
    return found if found.total else None


@register.filter
def title_of(run: Run) -> str:
    return run.name or summary(run)[0]


@register.filter
def owned_by(run: Run, user: User) -> bool:
    return owns(user, run)


@register.filter
def why_idle(run: Run) -> str | None:
    return PoolStatus().why_idle(run)
