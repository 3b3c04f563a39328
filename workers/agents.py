"""Builds the agent that a row stands for."""

from collections.abc import Callable, Mapping

from apps.runs import models
from apps.training import checkpoints, hybrids, planners
from apps.training.models import Checkpoint
from mineyard.agents import Agent, ModelSettings, make_agent, probe
from mineyard.agents.hybrid import HybridAgent
from mineyard.errors import ProviderError
from mineyard.learning.agent import CheckpointAgent, agent_from
from mineyard.planning.planners import make_planner
from workers.episode_writer import EpisodeWriter
from workers.training import require_extra, stored_planner


def _stored(row: models.Agent, _: models.Run) -> Agent:
    require_extra()
    return agent_from(checkpoints.load(Checkpoint.objects.filter(agent=row).earliest("pk"))[1], {}, row.spec)


def _hybrid(row: models.Agent, run: models.Run) -> Agent:
    require_extra()
    leader, fallback = hybrids.parts_of(row)
    settings = None
    if queued := run.lineup.get(row.spec):
        settings = ModelSettings.model_validate(queued["settings"])
        planner = make_planner(queued["model"], allow_local=False, settings=settings)
    else:
        planner = make_planner(leader) if leader == hybrids.EXPERT else stored_planner(planners.find(leader))
    policy = checkpoints.load(checkpoints.find(fallback, "policy", "policy"))[1]
    return HybridAgent(planner, CheckpointAgent(policy, fallback), row.spec, settings)


FACTORIES: Mapping[str, Callable[[models.Agent, models.Run], Agent]] = {
    checkpoints.FACTORY: _stored,
    hybrids.FACTORY: _hybrid,
}
"""By `Agent.factory`."""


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
        return FACTORIES[row.factory](row, run)
    if (queued := run.lineup.get(row.spec)) is None:
        return make_agent(row.spec, allow_local=False)
    settings = ModelSettings.model_validate(queued["settings"])
    return make_agent(queued["model"], allow_local=False, settings=settings)
