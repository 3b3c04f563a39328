from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.db import transaction
from django.urls import reverse

from mineyard.errors import InputError
from mineyard_site import home
from mineyard_site.accounts.models import ApiToken, Invitation, SignInLink
from mineyard_site.accounts.roles import Role, grant


def first_admin() -> User:
    """The oldest active admin. In an empty database it makes one, who signs in by link."""
    if not User.objects.exists():
        return User.objects.create_superuser("admin")
    admin = User.objects.filter(is_superuser=True, is_active=True).order_by("pk").first()
    if admin is None:
        raise InputError("No admin is active. Make one with: python manage.py createsuperuser")
    return admin


def user_named(name: str | None) -> User:
    """The active user of this name, or with None the first admin. Raises `InputError`."""
    if name is None:
        return first_admin()
    user = User.objects.filter(username=name, is_active=True).first()
    if user is None:
        raise InputError(f"No active user is named {name!r}. An admin invites users on the page Team.")
    return user


def new_sign_in_link(user: User, address: str = "", issuer: User | None = None) -> str:
    """Makes a link that signs the user in once. `address` is the site's, if not the usual one."""
    return (address or home.address()) + reverse("sign-in-link", args=[SignInLink.issue(user, issuer=issuer)])


def invite(admin: User, role: int, note: str, address: str) -> str:
    """Makes an invitation to the site at `address`, and gives its link."""
    return address + reverse("join", args=[Invitation.issue(admin, role=role, note=note)])


@transaction.atomic
def join(invitation: Invitation, newcomer: User) -> bool:
    """Uses up an invitation and saves the new user. False if another used the invitation first."""
    if not invitation.spend():
        return False
    grant(newcomer, invitation.role)
    newcomer.save()
    return True


@transaction.atomic
def change_role(user: User, role: int) -> None:
    """Gives a user another role, unless that would leave no admin.

    `NOBODY` deactivates the account and ends its sessions and secrets. Its runs and results stay.
    """
    # Locked, so that two admins cannot demote each other at once.
    admins = User.objects.select_for_update(no_key=True).filter(is_superuser=True, is_active=True)
    if role != Role.ADMIN and list(admins.order_by("pk")) == [user]:
        raise InputError(f"{user} is the only admin. Make another user an admin first.")
    # On reactivating too, for a sign-in that was under way at the deactivation.
    if role == Role.NOBODY or not user.is_active:
        _end_sessions(user)
    grant(user, role)
    user.is_active = role != Role.NOBODY
    user.save(update_fields=["is_staff", "is_superuser", "is_active"])
    if role != Role.ADMIN:
        Invitation.objects.filter(user=user).delete()
        SignInLink.objects.filter(issuer=user).delete()
    if not user.is_active:
        ApiToken.objects.filter(user=user).delete()
        SignInLink.objects.filter(user=user).delete()


def _end_sessions(user: User) -> None:
    for session in list(Session.objects.all()):
        if session.get_decoded().get(SESSION_KEY) == str(user.pk):
            session.delete()
