"""Marks the episodes that an error ended in play."""

from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("runs", "0006_plain_names"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="episode",
            name="broken_off",
            field=models.BooleanField(
                default=False, help_text="An error ended it in play, and it has not been finished since."
            ),
        ),
        migrations.AlterField(
            model_name="job",
            name="kind",
            field=models.CharField(help_text="Picks the handler in `workers.registry`.", max_length=20),
        ),
        migrations.AddIndex(
            model_name="episode",
            index=models.Index(
                condition=models.Q(("broken_off", True)), fields=["agent_version"], name="episode_broken_off"
            ),
        ),
    ]
