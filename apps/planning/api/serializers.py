from typing import Any

from rest_framework import serializers

from apps.common.api import Strict
from apps.planning.episodes import MAX_EPISODES
from apps.planning.models import Evaluation, Part
from apps.planning.queueing import MAX_PLANNERS, MAX_REQUESTS
from apps.runs.api.requests import Capped
from mineyard.core.world import MAX_SEED


def _version() -> serializers.CharField:
    return serializers.CharField(max_length=100, help_text="`name@3`, or `name` for its latest version.")


def _levels(default: bool, help_text: str) -> serializers.ListField:
    child = serializers.BooleanField()
    return serializers.ListField(
        child=child, min_length=1, max_length=2, default=[default], help_text=help_text
    )


def _ids() -> serializers.ListField:
    child = serializers.IntegerField(min_value=1, max_value=2**63 - 1)
    return serializers.ListField(child=child, max_length=MAX_EPISODES, default=list)


class PlansRequest(Capped):
    dataset = _version()
    planners = serializers.ListField(
        child=serializers.CharField(max_length=200), min_length=1, max_length=MAX_PLANNERS
    )
    part = serializers.ChoiceField(Part.values, default=Part.TEST.value)
    context = _levels(True, "Whether language models are told the context.")  # type: ignore[assignment]
    free_text = _levels(False, "Whether they answer in their own words.")


class AugmentationRequest(Capped):
    dataset = _version()
    model = serializers.CharField(max_length=200)
    count = serializers.IntegerField(min_value=1, max_value=MAX_REQUESTS)
    seed = serializers.IntegerField(min_value=0, max_value=MAX_SEED, default=0)


class AnswersFile(Strict):
    dataset = _version()
    file = serializers.FileField()
    encoding = serializers.CharField(max_length=40, default="", help_text="The default is to detect it.")


class EpisodesToAdd(Strict):
    runs = _ids()
    episodes = _ids()


class HarvestSerializer(serializers.Serializer[Any]):
    added = serializers.IntegerField()
    left_out = serializers.DictField(child=serializers.CharField(), help_text="Why, by episode.")


class EvaluationSerializer(serializers.ModelSerializer[Evaluation]):
    status = serializers.CharField(source="job.status")
    dataset = serializers.CharField(source="version")
    content_hash = serializers.CharField(source="version.content_hash")
    part = serializers.CharField(help_text="Empty for recorded answers.")
    settings = serializers.DictField(allow_null=True)
    metrics = serializers.DictField(allow_null=True, help_text="Shares of 1, and `n`.")
    intervals = serializers.DictField(allow_null=True)

    class Meta:
        model = Evaluation
        fields = [
            *("id", "run", "status", "dataset", "content_hash", "part", "planner", "context", "free_text"),
            *("condition", "settings", "size", "done", "seen", "metrics", "intervals"),
        ]


class EvaluationDetailSerializer(EvaluationSerializer):
    breakdown = serializers.DictField(allow_null=True, help_text="By task, biome and structure.")

    class Meta(EvaluationSerializer.Meta):
        fields = [*EvaluationSerializer.Meta.fields, "breakdown"]


class PlannerStandingSerializer(serializers.Serializer[Any]):
    rank = serializers.IntegerField(allow_null=True)
    why_unranked = serializers.CharField(allow_null=True)
    evaluation = EvaluationSerializer()


class PlannerBoardSerializer(serializers.Serializer[Any]):
    results = PlannerStandingSerializer(many=True)


class PlanDifferenceSerializer(serializers.Serializer[Any]):
    mean = serializers.FloatField()
    interval = serializers.ListField(child=serializers.FloatField())
    p_value = serializers.FloatField()
    significant = serializers.BooleanField()
    pairs = serializers.IntegerField(help_text="The samples that this metric applies to.")


class PlanComparisonSerializer(serializers.Serializer[Any]):
    n = serializers.IntegerField(help_text="The samples that both answered.")
    differences = serializers.DictField(child=PlanDifferenceSerializer())
