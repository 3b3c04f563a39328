"""Loads the classes that users write, as agents or as planners."""

import importlib
import json
import sys
from pathlib import Path
from typing import Any

from pydantic import JsonValue

from mineyard._util.jsonfiles import MIB, parse_json
from mineyard.errors import InputError

MAX_SETTINGS_DEPTH = 10
MODULE_AND_CLASS = r"\w+(\.\w+)*:\w+"


def construct(spec: str) -> Any:
    """An instance of the class that `python:module:Class` names."""
    _, module, name = spec.split(":")
    # Unlike `python -m`, a console script does not look for modules in the current folder.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return getattr(importlib.import_module(module), name)()
    except Exception as error:
        raise InputError(f"{spec} cannot be loaded: {type(error).__name__}: {error}") from error


def settings_of(instance: object, spec: str) -> dict[str, JsonValue]:
    """The `settings` of a user's agent or planner, checked to be JSON of a limited size.

    They go into every result, which could else not be written, or not be read again. `spec` names the
    instance in messages.
    """
    try:
        text = json.dumps(dict(getattr(instance, "settings", {})))
    except (TypeError, ValueError) as error:
        raise InputError(f"{spec}: settings must be a dictionary of JSON values ({error}).") from None
    settings: dict[str, JsonValue] = parse_json(
        text, f"{spec}: settings", max_bytes=MIB, max_depth=MAX_SETTINGS_DEPTH
    )
    return settings
