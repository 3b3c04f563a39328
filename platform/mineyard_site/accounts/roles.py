"""Roles are Django's own flags, which every app can read: `is_superuser` is an admin, `is_staff` a member."""

from typing import TYPE_CHECKING, Any

from django.db import models

if TYPE_CHECKING:
    from django.contrib.auth.models import User


class Role(models.IntegerChoices):
    """What a user may do. Each role may do all that those before it may."""

    NOBODY = 0
    VIEWER = 1
    MEMBER = 2
    ADMIN = 3


GRANTABLE = Role.choices[1:]


def role_of(user: Any) -> Role:
    """A user's role. It is `NOBODY` for one who is anonymous or deactivated."""
    if user is None or not user.is_active:
        return Role.NOBODY
    return Role.ADMIN if user.is_superuser else Role.MEMBER if user.is_staff else Role.VIEWER


def grant(user: "User", role: int) -> None:
    """Sets a user's flags for a role, without saving them."""
    user.is_staff, user.is_superuser = role >= Role.MEMBER, role == Role.ADMIN
