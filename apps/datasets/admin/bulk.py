"""Actions on many samples. Each leaves alone those that changed after the list was shown."""

import re
from typing import Any, cast

from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from apps.datasets import columns, curation
from apps.datasets.models import Review, Sample
from apps.datasets.outcomes import announce

# A form may hold 1,000 fields.
MAX_REPAIRS = 800


def seen_text(seen: curation.Seen) -> str:
    """The revisions that a page was shown at, as text for a hidden form field."""
    return " ".join(f"{dataset}:{revision}" for dataset, revision in seen.items())


def _seen_in(request: HttpRequest) -> curation.Seen:
    pairs = re.findall(r"([0-9]{1,18}):([0-9]{1,18})", request.POST.get("seen", ""))
    return {int(dataset): int(revision) for dataset, revision in pairs}


def _ticked(request: HttpRequest, queryset: QuerySet[Sample]) -> QuerySet[Sample]:
    """Also those that have left the filter since, so that they are reported and not just passed over."""
    if request.POST.get("select_across") == "1":
        return queryset
    return Sample.objects.filter(pk__in=request.POST.getlist("_selected_action"))


def _review(request: HttpRequest, queryset: QuerySet[Sample], review: Review) -> None:
    outcome = curation.set_review(
        cast(User, request.user), _ticked(request, queryset), _seen_in(request), review
    )
    announce(request, review.label, outcome)


@admin.action(description="Approve", permissions=["change"])
def approve(model_admin: Any, request: HttpRequest, queryset: QuerySet[Sample]) -> None:
    """The admin action that marks the ticked samples as approved."""
    _review(request, queryset, Review.APPROVED)


@admin.action(description="Reject", permissions=["change"])
def reject(model_admin: Any, request: HttpRequest, queryset: QuerySet[Sample]) -> None:
    """The admin action that marks the ticked samples as rejected."""
    _review(request, queryset, Review.REJECTED)


@admin.action(description="Hold for review", permissions=["change"])
def hold(model_admin: Any, request: HttpRequest, queryset: QuerySet[Sample]) -> None:
    """The admin action that holds the ticked samples for review."""
    _review(request, queryset, Review.HELD)


@admin.action(description="Propose repairs", permissions=["change"])
def repair(model_admin: Any, request: HttpRequest, queryset: QuerySet[Sample]) -> HttpResponse:
    """The admin action that shows a proposed repair for each ticked sample that may fail."""
    seen = curation.revisions()
    broken = _ticked(request, queryset).filter(works__lt=1).select_related("dataset")
    # Those that were refused come last, so that they crowd out no others.
    rows = list(broken.order_by("repair_refused", "pk")[:MAX_REPAIRS])
    proposals = [(row, curation.proposal_for(columns.sample_in(row))) for row in rows]
    context = {
        "title": "Proposed repairs",
        "opts": model_admin.opts,
        "proposals": [(row, proposal) for row, proposal in proposals if proposal],
        "beyond_repair": [row for row, proposal in proposals if not proposal and not row.works],
        "further": broken.count() - len(rows),
        "seen": seen_text(seen),
        "query": request.GET.urlencode(),
    }
    return render(
        request, "admin/datasets/sample/repairs.html", model_admin.admin_site.each_context(request) | context
    )


def decide_repairs(request: HttpRequest) -> HttpResponse:
    """Accepts or refuses each proposed repair, as the submitted form says."""
    user, seen = cast(User, request.user), _seen_in(request)

    def marked(decision: str) -> QuerySet[Sample]:
        names = [name for name, value in request.POST.items() if value == decision]
        return Sample.objects.filter(pk__in=[name for name in names if re.fullmatch("[0-9]{1,18}", name)])

    accepted, refused = marked("accept"), marked("refuse")
    if accepted.exists():
        announce(request, "Repaired", curation.accept_repairs(user, accepted, seen))
    if refused.exists():
        announce(request, "Refused the repair of", curation.refuse_repairs(user, refused, seen))
    elif not accepted.exists():
        messages.info(request, "No repair was accepted or refused.")
    return redirect(f"{reverse('admin:datasets_sample_changelist')}?{request.GET.urlencode()}")
