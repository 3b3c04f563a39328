"""Builds the agents that are made of stored checkpoints."""

from apps.runs import models
from apps.training import checkpoints, hybrids, planners
from apps.training.models import Checkpoint
from mineyard.agents import Agent, ModelSettings
from mineyard.agents.hybrid import HybridAgent
from mineyard.learning.agent import CheckpointAgent, agent_from
from mineyard.planning.planners import make_planner
from workers.registry import agent_factories
from workers.training import require_extra, stored_planner


@agent_factories.register(checkpoints.FACTORY)
def _stored(row: models.Agent, _: models.Run) -> Agent:
    require_extra()
    return agent_from(checkpoints.load(Checkpoint.objects.filter(agent=row).earliest("pk"))[1], {}, row.spec)


@agent_factories.register(hybrids.FACTORY)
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
