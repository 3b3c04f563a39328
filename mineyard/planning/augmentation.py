"""Has a language model write samples after the example of others, and checks what it writes."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pydantic import JsonValue

from mineyard._util.jsonfiles import storable
from mineyard.core.actions import ActionSpec
from mineyard.datasets.goals import task_named
from mineyard.datasets.samples import REASONING_OUTDATED, Query, Sample
from mineyard.datasets.vocabulary import MAX_NAME_LENGTH
from mineyard.errors import InputError
from mineyard.planning.checking import check_sample
from mineyard.planning.execution import execute
from mineyard.planning.findings import Verdict
from mineyard.planning.generation import varied_queries
from mineyard.planning.planners.llm import (
    SKILL_GUIDE,
    STEPS_SCHEMA,
    ask_for_call,
    describe,
    names_in,
    opening,
)
from mineyard.providers.settings import ModelSettings
from mineyard.providers.specs import make_client

SHOTS = 4
_CANDIDATES = 200
_MAX_SHOWN_LENGTH = 600
_MAX_KEPT_LENGTH = 4000
_FIELDS: dict[str, JsonValue] = {
    "reasoning_text": {"type": "string"},
    "reasoning_path": STEPS_SCHEMA,
    "context_matters": {"type": "boolean"},
    "context_explanation": {"type": "string"},
}
_SUBMIT = ActionSpec(
    "submit_sample",
    "Hand in a short explanation for the reader, the plan, and whether and why the biome, structures or "
    "height change the plan.",
    {"type": "object", "properties": _FIELDS, "required": list(_FIELDS), "additionalProperties": False},
)


class Draft(NamedTuple):
    """What came of one request: a sample and its verdict, or else a flaw."""

    sample: Sample | None
    verdict: Verdict | None
    flaw: str | None


def augment(
    spec: str,
    examples: Sequence[Sample],
    count: int,
    *,
    settings: ModelSettings | None = None,
    seed: int = 0,
    first_id: int = 1,
) -> Iterator[Draft]:
    """Asks the model of `spec` for `count` new samples, and yields each draft once it is checked.

    Each request sets one of the examples' tasks in a new state. The model writes only the answer.
    """
    chosen, dice = settings or ModelSettings(), random.Random(seed)
    client = make_client(spec, chosen)
    by_task = defaultdict(list)
    for sample in examples:
        if task_named(task := sample.query.task):
            by_task[task].append(sample)
    if not by_task:
        raise InputError("No sample has a known task, so none can serve as an example.")
    instructions = f"{opening(chosen)} You write a dataset of plans.\n\n{SKILL_GUIDE}"
    queries = _new_queries(varied_queries(sorted(by_task), dice), {sample.query for sample in examples})
    for sample_id, query in zip(range(first_id, first_id + count), queries, strict=False):
        shots = "\n\n".join(map(_shown, _shots(by_task[query.task], dice)))
        prompt = f"Examples:\n\n{shots}\n\nWrite the sample for this one:\n\n{describe(query)}"
        written, _ = ask_for_call(client, instructions, _SUBMIT, prompt)
        steps, matters = written.get("reasoning_path"), written.get("context_matters")
        if not isinstance(steps, list) or not steps:
            yield Draft(None, None, "The reply has no reasoning_path.")
            continue
        sample = Sample.answering(
            query,
            names_in(steps),
            id=sample_id,
            reasoning_text=_prose(written.get("reasoning_text")),
            context_matters=matters if isinstance(matters, bool) else None,
            context_explanation=_prose(written.get("context_explanation")),
            source=storable(f"llm:{spec}", MAX_NAME_LENGTH),
        )
        yield Draft(sample, check_sample(sample), None)


def _new_queries(queries: Iterator[Query], known: set[Query]) -> Iterator[Query]:
    for query in queries:
        if query not in known:
            known.add(query)
            yield query


def _shots(samples: Sequence[Sample], dice: random.Random) -> list[Sample]:
    """Those that work come first, since a model copies their faults too."""
    drawn = dice.sample(samples, min(len(samples), _CANDIDATES))
    return sorted(drawn, key=lambda sample: -execute(sample.query, sample.plan).chance)[:SHOTS]


def _shown(sample: Sample) -> str:
    row = sample.to_row() | {"reasoning_path": ", ".join(sample.plan)}
    if row.get(REASONING_OUTDATED):
        row.pop("reasoning_text", None)
    answer = (
        f"{name}: {str(row[name])[:_MAX_SHOWN_LENGTH]}" for name in _FIELDS if row.get(name) is not None
    )
    return "\n".join([describe(sample.query), *answer])


def _prose(value: JsonValue) -> str | None:
    return storable(value, _MAX_KEPT_LENGTH) if isinstance(value, str) else None
