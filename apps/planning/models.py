from django.db import models
from django.urls import reverse

from apps.datasets.models import Version
from apps.runs.models import Job, Run, Status
from apps.runs.models.fields import ExactJSONField


class Part(models.TextChoices):
    """Which of a version's samples a planner is evaluated on."""

    TEST = "test", "The test part, which is ranked"
    VAL = "val", "The validation part"
    ALL = "all", "All samples"


class Evaluation(models.Model):
    """One planner, in one condition, on one version."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="evaluations")
    job = models.ForeignKey(Job, models.CASCADE, related_name="evaluations")
    version = models.ForeignKey(Version, models.PROTECT, related_name="evaluations")
    part = models.CharField(max_length=20, choices=Part, blank=True, help_text="Empty for recorded answers.")
    planner = models.TextField()
    context = models.BooleanField(null=True, help_text="Whether a language model was told it.")
    free_text = models.BooleanField(null=True, help_text="Whether it answered in its own words.")
    condition = models.TextField(blank=True, help_text="Those two in words, or as a file of answers has it.")
    size = models.PositiveIntegerField()
    done = models.PositiveIntegerField(default=0)

    # Written when the job finishes.
    settings = ExactJSONField(null=True, help_text="As the planner reported them.")
    seen = models.PositiveIntegerField(default=0, help_text="How many of these samples it was trained on.")
    checker = models.PositiveIntegerField(null=True)
    metrics = ExactJSONField(null=True)
    intervals = ExactJSONField(null=True)
    breakdown = ExactJSONField(null=True, help_text="The metrics by task, biome and structure.")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.planner} ({self.condition})" if self.condition else self.planner

    def get_absolute_url(self) -> str:
        return reverse("evaluation", args=[self.pk])

    @property
    def finished(self) -> bool:
        return self.job.status == Status.FINISHED


class Result(models.Model):
    """One sample's result in an evaluation.

    A model's are stored as they come, so that a second attempt pays for none twice.
    """

    evaluation = models.ForeignKey(Evaluation, models.CASCADE, related_name="results", db_index=False)
    number = models.PositiveIntegerField()
    record = ExactJSONField()

    class Meta:
        ordering = ["evaluation_id", "number"]
        constraints = [models.UniqueConstraint(fields=["evaluation", "number"], name="unique_plan_result")]

    def __str__(self) -> str:
        return f"Result {self.number} of evaluation {self.evaluation_id}"


class AnswerFile(models.Model):
    """A file of answers that a model gave elsewhere."""

    run = models.OneToOneField(Run, models.CASCADE, related_name="answer_file")
    version = models.ForeignKey(Version, models.PROTECT, related_name="+")
    file = models.FileField(upload_to="answers")

    def __str__(self) -> str:
        return f"The answers of run {self.run_id}"


class Augmentation(models.Model):
    """The progress of a run in which a language model writes samples."""

    run = models.OneToOneField(Run, models.CASCADE, related_name="augmentation")
    version = models.ForeignKey(Version, models.PROTECT, related_name="+", help_text="Gives the examples.")
    asked = models.PositiveIntegerField(default=0)
    added = models.PositiveIntegerField(default=0)
    executable = models.PositiveIntegerField(default=0)
    flaws = models.JSONField(default=list, help_text="Why each of the other replies gave no sample.")

    def __str__(self) -> str:
        return f"The augmentation of run {self.run_id}"
