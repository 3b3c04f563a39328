import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from mineyard._util.decoding import decode
from mineyard._util.jsonfiles import KIB, FileError, find_flaw, looks_like_json, parse_json, quote, read_bytes
from mineyard._util.suggestions import did_you_mean
from mineyard._util.validation import refuse_newer, validate, without_null_fields
from mineyard.core.task.definition import Task

MAX_TASK_BYTES = 256 * KIB
MAX_TASK_DEPTH = 12


class TaskError(FileError):
    """A task cannot be used."""


def load_task(id_or_path: str | Path) -> Task:
    """A bundled task by its id or alias; else the file at that path."""
    if isinstance(id_or_path, str):
        if bundled := find_bundled(id_or_path):
            return bundled
        if re.fullmatch(r"[\w -]{0,64}", id_or_path) and not Path(id_or_path).is_file():
            hint = did_you_mean(id_or_path, _by_any_name())
            cause = f"No bundled task or file has this name.{hint} `mineyard task list` shows the tasks."
            raise TaskError(quote(id_or_path), [cause])
    return read_task(Path(id_or_path))


def read_task(path: Path) -> Task:
    """Reads a task from a JSON or YAML file. Raises `TaskError`."""
    with _as_task_error():
        text = decode(read_bytes(path, MAX_TASK_BYTES), str(path)).text
        return parse_task(task_data(text, str(path)), str(path))


def task_data(text: str, source: str) -> object:
    """Parses JSON or YAML. Where the name in `source` does not say which, the content does."""
    suffix = Path(source).suffix.lower()
    if suffix == ".json" or (suffix not in (".yaml", ".yml") and looks_like_json(text)):
        return parse_json(text, source, max_bytes=MAX_TASK_BYTES)
    from mineyard._util.yamlfiles import parse_yaml

    return parse_yaml(text, source, max_bytes=MAX_TASK_BYTES, max_depth=MAX_TASK_DEPTH)


def parse_task(data: object, source: str) -> Task:
    """Checks parsed JSON and makes a task of it. Raises `TaskError`, which names `source`."""
    if flaw := find_flaw(data, MAX_TASK_DEPTH):
        raise TaskError(source, [flaw])
    with _as_task_error():
        refuse_newer(data, source, supported=1)
        return validate(Task, without_null_fields(data, Task), source)


def bundled_tasks() -> dict[str, Task]:
    """The tasks that come with Mineyard, by id, easiest first."""
    return {task.id: task for task in _bundled()}


def find_bundled(id_or_alias: str) -> Task | None:
    """The bundled task with this id or alias, or None."""
    return _by_any_name().get(id_or_alias)


def _by_any_name() -> dict[str, Task]:
    return {name: task for task in _bundled() for name in (task.id, *task.aliases)}


@cache
def _bundled() -> list[Task]:
    files = (Path(__file__).parent / "bundled").glob("*.json")
    tasks = (parse_task(task_data(file.read_text("utf-8"), str(file)), str(file)) for file in files)
    return sorted(tasks, key=lambda task: (task.difficulty or 0, task.id))


@contextmanager
def _as_task_error() -> Iterator[None]:
    try:
        yield
    except FileError as error:
        raise TaskError(error.source, error.problems) from None
