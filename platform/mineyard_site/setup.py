import gc
import os

import django
from django.db import OperationalError, connection

from mineyard.errors import PlatformError
from mineyard_site import home


def set_up_django() -> None:
    """Creates the home if need be, and loads Django with the site's settings."""
    home.create()
    os.environ["DJANGO_SETTINGS_MODULE"] = "mineyard_site.settings"  # noqa: TID251 (Django's own)
    # What the imports make lives as long as the process, so the collector would search it in vain.
    gc.disable()
    try:
        django.setup()
    finally:
        gc.freeze()
        gc.enable()


def check_database() -> None:
    """Connects past the pool, which would wait and then hide the cause."""
    if connection.vendor == "postgresql":
        try:
            with connection.wrap_database_errors:
                connection.Database.connect(**connection.get_connection_params()).close()  # type: ignore[attr-defined]
        except OperationalError as error:
            raise PlatformError(f"Cannot use the database in DATABASE_URL: {str(error).strip()}") from None


def prepare_database() -> None:
    """Migrates, and adds what a first visit needs. Safe to repeat."""
    set_up_django()
    check_database()
    # Models can be imported only now.
    from apps.datasets import starter
    from apps.leaderboard import suites
    from apps.runs import catalog
    from mineyard_site import upgrade
    from mineyard_site.accounts.services import first_admin

    with upgrade.alone():
        upgrade.migrate()
        catalog.load_bundled()
        suites.load_bundled()
        starter.prepare()
        first_admin()
