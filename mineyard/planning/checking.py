"""Checks samples by reading them and by running their paths."""

from collections.abc import Sequence

from mineyard.datasets.samples import Sample
from mineyard.datasets.splits import Split
from mineyard.planning.execution import execute
from mineyard.planning.findings import Finding, Verdict, cross_findings, read_findings

_FOUND_BY_READING = ("unknown_task", "unknown_step")


def check_sample(sample: Sample) -> Verdict:
    """Checks one sample by reading it and running its path. It finds no duplicates or leaks."""
    query = sample.query
    findings = list(read_findings(sample, query, sample.plan))
    outcome = execute(query, sample.reasoning_path)
    if (failure := outcome.failure) and failure.code not in _FOUND_BY_READING:
        code, message = failure.code, failure.message
        if outcome.chance:
            percent = min(max(round(outcome.chance * 100), 1), 99)
            code, message = (
                "needs_luck",
                f"It works {percent}% of the time, by what it finds. Else: {message}",
            )
        findings.append(Finding(sample.id, code, message, failure.step))
    return Verdict(outcome.chance, tuple(findings))


def check_dataset(samples: Sequence[Sample], split: Split | None = None) -> list[Verdict]:
    """Checks each sample, and finds duplicates and leaks. One verdict for each, in their order."""
    verdicts = [check_sample(sample) for sample in samples]
    for index, finding in cross_findings(samples, split):
        verdicts[index] = verdicts[index]._replace(findings=(*verdicts[index].findings, finding))
    return verdicts
