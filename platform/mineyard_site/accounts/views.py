"""Getting in, and a user's own account."""

import time
from http import HTTPStatus
from typing import Any, cast

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView
from django.db import IntegrityError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from mineyard_site.access.gate import refuse
from mineyard_site.accounts import services
from mineyard_site.accounts.forms import JoinForm, PasswordForm, SignInForm, TokenForm
from mineyard_site.accounts.models import ApiToken, Invitation, SignInLink

MAX_TOKENS = 100
# For this long after a sign-in link, a password can be set without the one that was forgotten.
RESET_SECONDS = 15 * 60

sign_in = LoginView.as_view(form_class=SignInForm, template_name="accounts/sign_in.html")


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def sign_in_by_link(request: HttpRequest, secret: str) -> HttpResponse:
    """Signs in the user of a one-time link.

    Only the page's button uses the link up, since chat programs and mail scanners open links too.
    """
    link = SignInLink.find(secret)
    if link and request.method != "POST":
        return render(request, "accounts/sign_in_link.html", {"account": link.user})
    if link and link.spend():
        login(request, link.user)
        request.session["may_reset_until"] = time.time() + RESET_SECONDS
        return redirect("home")
    messages.error(request, "That sign-in link was already used, or has expired.")
    return redirect("home" if request.user.is_authenticated else "sign-in")


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def join(request: HttpRequest, secret: str) -> HttpResponse:
    """Shows and handles the form that makes an account from an invitation."""
    invitation = Invitation.find(secret)
    form = JoinForm(request.POST if request.method == "POST" else None)
    if invitation and form.is_valid():
        try:
            if services.join(invitation, newcomer := form.save(commit=False)):
                login(request, newcomer)
                return redirect("home")
            invitation = None
        except IntegrityError:
            form.add_error("username", "Someone has just taken that name.")
    if invitation is None:
        reason = "That invitation was already used, was withdrawn, or has expired. Ask for a new one."
        return refuse(request, HTTPStatus.NOT_FOUND, reason)
    return render(request, "accounts/join.html", {"form": form, "invitation": invitation})


@require_safe
def account(request: HttpRequest) -> HttpResponse:
    """The page of a user's own password and tokens."""
    return _account_page(request)


@require_POST
def set_password(request: HttpRequest) -> HttpResponse:
    """Sets the user's password, and signs their other browsers out."""
    form = _password_form(request, request.POST)
    if not form.is_valid():
        return _account_page(request, password_form=form)
    update_session_auth_hash(request, form.save())
    request.session.pop("may_reset_until", None)
    messages.success(request, "Your password is set, and your other browsers are signed out.")
    return redirect("account")


@never_cache
@require_POST
def create_token(request: HttpRequest) -> HttpResponse:
    """Makes an API token, and shows it once."""
    user, form = cast(User, request.user), TokenForm(request.POST)
    if form.is_valid() and ApiToken.usable().filter(user=user).count() >= MAX_TOKENS:
        form.add_error(None, f"A user may have {MAX_TOKENS} tokens. Revoke one first.")
    if not form.is_valid():
        return _account_page(request, token_form=form)
    # No redirect, which would have to store the secret on its way.
    return _account_page(request, secret=ApiToken.issue(user, form.life, name=form.cleaned_data["name"]))


@require_POST
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    """Deletes one of the user's API tokens."""
    token = get_object_or_404(ApiToken, pk=pk, user=request.user)
    token.delete()
    messages.success(request, f"The token {token.name} is revoked.")
    return redirect("account")


def _password_form(request: HttpRequest, data: Any = None) -> PasswordForm:
    may_reset = time.time() < request.session.get("may_reset_until", 0)
    has_one = cast(User, request.user).has_usable_password()
    return PasswordForm(request, data, asks_current=has_one and not may_reset)


def _account_page(request: HttpRequest, **context: object) -> HttpResponse:
    usual = {
        "tokens": ApiToken.usable().filter(user=cast(User, request.user)),
        "token_form": TokenForm(),
        "password_form": _password_form(request),
    }
    return render(request, "accounts/account.html", usual | context)
