"""Keeps what resuming needs, and marks totals that lack a figure."""

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("runs", "0002_run_cancelled_by"),
    ]

    operations = [
        migrations.CreateModel(
            name="FailedRequest",
            fields=[
                (
                    "episode",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="failed_request",
                        serialize=False,
                        to="runs.episode",
                    ),
                ),
                ("step", models.PositiveIntegerField(help_text="0 for the probe.")),
                ("request", models.TextField()),
                ("reply", models.TextField(blank=True)),
            ],
        ),
        migrations.AddField(
            model_name="episode",
            name="cost_at_least",
            field=models.BooleanField(default=False, help_text="Some request had no cost."),
        ),
        migrations.AddField(
            model_name="episode",
            name="restarts",
            field=models.PositiveIntegerField(
                default=0, help_text="How often it could not go on, and began again."
            ),
        ),
        migrations.AddField(
            model_name="episode",
            name="snapshots",
            field=models.JSONField(
                default=list, help_text="The models that answered, as their server named them."
            ),
        ),
        migrations.AddField(
            model_name="episode",
            name="tokens_at_least",
            field=models.BooleanField(default=False, help_text="Some request had no token count."),
        ),
        migrations.AddField(
            model_name="job",
            name="error_source",
            field=models.CharField(blank=True, help_text="`provider` or `platform`.", max_length=20),
        ),
        migrations.AddField(
            model_name="run",
            name="cost_at_least",
            field=models.BooleanField(default=False, help_text="Some request had no cost."),
        ),
        migrations.AddField(
            model_name="run",
            name="tokens_at_least",
            field=models.BooleanField(default=False, help_text="Some request had no token count."),
        ),
        migrations.AlterField(
            model_name="episode",
            name="cost",
            field=models.FloatField(help_text="In US dollars. Null if no request had a price.", null=True),
        ),
        migrations.AlterField(
            model_name="run",
            name="cost",
            field=models.FloatField(help_text="In US dollars. Null if no request had a price.", null=True),
        ),
        migrations.AlterField(
            model_name="run",
            name="tokens",
            field=models.PositiveBigIntegerField(
                default=0, help_text="Of every request that a model answered."
            ),
        ),
        migrations.CreateModel(
            name="KeptAnswer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "attempt",
                    models.PositiveIntegerField(
                        help_text="The one that began this play, as `Episode.attempt`."
                    ),
                ),
                ("request_digest", models.CharField(max_length=64)),
                ("status", models.PositiveSmallIntegerField()),
                ("body", models.BinaryField(help_text="Gzipped.")),
                (
                    "episode",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="kept_answers",
                        to="runs.episode",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
    ]
