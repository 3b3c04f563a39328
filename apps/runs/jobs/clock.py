"""The time by the database's clock. Machines disagree, so whatever two of them compare is read from here."""

from datetime import datetime

from django.db import connection
from django.utils import timezone


def sql() -> str:
    """The SQL for the present time, for use in a statement that takes parameters."""
    return (
        "STRFTIME('%%Y-%%m-%%d %%H:%%M:%%f', 'NOW')"
        if connection.vendor == "sqlite"
        else "statement_timestamp()"
    )


def now() -> datetime:
    """The present time by the database's clock."""
    if connection.vendor == "sqlite":
        return timezone.now()  # All its users are on one machine.
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {sql()}")
        moment: datetime = cursor.fetchone()[0]
    return moment
