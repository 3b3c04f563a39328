"""The page of one sample. Django's own would check it inside a transaction, and let the last save win."""

from typing import Any, cast

from django.contrib import admin, messages
from django.contrib.admin.templatetags.admin_urls import add_preserved_filters
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from apps.common.errors import RefusedError
from apps.datasets import columns, curation, imports, models, reports
from apps.datasets.admin.forms import SampleForm
from mineyard.skills.table import SKILLS

CHANGES_SHOWN = 10


def edit_page(
    model_admin: "admin.ModelAdmin[models.Sample]", request: HttpRequest, row: models.Sample | None
) -> HttpResponse:
    """Shows and saves the form of one sample. Without `row`, it adds a new one."""
    form = SampleForm(
        row, request.POST.copy() if request.method == "POST" else None, request.GET.get("to", "")
    )
    context: dict[str, Any] = {"opts": model_admin.opts}
    context["preserved_filters"] = model_admin.get_preserved_filters(request)
    if form.is_valid():
        try:
            saved = _save(request, form)
        except curation.ConflictError:
            assert row
            row.refresh_from_db()
            context["conflicts"] = row.changes.filter(revision__gt=form.cleaned_data["revision"])
            # Now that the other change has been shown, the curator may save on top of it.
            cast(Any, form.data)["revision"] = row.revision
        except RefusedError as error:
            form.add_error(None, str(error))
        else:
            stay = reverse("admin:datasets_sample_change", args=[saved.pk])
            target = stay if "_continue" in request.POST else reverse("admin:datasets_sample_changelist")
            return redirect(add_preserved_filters(context, target))
    sample = getattr(form, "sample", None) or (row and columns.sample_in(row))
    context |= {
        "title": str(row or "Add a sample"),
        "row": row,
        "form": form,
        "report": sample and reports.report_on(sample, row, repair=True),
        "other_fields": sample and sample.extra,
        "skills": [(skill.name, skill.description) for skill in SKILLS.values()],
        "changes": row and row.changes.select_related("author")[:CHANGES_SHOWN],
    }
    return render(
        request, "admin/datasets/sample/edit.html", model_admin.admin_site.each_context(request) | context
    )


def _save(request: HttpRequest, form: SampleForm) -> models.Sample:
    user, values, row = cast(User, request.user), form.cleaned_data, form.row
    if row is None:
        checked = [(form.sample, columns.check(form.sample))]
        [row] = imports.add(user, values["dataset"], checked, "the admin", values["review"])
    elif not curation.edit(user, row, values["revision"], form.changes, form.new_review):
        messages.info(request, f"Nothing in sample {row.key} was changed.")
        return row
    messages.success(request, f"{row} is saved.")
    return row


def check_draft(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    """What the checker makes of the form as it stands. Nothing is stored."""
    row = None if pk is None else get_object_or_404(models.Sample, pk=pk)
    form = SampleForm(row, request.POST)
    form.fields.pop("dataset", None)
    report = reports.report_on(form.sample, row, repair=True) if form.is_valid() else None
    return render(request, "admin/datasets/sample/check.html", {"form": form, "report": report})
