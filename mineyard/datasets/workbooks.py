"""Reads the cells of an xlsx workbook, as the text that a CSV file of it would hold."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any, NamedTuple

from mineyard._util.jsonfiles import MIB, FileError, check_size, quote, whole_numbers

MAX_UNPACKED_BYTES = 256 * MIB
MAX_CELLS = 5_000_000
_MERGED = re.compile(rb"""mergeCell\s+ref=["']([A-Z]{1,3}(\d{1,7}):[A-Z]{1,3}(\d{1,7}))["']""")


class Sheet(NamedTuple):
    """One worksheet, with its cells as text."""

    name: str
    rows: list[list[str]]
    merged: dict[str, int]
    """The merged ranges that span several rows, each with its last row."""


def is_workbook(content: bytes) -> bool:
    """Whether the bytes begin as a zip archive does, which an xlsx file is."""
    return content.startswith(b"PK\x03\x04")


def read_sheets(content: bytes, source: str) -> list[Sheet]:
    """Reads the worksheets of an xlsx file. Raises `FileError`, which names `source`."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            # zipfile unpacks no more of an entry than the size that it states.
            size = sum(entry.file_size for entry in archive.infolist())
        check_size(size, f"{source}, unpacked", MAX_UNPACKED_BYTES)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which hold no data
            return list(_sheets(content, source))
    except FileError:
        raise
    except Exception:  # openpyxl passes on whatever its zip and XML readers raise
        cause = "It is an archive, but no xlsx workbook that can be read. Save it as xlsx, CSV or JSON."
        raise FileError(source, [cause]) from None


def _sheets(content: bytes, source: str) -> Iterator[Sheet]:
    import openpyxl

    # A cell has either its formula or the result that was saved with it, depending on `data_only`.
    formulas, results = (
        openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=data_only, keep_links=False)
        for data_only in (False, True)
    )
    cells = characters = 0
    sheet: Any
    for sheet in results.worksheets:
        with sheet._get_source() as file:
            xml = file.read()
        twin: Any = formulas[sheet.title]
        # Some programs state a wrong size, which would cut rows off.
        sheet.reset_dimensions()
        twin.reset_dimensions()
        written = twin.iter_rows() if re.search(rb"[<:]f[ >/]", xml) else iter(())
        rows = []
        for row in sheet.iter_rows():
            for cell, formula in zip(row, next(written, ()), strict=False):
                if formula.data_type == "f" and cell.value is None and cell.data_type == "n":
                    cause = (
                        "Its formula has no saved result. Open the workbook in a spreadsheet, and save it."
                    )
                    raise FileError(
                        source, [f"sheet {quote(sheet.title)}, cell {formula.coordinate}: {cause}"]
                    )
            rows.append([_text(cell.value) for cell in row])
            cells += len(row) or 1
            characters += sum(map(len, rows[-1]))
            if cells > MAX_CELLS:
                raise FileError(source, [f"It has more than the limit of {MAX_CELLS:,} cells."])
            check_size(characters, f"{source}, unpacked", MAX_UNPACKED_BYTES)
        merged = {found[1].decode(): int(found[3]) for found in _MERGED.finditer(xml) if found[2] != found[3]}
        yield Sheet(sheet.title, rows, merged)


def _text(value: object) -> str:
    if isinstance(value, str):
        # Excel stores a carriage return as `_x000D_`.
        return value.replace("_x000D_", "\r")
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(whole_numbers(value))
