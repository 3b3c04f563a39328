"""Records as a table. No cell that is written here is a formula, and each is read back as the value it was.

Text that a spreadsheet would run, or that would be read as something else, has an apostrophe before it.
"""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from mineyard._util.formulas import escape_formulas, starts_formula, without_inner_escapes
from mineyard._util.jsonfiles import FENCED, FileError, find_flaw, has_fence, quote
from mineyard.datasets.keys import KnownKeys
from mineyard.datasets.samples import FIELDS, Sample

MAX_COLUMNS = 1000
_JSON_STARTS = frozenset("-0123456789[{tfn")
_NO_JSON = object()
# How a spreadsheet may show a whole number: 72.00, or 7.2E+01.
_FORMATTED_NUMBER = re.compile(
    r"(?:-?[1-9]\d{0,14}|0)[.,]0{1,2}|(?:-?[1-9]\d{0,14}|0)\.0+|-?\d(?:[.,]\d+)?[Ee]\+\d\d"
)
# A spreadsheet shows a longer number rounded, as 1.23457E+11.
_SHOWN_IN_FULL = 10**11


def _json_in(text: str) -> Any:
    """The value that would be written exactly so. `007` and `1e3` stay text."""
    if text[:1] not in _JSON_STARTS:
        return _NO_JSON
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return _NO_JSON
    return value if _dumped(value) == text and not find_flaw(value) else _NO_JSON


def _dumped(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _needs_mark(text: str) -> bool:
    bare = text.lstrip("'")
    if not bare or bare != bare.strip() or starts_formula(bare):
        return True
    return _json_in(bare) is not _NO_JSON or _FORMATTED_NUMBER.fullmatch(bare) is not None


def _cell(value: object) -> str:
    if not isinstance(value, str):
        return str(escape_formulas(_dumped(value))) if isinstance(value, dict | list) else _dumped(value)
    return "'" * (_needs_mark(value) and not starts_formula(value)) + str(escape_formulas(value))


def _unmarked(cell: str) -> str | None:
    return cell[1:] if cell[:1] == "'" and _needs_mark(cell[1:]) else None


def json_or_text(text: str) -> Any:
    """The JSON value that a cell's text spells, or else the text itself."""
    value = _json_in(text)
    return text if value is _NO_JSON else value


def id_in(text: str) -> Any:
    """Reads a cell as a sample's id: a number, however a spreadsheet showed it, or else a name."""
    if not _FORMATTED_NUMBER.fullmatch(text):
        return json_or_text(text)
    number = float(text.replace(",", "."))
    if "+" in text and abs(number) >= _SHOWN_IN_FULL:
        raise ValueError(f"A spreadsheet has rounded {quote(text)}. Format the column as text.")
    return int(number) if number.is_integer() else number


def write_table(samples: Iterable[Sample]) -> Iterator[str]:
    """Yields the lines of a CSV file. It goes through the samples twice, first for the columns."""
    columns = list(dict.fromkeys([*FIELDS, *(key for sample in samples for key in sample.extra)]))
    line = io.StringIO()
    writer = csv.writer(line)

    def written(cells: Iterable[str]) -> str:
        line.seek(0)
        line.truncate()
        writer.writerow(cells)
        return line.getvalue()

    # Without the mark, Excel takes UTF-8 for the system's code page.
    yield "\ufeff" + written(map(_cell, columns))
    for sample in samples:
        row = sample.to_row()
        yield written(_cell(row[column]) if column in row else "" for column in columns)


def table_records(
    rows: Iterator[list[str]],
    above: int,
    source: str,
    known: KnownKeys,
    value_of: Callable[[str, str | None], Any],
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yields each row of a table that is not blank, as its place and its values by key.

    Args:
        rows: They begin with the header.
        above: How many rows of the spreadsheet lie over the header.
        value_of: Gives a cell's value, from its text and its field.
    """
    header = next(rows)
    keys = _keys(header, source, f"row {above + 1}", known)
    fields = [known.named(key) for key in keys]
    for number, cells in enumerate(rows, above + 2):
        if any(cell.strip() for cell in cells[len(keys) :]):
            cause = "Give each column a header, and in CSV put quotes around a value with a separator."
            raise FileError(
                source, [f"row {number}: It has {len(cells)} cells for {len(keys)} columns. {cause}"]
            )
        if len(cells) == 1 and has_fence(cells[0]):
            raise FileError(source, [f"row {number}: Not a valid table ({FENCED})."])
        if cells == header:
            continue
        row = {}
        for key, field, written in zip(keys, fields, cells, strict=False):
            if written and not written.isspace():
                text = _unmarked(cell := without_inner_escapes(written))
                try:
                    row[key] = value_of(cell.strip(), field) if text is None else text
                except ValueError as error:
                    raise FileError(source, [f"row {number}, {field}: {error}"]) from None
        if row:
            yield f"row {number}", row


def _keys(header: list[str], source: str, place: str, known: KnownKeys) -> list[str]:
    if len(header) > MAX_COLUMNS:
        raise FileError(
            source, [f"{place}: It has {len(header):,} columns, and the limit is {MAX_COLUMNS:,}."]
        )
    keys: list[str] = []
    for number, cell in enumerate(map(without_inner_escapes, header), 1):
        key = _unmarked(cell)
        key = (cell.strip() or f"column_{number}") if key is None else key
        if (key := known.named(key) or key) in keys:
            raise FileError(source, [f"{place}: Two columns are headed {quote(key)}."])
        keys.append(key)
    if problem := known.near_miss(keys):
        raise FileError(source, [f"{place}: The column {problem}"])
    return keys
