"""An ablation's report, from whichever of its trainings have finished."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, cast

from apps.runs.models import Run, Status
from mineyard.errors import InputError
from mineyard.learning.report import AblationReport, Condition, ablation_report
from mineyard.learning.results import TrainingResult

CURVES_PER_CHART = 4


@dataclass(frozen=True)
class Row:
    """A condition of the grid. It has no figures until one of its trainings has finished."""

    name: str
    statuses: Counter[str]
    figures: Condition | None

    @property
    def left_out(self) -> str:
        """Such as `1 failed, 2 queued`."""
        others = [status for status in Status.values if status != Status.FINISHED and self.statuses[status]]
        return ", ".join(f"{self.statuses[status]} {status}" for status in others)


@dataclass(frozen=True)
class Report:
    """An ablation's conditions, and the figures of its finished trainings."""

    rows: list[Row]
    figures: AblationReport | None
    problem: str
    """Why there are no figures."""

    @property
    def trainings(self) -> Counter[str]:
        return sum((row.statuses for row in self.rows), Counter())

    @property
    def complete(self) -> bool:
        return not any(row.left_out for row in self.rows)

    def charts(self) -> list[list[dict[str, Any]]]:
        """A few curves each. Neighbours by name differ in the last axes, so those share a chart."""
        groups = (self.rows[at : at + CURVES_PER_CHART] for at in range(0, len(self.rows), CURVES_PER_CHART))
        charts = [
            [
                {"style": style, **row.figures.model_dump(include={"name", "curve"})}
                for style, row in enumerate(group)
                if row.figures
            ]
            for group in groups
        ]
        return [chart for chart in charts if chart]


def report_of(run: Run) -> Report:
    """Builds the report of an ablation's run."""
    trainings = list(run.trainings.select_related("job").prefetch_related("points"))
    statuses: dict[str, Counter[str]] = {}
    for training in trainings:
        statuses.setdefault(training.condition, Counter())[training.job.status] += 1
    figures, problem = None, ""
    try:
        results = [each.result() for each in trainings if each.job.status == Status.FINISHED]
        figures = ablation_report(cast(list[TrainingResult], results))
    except InputError as error:
        problem = str(error)
    found = {condition.name: condition for condition in figures.conditions} if figures else {}
    return Report([Row(name, statuses[name], found.get(name)) for name in sorted(statuses)], figures, problem)
