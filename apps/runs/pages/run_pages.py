"""The pages that find, label and delete runs."""

from typing import cast

from django.contrib import messages
from django.contrib.auth.models import User
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from apps.common.pages import page_of, refusal_shown
from apps.runs import kinds, selectors
from apps.runs.filters import RunFilter, WithdrawalFilter
from apps.runs.labels import LabelsForm
from apps.runs.models import Run, Tag, Withdrawal
from apps.runs.results import deleting

MAX_TAGS_OFFERED = 20


@require_safe
def run_list(request: HttpRequest) -> HttpResponse:
    """The list of runs, with its search and filters."""
    chosen = RunFilter(request.GET, selectors.runs())
    page = page_of(request, chosen.qs if chosen.is_valid() else chosen.queryset.none())
    tags = Tag.objects.values_list("name", flat=True).annotate(uses=Count("pk")).order_by("-uses", "name")
    context = {
        "runs": page,
        "live": any(run.active for run in page),
        "search": chosen.form,
        "searching": chosen.form.has_changed(),
        "tags": tags[:MAX_TAGS_OFFERED],
    }
    return render(request, "runs/run_list.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
def edit(request: HttpRequest, pk: int) -> HttpResponse:
    """Shows and handles the form for a run's name, tags and notes."""
    run, user = get_object_or_404(selectors.runs(), pk=pk), cast(User, request.user)
    form = LabelsForm.of(run, request.POST if request.method == "POST" else None)
    if form.is_bound:
        kinds.check_owns(user, run, "change")
        if form.is_valid():
            with refusal_shown(request):
                form.save(run)
            return redirect(run)
    context = {"run": run, "labels": form, "results": run.episodes.filter(deleting.RESULTS).count()}
    return render(request, "runs/run_edit.html", context)


@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    """Deletes a run."""
    run = get_object_or_404(Run, pk=pk)
    with refusal_shown(request):
        deleting.delete(run, cast(User, request.user))
        messages.success(request, f"{run} is deleted.")
        return redirect("runs")
    return redirect("edit-run", pk)


@require_safe
def withdrawal_list(request: HttpRequest) -> HttpResponse:
    """The list of results that were deleted or cancelled."""
    rows = Withdrawal.objects.select_related("user", "agent_version__agent", "task_version__task")
    chosen = WithdrawalFilter(request.GET, rows.defer("agent_version__settings", "task_version__definition"))
    page = page_of(request, chosen.qs if chosen.is_valid() else rows.none())
    return render(request, "runs/withdrawals.html", {"page": page, "agent": request.GET.get("agent")})
