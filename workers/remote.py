"""Plays an episode for a user's own agent. Only JSON comes from it."""

import time
from collections.abc import Callable

from pydantic import BaseModel

from apps.runs import selectors
from apps.runs.jobs import lifecycle
from apps.runs.jobs.backoff import pauses
from apps.runs.jobs.lifecycle import LeaseLostError
from apps.runs.models import RemoteLink
from apps.runs.remote import runs
from apps.runs.remote.runs import KIND
from mineyard._util.jsonfiles import storable
from mineyard.agents import Briefing, Decision
from mineyard.client.protocol import ActionMessage, Start, Turn
from mineyard.core.actions import Action, Outcome
from mineyard.core.agent import MAX_THOUGHT_LENGTH
from mineyard.core.observation import Observation
from mineyard.errors import CancelledError, ResumeError
from workers.episode_writer import EpisodeWriter
from workers.matches import play_agents
from workers.recorder import EpisodeRecorder, resumable
from workers.registry import job_handlers

MAX_TOOL_NAME_LENGTH = 64


@job_handlers.register(KIND)
@resumable
def play_remote(recorder: EpisodeRecorder) -> Callable[[], None]:
    """Plays one episode for a remote agent. Returns the function that stores its result."""
    writer = recorder.writer(selectors.episodes().get(job=recorder.lease.job))
    return play_agents(recorder, [writer], [RemoteAgent(recorder, writer)])


class RemoteAgent:
    """An `Agent` whose decisions come from a user's program, through the database.

    It sets no deadline: the socket does, and ends the episode by cancelling the run. When an episode is
    resumed, the stored steps are played for the agent, which notices only a pause.
    """

    def __init__(self, recorder: EpisodeRecorder, writer: EpisodeWriter) -> None:
        self._lease, self._lost, self._episode = recorder.lease, recorder.lost, writer.episode
        self._link = RemoteLink.objects.filter(run=self._episode.run_id).defer("messages")
        self._stored = writer.stored_steps
        self._untold: list[BaseModel] = []
        self._step = 0
        last = (self._link.values_list("messages", flat=True).get() or [{}])[-1]
        self._asked = last["step"] if writer.resuming and last.get("episode") == self._episode.pk else 0
        """The last step of this episode that an earlier attempt asked for."""
        if self._asked < len(self._stored):
            raise ResumeError("The agent has begun another episode since.")
        self.name = self._episode.agent.spec
        self.settings = self._look().settings

    def start(self, briefing: Briefing) -> None:
        # It goes with the first turn, so that an agent learns nothing of an episode that may yet not count.
        self._untold = [] if self._asked else [Start(episode=self._episode.pk, **vars(briefing))]

    def decide(self, observation: Observation, last_outcome: Outcome | None) -> Decision:
        self._step += 1
        if self._step <= len(self._stored):
            step = self._stored[self._step - 1]
            return Decision(step["thought"], Action(**step["action"]))
        if self._step > self._asked:
            self._ask(observation, last_outcome)
        pause = pauses()
        while (answer := self._look().answer) is None:
            if self._lost():
                raise CancelledError
            time.sleep(next(pause))
        move = ActionMessage.model_validate(answer)
        action = Action(tool=storable(move.tool, MAX_TOOL_NAME_LENGTH), args=move.args)
        return Decision(storable(move.thought, MAX_THOUGHT_LENGTH), action)

    def _ask(self, observation: Observation, last_outcome: Outcome | None) -> None:
        with lifecycle.writing(self._lease, shown=False):
            turn = Turn(
                turn=self._link.get().asked + 1,
                episode=self._episode.pk,
                step=self._step,
                observation=observation,
                last_outcome=last_outcome,
            )
            messages = [message.model_dump(mode="json") for message in (*self._untold, turn)]
            self._link.update(asked=turn.turn, messages=messages, answer=None)
        self._untold = []

    def _look(self) -> RemoteLink:
        link = self._link.get()
        if link.lost:
            runs.hang_up(self._lease.job.run, RemoteLink.Ending.LOST, runs.LOST)
            raise LeaseLostError
        return link
