"""Keeps a bot in its world until a goal comes from the page or the game's chat, and then plays it."""

from collections.abc import Callable
from typing import cast

from django.utils import timezone

from apps.runs import catalog, selectors
from apps.runs.jobs import lifecycle
from apps.runs.jobs.lifecycle import LeaseLostError
from apps.runs.models import Episode
from apps.runs.queue import goals
from apps.runs.queue.goals import STANDBY
from mineyard.core.actions import ActionSpace
from mineyard.core.trace import Trace
from mineyard.episodes.standby import play_on_standby
from workers.agents import ready_agent
from workers.pool import pool
from workers.recorder import EpisodeRecorder, resumable
from workers.registry import job_handlers


@job_handlers.register(STANDBY)
@resumable
def stand_by(recorder: EpisodeRecorder) -> Callable[[], None]:
    """Waits in a world for a goal, and plays it. Returns the function that stores the result."""
    lease = recorder.lease
    episode = selectors.episodes().get(job=lease.job)
    writer = recorder.writer(episode)
    agent = ready_agent(writer, recorder.run)
    row, record = Episode.objects.filter(pk=episode.pk), recorder.on_progress(writer)
    episode.goal_due_at = None

    def poll_goal() -> str | None:
        if goal := row.values_list("goal", flat=True).get():
            return goal
        if episode.goal_due_at is None:
            episode.goal_due_at = timezone.now() + goals.MAX_WAIT
            with lifecycle.writing(lease):
                episode.save(update_fields=["goal_due_at"])
        elif timezone.now() >= episode.goal_due_at:
            lifecycle.cancel(recorder.run, f"No goal came within {goals.MAX_WAIT.seconds // 60} minutes.")
            raise LeaseLostError
        return None

    def on_progress(trace: Trace) -> None:
        if not trace.steps:
            # A goal from the chat is kept too, so that another attempt plays the same one.
            with lifecycle.writing(lease):
                version = catalog.version_of(trace.task)
                row.update(task_version=version, goal=trace.task.goal, goal_due_at=None)
        record(trace)

    with pool.lease_for(episode) as world:
        trace = play_on_standby(
            world,
            agent,
            episode.seed,
            poll_goal,
            actions=cast(ActionSpace, episode.actions),
            on_progress=on_progress,
            recording=writer.recording,
            requests=writer.requests,
            cancelled=recorder.cancelled,
        )
    return recorder.results([writer], [trace])
