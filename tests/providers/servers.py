"""Each provider's local server, and short ways to play against one."""

import time

import pytest
from azure.core.credentials import AccessToken

from mineyard.agents import ModelSettings, make_agent
from mineyard.core.actions import Outcome
from mineyard.episodes.episode import brief
from mineyard.tasks import load_task
from tests.support import provider_servers as servers
from tests.support.openai_server import KEY, OpenAIServer
from tests.support.responses_server import CopilotResponsesServer, ResponsesServer
from tests.support.traces import observe

DONE = Outcome.of("ok", "It went well.")
SERVERS = {
    "openai": OpenAIServer,
    "openai-responses": ResponsesServer,
    "azure": servers.AzureServer,
    "azure-entra": servers.EntraServer,
    "azure-dated": servers.DatedAzureServer,
    "copilot": servers.CopilotServer,
    "copilot-responses": CopilotResponsesServer,
    "anthropic": servers.AnthropicServer,
    "gemini": servers.GeminiServer,
    "openrouter": servers.OpenRouterServer,
    "ollama": servers.OllamaServer,
}


def only(*names):
    return pytest.mark.parametrize("server", names, indirect=True)


class SignedIn:
    """In place of azure-identity's chain of credentials, which would look for a cloud around the tests."""

    def get_token(self, scope, **_):
        assert scope == "https://cognitiveservices.azure.com/.default"
        return AccessToken(KEY, int(time.time()) + 3600)


def playing(server, actions="tools", **settings):
    agent = make_agent(server.spec, allow_local=False, settings=ModelSettings(**settings))
    agent.start(brief(load_task("stone_pickaxe"), 1, actions))
    return agent


def play(agent, steps):
    decisions = [agent.decide(observe(), None)]
    while len(decisions) < steps:
        decisions.append(agent.decide(observe(), decisions[-1].refusal or DONE))
    return decisions
