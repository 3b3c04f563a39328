"""Reads the samples or answers of a file, whether it is JSON, JSON Lines, CSV or xlsx."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from mineyard._util.decoding import decode
from mineyard._util.jsonfiles import MIB, FileError, check_size, looks_like_json, parse_json, quote
from mineyard._util.validation import refuse_newer
from mineyard.datasets.csvrows import checked_rows, unchecked_rows
from mineyard.datasets.keys import KnownKeys
from mineyard.datasets.spreadsheets import table_records
from mineyard.datasets.workbooks import is_workbook, read_sheets

MAX_BYTES = 256 * MIB
DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
_MAX_TITLE_ROWS = 50
_HEAD_CHARACTERS = 256_000


@dataclass(frozen=True)
class Layout:
    """What one kind of file holds."""

    record: str
    """What a record is called. Its plural is the key of a JSON object that wraps the list."""
    keys: KnownKeys
    required: tuple[tuple[str, ...], ...]
    """A table's header is the first row with one field of each of these groups."""
    value_of: Callable[[str, str | None], Any]
    """The value of a table's cell, from its text and its field."""


@dataclass(frozen=True)
class Records:
    """The raw rows of a file, and what the file was taken for."""

    rows: Iterable[tuple[str, Any]]
    """Each with its place in the file."""
    form: str
    """Such as `CSV with tabs, in UTF-8`."""
    notes: list[str] = field(default_factory=list)
    is_table: bool = False


def read_records(content: bytes, source: str, layout: Layout, encoding: str | None = None) -> Records:
    """Reads a file's rows. The format is told from the content, since a name is often wrong."""
    check_size(len(content), source, MAX_BYTES)
    if is_workbook(content):
        return _from_workbook(content, source, layout)
    text, encoding = decode(content, source, encoding)
    if (index := text.find("\x00")) >= 0:
        line = text.count("\n", 0, index) + 1
        raise FileError(source, [f"line {line}: Text may not contain the character U+0000."])
    if not text or text.isspace():
        raise FileError(source, ["It is empty."])
    suffix = Path(source).suffix.lower()
    if not re.match(r"\s*[\[{]", text) or suffix in (".csv", ".tsv"):
        for delimiter, name in DELIMITERS.items():
            above = _rows_above_header(unchecked_rows(text[:_HEAD_CHARACTERS], delimiter), layout)
            if above is not None:
                rows = checked_rows(text, source, delimiter, above)
                return _from_table(rows, above, source, layout, f"CSV with {name}, in {encoding}")
    if not looks_like_json(text) and suffix not in (".json", ".jsonl"):
        raise FileError(source, [f"It is not JSON, and {_no_header(layout)}"])
    return _from_json(text, source, layout, encoding)


def _rows_above_header(rows: Iterable[list[str]], layout: Layout) -> int | None:
    for above, row in enumerate(islice(rows, _MAX_TITLE_ROWS)):
        fields = set(map(layout.keys.named, row))
        if all(fields.intersection(group) for group in layout.required):
            return above
    return None


def _no_header(layout: Layout) -> str:
    return f"no row is a header with {' and '.join(group[0] for group in layout.required)}."


def _from_table(rows: Iterator[list[str]], above: int, source: str, layout: Layout, form: str) -> Records:
    notes = [f"The header is in row {above + 1}, and what is above it was passed over."] if above else []
    return Records(
        table_records(rows, above, source, layout.keys, layout.value_of), form, notes, is_table=True
    )


def _from_workbook(content: bytes, source: str, layout: Layout) -> Records:
    sheets = read_sheets(content, source)
    tables = [(s, above) for s in sheets if (above := _rows_above_header(s.rows, layout)) is not None]
    if not tables:
        raise FileError(source, [f"In its sheets, {_no_header(layout)}"])
    if len(tables) > 1:
        names = " and ".join(quote(sheet.name) for sheet, _ in tables[:2])
        raise FileError(source, [f"The sheets {names} both hold {layout.record}s. Keep one in a file."])
    [(sheet, above)] = tables
    if merged := [cells for cells, last_row in sheet.merged.items() if last_row > above + 1]:
        raise FileError(source, [f"The cells {merged[0]} are merged. Give each row its own value."])
    form = f"the sheet {quote(sheet.name)} of a workbook"
    records = _from_table(islice(sheet.rows, above, None), above, source, layout, form)
    if others := [quote(other.name) for other in sheets if other is not sheet and any(map(any, other.rows))]:
        records.notes.append(f"These sheets were passed over: {', '.join(others[:10])}.")
    return records


def _from_json(text: str, source: str, layout: Layout, encoding: str) -> Records:
    if _is_json_lines(text):
        return Records(_spelt_right(_json_lines(text, source), source, layout), f"JSON Lines, in {encoding}")
    data = parse_json(text, source, max_bytes=MAX_BYTES)
    notes = []
    if isinstance(data, dict) and isinstance(data.get(plural := f"{layout.record}s"), list):
        refuse_newer(data, source, supported=1)
        if others := [quote(key) for key in data if key not in (plural, "format_version")]:
            notes = [f"Beside the {plural}, these keys were passed over: {', '.join(others[:10])}."]
        data = data[plural]
    entries = data if isinstance(data, list) else [data]
    rows = ((f"{layout.record} {number}", entry) for number, entry in enumerate(entries, 1))
    return Records(_spelt_right(rows, source, layout), f"JSON, in {encoding}", notes)


def _spelt_right(rows: Iterable[tuple[str, Any]], source: str, layout: Layout) -> Iterator[tuple[str, Any]]:
    checked: set[tuple[str, ...]] = set()
    for place, row in rows:
        if isinstance(row, dict) and (keys := tuple(row)) not in checked:
            if problem := layout.keys.near_miss(keys):
                raise FileError(source, [f"{place}: {problem}"])
            checked.add(keys)
        yield place, row


def _is_json_lines(text: str) -> bool:
    """Whether the first line is a whole object, with more after it."""
    first = re.match(r"\s*(\{[^\r\n]*\})[ \t]*[\r\n]\s*\S", text)
    try:
        return first is not None and isinstance(json.loads(first[1]), dict)
    except (ValueError, RecursionError):
        return False


def _json_lines(text: str, source: str) -> Iterator[tuple[str, Any]]:
    """Each line that is not blank, with its place."""
    for number, found in enumerate(re.finditer(r"([^\r\n]*)(?:\r*\n|\r|$)", text), 1):
        if line := found[1].strip():
            try:
                yield f"line {number}", parse_json(line, source, max_bytes=MAX_BYTES)
            except FileError as error:
                problem = error.problems[0].removeprefix("line 1, ")
                raise FileError(source, [f"line {number}, {problem}"]) from None
