"""Splits CSV text into rows, and refuses quotation marks that would swallow some."""

import csv
import re
from collections.abc import Iterator

from mineyard._util.jsonfiles import FileError

# The limit on a file bounds its cells. The module has one limit for the whole process.
csv.field_size_limit(2**31 - 1)

_ADVICE = 'End a quoted value with ", and write a " inside it as "".'


def _lines(text: str) -> Iterator[str]:
    """`io.StringIO` would copy the text, at four bytes a character."""
    return (line[0] for line in re.finditer(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text))


def unchecked_rows(text: str, delimiter: str) -> Iterator[list[str]]:
    """Splits CSV text into rows, without checking its quotation marks."""
    return csv.reader(_lines(text), delimiter=delimiter, skipinitialspace=True)


def checked_rows(text: str, source: str, delimiter: str, above: int) -> Iterator[list[str]]:
    """Yields the header, which has `above` rows over it, and the rows below it.

    It raises `FileError` for a misplaced quotation mark.
    """
    # The strict mode of `csv` names no opening mark, and refuses a space after a closing one.
    cell = rf' *+(?:"[^"]*+(?:""[^"]*+)*+" *+(?![^\r\n{delimiter}])|(?!")[^\r\n{delimiter}]*+)'
    sound_cells = re.compile(rf"(?:{cell}(?:[{delimiter}]|[\r\n]*\Z))*+")
    lines: list[str] = []

    def remembered() -> Iterator[str]:
        for line in _lines(text):
            lines.append(line)
            yield line

    reader = csv.reader(remembered(), delimiter=delimiter, skipinitialspace=True)
    width = 0
    for index, cells in enumerate(reader):
        if index >= above:
            width = width or len(cells)
            first_line, written = reader.line_num - len(lines) + 1, "".join(lines)
            sound = sound_cells.match(written) if '"' in written else None
            if sound and sound.end() < len(written):
                line = first_line + len(re.findall(r"\r\n?|\n", sound[0]))
                cause = "A quotation mark is never closed, or is closed in the middle of a value."
                raise FileError(source, [f"line {line}: {cause} {_ADVICE}"])
            if len(lines) > 1 and _are_rows(lines, delimiter, width):
                cause = "A quotation mark is never closed on its line, and the next line looks like a row."
                raise FileError(source, [f"line {first_line}: {cause} {_ADVICE}"])
            yield cells
        lines.clear()


def _are_rows(lines: list[str], delimiter: str, width: int) -> bool:
    """Whether each line of one row is a row. Two stray marks make one valid cell of all between them."""
    first_cell = r"\d+" if re.match(rf"\d+[{delimiter}]", lines[0]) else r"\w+"
    start = re.compile(rf"{first_cell}[{delimiter}](?! )")
    return all(start.match(line) and line.count(delimiter) >= width - 1 for line in lines if line.strip())
