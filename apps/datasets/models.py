"""A dataset is a working copy that curators change. Its versions never change."""

import json
from functools import cached_property
from typing import Any, ClassVar

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils.http import urlencode


class Dataset(models.Model):
    """A named collection of samples that curators change, and from which versions are published."""

    name = models.SlugField(max_length=60)
    description = models.CharField(max_length=200, blank=True)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    ready = models.BooleanField(default=False, help_text="Not before its first import is accepted.")
    revision = models.PositiveBigIntegerField(default=0, help_text="Counts the writes to its samples.")
    checker = models.PositiveIntegerField(help_text="The version of the checker that made its findings.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(fields=["name"], condition=models.Q(ready=True), name="unique_dataset")
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("dataset", args=[self.name])


class Batch(models.Model):
    """Samples that came together. None of them is in the dataset until `revision` is set."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="batches")
    origin = models.CharField(max_length=300, help_text="Such as the file's name.")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    notes = models.JSONField(default=list, help_text="How the file was read.")
    known = models.PositiveIntegerField(default=0, help_text="How many were left out, as they were here.")
    staged = models.BooleanField(default=False, help_text="All of its samples are stored.")
    revision = models.PositiveBigIntegerField(null=True, help_text="The dataset's, when this was accepted.")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.origin

    def get_absolute_url(self) -> str:
        return reverse("import", args=[self.pk])


class Review(models.TextChoices):
    """Where a sample stands in its review."""

    UNREVIEWED = "unreviewed"
    HELD = "held", "Held for review"
    APPROVED = "approved"
    REJECTED = "rejected"


IN_USE = (Review.UNREVIEWED, Review.APPROVED)


class AcceptedSamples(models.Manager["Sample"]):
    """The manager that leaves out the samples of batches which have not been accepted."""

    def get_queryset(self) -> models.QuerySet["Sample"]:
        return super().get_queryset().filter(batch__revision__isnull=False)


class Sample(models.Model):
    """One stored sample, with the checker's verdict and its review status."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="samples", db_index=False)
    batch = models.ForeignKey(Batch, models.CASCADE, related_name="samples")
    key = models.CharField("id", max_length=200)
    number = models.BigIntegerField(null=True, help_text="The id, where it is a whole number.")
    former_key = models.CharField(max_length=200, blank=True, help_text="Its id in the file, if taken here.")
    review = models.CharField(max_length=20, choices=Review, default=Review.UNREVIEWED)
    revision = models.PositiveBigIntegerField(default=0, help_text="The dataset's, at its last change.")
    repair_refused = models.BooleanField(default=False, help_text="Until it next changes.")

    # These follow from `content`, and are kept for filters and charts. A list is written as `|a|b|`.
    task = models.TextField()
    biome = models.TextField()
    structures = models.TextField()
    source = models.TextField()
    length = models.PositiveIntegerField("steps")
    works = models.FloatField()
    codes = models.TextField(help_text="Of its own findings. Duplicates are found by `fingerprint`.")
    fingerprint = models.CharField(max_length=64)

    # Last, so that SQLite reads the columns above without it.
    content = models.TextField(help_text="JSON, as text: PostgreSQL's own type would reorder its fields.")

    objects: ClassVar[AcceptedSamples] = AcceptedSamples()
    with_staged: ClassVar[models.Manager["Sample"]] = models.Manager()

    class Meta:
        ordering = ["pk"]
        indexes = [
            models.Index(fields=["dataset", "key"]),
            models.Index(fields=["dataset", "number"]),
            models.Index(fields=["dataset", "fingerprint"]),
        ]

    def __str__(self) -> str:
        return f"Sample {self.key} of {self.dataset}"

    def get_absolute_url(self) -> str:
        return f"{self.dataset.get_absolute_url()}?{urlencode({'sample': self.key})}#path"

    @cached_property
    def record(self) -> dict[str, Any]:
        return dict(json.loads(self.content))


class Change(models.Model):
    """One entry in a sample's history: who changed which fields."""

    sample = models.ForeignKey(Sample, models.CASCADE, related_name="changes")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    action = models.CharField(max_length=20)
    revision = models.PositiveBigIntegerField()
    fields = models.JSONField(help_text="The name, old value and new value of each field that changed.")
    created_at = models.DateTimeField("when", auto_now_add=True)

    class Meta:
        ordering = ["-pk"]
        verbose_name_plural = "history"

    def __str__(self) -> str:
        return f"Change {self.pk}"


class Version(models.Model):
    """A published copy of a dataset's samples and their split. It never changes."""

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="versions")
    number = models.PositiveIntegerField()
    note = models.CharField(max_length=200, blank=True)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    revision = models.PositiveBigIntegerField(help_text="The dataset's, when this was published.")
    content_hash = models.CharField(max_length=64)
    size = models.PositiveIntegerField("samples")
    seed = models.PositiveBigIntegerField(null=True, help_text="Null where the split came from a file.")
    split_sizes = models.JSONField()
    summary = models.JSONField(help_text="Coverage, findings and lengths, as the checker then saw them.")
    difference = models.JSONField(help_text="How many samples differ from the last version, and how.")
    file = models.FileField(upload_to="datasets")
    checksum = models.CharField(max_length=64, help_text="Of the file.")
    created_at = models.DateTimeField("published", auto_now_add=True)

    class Meta:
        ordering = ["dataset__name", "-number"]
        constraints = [models.UniqueConstraint(fields=["dataset", "number"], name="unique_dataset_version")]

    def __str__(self) -> str:
        return f"{self.dataset}@{self.number}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        if self.pk:
            raise TypeError("A published version never changes.")
        super().save(*args, **kwargs)

    def get_absolute_url(self) -> str:
        return reverse("dataset-version", args=[self.dataset.name, self.number])
