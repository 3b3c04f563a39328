"""Agents that are led by a planner: alone, or in the full hierarchy of planner, executor and policy."""

from dataclasses import replace
from typing import Protocol

from pydantic import JsonValue

from mineyard.agents.code_version import code_version
from mineyard.agents.llm.caps import Caps
from mineyard.agents.plan import PlanAgent, check_skills
from mineyard.core.actions import Action, Outcome
from mineyard.core.agent import Agent, Briefing, Decision, Probed
from mineyard.core.observation import Observation
from mineyard.core.task import Task
from mineyard.core.usage import Prices, Tokens, Usage
from mineyard.datasets.samples import Query
from mineyard.datasets.vocabulary import MAX_PLAN_STEPS, TASKS, Plan, canonical_task
from mineyard.planning.planners import Planner
from mineyard.planning.planners.base import TextPlanner
from mineyard.providers.settings import ModelSettings
from mineyard.skills.executor import PlanExecutor
from mineyard.skills.mask import obstacle
from mineyard.skills.table import Skill, find_skill
from mineyard.tasks import bundled_tasks

MAX_PLANS = 12
"""In an episode, since a language model's cost money."""
POLICY_TURNS = 4
"""The planner is asked again after this many, or as soon as the policy has gained something."""
_CAPS = ("token_cap", "cost_cap", "stall_cap")
_CODE = (
    "agents/hybrid.py",
    "agents/plan.py",
    "planning/planners",
    "planning/search.py",
    "planning/execution.py",
    "planning/simulation.py",
    "datasets/samples.py",
    "datasets/vocabulary.py",
    "sim",
    "skills",
    "rules",
)


class Fallback(Agent, Protocol):
    """The policy that plays for a hybrid where its plans give out."""

    def overrule(self, skill: Skill) -> None:
        """This skill is played in place of its last choice."""


def goal_name(task: Task) -> str:
    """A planner knows a goal by the name of a bundled task that has it, such as that of the dataset."""
    alike = [canonical_task(other.id) for other in bundled_tasks().values() if other.success == task.success]
    return min(alike, key=lambda name: (name not in TASKS, name != task.id), default=task.id)


def _skills_of(plan: Plan) -> list[Skill]:
    """A language model may name steps that are none."""
    return [skill for step in plan[:MAX_PLAN_STEPS] if (skill := find_skill(step))]


def _told(skills: list[Skill]) -> str:
    return ", ".join(skill.name for skill in skills)


class PlannerAgent:
    """Plans once, and follows that plan to its end. So it measures the planner and nothing else."""

    def __init__(self, planner: Planner) -> None:
        self._planner = planner
        self.name = planner.name
        self.settings: dict[str, JsonValue] = {**planner.settings, "code_version": code_version(*_CODE)}

    def start(self, briefing: Briefing) -> None:
        check_skills(briefing)
        self._briefing = briefing
        self._following: PlanAgent | None = None

    def decide(self, observation: Observation, last_outcome: Outcome | None) -> Decision:
        if self._following:
            return self._following.decide(observation, last_outcome)
        skills = _skills_of(self._planner.plan(Query.observed(goal_name(self._briefing.task), observation)))
        if not skills:
            return Decision("The planner has no plan.", Action(tool="stop"))
        self._following = PlanAgent(",".join(skill.name for skill in skills))
        self._following.start(self._briefing)
        first = self._following.decide(observation, None)
        return replace(first, thought=f"The plan: {_told(skills)}. {first.thought}")


class HybridAgent:
    """Follows a plan, plans again when it breaks, and lets the policy play where plans give out."""

    def __init__(
        self, planner: Planner, policy: Fallback, name: str | None = None, model: ModelSettings | None = None
    ) -> None:
        """`model` holds the prices and the caps of a planner that is a language model."""
        self._planner, self._policy, self._model = planner, policy, model or ModelSettings()
        self.name = name or f"hybrid:{planner.name}+{policy.name}"

    @property
    def settings(self) -> dict[str, JsonValue]:
        return {
            "planner": {"name": self._planner.name, **self._planner.settings},
            "policy": {"name": self._policy.name, **self._policy.settings},
            **self._model.model_dump(include={*Prices.model_fields, *_CAPS}, exclude_none=True),
            "code_version": code_version(*_CODE),
        }

    def probe(self) -> None:
        if isinstance(self._planner, Probed):
            self._planner.probe()

    def start(self, briefing: Briefing) -> None:
        check_skills(briefing)
        self._policy.start(briefing)
        self._rule, self._goal = briefing.task.success, goal_name(briefing.task)
        self._executor: PlanExecutor | None = None
        self._plan: list[Skill] = []
        self._plans = self._policy_turns = 0
        self._asked: set[Query] = set()
        self._failed: Skill | None = None
        self._sound = False
        self._caps = Caps(self._model)

    def decide(self, observation: Observation, last_outcome: Outcome | None) -> Decision:
        self._caps.enforce(observation, last_outcome)
        self._tokens = Tokens() if isinstance(self._planner, TextPlanner) else None
        self._usage = Usage()
        chosen = self._choose(observation, last_outcome)
        decision = replace(chosen, tokens=self._tokens)
        self._caps.note(decision, self._usage)
        return decision

    def _choose(self, observation: Observation, last_outcome: Outcome | None) -> Decision:
        # The policy sees every step, since its features remember the episode.
        advice = self._policy.decide(observation, last_outcome)
        query, notes = Query.observed(self._goal, observation), list[str]()
        skill = self._go_on(query, observation, last_outcome, notes) if self._executor else None
        if skill is None and self._time_to_plan(query, last_outcome):
            skill = self._begin_plan(query, observation, notes)
        if skill is None:
            self._executor = None
            self._policy_turns += 1
            return replace(advice, thought=" ".join([*notes, advice.thought]))
        assert self._executor is not None
        self._policy.overrule(skill)
        notes.append(f"Step {self._executor.position + 1} of {len(self._plan)} of plan {self._plans}.")
        return Decision(" ".join(notes), Action(tool=skill.name))

    def _go_on(self, query: Query, seen: Observation, last: Outcome | None, notes: list[str]) -> Skill | None:
        executor = self._executor
        assert executor is not None
        skill = executor.next_skill(seen, last)
        if executor.failure:
            self._failed = self._plan[executor.position]
            notes.append(f"{self._failed.name} failed: {executor.failure.message}")
        elif skill is None:
            notes.append("The plan is over, and the goal is not reached.")
        elif blocked := obstacle(skill, seen):
            notes.append(f"{skill.name} cannot start: {blocked.message}")
        elif self._sound and (flaw := _flaw(query, self._plan[executor.position :])):
            # Nobody tells an agent of a disturbance, so it looks ahead before each step.
            notes.append(f"Things have changed, and the rest of the plan would not work. {flaw}")
        else:
            return skill
        return None

    def _time_to_plan(self, query: Query, last: Outcome | None) -> bool:
        if self._policy_turns % POLICY_TURNS and not (last and last.data.get("gained")):
            return False
        return self._plans < MAX_PLANS and query not in self._asked

    def _ask(self, query: Query) -> Plan:
        if not isinstance(self._planner, TextPlanner):
            return self._planner.plan(query)
        proposal = self._planner.propose(query)
        self._tokens, self._usage = proposal.tokens, proposal.usage
        return proposal.plan

    def _begin_plan(self, query: Query, seen: Observation, notes: list[str]) -> Skill | None:
        self._asked.add(query)
        self._plans += 1
        self._policy_turns = 0
        self._plan = _skills_of(self._ask(query))
        self._sound = _flaw(query, self._plan) is None
        self._executor = PlanExecutor(self._plan, self._rule)
        first, failed, self._failed = self._executor.next_skill(seen, None), self._failed, None
        notes.append(f"Plan {self._plans}, by {self._planner.name}: {_told(self._plan) or 'none'}.")
        if first is None:
            notes.append("The policy takes over.")
        elif first == failed:
            notes.append("It begins with the step that failed, so the policy takes over.")
        elif obstacle(first, seen):
            notes.append("Its first step cannot start, so the policy takes over.")
        else:
            return first
        return None


def _flaw(query: Query, plan: list[Skill]) -> str | None:
    """Why the plan cannot reach the goal from here, however lucky it is."""
    from mineyard.planning.execution import execute

    run = execute(query, tuple(skill.name for skill in plan))
    return run.failure.message if run.failure and not run.goal_chance else None
