from datetime import timedelta
from typing import Any

from django import forms
from django.contrib.auth import forms as auth
from django.contrib.auth.models import User
from django.contrib.auth.validators import ASCIIUsernameValidator
from django.http import HttpRequest

from mineyard.providers.specs import provider_names
from mineyard_site.access import throttles
from mineyard_site.accounts.roles import GRANTABLE, Role

PASSWORD_RULES = "At least 8 characters: not only digits, not a common password, and not like your name."
MAX_NAME_LENGTH = 40


class SignInForm(auth.AuthenticationForm):
    """The form for signing in with a password."""

    error_messages = {"invalid_login": "That user name and password do not match."}

    def clean(self) -> dict[str, Any]:
        assert self.request is not None
        with throttles.guessing(self.cleaned_data.get("username", ""), self.request.META["REMOTE_ADDR"]):
            return super().clean()


class JoinForm(auth.UserCreationForm[User]):
    """The form with which an invited person makes their account."""

    # ASCII, so that no name on the leaderboard passes for another.
    username = forms.CharField(
        label="User name",
        max_length=MAX_NAME_LENGTH,
        validators=[ASCIIUsernameValidator()],
        help_text="Letters, digits and @ . + - _. Results of your own agents are listed under it.",
        widget=forms.TextInput({"autocapitalize": "none", "autocomplete": "username"}),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password1"].help_text, self.fields["password2"].help_text = PASSWORD_RULES, ""

    def clean_username(self) -> str:
        if (name := self.cleaned_data["username"]).lower() in provider_names():
            raise forms.ValidationError(f"{name} is the name of a model provider. Pick another.")
        return str(super().clean_username())


class PasswordForm(auth.SetPasswordForm):  # type: ignore[type-arg]  # Only its stub is generic.
    """The form that sets a user's password. With `asks_current`, it needs the present one."""

    current = forms.CharField(
        label="Current password",
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
        help_text="If you forgot it, ask an admin for a sign-in link.",
    )
    field_order = ["current"]

    def __init__(self, request: HttpRequest, data: Any, *, asks_current: bool) -> None:
        assert isinstance(request.user, User)
        super().__init__(request.user, data)
        self.address = request.META["REMOTE_ADDR"]
        self.fields["new_password1"].help_text, self.fields["new_password2"].help_text = PASSWORD_RULES, ""
        if not asks_current:
            del self.fields["current"]

    def clean_current(self) -> None:
        with throttles.guessing(self.user.username, self.address):
            if not self.user.check_password(self.cleaned_data["current"]):
                raise forms.ValidationError("That is not your current password.")


class TokenForm(forms.Form):
    """The form that creates an API token."""

    name = forms.CharField(max_length=60, widget=forms.TextInput({"placeholder": "What it is for"}))
    days = forms.TypedChoiceField(
        label="Expires",
        choices=[(30, "in 30 days"), (90, "in 90 days"), (365, "in a year"), (0, "never")],
        coerce=int,
        initial=90,
    )

    @property
    def life(self) -> timedelta | None:
        return timedelta(days=self.cleaned_data["days"]) or None


class InvitationForm(forms.Form):
    """The form with which an admin invites someone."""

    note = forms.CharField(
        label="For", max_length=100, required=False, widget=forms.TextInput({"placeholder": "A name"})
    )
    role = forms.TypedChoiceField(choices=GRANTABLE, coerce=int, initial=Role.MEMBER)


class RoleForm(forms.Form):
    """The form that changes a user's role, or deactivates them."""

    CHOICES = [*GRANTABLE, (Role.NOBODY.value, "Deactivated")]

    role = forms.TypedChoiceField(choices=CHOICES, coerce=int)
