"""Answers that a model gave earlier. They are scored without calling it."""

import logging
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, StrictInt, StrictStr, model_validator

from mineyard._util.jsonfiles import FileError, quote, read_bytes, whole_numbers
from mineyard._util.validation import refuse_newer, validate
from mineyard.datasets.formats import MAX_BYTES, Layout, read_records
from mineyard.datasets.keys import KnownKeys
from mineyard.datasets.matching import MAX_ANSWER_LENGTH, match_answer
from mineyard.datasets.rows import step_names, whole_number
from mineyard.datasets.samples import Sample
from mineyard.datasets.spreadsheets import id_in
from mineyard.datasets.vocabulary import MAX_NAME_LENGTH, MAX_PLAN_STEPS, canonical_plan, tidy_name
from mineyard.errors import InputError
from mineyard.planning.metrics import Evaluation, Result
from mineyard.planning.planners.base import Proposal

MAX_ANSWERS = 250_000
MAX_GROUPS = 32
Name = Annotated[StrictStr, Field(max_length=MAX_NAME_LENGTH)]
_IDS = ("sample_id", "id")
_TEXTS = ("raw_response", "response", "text")
_KEYS = KnownKeys(
    (*_IDS, *_TEXTS, "plan", "unmatched", "model", "condition", "prompt"),
    {
        "sample_id": "sample",
        "raw_response": "answer output completion",
        "model": "model_name model_id llm planner agent",
        "condition": "cond condition_name",
        "prompt": "prompt_text",
    },
    same=dict.fromkeys(_IDS, _IDS[0]) | dict.fromkeys(_TEXTS, _TEXTS[0]),
)

logger = logging.getLogger(__name__)


class Guesses(BaseModel):
    """How often a planner guessed the next step of `reference`, as `plans eval --out` wrote it."""

    reference: list[Name]
    top1_hits: Annotated[StrictInt, Field(ge=0)]
    top3_hits: Annotated[StrictInt, Field(ge=0)]

    @model_validator(mode="after")
    def _possible(self) -> "Guesses":
        if not self.top1_hits <= self.top3_hits <= len(self.reference):
            raise ValueError("top1_hits may not exceed top3_hits, nor that the steps of reference.")
        return self


class Answer(BaseModel):
    """One model's recorded answer to one sample. Other fields of its row are ignored."""

    model_config = ConfigDict(frozen=True)

    sample_id: StrictInt | Name = Field(validation_alias=AliasChoices(*_IDS))
    model: Name = "recorded"
    condition: Name = ""
    prompt: StrictStr = ""
    raw_response: StrictStr | None = Field(None, validation_alias=AliasChoices(*_TEXTS))
    plan: Annotated[list[Name], Field(max_length=MAX_PLAN_STEPS)] | None = None
    """Skills. They take the place of the text."""
    unmatched: Annotated[StrictInt, Field(ge=0, le=MAX_ANSWER_LENGTH)] = 0
    """The steps of the text that `plan` lacks."""
    guesses: Guesses | None = None

    @model_validator(mode="after")
    def _says_something(self) -> "Answer":
        if self.raw_response is None and self.plan is None:
            raise ValueError("Give raw_response, which is free text, or plan, which is a list of skills.")
        return self

    def proposal(self) -> Proposal:
        if self.plan is not None:
            return Proposal(canonical_plan(map(tidy_name, self.plan)), self.raw_response, self.unmatched)
        matched = match_answer(self.raw_response or "", self.prompt)
        return Proposal(matched.plan, self.raw_response, matched.unmatched)


def _cell_value(text: str, field: str | None) -> Any:
    if text == "null":
        return None
    if field == "plan":
        return list(step_names(text))
    return id_in(text) if field in _IDS else whole_number(text) if field == "unmatched" else text


_LAYOUT = Layout("answer", _KEYS, (_IDS, (*_TEXTS, "plan")), _cell_value)


def read_answers(path: Path, encoding: str | None = None) -> list[Answer]:
    """Reads a file of recorded answers. Without `encoding`, it is detected."""
    return parse_answers(read_bytes(path, MAX_BYTES), str(path), encoding)


def _answer_in(row: Any, source: str, is_table: bool) -> Answer:
    refuse_newer(row, source, supported=1)
    if not isinstance(row, dict):
        raise FileError(source, [f"Expected an object with an answer's fields, not {quote(row)}."])
    fields: dict[str, Any] = {}
    for key, value in whole_numbers(row).items():
        if (name := _KEYS.named(key)) and value is not None:
            if name in fields:
                raise FileError(source, [f"{name}: It is given twice, once as {quote(key)}."])
            is_label = name in ("model", "condition") and isinstance(value, str)
            fields[name] = value.strip() if is_label else value
    # An empty cell is how a table holds an empty answer. Leaving it out would flatter the model.
    if is_table and fields.keys().isdisjoint((*_TEXTS, "plan")):
        fields["raw_response"] = ""
    if row.get("format_version") == 1 and Guesses.model_fields.keys() <= row.keys():
        fields["guesses"] = row
    return validate(Answer, fields, source)


def parse_answers(content: bytes, source: str, encoding: str | None = None) -> list[Answer]:
    """Parses answers from JSON Lines, a JSON list, CSV or xlsx. Raises `FileError`."""
    answers: dict[tuple[str, str, str], Answer] = {}
    groups = set()
    keys: set[str] = set()
    records = read_records(content, source, _LAYOUT, encoding)
    for place, row in records.rows:
        answer = _answer_in(row, f"{source}, {place}", records.is_table)
        keys.update(row)
        groups.add((answer.model, answer.condition))
        if (key := (answer.model, answer.condition, str(answer.sample_id))) in answers:
            cause = f"Sample {quote(answer.sample_id)} is answered twice by one model in one condition."
            raise FileError(source, [f"{place}: {cause}"])
        if len(answers) == MAX_ANSWERS or len(groups) > MAX_GROUPS:
            limits = f"{MAX_ANSWERS:,} answers and {MAX_GROUPS} pairs of model and condition"
            raise FileError(source, [f"{place}: It is past the limits of {limits}."])
        answers[key] = answer
    if not answers:
        raise FileError(source, ["It has no answers."])
    _check_spellings(groups, source)
    for name in sorted(name for name in keys if not _KEYS.named(name) and _KEYS.resembled(name)):
        logger.warning("%s: %s was passed over, and %s was read.", source, quote(name), _KEYS.resembled(name))
    return list(answers.values())


def _check_spellings(groups: set[tuple[str, str]], source: str) -> None:
    """A model or a condition that is typed in two ways would be scored as two."""
    first: dict[tuple[str, ...], tuple[str, str]] = {}
    for group in sorted(groups):
        plain = tuple(unicodedata.normalize("NFKC", name).casefold().rstrip(".") for name in group)
        for one, other in zip(first.setdefault(plain, group), group, strict=True):
            if one != other:
                cause = (
                    f"{quote(one)} and {quote(other)} are nearly one name. Spell them alike, or less alike."
                )
                raise FileError(source, [cause])


def score_answers(answers: Sequence[Answer], samples: Sequence[Sample]) -> list[Evaluation]:
    """Scores answers: one evaluation for each model and condition, on the samples that it answered."""
    from mineyard.planning.evaluation import score_proposal

    by_id: dict[str, list[Answer]] = defaultdict(list)
    for answer in answers:
        by_id[str(answer.sample_id)].append(answer)
    groups: dict[tuple[str, str], list[Result]] = {(a.model, a.condition): [] for a in answers}
    scored = set()
    for sample in samples:
        if str(sample.id) in scored:
            raise InputError(
                f"Two samples have the id {quote(sample.id)}, so its answer could be for either."
            )
        for answer in by_id.get(str(sample.id), ()):
            scored.add(str(sample.id))
            result = score_proposal(answer.proposal(), sample)
            # The plan alone does not show what a planner guessed when it was asked for each next step.
            if answer.guesses and tuple(answer.guesses.reference) == sample.plan:
                result = result.model_copy(update=answer.guesses.model_dump(exclude={"reference"}))
            groups[answer.model, answer.condition].append(result)
    if not scored:
        raise InputError("No answer has the id of a sample that is to be scored.")
    return [
        Evaluation(planner=model, settings={"recorded": True, "condition": condition}, results=results)
        for (model, condition), results in groups.items()
        if results
    ]
