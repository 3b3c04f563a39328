from typing import cast

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.db.models import Count, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import filesizeformat
from django.views.decorators.http import require_POST, require_safe

from apps.upkeep import pruning, usage

DEFAULT_DAYS = 30


class AgeForm(forms.Form):
    """The age in days from which checkpoints are pruned."""

    days = forms.IntegerField(min_value=0, max_value=36_500)


@require_safe
def disk(request: HttpRequest) -> HttpResponse:
    """The page of what takes up the disk."""
    form = AgeForm({"days": request.GET.get("days", DEFAULT_DAYS)})
    context = {
        "usage": usage.measure(),
        "by_steps": usage.runs_by_steps(),
        "by_checkpoints": usage.runs_by_checkpoints(),
        "form": form,
    }
    if form.is_valid():
        prunable = pruning.prunable(cast(User, request.user), form.cleaned_data["days"])
        context["prunable"] = prunable.aggregate(count=Count("pk"), size=Sum("size"))
    return render(request, "upkeep/disk.html", context)


@require_POST
def prune(request: HttpRequest) -> HttpResponse:
    """Deletes the old checkpoints that nothing needs."""
    form = AgeForm(request.POST)
    if form.is_valid():
        sizes = pruning.prune(cast(User, request.user), form.cleaned_data["days"])
        messages.success(request, f"Checkpoints deleted: {len(sizes):,}, with {filesizeformat(sum(sizes))}.")
    else:
        messages.error(request, f"Days: {form.errors['days'][0]}")
    return redirect("disk")
