from collections.abc import Callable, Sequence
from typing import cast

from django.db import connections

from apps.runs import selectors
from apps.runs.queue.queueing import MATCH
from mineyard.agents import Agent
from mineyard.core.actions import ActionSpace
from mineyard.episodes import loop
from workers.agents import ready_agent
from workers.episode_writer import EpisodeWriter
from workers.pool import pool
from workers.recorder import EpisodeRecorder, resumable
from workers.registry import job_handlers


@job_handlers.register(MATCH)
@resumable
def play_match(recorder: EpisodeRecorder) -> Callable[[], None]:
    """Plays a job's episodes: one, or several that share a world."""
    episodes = selectors.episodes().filter(job=recorder.lease.job).order_by("seat")
    writers = [recorder.writer(episode) for episode in episodes]
    return play_agents(recorder, writers, [ready_agent(writer, recorder.run) for writer in writers])


def play_agents(
    recorder: EpisodeRecorder, writers: Sequence[EpisodeWriter], agents: Sequence[Agent]
) -> Callable[[], None]:
    """Borrows a world, and lets each agent play its writer's episode there."""
    seats = [
        loop.Seat(
            each.episode.task_version.parsed, agent, recorder.on_progress(each), each.recording, each.requests
        )
        for each, agent in zip(writers, agents, strict=True)
    ]
    episode = writers[0].episode
    with pool.lease_for(episode) as world:
        traces = loop.play_match(
            world,
            seats,
            episode.seed,
            actions=cast(ActionSpace, episode.actions),
            cancelled=recorder.cancelled,
            thread_cleanup=connections.close_all,
        )
    return recorder.results(writers, traces)
