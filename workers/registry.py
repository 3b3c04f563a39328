"""Where each module of this package registers its job handlers and its agent factories."""

import importlib
import pkgutil
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Generic, TypeVar

from apps.runs import models
from apps.runs.jobs.lifecycle import Lease
from mineyard.core.agent import Agent

T = TypeVar("T")

Handler = Callable[[Lease, Callable[[], bool]], Callable[[], None]]
"""Does a job's work, and returns what stores its results in the transaction that finishes the job.

It writes inside `lifecycle.writing`, and gives up once its second argument says that the lease is lost.
`InputError` fails the job, once no other machine is left to try it. Any other exception is retried.
"""


class Table(Generic[T]):
    """Functions by name, each added by a decorator where it is defined."""

    def __init__(self) -> None:
        self._functions: dict[str, T] = {}

    def register(self, name: str) -> Callable[[T], T]:
        """A decorator that adds a function under `name`."""

        def add(function: T) -> T:
            if self._functions.setdefault(name, function) is not function:
                raise ValueError(f"{name} is registered twice.")
            return function

        return add

    def all(self) -> dict[str, T]:
        """Every function that a module of this package registers."""
        _import_modules()
        return self._functions


job_handlers = Table[Handler]()
"""By `Job.kind`."""
agent_factories = Table[Callable[[models.Agent, models.Run], Agent]]()
"""By `Agent.factory`."""


@cache
def _import_modules() -> None:
    for module in pkgutil.iter_modules([str(Path(__file__).parent)], f"{__package__}."):
        importlib.import_module(module.name)
