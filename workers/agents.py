"""Builds the agent that a row stands for."""

from apps.runs import models
from mineyard.agents import Agent, ModelSettings, make_agent, probe
from mineyard.errors import ProviderError
from workers.episode_writer import EpisodeWriter
from workers.registry import agent_factories


def ready_agent(writer: EpisodeWriter, run: models.Run) -> Agent:
    """Builds an episode's agent as it was when the run was queued, and probes its model.

    A model has then answered once, so no world is started in vain.
    """
    agent = _built(writer.episode.agent, run)
    try:
        with writer.requests.active():
            probe(agent)
    except ProviderError:
        writer.store_failed_request(0)
        raise
    return agent


def _built(row: models.Agent, run: models.Run) -> Agent:
    if row.factory:
        return agent_factories.all()[row.factory](row, run)
    if (queued := run.lineup.get(row.spec)) is None:
        return make_agent(row.spec, allow_local=False)
    settings = ModelSettings.model_validate(queued["settings"])
    return make_agent(queued["model"], allow_local=False, settings=settings)
