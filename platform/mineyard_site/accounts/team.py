"""The admins' page: users, their roles, and invitations."""

from typing import cast

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from mineyard.errors import InputError
from mineyard_site.accounts import services
from mineyard_site.accounts.forms import InvitationForm, RoleForm
from mineyard_site.accounts.models import Invitation
from mineyard_site.accounts.roles import Role, role_of


@require_safe
def team(request: HttpRequest) -> HttpResponse:
    """The page of users and invitations."""
    return _page(request)


@never_cache
@require_POST
def invite(request: HttpRequest) -> HttpResponse:
    """Makes an invitation, and shows its link once."""
    form = InvitationForm(request.POST)
    if not form.is_valid():
        return _page(request, form=form)
    link = services.invite(cast(User, request.user), address=_address(request), **form.cleaned_data)
    return _page(request, secret=link, purpose="It makes one account, within 7 days.")


@require_POST
def withdraw(request: HttpRequest, pk: int) -> HttpResponse:
    """Deletes an invitation."""
    get_object_or_404(Invitation, pk=pk).delete()
    messages.success(request, "The invitation is withdrawn.")
    return redirect("team:users")


@require_POST
def change_role(request: HttpRequest, pk: int) -> HttpResponse:
    """Changes a user's role."""
    user, form = get_object_or_404(User, pk=pk), RoleForm(request.POST)
    try:
        if not form.is_valid():
            raise InputError("Pick one of the roles.")
        services.change_role(user, role := form.cleaned_data["role"])
    except InputError as error:
        messages.error(request, str(error))
        return redirect("team:users")
    messages.success(request, f"{user}: {dict(RoleForm.CHOICES)[role].lower()}.")
    return redirect("home" if user == request.user and role != Role.ADMIN else "team:users")


@never_cache
@require_POST
def sign_in_link(request: HttpRequest, pk: int) -> HttpResponse:
    """Makes a sign-in link for a user, and shows it once."""
    user = get_object_or_404(User, pk=pk, is_active=True)
    purpose = f"It signs in as {user} once, within 24 hours, and lets them set a new password."
    link = services.new_sign_in_link(user, _address(request), issuer=cast(User, request.user))
    return _page(request, secret=link, purpose=purpose)


def _address(request: HttpRequest) -> str:
    return settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")


def _page(request: HttpRequest, **context: object) -> HttpResponse:
    usual = {
        "people": [(user, role_of(user)) for user in User.objects.order_by("-is_active", "username")],
        "roles": RoleForm.CHOICES,
        "invitations": Invitation.usable(),
        "form": InvitationForm(),
    }
    return render(request, "accounts/team.html", usual | context)
