"""Keeps text in a CSV file from running as a formula: an apostrophe goes wherever one could start."""

import re

# Spreadsheets skip leading blanks, and take full-width signs for plain ones.
_FORMULA = r"""'*+(?:(?![\t\r\n])[\s\x00-\x1f\u200b\ufeff"])*+[-=+@\uff0d\uff1d\uff0b\uff20]"""
_AT_START = re.compile(rf"'*[\t\r\n]|{_FORMULA}")
# Where the list separator is a semicolon, a spreadsheet may split a cell at any of these.
_AFTER_SEPARATOR = re.compile(rf"([;\t\r\n])(?={_FORMULA})")
_ESCAPED_AFTER_SEPARATOR = re.compile(rf"([;\t\r\n])'(?={_FORMULA})")


def starts_formula(text: str) -> bool:
    """Whether a spreadsheet might take a cell with this text for a formula."""
    return _AT_START.match(text) is not None


def escape_formulas(cell: object) -> object:
    """Puts an apostrophe wherever a formula could start in a cell's text. Numbers stay numbers."""
    if not isinstance(cell, str):
        return cell
    return "'" * starts_formula(cell) + _AFTER_SEPARATOR.sub(r"\1'", cell)


def without_inner_escapes(cell: str) -> str:
    """Undoes `escape_formulas`, except for an apostrophe at the start."""
    return _ESCAPED_AFTER_SEPARATOR.sub(r"\1", cell) if "'" in cell else cell
