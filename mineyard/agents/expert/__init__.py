"""The expert. It plans backward from the recipes, and sees and does only what any other agent can."""

from pydantic import JsonValue

from mineyard.agents.code_version import code_version
from mineyard.agents.expert.skill_play import SkillPlay
from mineyard.agents.expert.tool_play import ToolPlay
from mineyard.core.actions import Action, Outcome
from mineyard.core.agent import Briefing, Decision
from mineyard.core.observation import Observation
from mineyard.skills.context import Routine, SkillContext


class Expert:
    """Plays any task that has a success rule, with tools or with skills. It needs no model."""

    name = "expert"

    def __init__(self) -> None:
        self.settings: dict[str, JsonValue] = {
            "code_version": code_version("agents/expert", "skills", "rules")
        }

    def start(self, briefing: Briefing) -> None:
        self._rule = briefing.task.success
        self._play = SkillPlay if briefing.actions == "skills" else ToolPlay
        self._playing: tuple[SkillContext, Routine[str]] | None = None

    def decide(self, observation: Observation, last_outcome: Outcome | None) -> Decision:
        if self._rule is None:
            return Decision("I read success rules, and this task has only prose.", Action(tool="stop"))
        try:
            if self._playing and last_outcome:
                context, routine = self._playing
                context.seen = observation
                move = routine.send(last_outcome)
            else:
                context = SkillContext(observation)
                self._playing = context, self._play(context, self._rule).run()
                move = next(self._playing[1])
        except StopIteration as end:
            return Decision(end.value, Action(tool="stop"))
        return Decision(move.thought, move.action)
