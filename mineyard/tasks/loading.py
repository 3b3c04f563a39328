"""Finds a task by its name: a bundled one, a plug-in's, one of a family, or a file."""

import re
from functools import cache
from pathlib import Path

from mineyard._util.jsonfiles import quote
from mineyard._util.suggestions import did_you_mean
from mineyard.core.registry import Entry, Plugin, Registry
from mineyard.core.task.definition import Task
from mineyard.tasks.families import FAMILIES, family_plugin, is_family, make_task
from mineyard.tasks.files import TaskError, read_task

TASKS = Registry("mineyard.tasks", "task")
"""Each entry is a folder of task files."""
BUNDLED = Path(__file__).parent / "bundled"


def load_task(id_or_path: str | Path, seed: int | None = None) -> Task:
    """Finds a task. Raises `InputError` if there is none of this name, or if it has problems.

    Args:
        id_or_path: An installed task's id or alias, `FAMILY:LEVEL`, or else the path of a task file.
        seed: The episode's seed, from which a family makes its task. Other tasks do not need it.
    """
    if isinstance(id_or_path, str):
        name = id_or_path
        if installed := find_task(name):
            return installed
        like_a_family = name in FAMILIES.by_name() or re.fullmatch(r"[\w-]{1,64}:\w{0,64}", name)
        if is_family(name) or (like_a_family and not Path(name).is_file()):
            return make_task(name, seed)
        if re.fullmatch(r"[\w -]{0,64}", name) and not Path(name).is_file():
            hint = did_you_mean(name, _by_any_name(TASKS.entries()))
            cause = f"No bundled task or file has this name.{hint} `mineyard task list` shows the tasks."
            raise TaskError(quote(name), [cause])
    return read_task(Path(id_or_path))


def installed_tasks() -> dict[str, Task]:
    """The bundled tasks and those of plug-ins, by id, easiest first."""
    return _by_id(TASKS.entries())


def find_task(id_or_alias: str) -> Task | None:
    """The bundled task or the plug-in's task of this name, if any."""
    return _find(TASKS.entries(), id_or_alias)


def bundled_tasks() -> dict[str, Task]:
    """Mineyard's own tasks by id, easiest first. Suites and datasets use these, whatever is installed."""
    return _by_id(_built_in())


def find_bundled(id_or_alias: str) -> Task | None:
    """Mineyard's own task of this name, if any."""
    return _find(_built_in(), id_or_alias)


def task_plugin(task: Task, seed: int) -> Plugin | None:
    """The installed plug-in that has exactly this task, or makes it from this seed, if any."""
    entry, installed = _by_any_name(TASKS.entries()).get(task.id, (None, None))
    if entry and installed and installed.version == task.version:
        return entry.plugin
    return family_plugin(task, seed)


def _built_in() -> tuple[Entry, ...]:
    return tuple(entry for entry in TASKS.entries() if entry.plugin is None)


def _find(entries: tuple[Entry, ...], name: str) -> Task | None:
    found = _by_any_name(entries).get(name)
    return found[1] if found else None


def _by_id(entries: tuple[Entry, ...]) -> dict[str, Task]:
    tasks = (task for _, task in _by_any_name(entries).values())
    return {task.id: task for task in sorted(tasks, key=lambda task: (task.difficulty or 0, task.id))}


@cache
def _by_any_name(entries: tuple[Entry, ...]) -> dict[str, tuple[Entry, Task]]:
    return TASKS.index(
        (name, entry, (entry, task))
        for entry in entries
        for task in _read_folder(entry)
        for name in {task.id, *task.aliases}
    )


@cache
def _read_folder(entry: Entry) -> list[Task]:
    folder = entry.load()
    if not (isinstance(folder, Path) and folder.is_dir()):
        raise entry.broken(f"Expected the Path of a folder of task files, not {folder!r}.")
    files = (file for file in sorted(folder.iterdir()) if file.suffix in (".json", ".yaml", ".yml"))
    try:
        return [read_task(file) for file in files]
    except TaskError as error:
        raise entry.broken(str(error)) from None
