import pytest

from mineyard.agents import ForfeitError, make_agent
from mineyard.core.actions import Action
from mineyard.episodes.contests import winner
from mineyard.episodes.loop import Seat, play_match
from mineyard.episodes.standby import free_form, play_on_standby
from mineyard.episodes.verifying import verify_trace
from mineyard.errors import CancelledError
from mineyard.tasks import load_task
from tests.support.scenes import Scripted, task_with
from tests.support.traces import Story

WOOD = {"inventory": {"oak_log": 3}}
WAIT = ("wait", {"seconds": 1})


class Vanishing(Scripted):
    def decide(self, observation, last_outcome):
        raise ForfeitError("disconnected")


def story(task, steps=1, reason="stopped", **last):
    told = Story(task)
    for _ in range(steps - 1):
        told.do("jump")
    return told.do("jump", **last).trace(reason)


@pytest.mark.parametrize(
    ("ahead", "behind", "verdict"),
    [
        (story("gather_wood", 9, **WOOD), story("gather_wood", reason="success"), "first"),
        (story("gather_wood", 2, **WOOD), story("gather_wood", 3, **WOOD), "first"),
        (story("gather_wood", **WOOD), story("gather_wood", reason="timed_out"), "first"),
        (story("gather_wood", **WOOD), story("gather_wood", **WOOD), "draw"),
        (story("gather_wood", **WOOD), story("obtain_beef", 5, inventory={"beef": 1}), "draw"),
        (story("gather_wood"), story("gather_wood", 5), "draw"),
        (story("gather_wood", **WOOD), story("gather_wood", reason="error"), None),
        (story(free_form("Dance.")), story(free_form("Dance.")), None),
        (story("kill_bot_b"), story("kill_bot_a", deaths=1), "first"),
        (story("kill_bot_b", killed_players=["MineyardB"]), story("kill_bot_a"), "first"),
        (story("kill_bot_b", deaths=1, killed_players=["MineyardB"]), story("kill_bot_a", deaths=1), "draw"),
        (story("kill_bot_b", reason="success"), story("kill_bot_a"), "draw"),
    ],
)
def test_the_winner_is_read_from_the_world_s_state_whichever_side_is_first(ahead, behind, verdict):
    assert winner(ahead, behind) == verdict
    assert winner(behind, ahead) == ("second" if verdict == "first" else verdict)


def test_whoever_forfeits_a_duel_stands_still_and_loses(world):
    seats = Seat(load_task("kill_bot_b"), Vanishing()), Seat(load_task("kill_bot_a"), make_agent("expert"))
    gone, stayed = play_match(world, seats, 1)
    assert (gone.ended_reason, gone.steps, stayed.ended_reason) == ("disconnected", [], "success")
    assert winner(gone, stayed) == "second"
    assert verify_trace(gone, others=[stayed], world=world).verified


def test_a_duel_ends_with_the_first_death_whatever_its_cause(world):
    zombie = {"entity": "zombie", "offset": [1, 0, 0]}
    doomed = task_with(success={"killed_player": "Blue"}, health=1, food=6, time="midnight", summon=[zombie])
    distant = task_with(success={"killed_player": "Red"}, spawn_offset=[30, 0, 0])
    red, blue = play_match(
        world, (Seat(doomed, Scripted(*[WAIT] * 30)), Seat(distant, Scripted(*[WAIT] * 30))), 1
    )
    assert (red.ended_reason, blue.ended_reason, winner(red, blue)) == ("died", "opponent_died", "second")
    assert verify_trace(blue, others=[red], world=world).verified


def test_a_bot_stands_by_until_it_is_given_a_goal(world):
    polls = iter([None, None, "Jump for joy."])
    trace = play_on_standby(world, Scripted(("jump", {})), 1, polls.__next__, setting=task_with({"dirt": 2}))
    assert (trace.task.goal, trace.task.success, trace.ended_reason) == ("Jump for joy.", None, "stopped")
    assert trace.initial_state.inventory == {"dirt": 2}
    assert verify_trace(trace, world=world).verified
    with pytest.raises(CancelledError):
        play_on_standby(world, Scripted(), 1, lambda: None, cancelled=iter([False, True]).__next__)


def test_the_goal_may_come_from_the_game_s_chat(world, monkeypatch):
    def begin_with_a_visitor(task, seed, cancelled):
        bot, visitor = world.begin_match({"Mineyard": task, "Visitor": task}, seed)
        for message in ("nice day", "!goal", "!goal Build a hut."):
            visitor.perform(Action(tool="chat", args={"message": message}))
        return bot

    monkeypatch.setattr(world, "begin", begin_with_a_visitor)
    assert play_on_standby(world, Scripted(), 1, lambda: None).task.goal == "Build a hut."
