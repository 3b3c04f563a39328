"""The example plug-in on the platform."""

import pytest

from apps.runs import catalog
from apps.runs.models import Agent, Episode
from tests.plugins.conftest import example_site, plugins
from tests.support.plugins import pip_install_example
from workers.registry import Table

__all__ = ["example_site", "plugins"]

RUN = {"kind": "benchmark", "tasks": ["spruce_logs"], "agents": ["collector"], "seeds": [1]}


@pytest.fixture
def play(api, drain):
    def play():
        queued = api.post("/api/v1/runs/", RUN, format="json")
        assert queued.status_code == 201, queued.text
        drain()
        return Episode.objects.get(run=queued.json()["id"])

    return play


def test_it_adds_a_task_and_an_agent_and_an_upgrade_is_a_new_agent_version(
    api, play, plugins, example_site, tmp_path
):
    assert api.post("/api/v1/runs/", RUN, format="json").status_code == 400
    plugins.add(example_site)
    catalog.load_bundled()
    assert (
        Agent.objects.get(spec="collector").description == "Mines the blocks that the task asks it to hold."
    )

    first, again = play(), play()
    plugins.remove_all()
    plugins.add(pip_install_example(tmp_path, "1.1.0"))
    upgraded = play()

    played = [(each.success, each.agent_version.number) for each in (first, again, upgraded)]
    assert played == [(True, 1), (True, 1), (True, 2)]
    provenance = upgraded.envelope["provenance"]
    newer = {"package": "mineyard-example", "version": "1.1.0"}
    assert (provenance["agent_settings"]["plugin"], provenance["task_plugin"]) == (newer, newer)


def test_the_declared_action_space_holds_and_an_argument_that_may_be_a_file_is_refused(api, plugins):
    source = (
        "from mineyard import Factory\nA = Factory(dict, actions='skills')\nB = Factory(dict, argument='F')"
    )
    plugins.write(source, agents="a = lab:A\nb = lab:B")
    catalog.load_bundled()
    for agent, cause in (("a", "plays only with skills"), ("b:x", "command line only")):
        asked = RUN | {"tasks": ["gather_wood"], "agents": [agent], "actions": "tools"}
        refused = api.post("/api/v1/runs/", asked, format="json")
        assert (refused.status_code, cause in refused.text) == (400, True)


def test_two_worker_modules_cannot_register_one_name():
    table = Table()
    table.register("match")(min)
    with pytest.raises(ValueError, match="match is registered twice"):
        table.register("match")(max)
