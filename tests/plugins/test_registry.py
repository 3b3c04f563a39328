import subprocess
import sys

import pytest

from mineyard import ModelSettings, make_agent
from mineyard.agents import Endpoint, check_spec
from mineyard.core import registry
from mineyard.core.agent import ForfeitError
from mineyard.episodes.episode import brief
from mineyard.errors import InputError
from mineyard.tasks import load_task
from tests.support.manual import DOCS, blocks
from tests.support.openai_server import KEY, OpenAIServer
from tests.support.traces import observe

AGENT = """
from mineyard import Factory

class Mine:
    name = "expert"
    def __init__(self, *argument):
        self.settings = {"argument": list(argument), "plugin": "none"}
    def start(self, briefing): pass
    def decide(self, observation, last_outcome): return 1 / 0

FROM_FILE = Factory(Mine, argument="FILE")
FROM_NUMBER = Factory(Mine, argument="N", pattern="[0-9]+", safe_argument=True)
"""
FOLDER = "from pathlib import Path\nTASKS = Path(__file__).parent"
FAMILY = "from mineyard import TaskFamily\nX = TaskFamily(lambda level, seed: {}, {})"
LAB = {"package": "lab", "version": "2.0"}
BENCH = "bench --task gather_wood --agent"


@pytest.mark.parametrize(
    ("group", "name", "line"),
    [
        ("agents", "expert", f"{BENCH} expert"),
        ("providers", "openai", f"{BENCH} openai/m"),
        ("planners", "nearest", "plans eval --dataset plans.json --planner nearest"),
    ],
)
def test_a_plug_in_cannot_replace_a_built_in_name(plugins, mineyard, group, name, line):
    if group == "planners":
        mineyard("dataset generate --count 5 --out plans.json")
    plugins.write(AGENT, **{group: f"{name} = lab:Mine"})
    done = mineyard(line)
    assert done.code == 2
    assert f"{name} is defined twice: by Mineyard itself ({name} = mineyard." in done.err
    assert f"and by the plug-in lab 2.0 ({name} = lab:Mine)" in done.err


@pytest.mark.parametrize("names", ["id: gather_wood", "id: mine\naliases: [gather_wood]"])
def test_nor_a_bundled_task(plugins, mineyard, names):
    (plugins.write(FOLDER, tasks="lab = lab:TASKS") / "mine.yaml").write_text(f"{names}\ngoal: Win.")
    done = mineyard("task check gather_wood")
    assert done.code == 2
    assert "gather_wood is defined twice: by Mineyard itself" in done.err
    assert "the plug-in lab 2.0" in done.err


def test_nor_another_plug_in_s_name(plugins, example, mineyard):
    plugins.write(FAMILY, task_families="logs = lab:X")
    done = mineyard("task make logs:1")
    assert done.code == 2
    assert all(name in done.err for name in ("logs is defined twice", "lab 2.0", "mineyard-example 1.0.0"))


@pytest.mark.parametrize(
    ("group", "source", "line", "cause"),
    [
        ("agents", "import absent", f"{BENCH} x", "ModuleNotFoundError: No module named 'absent'"),
        ("agents", "raise SystemExit(3)", f"{BENCH} x", "SystemExit: 3"),
        ("agents", "", f"{BENCH} x", "has no attribute 'X'"),
        ("agents", "X = 1", f"{BENCH} x", "Expected a class, a function or a Factory, not int"),
        ("agents", "X = lambda: 1 / 0", f"{BENCH} x", "ZeroDivisionError"),
        ("agents", "import mineyard\nX = mineyard.Factory(dict, needs=('y',))", f"{BENCH} x", "It needs y"),
        ("providers", "X = lambda model, settings: None", f"{BENCH} x/m", "must return a Provider"),
        ("tasks", "X = 'tasks'", "task list", "Expected the Path of a folder"),
        ("task_families", "X = 1", "task families", "Expected a TaskFamily"),
        ("task_families", FAMILY.format("{}", 5), "task make x:1", "Its levels must be"),
        ("task_families", FAMILY.format("1 / 0", [1]), "task make x:1", "ZeroDivisionError"),
        ("task_families", FAMILY.format("None", [1]), "task make x:1", "must return a Task"),
        ("task_families", FAMILY.format("{}", [1]), "task make x:1", "goal"),
    ],
)
def test_a_broken_plug_in_is_named_with_the_cause(plugins, mineyard, group, source, line, cause):
    plugins.write(source, **{group: "x = lab:X"})
    done = mineyard(line)
    assert done.code == 2
    assert "the plug-in lab 2.0 (x = lab:X)" in done.err
    assert cause in done.err


def test_a_broken_task_file_and_a_malformed_name_are_blamed_on_their_plug_in(plugins):
    site = plugins.write(FOLDER, tasks="lab = lab:TASKS", agents="a/b = lab:TASKS")
    (site / "mine.json").write_text('{"id": "mine"}')
    with pytest.raises(InputError, match=r"lab 2\.0 .*mine\.json: goal"):
        load_task("mine")
    with pytest.raises(InputError, match=r"lab 2\.0 .*A name is"):
        make_agent("a/b")


def test_an_agent_is_not_imported_until_it_is_used(plugins):
    plugins.write("import absent", agents="x = lab:X")
    assert make_agent("random").name == "random"


def test_listing_the_agents_and_planners_needs_no_torch():
    script = """
import sys
from mineyard.agents.specs import AGENTS
from mineyard.planning.planners.specs import PLANNERS
assert "hybrid" in AGENTS.by_name() and "mineyard.learning" not in sys.modules
assert "hybrid" in AGENTS.factories() and "checkpoint" in PLANNERS.factories()
assert not {"torch", "numba"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_plug_in_s_agent_cannot_pass_for_another_and_its_crash_is_its_own_failure(plugins):
    plugins.write(AGENT, agents="mine = lab:Mine")
    agent = make_agent("mine", allow_local=False)
    assert (agent.name, agent.settings["plugin"]) == ("mine", LAB)
    agent.start(brief(load_task("gather_wood"), 1, "tools"))
    with pytest.raises(ForfeitError, match="crashed"):
        agent.decide(observe(), None)


def test_an_argument_is_refused_on_the_platform_unless_it_is_declared_safe(plugins):
    plugins.write(AGENT, agents="file = lab:FROM_FILE\nnumber = lab:FROM_NUMBER")
    assert make_agent("file:a:b").settings["argument"] == ["a:b"]
    assert make_agent("number:7", allow_local=False).settings["argument"] == ["7"]
    with pytest.raises(InputError, match="file:FILE names a file or code"):
        check_spec("file:a", allow_local=False)
    with pytest.raises(InputError, match="does not have the form number:N"):
        check_spec("number:a", allow_local=False)


def test_the_manual_s_provider_plays(plugins, monkeypatch):
    plugins.write(blocks(DOCS / "how-to/write-a-plugin.md", "python")[-1], providers="lab = lab:provider")
    monkeypatch.setenv("LAB_API_KEY", KEY)
    with OpenAIServer() as server:
        endpoint = Endpoint(base_url=f"{server.origin}/v1", key_variable="LAB_API_KEY")
        agent = make_agent("lab/small", allow_local=False, settings=ModelSettings(endpoint=endpoint))
        agent.start(brief(load_task("gather_wood"), 1, "tools"))
        assert agent.decide(observe(), None).action.tool == "stop"
    assert (agent.name, agent.settings["model"], agent.settings["plugin"]) == ("lab/small", "small", LAB)


def test_a_plug_in_s_fitted_planner_never_sees_the_sample_that_it_is_asked_about(plugins, mineyard):
    source = """
from mineyard import Factory

class Recall:
    def __init__(self, samples):
        self.known = {sample.query: list(sample.plan) for sample in samples}
    def plan(self, query):
        assert self.known and query not in self.known
        return ["idle"]

X = Factory(Recall, needs=("train",))
"""
    plugins.write(source, planners="recall = lab:X")
    mineyard("dataset generate --count 10 --out plans.json")
    done = mineyard("plans eval --dataset plans.json --planner recall --json")
    assert done.code == 0, done.err
    [result] = done.records
    assert (result["planner"], result["settings"]["plugin"]) == ("recall", LAB)


def test_a_checkout_with_stale_metadata_says_so(plugins, mineyard, monkeypatch, tmp_path):
    edited = registry._PYPROJECT.read_text().replace("\nollama = ", "\nllama = ")
    (tmp_path / "pyproject.toml").write_text(edited)
    monkeypatch.setattr(registry, "_PYPROJECT", tmp_path / "pyproject.toml")
    plugins.remove_all()
    done = mineyard("task list")
    assert done.code == 1
    assert "entry points differ" in done.err
    assert "Run scripts/setup" in done.err
