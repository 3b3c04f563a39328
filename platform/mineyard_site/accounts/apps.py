from django.apps import AppConfig
from django.contrib.auth.signals import user_logged_in
from django.http import HttpRequest


def _purge_expired_sessions(request: HttpRequest, **_: object) -> None:
    """A sign-in is what adds one, so they cannot pile up."""
    request.session.clear_expired()


class AccountsConfig(AppConfig):
    """The app of users, roles, tokens and invitations."""

    name = "mineyard_site.accounts"

    def ready(self) -> None:
        user_logged_in.connect(_purge_expired_sessions)
