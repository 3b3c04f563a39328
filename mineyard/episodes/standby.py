"""Goals that a person gives: at once, or while the bot stands by."""

import time
from collections.abc import Callable

from mineyard.core.actions import ActionSpace
from mineyard.core.agent import Agent
from mineyard.core.request_log import RequestLog
from mineyard.core.task import Task
from mineyard.core.trace import Trace
from mineyard.core.world import Session, World
from mineyard.episodes.loop import Progress, Seat, play_match
from mineyard.episodes.recording import Recording
from mineyard.errors import CancelledError
from mineyard.tasks import parse_task
from mineyard.worlds.session import BotSession

CHAT_COMMAND = "!goal"
_POLL_SECONDS = 0.25


def free_form(goal: str, setting: Task | None = None) -> Task:
    """A task with no success rule, and the setup and step limits of `setting`. Raises `InputError`."""
    kept = (
        setting.model_dump(mode="json", include={"setup", "max_steps", "max_skill_steps"}) if setting else {}
    )
    title = " ".join(goal.split())[:200]
    return parse_task({"id": "free_form", "title": title, "goal": goal.strip(), **kept}, "The goal")


def play_on_standby(
    world: World,
    agent: Agent,
    seed: int,
    poll_goal: Callable[[], str | None],
    *,
    setting: Task | None = None,
    actions: ActionSpace = "tools",
    on_progress: Progress | None = None,
    cancelled: Callable[[], bool] | None = None,
    recording: Recording | None = None,
    requests: RequestLog | None = None,
) -> Trace:
    """Sets the world up, waits for a goal, and plays it as `free_form(goal, setting)`.

    The goal is what `poll_goal` gives, or what follows `!goal` in the game's chat. `poll_goal` is called a
    few times a second once the bot is in the world. Being cancelled before a goal raises `CancelledError`.
    """
    session = world.begin(free_form("Stand by.", setting), seed, cancelled)
    while not (goal := poll_goal() or _heard_goal(session)):
        if cancelled and cancelled():
            raise CancelledError("No goal was given.")
        time.sleep(_POLL_SECONDS)
    seat = Seat(free_form(goal, setting), agent, on_progress, recording, requests)
    return play_match(world, [seat], seed, actions=actions, cancelled=cancelled, session=session)[0]


def _heard_goal(session: Session) -> str | None:
    for _, line in session.heard() if isinstance(session, BotSession) else ():
        command, _, goal = line.partition(" ")
        if command.lower() == CHAT_COMMAND and goal.strip():
            return goal
    return None
