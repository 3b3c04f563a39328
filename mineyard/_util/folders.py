import os
from pathlib import Path

import platformdirs


def home() -> Path:
    """Where state lives."""
    return _folder("MINEYARD_HOME", platformdirs.user_data_path("mineyard"))


def cache() -> Path:
    """Where installed programs and npm packages live. Deleting it loses nothing."""
    return _folder("MINEYARD_CACHE", platformdirs.user_cache_path("mineyard"))


def _folder(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute()


def path_in_spec(text: str) -> Path:
    """A shell leaves the ~ of `script:~/moves.json` alone. Unlike `Path`'s, this takes an unknown user."""
    return Path(os.path.expanduser(text))  # noqa: PTH111
