import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import apps.runs.jobs.clock
import apps.runs.models.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Endpoint",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.SlugField(max_length=60, unique=True)),
                ("provider", models.CharField(help_text="The protocol that it speaks.", max_length=20)),
                (
                    "base_url",
                    models.CharField(
                        help_text="Such as http://localhost:8080/v1.", max_length=500, verbose_name="base URL"
                    ),
                ),
                (
                    "key_variable",
                    models.CharField(
                        blank=True,
                        help_text="The workers' variable that holds the key. Never the key itself.",
                        max_length=64,
                    ),
                ),
                (
                    "api_version",
                    models.CharField(
                        blank=True, help_text="For Azure only.", max_length=40, verbose_name="API version"
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Installation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("build", models.CharField(help_text="Workers of another one take no job.", max_length=200)),
                (
                    "marker",
                    models.CharField(
                        help_text="A stored file, by which a worker knows the storage.", max_length=100
                    ),
                ),
                ("patrolled_at", models.DateTimeField(help_text="When a reaper last looked.", null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(help_text="A name from `apps.runs.kinds`.", max_length=20)),
                ("name", models.CharField(blank=True, max_length=100)),
                ("notes", models.TextField(blank=True)),
                ("parameters", models.JSONField()),
                (
                    "lineup",
                    models.JSONField(
                        default=dict, help_text="How each agent was configured when this was queued."
                    ),
                ),
                (
                    "most_running",
                    models.PositiveIntegerField(help_text="How many of its jobs may run at once.", null=True),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("finished", "Finished"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        db_index=True,
                        default="queued",
                        max_length=20,
                    ),
                ),
                ("error", models.TextField(blank=True)),
                (
                    "cancel_reason",
                    models.TextField(blank=True, help_text="Set if the platform cancelled it."),
                ),
                (
                    "tokens",
                    models.PositiveBigIntegerField(default=0, help_text="Broken-off attempts count too."),
                ),
                ("cost", models.FloatField(help_text="Of the agents that have prices.", null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("started_at", models.DateTimeField(null=True)),
                (
                    "served_at",
                    models.DateTimeField(help_text="When a worker last claimed one of its jobs.", null=True),
                ),
                ("ended_at", models.DateTimeField(null=True)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="runs",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Worker",
            fields=[
                (
                    "name",
                    models.CharField(
                        help_text="As in `Job.worker`.", max_length=200, primary_key=True, serialize=False
                    ),
                ),
                ("queues", models.JSONField()),
                ("build", models.CharField(max_length=200)),
                ("pairs", models.JSONField(default=list)),
                (
                    "lingering",
                    models.BooleanField(
                        default=False,
                        help_text="It lost its job, and still waits, as for a model's answer.",
                    ),
                ),
                ("started_at", models.DateTimeField()),
                ("seen_at", models.DateTimeField()),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Agent",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("spec", models.CharField(max_length=200, unique=True, verbose_name="name")),
                ("description", models.CharField(blank=True, max_length=200)),
                ("listed", models.BooleanField(default=True, help_text="Offered in the form for a new run.")),
                ("model", models.CharField(blank=True, help_text="A language model's spec.", max_length=200)),
                (
                    "settings",
                    models.JSONField(default=dict, help_text="Those that differ from the defaults."),
                ),
                (
                    "factory",
                    models.CharField(
                        blank=True, help_text="Builds it, in place of the library.", max_length=20
                    ),
                ),
                ("argument", models.CharField(blank=True, help_text="For the factory.", max_length=200)),
                (
                    "only_actions",
                    models.CharField(blank=True, help_text="The one action space it plays.", max_length=20),
                ),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "endpoint",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="agents",
                        to="runs.endpoint",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="AgentVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("settings", apps.runs.models.fields.ExactJSONField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "agent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="versions", to="runs.agent"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="RemoteLink",
            fields=[
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="link",
                        serialize=False,
                        to="runs.run",
                    ),
                ),
                (
                    "settings",
                    apps.runs.models.fields.ExactJSONField(help_text="What the agent says of itself."),
                ),
                (
                    "seen_at",
                    models.DateTimeField(
                        default=apps.runs.jobs.clock.now, help_text="The heartbeat of the socket's own side."
                    ),
                ),
                (
                    "ending",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("disconnected", "Disconnected"),
                            ("timed_out", "Timed Out"),
                            ("lost", "Lost through a fault of the platform"),
                        ],
                        max_length=20,
                    ),
                ),
                ("asked", models.PositiveIntegerField(default=0, help_text="The number of the latest turn.")),
                (
                    "messages",
                    apps.runs.models.fields.ExactJSONField(
                        help_text="What the agent is told in that turn.", null=True
                    ),
                ),
                ("answer", apps.runs.models.fields.ExactJSONField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(help_text="Picks the handler in `workers.runner`.", max_length=20)),
                (
                    "queue",
                    models.CharField(
                        choices=[
                            ("embedded", "Embedded"),
                            ("java", "Java"),
                            ("external", "External"),
                            ("training", "Training"),
                        ],
                        default="embedded",
                        max_length=20,
                    ),
                ),
                (
                    "resource",
                    models.CharField(blank=True, help_text="One job at a time may hold it.", max_length=100),
                ),
                (
                    "holding",
                    models.BooleanField(
                        default=False, help_text="Until its worker lets go, even if cancelled."
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("finished", "Finished"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="queued",
                        max_length=20,
                    ),
                ),
                (
                    "attempt",
                    models.PositiveIntegerField(
                        default=0, help_text="Counts claims. Only the latest may write."
                    ),
                ),
                ("failures", models.PositiveIntegerField(default=0)),
                (
                    "setbacks",
                    models.JSONField(default=list, help_text="Why each attempt before this one ended."),
                ),
                ("error", models.TextField(blank=True, help_text="Why the job failed for good.")),
                ("worker", models.CharField(blank=True, max_length=200)),
                ("not_before", models.DateTimeField(default=django.utils.timezone.now)),
                ("heartbeat_at", models.DateTimeField(null=True)),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="jobs", to="runs.run"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Episode",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("seed", models.PositiveBigIntegerField()),
                ("actions", models.CharField(max_length=20)),
                ("world", models.CharField(max_length=20)),
                (
                    "origin",
                    models.CharField(
                        choices=[
                            ("here", "Here"),
                            ("verified", "Verified"),
                            ("pending", "Pending"),
                            ("unverified", "Unverified"),
                            ("unverifiable", "Unverifiable"),
                            ("rejected", "Rejected"),
                        ],
                        default="here",
                        max_length=20,
                    ),
                ),
                (
                    "mode",
                    models.CharField(
                        choices=[("solo", "Solo"), ("shared", "Shared"), ("duel", "Duel")],
                        default="solo",
                        max_length=20,
                    ),
                ),
                ("seat", models.PositiveSmallIntegerField(null=True)),
                ("goal", models.TextField(blank=True)),
                (
                    "goal_due_at",
                    models.DateTimeField(help_text="Set while the bot waits for its goal.", null=True),
                ),
                ("goal_met", models.BooleanField(null=True)),
                ("judge_note", models.TextField(blank=True)),
                ("judged_at", models.DateTimeField(null=True)),
                ("attempt", models.PositiveIntegerField(default=0)),
                ("world_version", models.CharField(blank=True, max_length=100)),
                (
                    "envelope",
                    apps.runs.models.fields.ExactJSONField(
                        help_text="The trace without its task and steps.", null=True
                    ),
                ),
                ("step_count", models.PositiveIntegerField(default=0)),
                ("input_tokens", models.PositiveBigIntegerField(null=True)),
                ("output_tokens", models.PositiveBigIntegerField(null=True)),
                (
                    "cost",
                    models.FloatField(help_text="At the agent's prices. Null where it has none.", null=True),
                ),
                ("game_seconds", models.FloatField(default=0)),
                ("ended_at", models.DateTimeField(null=True)),
                (
                    "match_result",
                    models.CharField(
                        blank=True,
                        choices=[("win", "Win"), ("loss", "Loss"), ("draw", "Draw")],
                        max_length=20,
                    ),
                ),
                ("digest", models.CharField(blank=True, db_index=True, max_length=64)),
                ("scorer_version", models.PositiveIntegerField(null=True)),
                ("success", models.BooleanField(null=True)),
                ("score", models.FloatField(null=True)),
                ("minebench_score", models.FloatField(null=True)),
                ("completion", models.FloatField(null=True)),
                ("planning", models.FloatField(null=True)),
                ("tool_use", models.FloatField(null=True)),
                ("adaptation", models.FloatField(null=True)),
                ("robustness", models.FloatField(null=True)),
                ("efficiency", models.FloatField(null=True)),
                (
                    "agent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="episodes", to="runs.agent"
                    ),
                ),
                (
                    "agent_version",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="episodes",
                        to="runs.agentversion",
                    ),
                ),
                (
                    "judge",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "opponent",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="runs.episode",
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="episodes", to="runs.job"
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="episodes", to="runs.run"
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Step",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("attempt", models.PositiveIntegerField()),
                ("number", models.PositiveIntegerField()),
                ("record", apps.runs.models.fields.ExactJSONField()),
                (
                    "scorecard",
                    apps.runs.models.fields.ExactJSONField(help_text="As it stood after this step."),
                ),
                (
                    "episode",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="steps",
                        to="runs.episode",
                    ),
                ),
            ],
            options={
                "ordering": ["episode_id", "attempt", "number"],
            },
        ),
        migrations.CreateModel(
            name="Tag",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(db_index=True, max_length=40)),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tags",
                        to="runs.run",
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Task",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200, unique=True, verbose_name="id")),
                (
                    "bundled",
                    models.BooleanField(
                        default=False, help_text="Upgrades keep it current, until someone edits it."
                    ),
                ),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="TaskVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                (
                    "version",
                    models.CharField(help_text="The hash of the definition, as in a trace.", max_length=64),
                ),
                ("definition", apps.runs.models.fields.ExactJSONField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="versions", to="runs.task"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="task",
            name="current",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="+",
                to="runs.taskversion",
            ),
        ),
        migrations.AddField(
            model_name="episode",
            name="task_version",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="episodes", to="runs.taskversion"
            ),
        ),
        migrations.CreateModel(
            name="Withdrawal",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "cause",
                    models.CharField(
                        choices=[("cancelled", "cancelled in play"), ("deleted", "Deleted")], max_length=20
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("run_number", models.PositiveBigIntegerField()),
                ("seed", models.PositiveBigIntegerField()),
                ("origin", models.CharField(max_length=20)),
                ("mode", models.CharField(max_length=20)),
                ("actions", models.CharField(max_length=20)),
                ("world", models.CharField(max_length=20)),
                ("world_version", models.CharField(max_length=100)),
                ("step_count", models.PositiveIntegerField()),
                ("success", models.BooleanField(null=True)),
                ("score", models.FloatField(null=True)),
                ("match_result", models.CharField(blank=True, max_length=20)),
                (
                    "agent_version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="runs.agentversion"
                    ),
                ),
                (
                    "task_version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="runs.taskversion"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        help_text="None at a cap.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.AddConstraint(
            model_name="agentversion",
            constraint=models.UniqueConstraint(fields=("agent", "number"), name="unique_agent_number"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["status", "run"], name="runs_job_status_961d4d_idx"),
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.UniqueConstraint(
                condition=models.Q(("holding", True)), fields=("resource",), name="one_holder"
            ),
        ),
        migrations.AddConstraint(
            model_name="step",
            constraint=models.UniqueConstraint(fields=("episode", "attempt", "number"), name="unique_step"),
        ),
        migrations.AddConstraint(
            model_name="tag",
            constraint=models.UniqueConstraint(fields=("run", "name"), name="unique_tag"),
        ),
        migrations.AddConstraint(
            model_name="taskversion",
            constraint=models.UniqueConstraint(fields=("task", "number"), name="unique_task_number"),
        ),
        migrations.AddConstraint(
            model_name="taskversion",
            constraint=models.UniqueConstraint(fields=("task", "version"), name="unique_task_version"),
        ),
        migrations.AddIndex(
            model_name="episode",
            index=models.Index(
                fields=[
                    "task_version",
                    "agent_version",
                    "seed",
                    "origin",
                    "mode",
                    "actions",
                    "world",
                    "world_version",
                    "agent",
                    "success",
                    "score",
                    "step_count",
                    "cost",
                ],
                name="episode_cells",
            ),
        ),
    ]
