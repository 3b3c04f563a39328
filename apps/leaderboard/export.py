"""Tables as CSV and JSON downloads."""

import csv
import json
from collections.abc import Iterable, Sequence

from django.http import HttpResponse

from apps.common.downloads import attachment
from mineyard._util.formulas import escape_formulas


def download(name: str, kind: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> HttpResponse:
    """A table as a file to download. `kind` is `csv` or `json`."""
    if kind == "json":
        content = json.dumps([dict(zip(columns, row, strict=True)) for row in rows], default=str)
        return attachment(f"{name}.json", content, "application/json")
    response = attachment(f"{name}.csv", "", "text/csv; charset=utf-8")
    writer = csv.writer(response)
    writer.writerow(columns)
    writer.writerows(map(escape_formulas, row) for row in rows)
    return response
