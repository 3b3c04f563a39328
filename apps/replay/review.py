"""Where an episode lost its points, as the scorer tells it."""

from typing import Any

from apps.replay import parts
from apps.runs.models import Episode
from apps.runs.results.traces import export_trace
from mineyard.scoring import score_trace


def review(episode: Episode) -> dict[str, Any]:
    """The JSON data for the viewer's timeline: steps that lost points, loops and transcripts."""
    trace = export_trace(episode)
    lost_at = score_trace(trace).lost_at if trace else {}
    return {
        "attempt": episode.attempt,
        "steps": episode.step_count,
        "lost_at": lost_at,
        # A wasted step is an agent fault or a loop.
        "loops": sorted({*lost_at.get("efficiency", ())} - {*lost_at.get("tool_use", ())}),
        "transcripts": parts.steps_with_transcript(episode),
    }
