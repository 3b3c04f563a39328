import contextlib
import hashlib
import secrets
from datetime import timedelta
from typing import Any, ClassVar, Self

from django.conf import settings
from django.contrib.auth.models import User
from django.db import OperationalError, models
from django.utils import timezone

from mineyard_site.accounts.roles import GRANTABLE


class Credential(models.Model):
    """A random secret that stands for a user. Only its hash is stored."""

    LIFE: ClassVar[timedelta | None] = None

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField(null=True)

    class Meta:
        abstract = True

    @classmethod
    def issue(cls, user: User, life: timedelta | None = None, **fields: Any) -> str:
        cls._default_manager.filter(expires_at__lte=timezone.now()).delete()
        secret, life = secrets.token_hex(24), life or cls.LIFE
        expires_at = timezone.now() + life if life else None
        cls._default_manager.create(user=user, digest=_hash(secret), expires_at=expires_at, **fields)
        return secret

    @classmethod
    def usable(cls) -> models.QuerySet[Self]:
        unexpired = cls._default_manager.exclude(expires_at__lte=timezone.now())
        return unexpired.filter(user__is_active=True).select_related("user").order_by("-pk")

    @classmethod
    def find(cls, secret: str) -> Self | None:
        return cls.usable().filter(digest=_hash(secret)).first()

    def spend(self) -> bool:
        """Of two uses at once, only one deletes the row."""
        deleted, _ = type(self)._default_manager.filter(pk=self.pk).delete()
        return bool(deleted)


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


class ApiToken(Credential):
    """A secret with which a program calls the API as a user."""

    name = models.CharField(max_length=60, default="mineyard token")
    used_at = models.DateTimeField("last used", null=True, help_text="To the hour.")

    class Meta:
        verbose_name = "API token"

    def __str__(self) -> str:
        return f"Token {self.pk} of {self.user}"

    def note_use(self) -> None:
        """Seldom, so that a call which only reads does not wait for SQLite's one writer."""
        now = timezone.now()
        if self.used_at is None or now - self.used_at > timedelta(hours=1):
            # Calls that only read go on working on a full disk.
            with contextlib.suppress(OperationalError):
                ApiToken.objects.filter(pk=self.pk).update(used_at=now)


class SignInLink(Credential):
    """A link that signs a user in once.

    It ends once its `issuer` is no admin. One from the command line has none.
    """

    LIFE = timedelta(hours=24)

    issuer = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")

    def __str__(self) -> str:
        return f"Sign-in link of {self.user}"


class Invitation(Credential):
    """Makes one account. Its `user` is who invited, and it lapses once they are no admin."""

    LIFE = timedelta(days=7)

    role = models.PositiveSmallIntegerField(choices=GRANTABLE)
    note = models.CharField(max_length=100, blank=True)

    def __str__(self) -> str:
        return f"Invitation {self.pk}"

    @classmethod
    def usable(cls) -> models.QuerySet[Self]:
        return super().usable().filter(user__is_superuser=True)
