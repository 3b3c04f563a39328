"""Writes to the terminal. Text from models, tasks and traces never acts as markup or an escape code."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print only JSON, one object per line.")]


def plain(text: str) -> str:
    """On one line, with every control character shown as its escape."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def emit(record: Mapping[str, object]) -> None:
    """Prints one line of JSON to standard output."""
    print(json.dumps(record), flush=True)


def warn(message: str) -> None:
    """Prints a message to standard error."""
    print(*map(plain, message.split("\n")), sep="\n", file=sys.stderr, flush=True)


def say(*parts: str | tuple[str, str]) -> None:
    """One line. A part is text, or text and its style."""
    from rich.console import Console
    from rich.text import Text

    styled = (plain(part) if isinstance(part, str) else (plain(part[0]), part[1]) for part in parts)
    Console().print(Text.assemble(*styled), soft_wrap=True)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints rows under their headings."""
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    columns = (Column(heading, overflow="fold", no_wrap=not index) for index, heading in enumerate(headings))
    grid = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        grid.add_row(*(Text(plain(str(cell))) for cell in row))
    Console().print(grid)
