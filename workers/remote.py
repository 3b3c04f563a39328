"""Plays an episode for a user's own agent. Only JSON comes from it."""

import time
from collections.abc import Callable

from pydantic import BaseModel

from apps.runs import lifecycle, selectors
from apps.runs.lifecycle import Lease, LeaseLostError
from apps.runs.models import Episode, RemoteLink
from apps.runs.remote import runs
from apps.runs.waiting import pauses
from mineyard.agents import Briefing, Decision
from mineyard.client.protocol import LONGEST_THOUGHT, Move, Start, Turn
from mineyard.errors import CancelledError
from mineyard.jsonfiles import storable
from mineyard.worlds.actions import Action, Outcome
from mineyard.worlds.observation import Observation
from workers.matches import play_alone
from workers.referee import Referee

LONGEST_TOOL_NAME = 64


def play_remote(lease: Lease, lost: Callable[[], bool]) -> Callable[[], None]:
    episode = selectors.episodes().get(job=lease.job)
    return play_alone(Referee(lease, lost), episode, RemoteAgent(lease, lost, episode))


class RemoteAgent:
    """It sets no deadline: the socket does, and ends the episode by cancelling the run."""

    def __init__(self, lease: Lease, lost: Callable[[], bool], episode: Episode) -> None:
        self._lease, self._lost, self._episode = lease, lost, episode
        self._link = RemoteLink.objects.filter(run=episode.run_id).defer("messages")
        self._untold: list[BaseModel] = []
        self.name = episode.agent.spec
        self.settings = self._look().settings

    def start(self, briefing: Briefing) -> None:
        # It goes with the first turn, so that an agent learns nothing of an episode that may yet not count.
        start = Start(episode=self._episode.pk, **vars(briefing))
        # The language models that it is ranked against are not shown these.
        start.task = start.task.model_copy(update={"milestones": [], "disturbances": []})
        self._untold = [start]

    def decide(self, observation: Observation, last_outcome: Outcome | None) -> Decision:
        with lifecycle.writing(self._lease, shown=False):
            turn = Turn(turn=self._link.get().asked + 1, observation=observation, last_outcome=last_outcome)
            messages = [message.model_dump(mode="json") for message in (*self._untold, turn)]
            self._link.update(asked=turn.turn, messages=messages, answer=None)
        self._untold = []
        pause = pauses()
        while (answer := self._look().answer) is None:
            if self._lost():
                raise CancelledError
            time.sleep(next(pause))
        move = Move.model_validate(answer)
        action = Action(tool=storable(move.tool, LONGEST_TOOL_NAME), args=move.args)
        return Decision(storable(move.thought, LONGEST_THOUGHT), action)

    def _look(self) -> RemoteLink:
        link = self._link.get()
        if link.lost:
            runs.hang_up(self._lease.job.run, RemoteLink.Ending.LOST, runs.LOST)
            raise LeaseLostError
        return link
