import pytest

from mineyard.core.state import State
from mineyard.core.task import Rule

ORIGIN = {"x": 0, "y": 64, "z": 0}


@pytest.mark.parametrize(
    ("rule", "enough", "too_little"),
    [
        ({"inventory": {"stick": 2}}, {"inventory": {"stick": 3}}, {"inventory": {"stick": 1}}),
        ({"worn": {"iron_boots": 1}}, {"worn": ["iron_boots"]}, {"inventory": {"iron_boots": 1}}),
        (
            {"owned": {"iron_boots": 1, "iron_helmet": 1}},
            {"worn": ["iron_boots"], "inventory": {"iron_helmet": 1}},
            {"worn": ["iron_boots"]},
        ),
        ({"stored": {"stick": 1}}, {"stored": {"stick": 1}}, {"inventory": {"stick": 1}}),
        ({"killed_entity": {"cow": 2}}, {"killed_entities": {"cow": 2}}, {"killed_entities": {"pig": 2}}),
        ({"killed_player": "Alex"}, {"killed_players": ["Alex"]}, {"killed_players": ["Steve"]}),
        ({"survived": True}, {"dawns": 1}, {}),
        ({"sheltered": True}, {"sheltered": True}, {}),
        ({"reached": "cave"}, {"places": ["cave"]}, {"places": ["village"]}),
        ({"reached": {"y": 0}}, {"position": {"x": 900, "y": -2, "z": 0}}, {}),
        (
            {"reached": {"x": 10, "z": 10, "within": 5}},
            {"position": {"x": 13, "y": 0, "z": 14}},
            {"position": {"x": 14, "y": 0, "z": 14}},
        ),
        ({"sheltered": True, "survived": True}, {"sheltered": True, "dawns": 1}, {"sheltered": True}),
        (
            {"sheltered": True, "any_of": [{"survived": True}, {"reached": "cave"}]},
            {"sheltered": True, "places": ["cave"]},
            {"sheltered": True},
        ),
    ],
)
def test_a_rule_holds_only_when_it_is_met_alive(rule, enough, too_little):
    holds = Rule.model_validate(rule).holds
    assert holds(State(**{"position": ORIGIN} | enough))
    assert not holds(State(**{"position": ORIGIN} | too_little))
    assert not holds(State(**{"position": ORIGIN} | enough, deaths=1))


def test_an_empty_rule_never_holds():
    assert not Rule().holds(State(position=ORIGIN))
