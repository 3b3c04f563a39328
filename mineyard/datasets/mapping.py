"""Replaces the step names that are no skills."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from mineyard._util.jsonfiles import MIB, FileError, at, quote, read_json
from mineyard._util.validation import MAX_PROBLEMS
from mineyard.datasets.matching import suggest_steps
from mineyard.datasets.samples import Sample
from mineyard.datasets.vocabulary import MAX_PLAN_STEPS, Plan, tidy_name
from mineyard.skills.table import SKILLS, find_skill, unknown_skill

MAX_MAPPING_BYTES = 8 * MIB


class UnknownStep(NamedTuple):
    """A step name that is no skill, how often it occurs, and the skills that it may mean."""

    name: str
    count: int  # type: ignore[assignment]
    suggestion: Plan
    """Empty if there is none."""


def unknown_steps(samples: Iterable[Sample]) -> list[UnknownStep]:
    """The step names in the samples that are no skills, the commonest first."""
    counts = Counter(step for sample in samples for step in sample.plan if step not in SKILLS)
    ranked = sorted(counts.items(), key=lambda entry: (-entry[1], entry[0]))
    return [UnknownStep(name, count, suggest_steps(name)) for name, count in ranked]


def map_steps(sample: Sample, mapping: Mapping[str, Sequence[str]]) -> Sample:
    """Replaces step names in a sample's path by the skills that `mapping` gives for them.

    A name that is mapped to no skills is dropped. A sample with none of the names stays as it is.
    """
    path = tuple(skill for step in sample.reasoning_path for skill in mapping.get(step, [step]))
    if len(path) > MAX_PLAN_STEPS:
        raise FileError(
            f"Sample {quote(sample.id)}", [f"Mapped, it would have more than {MAX_PLAN_STEPS} steps."]
        )
    return sample if path == sample.reasoning_path else replace(sample, reasoning_path=path).marked("mapped")


def read_mapping(path: Path) -> dict[str, Plan]:
    """Reads a JSON object that gives each step name a skill or a list of skills.

    Null leaves the name as it is.
    """
    source = str(path)
    data = read_json(path, max_bytes=MAX_MAPPING_BYTES, max_depth=2)
    if not isinstance(data, dict):
        raise FileError(source, [f"Expected an object from step names to skills, not {quote(data)}."])
    mapping, problems = {}, []
    for name, value in data.items():
        if value is not None:
            listed = value if isinstance(value, list) else [value]
            skills = tuple(tidy_name(skill) if isinstance(skill, str) else quote(skill) for skill in listed)
            mapping[tidy_name(name)] = skills
            problems += [at([name], unknown_skill(s)) for s in skills if s.isdigit() or not find_skill(s)]
        if len(problems) >= MAX_PROBLEMS:
            break
    if problems:
        raise FileError(source, problems[:MAX_PROBLEMS])
    return mapping
