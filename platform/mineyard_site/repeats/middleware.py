"""Answers a repeated request with the first one's reply, so no view has to guard against repeats."""

import asyncio
import contextlib
import copy
import time
from datetime import timedelta
from http import HTTPStatus
from typing import Any

from django.contrib import messages
from django.contrib.messages.storage.cookie import CookieStorage
from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils import timezone
from django.utils.deprecation import MiddlewareMixin

from mineyard_site.access.gate import refuse
from mineyard_site.access.policy import READING
from mineyard_site.repeats.receipts import KEY_HEADER, Identity

MAX_KEY_LENGTH = 255
WAIT_SECONDS = 30
POLL_SECONDS = 0.05
DOUBLE_CLICK = timedelta(seconds=3)
OTHER_CONTENT = f"This {KEY_HEADER} was used for another request. Give each request a key of its own."
NO_REPLY_YET = (
    "This request was sent before, and has no reply yet. It is still under way, or the web server stopped "
    "during it. See whether it took effect before you send a new one."
)
SENT_BEFORE = "This form was sent before, so nothing was done again. To repeat it, send it from a fresh page."


class AnswerRepeats(MiddlewareMixin):
    """Answers a repeated request with the stored reply.

    It comes after the gate and the CSRF check, so a stored reply goes only to who may ask for it.
    """

    def process_view(self, request: HttpRequest, *_: Any) -> HttpResponse | None:
        if request.method in READING or not hasattr(request, "admitted"):
            return None
        key = request.headers.get(KEY_HEADER)
        if key is not None and not 1 <= len(key) <= MAX_KEY_LENGTH:
            reason = f"An {KEY_HEADER} has 1 to {MAX_KEY_LENGTH} characters."
            return refuse(request, HTTPStatus.BAD_REQUEST, reason)
        if (identity := Identity.of(request)) is None:
            return None
        deadline = time.monotonic() + WAIT_SECONDS
        while earlier := identity.claim():
            if earlier.fingerprint != identity.fingerprint:
                return refuse(request, HTTPStatus.UNPROCESSABLE_ENTITY, OTHER_CONTENT)
            if earlier.reply and earlier.answered_at:
                response = identity.load(bytes(earlier.reply))
                response["Idempotent-Replayed"] = "true"
                # After Back and the button again, the user would else think that it was done a second time.
                deliberate = key is None and timezone.now() - earlier.answered_at > DOUBLE_CLICK
                if deliberate and isinstance(response, HttpResponseRedirect):
                    response.cookies.pop(CookieStorage.cookie_name, None)
                    messages.info(request, SENT_BEFORE)
                vars(request)["replayed_cookies"] = copy.deepcopy(response.cookies)
                return response
            if time.monotonic() >= deadline:
                return refuse(request, HTTPStatus.CONFLICT, NO_REPLY_YET)
            time.sleep(POLL_SECONDS)
        vars(request)["identity"] = identity
        return None


class StoreReplies(MiddlewareMixin):
    """Stores the reply to a request that may be repeated.

    It wraps the session's middleware, so that a stored reply has its cookies.
    """

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if identity := getattr(request, "identity", None):
            # A refusal and a download changed nothing. A server error may have, so it is kept.
            refused = HTTPStatus.BAD_REQUEST <= response.status_code < HTTPStatus.INTERNAL_SERVER_ERROR
            # On a full disk the sender still gets the true reply, and a repeat gets 409.
            with contextlib.suppress(OperationalError):
                if refused or response.streaming or "Content-Disposition" in response:
                    identity.release()
                else:
                    identity.store(response)
        # The session's middleware deletes a stale cookie, and with it the new one that the reply sets.
        response.cookies.update(getattr(request, "replayed_cookies", {}))
        return response


class FinishWrites:
    """Hides from Django that the sender of a whole write has hung up, as a browser does at a second click.

    Django would cancel the request at any point, even between its commit and the storing of its reply.
    """

    def __init__(self, inner: Any) -> None:
        self.inner = inner

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        whole = False

        async def receive_body() -> Any:
            nonlocal whole
            if whole:
                await asyncio.Future()  # Django cancels this wait once it has replied.
            message = await receive()
            whole = not message.get("more_body")
            return message

        await self.inner(scope, receive if scope["method"] in READING else receive_body, send)
