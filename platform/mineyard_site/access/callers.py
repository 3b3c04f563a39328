"""Who is asking, from the headers alone."""

from importlib import import_module
from typing import Any

from channels.db import database_sync_to_async
from django.conf import settings
from django.contrib import auth
from django.http import HttpRequest, parse_cookie

from mineyard_site.accounts.models import ApiToken


def token_for(authorization: str) -> ApiToken | None:
    """The valid token in an Authorization header, after the word `Token` or `Bearer`."""
    scheme, _, secret = authorization.strip().partition(" ")
    token = ApiToken.find(secret.strip()) if scheme.lower() in ("token", "bearer") else None
    if token:
        token.note_use()
    return token


def headers_of(scope: dict[str, Any]) -> dict[str, str]:
    """An ASGI scope's headers, as text."""
    return {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}


@database_sync_to_async
def user_of(headers: dict[str, str]) -> Any:
    """The user whom a token or a session cookie in these headers stands for.

    It is for what comes before Django's own handling of a request, or has none.
    """
    if "authorization" in headers:
        token = token_for(headers["authorization"])
        return token and token.user
    request, cookies = HttpRequest(), parse_cookie(headers.get("cookie", ""))
    sessions = import_module(settings.SESSION_ENGINE)
    request.session = sessions.SessionStore(cookies.get(settings.SESSION_COOKIE_NAME))
    return auth.get_user(request)
