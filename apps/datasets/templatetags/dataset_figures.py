import json
import math
from typing import Any

from django import template
from django.urls import reverse
from django.utils.http import urlencode

from apps.datasets.selectors import USED
from mineyard.datasets.versions import Edit, diff_steps
from mineyard.planning.findings import CODES

register = template.Library()


@register.filter
def chance(share: float | None) -> str:
    """A chance as a percentage. Only a certainty is 100%, and only an impossibility is 0%."""
    if share is None:
        return "\N{EN DASH}"
    if share in (0, 1):
        return f"{share:.0%}"
    return "<0.1%" if share < 0.001 else ">99.9%" if share > 0.999 else f"{share:.1%}"


@register.filter
def finding_label(code: str) -> str:
    """A finding's code in words."""
    return CODES.get(code, code)


@register.filter
def step_edits(before: list[str] | None, after: list[str] | None) -> list[Edit]:
    """The diff between two paths."""
    return diff_steps(before or [], after or [])


@register.filter
def as_text(value: Any) -> str:
    """Text as it is, and any other value as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


@register.simple_tag
def shade(count: int, most: int) -> str:
    """A cell's shade from 0 to 1, on a scale that keeps small counts apart."""
    return f"{math.sqrt(count / most):.2f}" if most else "0"


@register.simple_tag
def samples_url(dataset: object, kind: str = "", name: str = "", **filters: str) -> str:
    """The address of the admin's list of a dataset's samples in use, with these filters."""
    query = {"dataset": str(dataset), "review": USED} | ({kind: name} if kind else {}) | filters
    return f"{reverse('admin:datasets_sample_changelist')}?{urlencode(query)}"
