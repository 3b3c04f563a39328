"""One agent's side of a game: its turns, and the trace that grows from them."""

import time
from datetime import UTC, datetime

from mineyard._util.version import __version__
from mineyard.core.actions import ActionSpace
from mineyard.core.agent import Agent, Briefing, Decision, ForfeitError
from mineyard.core.observation import Observation
from mineyard.core.request_log import RequestLog
from mineyard.core.task import Task
from mineyard.core.trace import EndedReason, Provenance, Seating, Step, Trace
from mineyard.core.world import Performed, Session, World
from mineyard.episodes.recording import Recording
from mineyard.errors import PlatformError, ProviderError
from mineyard.scoring import SCORER_VERSION
from mineyard.scoring.progress import Progress, inventories_of, possessions
from mineyard.skills.session import SkillSession
from mineyard.skills.table import SKILLS
from mineyard.worlds.bot.tools import TOOLS, tool_spec
from mineyard.worlds.scene import camera_of


def brief(task: Task, seed: int, actions: ActionSpace) -> Briefing:
    task = task.for_agent()
    if actions == "skills":
        offered = [*(skill.spec for skill in SKILLS.values()), tool_spec("stop")]
        return Briefing(task, seed, actions, offered, task.max_skill_steps)
    return Briefing(task, seed, actions, [tool_spec(name) for name in TOOLS], task.max_steps)


class Episode:
    def __init__(
        self,
        world: World,
        agent: Agent,
        task: Task,
        seed: int,
        actions: ActionSpace,
        requests: RequestLog,
        recording: Recording | None = None,
        match: Seating | None = None,
    ) -> None:
        """Briefs the agent, so that one which cannot play says so before a world is set up."""
        briefing = brief(task, seed, actions)
        with requests.active():
            agent.start(briefing)
        self._requests = requests
        self._agent = agent
        self._recording = recording
        self.actions = briefing.actions
        self.task = task
        self._max_steps = briefing.max_steps
        self._provenance = Provenance(
            agent=agent.name,
            agent_settings=agent.settings,
            seed=briefing.seed,
            actions=briefing.actions,
            task_version=self.task.version,
            world=world.kind,
            world_version=world.version,
            world_settings=world.settings,
            match=match,
            scorer_version=SCORER_VERSION,
            mineyard_version=__version__,
            started_at=datetime.now(UTC).isoformat(timespec="seconds"),
        )
        self._started = time.monotonic()
        self._steps: list[Step] = []
        self._pending = list(self.task.disturbances)

    def enter(self, session: Session) -> None:
        needs_skills = self.actions == "skills" and not isinstance(session, SkillSession)
        self.session = SkillSession(session, self.task.success) if needs_skills else session
        self._initial_state = self._state = self.session.state()
        self._progress = Progress(self.task.milestones, possessions(self._initial_state))
        if self._recording:
            self._recording.begin(camera_of(session))

    def trace(self, reason: EndedReason) -> Trace:
        return Trace(
            task=self.task,
            provenance=self._provenance.model_copy(update={"models": list(self._requests.models)}),
            initial_state=self._initial_state,
            steps=self._steps,
            final_state=self._state,
            ended_reason=reason,
            usage=self._requests.usage,
            wall_seconds=round(time.monotonic() - self._started, 3),
        )

    def forfeited(self, forfeit: ForfeitError) -> Trace:
        blame = {"error": forfeit.cause, "error_source": "agent"} if forfeit.cause else {}
        return self.trace(forfeit.reason).model_copy(update=blame)

    def broken_off(self, error: PlatformError) -> Trace:
        source = "provider" if isinstance(error, ProviderError) else "platform"
        return self.trace("error").model_copy(update={"error": str(error), "error_source": source})

    def ended(self) -> EndedReason | None:
        last = self._steps[-1] if self._steps else None
        if self._state.deaths:
            return "died"
        if self.task.success and self.task.success.holds(self._state):
            return "success"
        if last and last.action.tool == "stop" and last.outcome.ok:
            return "stopped"
        return "max_steps" if len(self._steps) >= self._max_steps else None

    def choose(self) -> tuple[Observation, Decision]:
        observation = self.session.observe()
        self._requests.transcript = None
        try:
            with self._requests.active():
                decision = self._agent.decide(observation, self._steps[-1].outcome if self._steps else None)
        except ProviderError:
            if self._recording:
                self._recording.add_transcript(len(self._steps) + 1, self._requests.transcript)
            raise
        if self._requests.usage and not self._steps:
            # The first request settles which API the server wants.
            self._provenance = self._provenance.model_copy(update={"agent_settings": self._agent.settings})
        return observation, decision

    def record(self, observation: Observation, decision: Decision, done: Performed) -> None:
        faults = self._state.faults + (not done.outcome.ok)
        self._state = self.session.state().model_copy(update={"faults": faults})
        step = Step(
            number=len(self._steps) + 1,
            observation=observation,
            thought=decision.thought,
            action=decision.action,
            outcome=done.outcome,
            calls=done.calls,
            state=self._state,
            events=done.events,
            tokens=decision.tokens,
        )
        self._steps.append(step)
        self._progress.see(inventories_of(step))
        if self._recording:
            self._recording.add_step(step.number, self._requests.transcript)

    def disturb(self) -> None:
        # A disturbance after the last step could never be recovered from.
        if not self._pending or self.ended():
            return
        achieved = self._progress.achieved
        due = [d for d in self._pending if d.after_step == len(self._steps) or d.after_milestone in achieved]
        self._pending = [d for d in self._pending if d not in due]
        if events := [self.session.disturb(disturbance) for disturbance in due]:
            step = self._steps[-1]
            self._steps[-1] = step.model_copy(update={"events": [*step.events, *events]})
