import pytest

from mineyard.agents import Briefing
from mineyard.core.actions import ActionSpec
from mineyard.tasks import load_task
from tests.providers.servers import SERVERS, SignedIn


def spec(name, **properties):
    return ActionSpec(
        name, f"Does {name}.", {"type": "object", "properties": properties, "required": [*properties]}
    )


@pytest.fixture
def briefing():
    text, number = {"type": "string"}, {"type": "number"}
    offered = [
        spec("mine_block", block_type=text),
        spec("craft", item=text),
        spec("move_to", x=number, y=number, z=number),
        spec("stop"),
    ]
    return Briefing(load_task("stone_pickaxe_robbed"), seed=1, actions="tools", offered=offered, max_steps=80)


@pytest.fixture
def server(request, monkeypatch, tmp_path):
    """One of `SERVERS` by its name as a parameter, or else OpenAI's Chat Completions."""
    name = getattr(request, "param", "openai")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("azure.identity.DefaultAzureCredential", SignedIn)
    with SERVERS[name]() as server:
        for variable, value in server.environment.items():
            monkeypatch.setenv(variable, value)
        server.spec = f"{name.partition('-')[0]}/test-model"
        yield server
    assert server.violations == []
