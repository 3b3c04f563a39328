"""A task is a goal, a world setup, a success rule and a milestone graph. See `docs/reference/tasks.md`."""

from mineyard.tasks.disturbances import Disturbance
from mineyard.tasks.loading import TaskError, bundled_tasks, find_bundled, load_task, parse_task, read_task
from mineyard.tasks.milestones import Milestone
from mineyard.tasks.setup import Point, Setup
from mineyard.tasks.success import Area, Rule
from mineyard.tasks.task import Task

__all__ = [
    "Area",
    "Disturbance",
    "Milestone",
    "Point",
    "Rule",
    "Setup",
    "Task",
    "TaskError",
    "bundled_tasks",
    "find_bundled",
    "load_task",
    "parse_task",
    "read_task",
]
