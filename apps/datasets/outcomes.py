from django.contrib import messages
from django.http import HttpRequest

from apps.datasets.curation import Outcome

IDS_SHOWN = 20
CAUSES_SHOWN = 5


def announce(request: HttpRequest, verb: str, outcome: Outcome) -> None:
    """Shows messages that say how many samples an action changed, and which it left alone."""
    as_before = f" {outcome.unchanged:,} needed no change." if outcome.unchanged else ""
    messages.success(request, f"{verb} {counted(outcome.changed)}.{as_before}")
    if ids := outcome.conflicts:
        named = ", ".join(ids[:IDS_SHOWN]) + (" and more" if len(ids) > IDS_SHOWN else "")
        cause = "that changed after your page was loaded"
        messages.warning(
            request, f"Left alone {counted(len(ids))} {cause}: {named}. Look again, then repeat."
        )
    if invalid := list(outcome.invalid.items()):
        causes = " ".join(f"{key}: {cause}" for key, cause in invalid[:CAUSES_SHOWN])
        more = " And more." if len(invalid) > CAUSES_SHOWN else ""
        messages.warning(
            request, f"Left alone {counted(len(invalid))} that cannot be saved as approved. {causes}{more}"
        )


def counted(samples: int) -> str:
    """`1 sample`, or `2,000 samples`."""
    return f"{samples:,} sample{'' if samples == 1 else 's'}"
