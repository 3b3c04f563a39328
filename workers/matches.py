from collections.abc import Callable
from typing import cast

from apps.runs import selectors
from mineyard.agents import Agent
from mineyard.episodes import loop
from mineyard.worlds.actions import ActionSpace
from workers.agents import ready_agent
from workers.episode_writer import EpisodeWriter
from workers.pool import pool
from workers.referee import Referee, resumable


@resumable
def play_match(referee: Referee) -> Callable[[], None]:
    """One episode, or two that share a world."""
    episodes = selectors.episodes().filter(job=referee.lease.job).order_by("seat")
    writers = [referee.writer(episode) for episode in episodes]
    agents = [ready_agent(writer, referee.run) for writer in writers]
    if len(writers) == 1:
        return play_alone(referee, writers[0], agents[0])
    first, second = (
        loop.Seat(
            each.episode.task_version.parsed, agent, referee.recorder(each), each.recording, each.requests
        )
        for each, agent in zip(writers, agents, strict=True)
    )
    with pool.lease_for(writers[0].episode) as world:
        traces = loop.play_match(world, (first, second), writers[0].episode.seed, cancelled=referee.cancelled)
    return referee.results(writers, traces)


def play_alone(referee: Referee, writer: EpisodeWriter, agent: Agent) -> Callable[[], None]:
    episode = writer.episode
    with pool.lease_for(episode) as world:
        trace = loop.play_episode(
            world,
            episode.task_version.parsed,
            agent,
            episode.seed,
            actions=cast(ActionSpace, episode.actions),
            on_progress=referee.recorder(writer),
            cancelled=referee.cancelled,
            recording=writer.recording,
            requests=writer.requests,
        )
    return referee.results([writer], [trace])
