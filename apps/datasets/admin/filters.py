from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from apps.datasets import selectors
from apps.datasets.models import Dataset, Review, Sample
from apps.datasets.summaries import MAX_NAMES
from mineyard.datasets.vocabulary import BIOMES, STRUCTURES, TASKS
from mineyard.planning.findings import CODES

# Ids are unique here, and only a version has a split.
_CODES = {code: label for code, label in CODES.items() if code not in ("duplicate_id", "leak")}


class SampleFilter(admin.SimpleListFilter):
    """The base of the admin's filters for samples. Each applies one of `selectors.FILTERS`."""

    options: list[tuple[str, str]] = []

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return self.options

    def has_output(self) -> bool:
        # Django ignores the value of a filter that has no choices, and would then list every sample.
        return True

    def queryset(self, request: HttpRequest, queryset: QuerySet[Sample]) -> QuerySet[Sample]:
        value = self.value()
        return selectors.FILTERS[str(self.parameter_name)](queryset, value) if value else queryset


class DatasetFilter(SampleFilter):
    """Filters samples by their dataset."""

    title = parameter_name = "dataset"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return list(Dataset.objects.filter(ready=True).values_list("name", "name"))


class SourceFilter(SampleFilter):
    """Filters samples by their source."""

    title = parameter_name = "source"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        rows = Sample.objects.order_by("source")
        if name := request.GET.get("dataset"):
            rows = rows.filter(dataset__name=name)
        return [(source, source) for source in rows.values_list("source", flat=True).distinct()[:MAX_NAMES]]


def _fixed(name: str, options: dict[str, str], title: str = "") -> type[SampleFilter]:
    members = {"title": title or name, "parameter_name": name, "options": list(options.items())}
    return type(f"{name.title()}Filter", (SampleFilter,), members)


FILTERS: tuple[type[SampleFilter], ...] = (
    DatasetFilter,
    _fixed("review", {selectors.USED: "In use"} | dict(Review.choices), "review state"),
    _fixed("works", {name: name.title() for name in selectors.OUTCOMES}, "whether it works"),
    _fixed("finding", {selectors.ANY_FINDING: "Any", selectors.NO_FINDING: "None"} | _CODES),
    SourceFilter,
    _fixed("task", {name: name for name in TASKS}),
    _fixed("biome", {name: name for name in BIOMES}),
    _fixed("structure", {name: name for name in STRUCTURES}),
)
