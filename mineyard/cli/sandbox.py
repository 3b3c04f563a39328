"""The commands of `mineyard play`, where skills are tried by hand and nothing is scored."""

import textwrap

from mineyard.core.actions import Action
from mineyard.skills.session import SkillSession
from mineyard.skills.table import SKILLS, find_skill, unknown_skill
from mineyard.worlds.session import BotSession

HELP = "Commands: !skills, !exec ID, !state, !inventory."
_MAX_CHAT_LINE_LENGTH = 240


class Sandbox:
    """Answers the commands that a person types, for one bot."""

    def __init__(self, session: BotSession) -> None:
        self._session = session
        self._skills = SkillSession(session)

    def answer(self, line: str) -> str:
        match line.lower().split():
            case ["!skills"]:
                allowed = self._skills.observe().skills or []
                return "Possible now: " + ", ".join(f"{SKILLS[name].id} {name}" for name in allowed)
            case ["!exec", *words] if words:
                return self._execute(" ".join(words))
            case ["!state"]:
                seen = self._session.observe()
                nearby = ", ".join(landmark.name for landmark in seen.structures) or "none"
                return (
                    f"At {seen.position.block()} in {seen.biome}, time {seen.time_of_day}. "
                    f"Health {seen.health:g}, food {seen.food}. Structures: {nearby}."
                )
            case ["!inventory"]:
                state = self._session.state()
                held = ", ".join(f"{count} {item}" for item, count in state.inventory.items())
                return f"Holding {held or 'nothing'}. Wearing {', '.join(state.worn) or 'nothing'}."
        return HELP

    def answer_chat(self) -> list[tuple[str, str, str]]:
        """Carries out what other players asked for in the game. Gives who asked what, and the answer."""
        exchanges = []
        for username, line in self._session.heard():
            if line.startswith("!") and username != self._session.username:
                answer = self.answer(line)
                for part in textwrap.wrap(answer, _MAX_CHAT_LINE_LENGTH):
                    self._session.perform(Action(tool="chat", args={"message": part}))
                exchanges.append((username, line, answer))
        return exchanges

    def _execute(self, name_or_id: str) -> str:
        skill = find_skill(name_or_id)
        if skill is None:
            return unknown_skill(name_or_id)
        done = self._skills.perform(Action(tool=skill.name))
        notes = " ".join(event.message for event in done.events)
        return f"{skill.name}: {done.outcome.code}. {done.outcome.message} {notes}".rstrip()
