import subprocess
import sys

from mineyard.cli.sandbox import Sandbox
from mineyard.core.actions import Action
from tests.support.scenes import task_with


def test_play_takes_commands_from_the_terminal():
    typed = "!inventory\n!exec 1\n\n!EXEC craft planks\n!exec 99\n!skills\n!state\n!inventory\nhello\n"
    command = [sys.executable, "-m", "mineyard.cli", "play", "--seed", "1"]
    done = subprocess.run(command, input=typed, capture_output=True, text=True, check=True)
    _, empty, wood, planks, unknown, skills, state, inventory, other = done.stdout.splitlines()
    assert empty == "Holding nothing. Wearing nothing."
    assert wood.startswith("harvest_wood: ok.")
    assert planks.startswith("craft_planks: ok.")
    assert unknown.startswith("No skill is named '99'")
    assert ("4 craft_sticks" in skills, "mine_stone" in skills) == (True, False)
    assert "in forest" in state
    assert inventory.startswith("Holding 12 oak_planks")
    assert other.startswith("Commands: ")


def test_another_player_commands_it_through_the_chat(world):
    bot, visitor = world.begin_match({"Mineyard": task_with({"oak_log": 1}), "Visitor": task_with()}, 1)
    for message in ("nice day", "!exec 3", "!skills"):
        assert visitor.perform(Action(tool="chat", args={"message": message})).outcome.ok
    sandbox = Sandbox(bot)
    exchanges = sandbox.answer_chat()
    assert [line for _, line, _ in exchanges] == ["!exec 3", "!skills"]
    assert bot.state().inventory == {"oak_planks": 4}
    replies = " ".join(message for username, message in visitor.heard() if username == "Mineyard")
    assert replies == " ".join(answer for _, _, answer in exchanges)
    assert sandbox.answer_chat() == []
