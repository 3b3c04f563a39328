"""Reads a sample from a row as people write it: any spelling of a header or a name, any form of a list."""

import ast
import json
import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

from mineyard._util.jsonfiles import FileError, at, find_flaw, quote
from mineyard.datasets.keys import KnownKeys
from mineyard.datasets.samples import FIELDS, Sample, SampleId
from mineyard.datasets.vocabulary import (
    MAX_NAME_LENGTH,
    MAX_PLAN_STEPS,
    STRUCTURES,
    canonical_step,
    tidy_name,
)
from mineyard.skills.table import SKILLS

REQUIRED = ("id", "task", "reasoning_path")
MAX_TEXT_LENGTH = 100_000
_MAX_LIST_TEXT_LENGTH = 50_000
KEYS = KnownKeys(
    FIELDS,
    {
        "id": "sample_id",
        "biome": "biome_name biome_id",
        "nearby_structures": "structures structure nearby",
        "y_level": "y height altitude elevation y_coord",
        "reasoning_text": "reasoning",
        "context_explanation": "explanation",
        "inventory": "items inv starting_inventory start_inventory initial_inventory",
        "health": "hp health_points",
        "time_of_day": "time daytime",
    },
)
field_named = KEYS.named
_BRACKETS = ("[", "{", "(")
_SEPARATOR = re.compile(r"-+>|=>|[→>;|,\r\n]")
_NUMBERING = re.compile(r"(?<![^\s>→;|,])(?:step ?)?\d{1,3}[.):]\s*(?=[a-z'\"])", re.I)
_SEVERAL_ITEMS = re.compile(r"[:=*\u00d7]|(?<!\S)x?\d+x?\s|_\S*\s+\S|\s\S*_", re.I)
_NUMBER = re.compile(r"[+-]?\d{1,18}(?:[.,](\d+))?(e[+-]?\d{1,2})?", re.I)
_PLAIN_SIGNS = str.maketrans("\u2212\uff0d\uff0b\uff0e", "--+.")
_COUNTED = (
    re.compile(r"(?P<item>.*[a-z])(?:\s*[:=*\u00d7]\s*|\s+x?\s*)(?P<count>\d{1,9})", re.I),
    re.compile(r"(?P<count>\d{1,9})(?:\s*[x\u00d7])?\s+(?P<item>[a-z].*)", re.I),
)
_TRUTHS = dict.fromkeys(("true", "yes", "y", "1", "wahr", "vrai", "verdadero"), True)
_TRUTHS |= dict.fromkeys(("false", "no", "n", "0", "falsch", "faux", "falso"), False)


def parse_sample(row: Mapping[str, Any], source: str = "sample") -> Sample:
    """Makes a sample of one row. Raises `FileError`, whose problems each begin with a field's name."""
    flaw = find_flaw(dict(row))
    values, problems = ({}, [flaw]) if flaw else read_fields(row)
    if not problems and "id" not in values:
        problems = [at(["id"], "This is required.")]
    if problems:
        raise FileError(source, problems)
    return Sample(**values)


def read_fields(row: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The arguments of a `Sample`, but perhaps for its id, and what is wrong with the row."""
    extra: dict[str, Any] = {}
    values: dict[str, Any] = {"extra": extra}
    problems = []
    for key, value in row.items():
        name = field_named(key)
        if name is None:
            extra[key] = value
        elif name in values or name in extra:
            problems.append(at([name], f"It is given twice, once as {quote(key)}."))
        elif value is None:
            if name not in REQUIRED:
                extra[name] = None
        else:
            try:
                values[name] = _READERS[name](value)
            except ValueError as error:
                values[name] = None
                problems.append(at([name], str(error)))
    return values, problems + [at([name], "This is required.") for name in REQUIRED[1:] if name not in values]


def _expected(what: str, value: object) -> ValueError:
    return ValueError(f"Expected {what}, not {quote(value)}.")


def _text(value: object, longest: int = MAX_TEXT_LENGTH) -> str:
    if not isinstance(value, str):
        raise _expected("text", value)
    if len(value) > longest:
        raise ValueError(f"It is longer than the limit of {longest:,} characters.")
    return value


def _name(value: object) -> str:
    if type(value) is str and len(value) <= MAX_NAME_LENGTH:
        return tidy_name(value)
    return _text(value, MAX_NAME_LENGTH)


def _id(value: object) -> SampleId:
    if isinstance(value, str) and value.strip():
        return _text(value, MAX_NAME_LENGTH)
    if type(value) is int or (type(value) is float and value.is_integer() and abs(value) < 2**53):
        return int(value)
    raise _expected("a whole number or a name", value)


def _number(value: object) -> float:
    if type(value) is int or type(value) is float:
        return value
    text = value.strip().translate(_PLAIN_SIGNS) if isinstance(value, str) else ""
    if not (found := _NUMBER.fullmatch(text)):
        raise _expected("a number", value)
    if found[1] and len(found[1]) == 3 and "," in text and not found[2]:
        raise ValueError(f"The comma of {quote(value)} may mark thousands or decimals. Write it without one.")
    number = float(text.replace(",", "."))
    if found[2]:
        return int(number) if number.is_integer() and abs(number) < 2**53 else number
    return number if found[1] else int(text)


def whole_number(value: object) -> int:
    """Reads a whole number from a number or from text. Raises `ValueError`."""
    number = _number(value)
    if not abs(number) < 2**31 or number != int(number):
        raise _expected("a whole number of at most nine digits", value)
    return int(number)


def _truth(value: object) -> bool:
    if isinstance(value, bool):
        return value
    if (truth := _TRUTHS.get(str(value).strip().lower())) is None:
        raise _expected("true or false", value)
    return truth


def _object(pairs: list[tuple[str, Any]]) -> object:
    """With a key that is given twice, the entries one by one, so that it can be named."""
    return merged if len(merged := dict(pairs)) == len(pairs) else [dict([pair]) for pair in pairs]


_DECODER = json.JSONDecoder(object_pairs_hook=_object)


def _unpacked(text: str) -> Any:
    """A list or an object that was written into one cell: as JSON, as Python prints it, or in pieces."""
    text = _text(text, _MAX_LIST_TEXT_LENGTH).strip()
    if not text.startswith(_BRACKETS):
        return [piece.strip("'\"") for part in _SEPARATOR.split(text) if (piece := part.strip())]
    try:
        value = _DECODER.decode(text)
    except (ValueError, RecursionError):
        try:
            # Python's parser gives up on deep nesting and long chains in several ways.
            value = ast.literal_eval(text)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            plain = re.fullmatch(r"\[([^\[\]{}()]*)\]|\{([^\[\]{}()]*)\}", text)
            if plain is None:
                raise ValueError(f"The brackets of {quote(text)} hold no list that can be read.") from None
            value = _unpacked(re.sub("['\"\u2018\u2019\u201c\u201d]", "", plain[1] or plain[2] or ""))
    if "\\" in text and (flaw := find_flaw(list(value) if isinstance(value, tuple) else value)):
        raise ValueError(flaw)
    return value


def _names(value: object, known: Collection[str]) -> tuple[str, ...]:
    if isinstance(value, str):
        text = _text(value, _MAX_LIST_TEXT_LENGTH).strip()
        if text.startswith(_BRACKETS):
            value = _unpacked(text)
        else:
            pieces = _unpacked(_NUMBERING.sub(",", text))
            value = [name for piece in pieces for name in _spaced(piece, known)]
    if not isinstance(value, list | tuple):
        raise _expected("a list of names", value)
    if len(value) > MAX_PLAN_STEPS:
        raise ValueError(f"It has {len(value):,} entries, and the limit is {MAX_PLAN_STEPS}.")
    return tuple(map(_name, value))


def step_names(value: object) -> tuple[str, ...]:
    """Reads a path's step names from a list, or from text that lists them."""
    return _names(value, SKILLS)


def _spaced(piece: str, known: Collection[str]) -> list[str]:
    """Spaces part the words of one name, as in `mine iron`, or else whole names."""

    def is_known(name: str) -> bool:
        return canonical_step(_name(name[:MAX_NAME_LENGTH])) in known

    words = piece.split()
    if len(words) < 2 or is_known(piece):
        return [piece]
    if all("_" in word or is_known(word) for word in words):
        return words
    if any("_" in word and is_known(word) for word in words):
        raise ValueError(f"{quote(piece)} may be one name or several. Put commas between names.")
    return [piece]


def _inventory(value: object) -> dict[str, int]:
    if isinstance(value, str):
        value = {} if value.strip().lower() in ("none", "empty") else _unpacked(value)
    if not isinstance(value, dict | list):
        raise _expected("items and their counts", value)
    if len(value) > MAX_PLAN_STEPS:
        raise ValueError(f"It has {len(value):,} entries, and the limit is {MAX_PLAN_STEPS}.")
    counts: dict[str, int] = {}
    for item, count in value.items() if isinstance(value, dict) else map(_counted, value):
        if (name := _name(item)) in counts:
            raise ValueError(f"{quote(name)} is given twice.")
        counts[name] = whole_number(count)
    return counts


def _counted(entry: object) -> tuple[Any, Any]:
    match entry:
        case {"item": item, "count": count, **rest} | {"name": item, "count": count, **rest} if not rest:
            return item, count
        case dict() if len(entry) == 1:
            return next(iter(entry.items()))
        case str() if len(entry) <= MAX_NAME_LENGTH:
            if found := _COUNTED[0].fullmatch(entry) or _COUNTED[1].fullmatch(entry):
                return _one_item(found["item"], entry), found["count"]
            if re.fullmatch(r"(?i)(minecraft:)?[a-z][\w ]*", entry):
                return _one_item(entry, entry), 1
    raise _expected("an item and its count, such as oak_log: 3", entry)


def _one_item(item: str, entry: str) -> str:
    if _SEVERAL_ITEMS.search(item.lower().removeprefix("minecraft:").strip()):
        raise ValueError(f"{quote(entry)} may be one item or several. Put commas between items.")
    return item


_READERS: dict[str, Callable[[Any], Any]] = {
    "id": _id,
    "biome": _name,
    "nearby_structures": lambda value: _names(value, STRUCTURES),
    "y_level": whole_number,
    "task": _name,
    "reasoning_path": step_names,
    "reasoning_text": _text,
    "context_matters": _truth,
    "context_explanation": _text,
    "inventory": _inventory,
    "health": _number,
    "time_of_day": _name,
    "source": lambda value: _text(value, MAX_NAME_LENGTH),
}
