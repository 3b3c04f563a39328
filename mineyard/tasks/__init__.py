"""The bundled tasks, and reading task files."""

from mineyard.tasks.loading import TaskError, bundled_tasks, find_bundled, load_task, parse_task, read_task

__all__ = ["TaskError", "bundled_tasks", "find_bundled", "load_task", "parse_task", "read_task"]
