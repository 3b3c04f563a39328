"""Shows a scorecard to a person."""

from typing import TYPE_CHECKING

from mineyard.cli.output import say, table

if TYPE_CHECKING:
    from mineyard.core.task import Task
    from mineyard.scoring import Scorecard

_LISTED_STEPS = 12


def verdict(card: "Scorecard", task: "Task") -> tuple[str, str]:
    """A word and its style."""
    if task.success is None:
        return "free-form", "yellow"
    return ("success", "bold green") if card.success else ("failure", "bold red")


def card_fields(card: "Scorecard | None", task: "Task") -> dict[str, object]:
    """For JSON. With no card all is null, and for a free-form goal all that rests on success."""
    from mineyard.scoring import Capabilities, Scorecard

    if card is None:
        return dict.fromkeys(Scorecard.model_fields) | {
            "capabilities": dict.fromkeys(Capabilities.model_fields)
        }
    if task.success:
        return card.model_dump()
    unjudged = dict.fromkeys(["success", "score", "minebench_score"])
    return (
        card.model_dump() | unjudged | {"capabilities": card.capabilities.model_dump() | {"completion": None}}
    )


def show_dimensions(card: "Scorecard", task: "Task") -> None:
    """Prints a scorecard's six dimensions and its score."""
    lost = {name: _steps(numbers) for name, numbers in card.lost_at.items()}
    missed = [node.id for node in task.milestones if node.id not in card.milestones]
    lost["completion"] = "" if card.success else ", ".join(missed)
    table(
        ["dimension", "share", "points lost at"],
        [(name, "-" if share is None else f"{share:.3f}", lost[name]) for name, share in card.capabilities],
    )
    say((f"score {card.score:.3f}", "bold"), f" (by MineBench's formula {card.minebench_score:.3f})")


def _steps(numbers: list[int]) -> str:
    if not numbers:
        return ""
    more = f" and {len(numbers) - _LISTED_STEPS} more" if len(numbers) > _LISTED_STEPS else ""
    return f"step {', '.join(map(str, numbers[:_LISTED_STEPS]))}{more}"
