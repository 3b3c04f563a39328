"""The episode loop. The command line and the platform's workers both call it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from mineyard.core.actions import Action, ActionSpace
from mineyard.core.agent import Agent, ForfeitError
from mineyard.core.request_log import RequestLog
from mineyard.core.task import Task
from mineyard.core.trace import Seating, Trace
from mineyard.core.world import Performed, Session, World
from mineyard.episodes.contests import is_duel, match_usernames
from mineyard.episodes.episode import Episode
from mineyard.episodes.recording import Recording
from mineyard.errors import CancelledError, InputError, PlatformError
from mineyard.skills.session import SkillSession
from mineyard.worlds.minecraft import MinecraftWorld

Progress = Callable[[Trace], None]
Perform = Callable[[list[tuple[int, Action]]], list[Performed]]
"""Carries out, together, the actions of the seats with these indexes."""


@dataclass(frozen=True)
class Seat:
    task: Task
    agent: Agent
    on_progress: Progress | None = None
    recording: Recording | None = None
    requests: RequestLog | None = None


def play_episode(
    world: World,
    task: Task,
    agent: Agent,
    seed: int,
    *,
    actions: ActionSpace = "tools",
    on_progress: Progress | None = None,
    cancelled: Callable[[], bool] | None = None,
    recording: Recording | None = None,
    requests: RequestLog | None = None,
) -> Trace:
    """Plays one episode to its end.

    `on_progress` gets the trace so far, before the first step and after each. Once the episode has begun, a
    failure of the world or of a model provider ends it as an `error`; before that it raises `PlatformError`.
    """
    episode = Episode(world, agent, task, seed, actions, requests or RequestLog(cancelled), recording)
    return play_alone(episode, world.begin(task, seed, cancelled), on_progress, cancelled)


def play_alone(
    episode: Episode, session: Session, on_progress: Progress | None, cancelled: Callable[[], bool] | None
) -> Trace:
    if isinstance(session, SkillSession) and episode.actions != "skills":
        raise InputError("This world has only skills: play it with --actions skills.")
    episode.enter(session)
    perform = episode.session.perform
    return _play([(episode, on_progress)], lambda moves: [perform(a) for _, a in moves], cancelled)[0]


def play_match(
    world: MinecraftWorld, seats: tuple[Seat, Seat], seed: int, *, cancelled: Callable[[], bool] | None = None
) -> list[Trace]:
    """Plays two episodes of tools in one world. Both agents choose, and then both calls run together.

    A bot whose episode is over stands still, and a duel ends with the first death. A failure of the world or
    of either provider is an `error` for whoever still plays.
    """
    usernames = match_usernames(seats[0].task, seats[1].task)
    episodes = [
        Episode(
            world,
            seat.agent,
            seat.task,
            seed,
            "tools",
            seat.requests or RequestLog(cancelled),
            seat.recording,
            Seating(seat=index, usernames=usernames),
        )
        for index, seat in enumerate(seats)
    ]
    tasks = {username: seat.task for username, seat in zip(usernames, seats, strict=True)}
    sessions = world.begin_match(tasks, seed, cancelled)
    for episode, session in zip(episodes, sessions, strict=True):
        episode.enter(session)
    return _play(
        [(episode, seat.on_progress) for episode, seat in zip(episodes, seats, strict=True)],
        lambda moves: sessions[0].running.perform([(sessions[index], action) for index, action in moves]),
        cancelled,
    )


def _play(
    lanes: Sequence[tuple[Episode, Progress | None]], perform: Perform, cancelled: Callable[[], bool] | None
) -> list[Trace]:
    episodes = [episode for episode, _ in lanes]
    duel = len(episodes) == 2 and is_duel(episodes[0].task, episodes[1].task)
    finished: dict[int, Trace] = {}
    while playing := {index: episode for index, episode in enumerate(episodes) if index not in finished}:
        # The dead respawn, so a duel that went on could be lost by its winner.
        decided = duel and any(episode.ended() == "died" for episode in episodes)
        for index, episode in playing.items():
            if on_progress := lanes[index][1]:
                on_progress(episode.trace("running"))
            if reason := episode.ended() or ("opponent_died" if decided else None):
                finished[index] = episode.trace(reason)
        try:
            if len(finished) < len(episodes) and cancelled and cancelled():
                raise CancelledError
            _take_turn(playing, perform, finished)
        except CancelledError:
            return [finished.get(i) or episode.trace("cancelled") for i, episode in enumerate(episodes)]
        except PlatformError as error:
            return [finished.get(i) or episode.broken_off(error) for i, episode in enumerate(episodes)]
    return [finished[index] for index in range(len(lanes))]


def _take_turn(episodes: dict[int, Episode], perform: Perform, finished: dict[int, Trace]) -> None:
    """Those in `finished` sit it out, and whoever forfeits joins them."""
    choices = {}
    for index, episode in episodes.items():
        if index not in finished:
            try:
                choices[index] = episode.choose()
            except ForfeitError as forfeit:
                finished[index] = episode.forfeited(forfeit)
    moves = [(index, decision.action) for index, (_, decision) in choices.items() if not decision.refusal]
    results = iter(perform(moves))
    for index, (observation, decision) in choices.items():
        done = Performed(decision.refusal) if decision.refusal else next(results)
        episodes[index].record(observation, decision, done)
    for index in choices:
        episodes[index].disturb()
