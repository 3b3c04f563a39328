"""An example of a plug-in for Mineyard. Its `pyproject.toml` lists what it adds."""

from pathlib import Path

TASKS = Path(__file__).parent / "tasks"
"""Each file in this folder is a task."""
