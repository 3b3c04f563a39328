"""Gives tallies their notes, and counts the restarts of the episodes that are stored already."""

from typing import Any

from django.db import migrations, models


def count_restarts(apps: Any, _: object) -> None:
    """Each attempt used to begin again, and the steps of the earlier ones are still there."""
    episodes, tallies = (
        apps.get_model("runs", "Episode").objects,
        apps.get_model("leaderboard", "Tally").objects,
    )
    shared = ("agent_version_id", "task_version_id", "origin", "actions", "world", "world_version")
    for episode in episodes.filter(attempt__gt=1).defer("envelope"):
        earlier = episode.steps.filter(attempt__lt=episode.attempt).order_by().values("attempt").distinct()
        if restarts := earlier.count():
            episodes.filter(pk=episode.pk).update(restarts=restarts)
        if restarts and episode.mode == "solo" and episode.success is not None:
            for tally in tallies.filter(**{name: getattr(episode, name) for name in shared}):
                tally.notes.setdefault("restart", []).extend([episode.seed] * restarts)
                tally.save(update_fields=["notes"])


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0001_initial"), ("runs", "0003_resuming_and_usage")]

    operations = [
        migrations.AddField(
            model_name="tally",
            name="notes",
            field=models.JSONField(
                default=dict, help_text="For each of `tallies.notes_on`, the seeds that have it."
            ),
        ),
        migrations.RunPython(count_restarts, migrations.RunPython.noop),
    ]
