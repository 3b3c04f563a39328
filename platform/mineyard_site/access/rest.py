"""Tells REST framework what the gate found."""

from typing import Any

from django.contrib.auth.models import User
from rest_framework.authentication import TokenAuthentication
from rest_framework.permissions import BasePermission
from rest_framework.request import Request


class GateToken(TokenAuthentication):
    """Authenticates a call by the token that the gate has checked already."""

    def authenticate(self, request: Request) -> tuple[User, Any] | None:
        token = getattr(request, "token", None)
        return (token.user, token) if token else None


class Admitted(BasePermission):
    """Permits the calls that the gate has admitted."""

    def has_permission(self, request: Request, view: Any) -> bool:
        return getattr(request, "admitted", False)
