"""Tables as lines of JSON, which are the same on SQLite and on PostgreSQL."""

import base64
import json
from collections.abc import Iterator
from datetime import date, time, timedelta
from typing import Any, cast

from django.db import connection, models
from django.db.migrations.loader import MigrationLoader
from django.db.models.functions import Cast
from django.utils.duration import duration_iso_string

from mineyard_site.schema import Migrations

Model = type[models.Model]
# These are copied as they are stored, past any subclass that would parse and rewrite them.
RAW = {
    **dict.fromkeys(["CharField", "FileField", "JSONField", "SlugField", "TextField"], models.TextField),
    "BinaryField": models.BinaryField,
}


def models_at(migrations: Migrations) -> dict[str, Model]:
    """The models as those migrations left them, so that a later release can read and write them."""
    if not migrations:
        return {}
    found = MigrationLoader(None).project_state(cast(Any, sorted(migrations))).apps.get_models(True)
    return {each._meta.label_lower: each for each in found if each._meta.managed and not each._meta.proxy}


def columns(model: Model) -> dict[str, Any]:
    """A model's fields by column name, in alphabetical order."""
    return dict(sorted((field.column, field) for field in model._meta.local_concrete_fields if field.column))


def lines(model: Model) -> Iterator[bytes]:
    """Yields each row of a table as a line of JSON."""
    selected = [
        Cast(field.attname, raw()) if (raw := RAW.get(field.get_internal_type())) else field.attname
        for field in columns(model).values()
    ]
    for row in model._base_manager.order_by("pk").values_list(*selected).iterator(200):
        yield json.dumps(row, default=_as_text, separators=(",", ":")).encode() + b"\n"


def _as_text(value: object) -> str:
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    if isinstance(value, timedelta):
        return duration_iso_string(value)
    return value.isoformat() if isinstance(value, date | time) else str(value)


class Inserter:
    """Inserts a backup's rows by plain SQL, since saving a model would stamp it with today's date."""

    def __init__(self, model: Model) -> None:
        fields, quote = columns(model), connection.ops.quote_name
        names, marks = ", ".join(map(quote, fields)), ", ".join(["%s"] * len(fields))
        self._statement = f"INSERT INTO {quote(model._meta.db_table)} ({names}) VALUES ({marks})"
        self._fields = [
            raw() if (raw := RAW.get(field.get_internal_type())) else field for field in fields.values()
        ]

    def parse(self, line: bytes) -> list[Any]:
        row = json.loads(line)
        if not isinstance(row, list) or any(isinstance(value, list | dict) for value in row):
            raise ValueError("it is not a list of plain values")
        return [
            None if value is None else field.get_db_prep_save(field.to_python(value), connection)
            for field, value in zip(self._fields, row, strict=True)
        ]

    def insert(self, rows: list[list[Any]]) -> None:
        with connection.cursor() as cursor:
            cursor.executemany(self._statement, rows)


def last_id(model: Model) -> int | None:
    """The highest id that a table has ever given, or None if it does not number its rows."""
    if not (counter := model._meta.auto_field):
        return None
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT MAX(seq) FROM sqlite_sequence WHERE name = %s", [model._meta.db_table])
        else:
            cursor.execute(f"SELECT last_value - (NOT is_called)::int FROM {_sequence(model, counter)}")
        return int(cursor.fetchone()[0] or 0)


def set_last_id(model: Model, at_least: int | None) -> None:
    """Makes a table's next id higher than both `at_least` and any of its rows'."""
    if not (counter := model._meta.auto_field):
        return
    last = max(at_least or 0, model._base_manager.aggregate(last=models.Max("pk"))["last"] or 0)
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [model._meta.db_table])
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [model._meta.db_table, last])
        else:
            # Unlike setval, this is undone with its transaction.
            cursor.execute(f"ALTER SEQUENCE {_sequence(model, counter)} RESTART WITH {last + 1}")


def _sequence(model: Model, counter: Any) -> str:
    with connection.cursor() as cursor:
        table = connection.ops.quote_name(model._meta.db_table)
        cursor.execute("SELECT pg_get_serial_sequence(%s, %s)", [table, counter.column])
        return str(cursor.fetchone()[0])
