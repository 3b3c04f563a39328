from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from apps.common.api import Strict
from apps.datasets import columns, imports, reports, selectors, summaries
from apps.datasets.models import Batch, Change, Dataset, Review, Sample, Version
from apps.datasets.publishing import MAX_SEED, MAX_SHARE
from mineyard.datasets.vocabulary import MAX_PLAN_STEPS


def _user(source: str) -> serializers.CharField:
    return serializers.CharField(source=f"{source}.username", allow_null=True)


class UnknownStepSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    count = serializers.IntegerField()
    suggestion = serializers.ListField(child=serializers.CharField())


class DatasetSerializer(serializers.ModelSerializer[Dataset]):
    owner = _user("owner")
    samples = serializers.IntegerField(source="size", help_text="In use.")
    held = serializers.IntegerField()
    latest_version = serializers.IntegerField(source="latest", allow_null=True)

    class Meta:
        model = Dataset
        fields = [
            "name",
            "description",
            "owner",
            "revision",
            "samples",
            "held",
            "latest_version",
            "created_at",
        ]


class DatasetDetailSerializer(DatasetSerializer):
    summary = serializers.SerializerMethodField()

    class Meta(DatasetSerializer.Meta):
        fields = [*DatasetSerializer.Meta.fields, "summary"]

    @extend_schema_field(OpenApiTypes.OBJECT)
    def get_summary(self, dataset: Dataset) -> Any:
        return summaries.of_dataset(dataset)


class VersionSerializer(serializers.ModelSerializer[Version]):
    name = serializers.CharField(source="__str__", help_text="What a run names as its `dataset`.")
    author = _user("author")
    samples = serializers.IntegerField(source="size")

    class Meta:
        model = Version
        fields = [
            *("name", "number", "note", "author", "content_hash", "samples", "seed", "split_sizes"),
            *("difference", "summary", "created_at"),
        ]


class ImportSerializer(serializers.ModelSerializer[Batch]):
    dataset = serializers.CharField(source="dataset.name")
    file = serializers.CharField(source="origin")
    accepted = serializers.SerializerMethodField()
    renumbered = serializers.SerializerMethodField()
    held = serializers.SerializerMethodField()
    summary = serializers.SerializerMethodField()
    unknown_steps = serializers.SerializerMethodField()

    class Meta:
        model = Batch
        fields = [
            "id",
            "dataset",
            "file",
            "accepted",
            "notes",
            "known",
            "renumbered",
            "held",
            "summary",
            "unknown_steps",
        ]

    def get_accepted(self, batch: Batch) -> bool:
        return batch.revision is not None

    def get_renumbered(self, batch: Batch) -> int:
        return imports.staged_in(batch).exclude(former_key="").count()

    def get_held(self, batch: Batch) -> int:
        return imports.count_held(batch)

    @extend_schema_field(OpenApiTypes.OBJECT)
    def get_summary(self, batch: Batch) -> Any:
        return summaries.of_preview(batch)

    @extend_schema_field(UnknownStepSerializer(many=True))
    def get_unknown_steps(self, batch: Batch) -> Any:
        return UnknownStepSerializer(selectors.unknown_in(imports.staged_in(batch)), many=True).data


class FindingSerializer(serializers.Serializer[Any]):
    code = serializers.CharField()
    message = serializers.CharField()
    step = serializers.IntegerField(allow_null=True, help_text="From 0.")


class SampleChangeSerializer(serializers.ModelSerializer[Change]):
    author = _user("author")

    class Meta:
        model = Change
        fields = ["author", "action", "revision", "fields", "created_at"]


class SampleSerializer(serializers.ModelSerializer[Sample]):
    dataset = serializers.CharField(source="dataset.name")
    sample = serializers.DictField(source="record", help_text="As a file holds it.")
    findings = serializers.SerializerMethodField()

    class Meta:
        model = Sample
        fields = ["id", "dataset", "revision", "review", "works", "findings", "sample"]

    @extend_schema_field(FindingSerializer(many=True))
    def get_findings(self, row: Sample) -> Any:
        return FindingSerializer(reports.report_on(columns.sample_in(row), row).findings, many=True).data


class ProposalSerializer(serializers.Serializer[Any]):
    sample = serializers.DictField(source="sample.to_row")
    works = serializers.FloatField()


class ImportFile(Strict):
    file = serializers.FileField()
    dataset = serializers.CharField(max_length=60, default="", help_text="The default is the file's name.")
    description = serializers.CharField(max_length=200, default="", help_text="For a new dataset.")
    encoding = serializers.CharField(max_length=40, default="", help_text="The default is to detect it.")


class Acceptance(Strict):
    mapping = serializers.DictField(
        child=serializers.ListField(child=serializers.CharField(max_length=200), max_length=MAX_PLAN_STEPS),
        default=dict,
        help_text="For an unknown step, the skills that take its place.",
    )


class Publication(Strict):
    """What is left out stays as in the last version."""

    note = serializers.CharField(max_length=200, allow_blank=True, default="")
    seed = serializers.IntegerField(min_value=0, max_value=MAX_SEED, required=False)
    val = serializers.FloatField(min_value=0, max_value=MAX_SHARE, required=False)
    test = serializers.FloatField(min_value=0, max_value=MAX_SHARE, required=False)
    approved_only = serializers.BooleanField(required=False, allow_null=True)
    split = serializers.DictField(required=False, help_text="The ids of `train`, `val` and `test`.")
    confirm_moves = serializers.IntegerField(
        min_value=0, required=False, help_text="How many samples move to another part, as the refusal said."
    )


class Seen(Strict):
    revision = serializers.IntegerField(min_value=0, help_text="The sample's, as you read it.")


class SampleEdit(Seen):
    sample = serializers.DictField(default=dict, help_text="The fields to change. Null removes one.")
    review = serializers.ChoiceField(Review.choices, required=False)
