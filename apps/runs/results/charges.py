"""Adds what each request to a model used to the totals of its run, its episode and its user's month."""

from typing import Any

from django.db import transaction
from django.db.models import F
from django.db.models.functions import Coalesce

from apps.runs import keys
from apps.runs.models import Episode, Job, Run, Spending
from mineyard.core.usage import UNKNOWN_USAGE, Usage


def charge(run: Run, agent: str, usage: Usage, episode_id: int | None = None) -> None:
    """Adds one request's usage to the totals.

    It needs no lease, so a reply that comes after Cancel counts too, even if the run is deleted. Call it
    outside the job's transaction, since a run is never locked after its job.
    """
    if usage == Usage():
        return
    with transaction.atomic():
        tokens = F("tokens") + (usage.tokens or 0)
        Run.objects.filter(pk=run.pk).update(tokens=tokens, **_additions(usage, "cost"))
        additions = _additions(usage, "input_tokens", "output_tokens", "cost")
        if episode_id:
            Episode.objects.filter(pk=episode_id).update(**additions)
        if use := run.keys.get(agent):
            place = {"user_id": run.owner_id, "key": use["key"], "model": use["model"]}
            row, _ = Spending.objects.get_or_create(
                **place, month=keys.this_month(), defaults={"key_title": use["title"]}
            )
            Spending.objects.filter(pk=row.pk).update(**additions)


def charge_lost_request(job: Job) -> None:
    """Marks the totals of a dead worker's job as lower bounds.

    A worker that died may have had a request open, which nobody could count.
    """
    if job.run.lineup:
        playing = job.episodes.values_list("agent__spec", flat=True)
        for agent in job.run.lineup.keys() & set(playing or job.run.lineup):
            charge(job.run, agent, UNKNOWN_USAGE)
        job.episodes.exclude(agent__model="").update(**_additions(UNKNOWN_USAGE))


def _additions(usage: Usage, *sums: str) -> dict[str, Any]:
    changes: dict[str, Any] = {
        name: True for name in ("tokens_at_least", "cost_at_least") if getattr(usage, name)
    }
    for name in sums:
        if (amount := getattr(usage, name)) is not None:
            changes[name] = Coalesce(name, 0 * amount) + amount
    return changes
