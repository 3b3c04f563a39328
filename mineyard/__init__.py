"""Measure and train Minecraft agents. `docs/how-to/write-an-agent.md` shows these names at work."""

import importlib
from typing import TYPE_CHECKING

from mineyard._util.version import __version__

if TYPE_CHECKING:
    from mineyard.agents import Agent, Briefing, Decision, ModelSettings, make_agent
    from mineyard.core.actions import Action
    from mineyard.episodes.files import read_trace, write_trace
    from mineyard.episodes.loop import play_episode
    from mineyard.episodes.match import Match
    from mineyard.episodes.opening import open_world
    from mineyard.scoring import score_trace
    from mineyard.tasks import load_task

__all__ = [
    "Action",
    "Agent",
    "Briefing",
    "Decision",
    "Match",
    "ModelSettings",
    "__version__",
    "load_task",
    "make_agent",
    "open_world",
    "play_episode",
    "read_trace",
    "score_trace",
    "write_trace",
]

# Imported on first use, so that the command line starts quickly.
_MODULES = {
    "Action": "core.actions",
    "Agent": "agents",
    "Briefing": "agents",
    "Decision": "agents",
    "Match": "episodes.match",
    "ModelSettings": "agents",
    "load_task": "tasks",
    "make_agent": "agents",
    "open_world": "episodes.opening",
    "play_episode": "episodes.loop",
    "read_trace": "episodes.files",
    "score_trace": "scoring",
    "write_trace": "episodes.files",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'mineyard' has no attribute {name!r}")
    return getattr(importlib.import_module(f"mineyard.{_MODULES[name]}"), name)
