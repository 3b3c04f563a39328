"""Joins a planner and a stored policy into a hybrid agent."""

from django.db import transaction

from apps.common.errors import RefusedError
from apps.runs import catalog
from apps.runs.models import Agent
from apps.training import checkpoints
from mineyard._util.jsonfiles import quote
from mineyard.agents.specs import HYBRID

FACTORY = "hybrid"
EXPERT = "expert"


def planner_choices() -> list[tuple[str, str]]:
    """The planners that can lead a hybrid, as choices for a form."""
    models = Agent.objects.filter(factory="", listed=True).exclude(model="")
    return [
        (EXPERT, "expert: plans from the recipes"),
        *checkpoints.choices("planner"),
        *((agent.spec, f"{agent.spec}: a language model") for agent in models),
    ]


def parts_of(row: Agent) -> tuple[str, str]:
    """The names of a hybrid agent's planner and policy."""
    planner, _, policy = row.spec.removeprefix(HYBRID).rpartition("+")
    return planner, policy


def make_hybrid(planner: str, policy: str) -> Agent:
    """Makes the agent that joins a planner and a stored policy.

    Safe to repeat. One that a language model leads takes on that agent's settings as they are now.
    """
    stored = [checkpoints.find(policy, "policy", "policy")]
    model = Agent()
    if planner.startswith("planner:"):
        stored.append(checkpoints.find(planner, "planner", "planner"))
    elif planner != EXPERT:
        if (found := Agent.objects.filter(spec=planner, factory="").exclude(model="").first()) is None:
            cause = f"{quote(planner)} is not the expert, a stored planner or a language model's agent."
            raise RefusedError("planner", cause)
        model = found
    if len(name := f"{HYBRID}{planner}+{policy}") > catalog.MAX_NAME_LENGTH:
        raise RefusedError(
            "planner", f"The hybrid's name would be longer than {catalog.MAX_NAME_LENGTH} characters."
        )
    # As agents, its parts cannot be deleted.
    for row in stored:
        checkpoints.make_agent(row)
    fields = {
        "factory": FACTORY,
        "only_actions": "skills",
        "description": "Follows its planner, plans again after a setback, and falls back on its policy.",
        **{key: getattr(model, key) for key in ("model", "endpoint", "settings")},
    }
    with transaction.atomic():
        return Agent.objects.update_or_create(spec=name, defaults=fields)[0]
