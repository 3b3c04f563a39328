import functools
import re
import time
from urllib.parse import urlsplit

import pytest
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.test import Client
from django.utils import timezone

from mineyard_site.access import throttles
from mineyard_site.accounts import views
from mineyard_site.accounts.models import ApiToken, Invitation, SignInLink
from mineyard_site.accounts.roles import Role, role_of
from mineyard_site.accounts.services import change_role, new_sign_in_link
from tests.platform.running import form_token

PASSWORD = "cobbled-deepslate"


@pytest.fixture
def bob(member):
    member.set_password(PASSWORD)
    member.save()
    return member


@pytest.fixture
def later(monkeypatch):
    now = time.time
    return lambda seconds: monkeypatch.setattr(time, "time", lambda: now() + seconds)


def shown_once(reply):
    assert "no-store" in reply["Cache-Control"]
    return re.search(r'<code id="secret">([^<]+)<', reply.text)[1]


@functools.cache
def _shared_client():
    """A new one would look through all static files again."""
    return Client()


def stranger():
    _shared_client().cookies.clear()
    return _shared_client()


def sign_in(name="bob", password=PASSWORD, address="192.0.2.1", client=None):
    return (client or stranger()).post(
        "/sign-in/", {"username": name, "password": password}, REMOTE_ADDR=address
    )


def signed_in(client):
    return client.get("/runs/").status_code == 200


def status_with(secret):
    return stranger().get("/api/v1/runs/", headers={"Authorization": f"Token {secret}"}).status_code


def invite(pages, role=Role.MEMBER):
    return urlsplit(shown_once(pages.post("/team/invitations/", {"role": role, "note": "Cy"}))).path


def join(link, name="cy", password=PASSWORD, **more):
    return stranger().post(link, {"username": name, "password1": password, "password2": password, **more})


def set_password(client, **more):
    new = {"new_password1": "a-new-one-9", "new_password2": "a-new-one-9"}
    return client.post("/account/password/", new | more)


@pytest.mark.database
def test_a_link_signs_in_once(user):
    path = urlsplit(new_sign_in_link(user)).path
    first, second = Client(), Client()
    first.post(path)
    assert "already used" in second.post(path, follow=True).text
    assert (signed_in(first), signed_in(second)) == (True, False)


def test_opening_a_link_names_the_account_and_signs_nobody_in(pages, member):
    path, preview = urlsplit(new_sign_in_link(member)).path, Client(enforce_csrf_checks=True)
    assert preview.head(path).status_code == 200
    page = preview.get(path).text
    assert ("Sign in as bob" in page, "mineyard_session" in preview.cookies) == (True, False)
    assert "You are signed in as ada" in pages.get(path).text
    assert preview.post(path).status_code == 403
    assert (signed_in(preview), SignInLink.objects.count()) == (False, 1)
    preview.post(path, {"csrfmiddlewaretoken": form_token(page)})
    assert preview.get("/account/").context["user"] == member
    assert "already used" in pages.get(path, follow=True).text


@pytest.mark.parametrize("deactivated", ["under Team", "by the last release"])
def test_reactivating_a_user_signs_no_old_browser_back_in(pages, bob, deactivated):
    browsers = [Client(), Client()]
    for browser in browsers:
        sign_in(client=browser)
    pages.post(f"/team/users/{bob.pk}/role/", {"role": Role.VIEWER})
    assert [signed_in(browser) for browser in browsers] == [True, True]
    if deactivated == "under Team":
        pages.post(f"/team/users/{bob.pk}/role/", {"role": Role.NOBODY})
        assert Session.objects.count() == 1
    else:
        User.objects.filter(pk=bob.pk).update(is_active=False)
    pages.post(f"/team/users/{bob.pk}/role/", {"role": Role.MEMBER})
    assert [signed_in(browser) for browser in (*browsers, pages)] == [False, False, True]
    sign_in(client=browsers[0])
    assert signed_in(browsers[0])


@pytest.mark.parametrize(("kind", "days"), [(ApiToken, None), (SignInLink, 1), (Invitation, 7)])
def test_a_secret_is_not_stored_and_expires(user, kind, days):
    fields = {"role": Role.VIEWER} if kind is Invitation else {}
    secret = kind.issue(user, **fields)
    stored = kind.objects.values().get()
    assert secret not in str(stored)
    assert kind.find(stored["digest"]) is None
    assert kind.find(secret).user == user
    life = stored["expires_at"] and round((stored["expires_at"] - timezone.now()).total_seconds() / 86400)
    assert life == days
    kind.objects.update(expires_at=timezone.now())
    assert kind.find(secret) is None
    fresh = kind.issue(user, **fields)
    assert kind.objects.get() == kind.find(fresh)


def test_a_sign_in_purges_the_sessions_that_have_expired(bob, user):
    Client().force_login(user)
    Session.objects.update(expire_date=timezone.now())
    lasting = Client()
    lasting.force_login(bob)
    Client().force_login(user)
    assert (Session.objects.count(), signed_in(lasting)) == (2, True)


@pytest.mark.database
@pytest.mark.parametrize("role", [Role.VIEWER, Role.MEMBER, Role.ADMIN])
def test_an_invitation_makes_one_account_with_its_role(pages, role):
    link = invite(pages, role)
    assert role.label.lower() in stranger().get(link).text
    assert join(link, role=Role.ADMIN, is_superuser=True).status_code == 302
    assert role_of(User.objects.get(username="cy")) == role
    assert sign_in("cy").status_code == 302
    assert "already used" in join(link, "di").text
    assert not User.objects.filter(username="di").exists()


@pytest.mark.parametrize(
    ("name", "password", "problem"),
    [
        ("ADA", PASSWORD, "already exists"),
        ("\N{CYRILLIC SMALL LETTER A}da", PASSWORD, "valid username"),
        ("ada/x", PASSWORD, "valid username"),
        ("OpenAI", PASSWORD, "model provider"),
        ("cy", "password", "too common"),
    ],
)
def test_a_refused_newcomer_keeps_the_invitation(pages, name, password, problem):
    link = invite(pages)
    refusal = join(link, name, password).text
    assert problem in refusal
    assert f'value="{name}"' in refusal
    assert join(link).status_code == 302


@pytest.mark.database
def test_an_invitation_ends_when_withdrawn_or_its_admin_steps_down(pages, user, member):
    withdrawn, orphaned = invite(pages), invite(pages)
    pages.post(f"/team/invitations/{Invitation.objects.earliest('pk').pk}/withdraw/")
    assert [stranger().get(link).status_code for link in (withdrawn, orphaned)] == [404, 200]
    change_role(member, Role.ADMIN)
    change_role(user, Role.MEMBER)
    assert join(orphaned).status_code == 404


@pytest.mark.parametrize("role", [Role.ADMIN, Role.MEMBER, Role.NOBODY])
def test_a_sign_in_link_lasts_only_while_its_maker_is_an_admin(pages, user, member, role):
    change_role(member, Role.ADMIN)
    made = urlsplit(shown_once(pages.post(f"/team/users/{member.pk}/link/"))).path
    from_the_command = urlsplit(new_sign_in_link(member)).path
    change_role(user, role)
    first, second = Client(), Client()
    first.post(made)
    second.post(from_the_command)
    assert (signed_in(first), signed_in(second)) == (role == Role.ADMIN, True)


@pytest.mark.database
def test_a_change_of_role_holds_from_the_next_request(pages, member, member_api):
    def after(role):
        pages.post(f"/team/users/{member.pk}/role/", {"role": role})
        return member_api.get("/api/v1/runs/").status_code, member_api.post(
            "/api/v1/runs/0/cancel/"
        ).status_code

    assert after(Role.VIEWER) == (200, 403)
    assert after(Role.MEMBER) == after(7) == (200, 404)
    assert after(Role.NOBODY) == (401, 401)
    assert after(Role.MEMBER) == (401, 401), "A reactivated user's old tokens stay revoked."


@pytest.mark.database
@pytest.mark.parametrize("role", [Role.NOBODY, Role.MEMBER])
def test_the_only_admin_stays(pages, user, role):
    assert "only admin" in pages.post(f"/team/users/{user.pk}/role/", {"role": role}, follow=True).text
    assert role_of(User.objects.get(pk=user.pk)) == Role.ADMIN


def test_a_user_creates_and_revokes_only_their_own_tokens(client, viewer, api, monkeypatch):
    client.force_login(viewer)
    secret = shown_once(client.post("/account/tokens/", {"name": "<b>laptop</b>", "days": 30}))
    assert status_with(secret) == 200
    page = client.get("/account/").text
    assert (secret in page, "<b>laptop" in page, "&lt;b&gt;laptop" in page) == (False, False, True)
    mine, others = ApiToken.objects.get(user=viewer), ApiToken.objects.exclude(user=viewer).get()
    assert ((mine.expires_at - mine.used_at).days, others.used_at) == (29, None)
    monkeypatch.setattr(views, "MAX_TOKENS", 1)
    assert "Revoke one first" in client.post("/account/tokens/", {"name": "more", "days": 0}).text
    assert client.post(f"/account/tokens/{others.pk}/revoke/").status_code == 404
    client.post(f"/account/tokens/{mine.pk}/revoke/")
    assert (status_with(secret), api.get("/api/v1/runs/").status_code) == (401, 200)


def test_a_new_password_needs_the_old_one_and_signs_other_browsers_out(bob):
    here, elsewhere = Client(), Client()
    for client in (here, elsewhere):
        sign_in(client=client)
    assert "required" in set_password(here).text
    assert "not your current" in set_password(here, current="wrong").text
    assert set_password(here, current=PASSWORD).status_code == 302
    assert (signed_in(here), signed_in(elsewhere)) == (True, False)
    assert (sign_in().status_code, sign_in(password="a-new-one-9").status_code) == (200, 302)


def test_a_first_password_needs_no_old_one(pages):
    assert set_password(pages).status_code == sign_in("ada", "a-new-one-9").status_code == 302


@pytest.mark.parametrize(("minutes", "status"), [(14, 302), (16, 200)])
def test_an_admins_link_replaces_a_forgotten_password_for_a_while(pages, bob, later, minutes, status):
    client = Client()
    client.post(urlsplit(shown_once(pages.post(f"/team/users/{bob.pk}/link/"))).path)
    later(minutes * 60)
    assert set_password(client).status_code == status


def test_ten_wrong_passwords_stop_that_address_for_a_quarter_of_an_hour(bob, later):
    assert {sign_in().status_code for _ in range(12)} == {302}
    assert {sign_in(name, "wrong").status_code for name in ["bob", "BOB"] * 5} == {200}
    refusal = sign_in()
    assert (refusal.status_code, "15 minutes" in refusal.text) == (429, True)
    assert 840 < int(refusal["Retry-After"]) <= 900
    assert sign_in(address="192.0.2.2").status_code == 302
    later(901)
    assert sign_in().status_code == 302


def test_guesses_are_also_limited_over_names_and_over_addresses(bob):
    assert {sign_in(f"user{n}", address=f"2001:db8::{n}").status_code for n in range(50)} == {200}
    assert sign_in(address="2001:db8::ffff").status_code == 429
    assert {sign_in(password="wrong", address=f"192.0.2.{n}").status_code for n in range(100)} == {200}
    assert sign_in(address="192.0.2.200").status_code == 429


def test_no_other_form_takes_unlimited_guesses(bob, client):
    assert client.post("/admin/login/", {"username": "bob", "password": PASSWORD}).url == "/sign-in/"
    assert not signed_in(client)
    client.force_login(bob)
    assert client.post("/admin/password_change/").url == "/account/"
    assert [set_password(client, current="wrong").status_code for _ in range(11)] == [200] * 10 + [429]


def test_calls_are_limited_for_each_user_whatever_the_token(user, api, pages, member_api, settings, later):
    settings.API_CALLS_A_MINUTE = 3
    statuses = [client.get("/api/v1/runs/").status_code for client in (api, pages, api, member_api)]
    assert statuses == [200] * 4
    assert status_with(ApiToken.issue(user)) == 429
    refusal = api.post("/api/v1/submissions/")
    assert "3 API calls a minute" in refusal.json()["detail"]
    assert signed_in(pages)
    later(int(refusal["Retry-After"]))
    assert api.get("/api/v1/runs/").status_code == 200


def test_strangers_are_limited_without_hindering_users(client, api, monkeypatch):
    monkeypatch.setattr(throttles, "ANONYMOUS", throttles.Limit(2, 60, "Too many."))
    assert [status_with("wrong") for _ in range(3)] == [401, 401, 429]
    assert (api.get("/api/v1/runs/").status_code, client.get("/healthz").status_code) == (200, 200)
