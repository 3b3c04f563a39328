"""What the web server and its workers must have in common: the release, and the stored files."""

import secrets

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from apps.runs.models import Installation
from mineyard._util.version import __version__
from mineyard.errors import InputError
from mineyard.scoring import SCORER_VERSION
from mineyard.worlds.embedded import EmbeddedWorld

BUILD = f"{__version__} (world {EmbeddedWorld.version}, scorer {SCORER_VERSION})"


def declare() -> None:
    """Records the web server's build. From now on, workers of another build take no job."""
    defaults = {"marker": f"installation-{secrets.token_hex(8)}"}
    row, _ = Installation.objects.update_or_create(
        pk=1, defaults={"build": BUILD}, create_defaults={"build": BUILD, **defaults}
    )
    if not default_storage.exists(row.marker):
        default_storage.save(row.marker, ContentFile(b"Workers know Mineyard's storage by this file.\n"))


def has_another_build() -> bool:
    """Whether the web server runs another build than this process."""
    return Installation.objects.exclude(build=BUILD).exists()


def check_joining(row: Installation) -> None:
    """Raises `InputError` unless this machine has the web server's build, and sees its files."""
    if row.build != BUILD:
        raise InputError(f"The platform runs Mineyard {row.build}, and this is {BUILD}. Install the same.")
    if not default_storage.exists(row.marker):
        raise InputError(
            "This machine does not see the web server's stored files. Give both the same MINEYARD_S3_URL, "
            "or the same folder as MINEYARD_HOME."
        )
