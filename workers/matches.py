from collections.abc import Callable
from typing import cast

from apps.runs import selectors
from mineyard.agents import Agent
from mineyard.core.actions import ActionSpace
from mineyard.episodes import loop
from workers.agents import ready_agent
from workers.episode_writer import EpisodeWriter
from workers.pool import pool
from workers.recorder import EpisodeRecorder, resumable


@resumable
def play_match(recorder: EpisodeRecorder) -> Callable[[], None]:
    """One episode, or two that share a world."""
    episodes = selectors.episodes().filter(job=recorder.lease.job).order_by("seat")
    writers = [recorder.writer(episode) for episode in episodes]
    agents = [ready_agent(writer, recorder.run) for writer in writers]
    if len(writers) == 1:
        return play_alone(recorder, writers[0], agents[0])
    first, second = (
        loop.Seat(
            each.episode.task_version.parsed, agent, recorder.on_progress(each), each.recording, each.requests
        )
        for each, agent in zip(writers, agents, strict=True)
    )
    with pool.lease_for(writers[0].episode) as world:
        traces = loop.play_match(
            world, (first, second), writers[0].episode.seed, cancelled=recorder.cancelled
        )
    return recorder.results(writers, traces)


def play_alone(recorder: EpisodeRecorder, writer: EpisodeWriter, agent: Agent) -> Callable[[], None]:
    episode = writer.episode
    with pool.lease_for(episode) as world:
        trace = loop.play_episode(
            world,
            episode.task_version.parsed,
            agent,
            episode.seed,
            actions=cast(ActionSpace, episode.actions),
            on_progress=recorder.on_progress(writer),
            cancelled=recorder.cancelled,
            recording=writer.recording,
            requests=writer.requests,
        )
    return recorder.results([writer], [trace])
