"""Tells a request from its repeats, and stores the first one's reply for them."""

import base64
import hashlib
import json
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, cast

from cryptography.fernet import Fernet
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils import timezone

from mineyard_site.repeats.models import Receipt

KEY_HEADER = "Idempotency-Key"
KEY_LIFE = timedelta(hours=24)
FORM_LIFE = timedelta(minutes=10)
KEPT_HEADERS = ("Content-Type", "Location", "Cache-Control")
FORM_TYPES = ("application/x-www-form-urlencoded", "multipart/form-data")


@dataclass(frozen=True)
class Identity:
    """What a request has in common with its repeats."""

    key: str
    """Never stored. The reply is encrypted with it, since a reply may hold an invitation or a session."""
    fingerprint: str
    life: timedelta

    @classmethod
    def of(cls, request: HttpRequest) -> "Identity | None":
        """None for a call that has no key."""
        if (key := request.headers.get(KEY_HEADER)) is not None:
            return cls(f"{request.user.pk} key {key}", _content_hash(request), KEY_LIFE)
        # Django masks the CSRF token anew for each page that it renders, so every form has a key already.
        if not request.path.startswith("/api/") and request.POST.get("csrfmiddlewaretoken"):
            content = _content_hash(request)
            return cls(f"{request.user.pk} form {content}", "", FORM_LIFE)
        return None

    def claim(self) -> Receipt | None:
        """None if this request is the first. Else the receipt of the one that was."""
        now = timezone.now()
        fields = {"fingerprint": self.fingerprint, "expires_at": now + self.life}
        if (expired := Receipt.objects.filter(expires_at__lte=now)).exists():
            expired.delete()
        receipt, first = Receipt.objects.get_or_create(digest=self._hash("row").hex(), defaults=fields)
        return None if first else receipt

    def release(self) -> None:
        self._row().delete()

    def store(self, response: HttpResponse) -> None:
        reply = {
            "status": response.status_code,
            "headers": {name: response[name] for name in KEPT_HEADERS if name in response},
            "cookies": {name: [cookie.value, dict(cookie)] for name, cookie in response.cookies.items()},
            "content": base64.b64encode(response.content).decode(),
        }
        now, encrypted = timezone.now(), self._cipher().encrypt(json.dumps(reply).encode())
        self._row().update(reply=encrypted, answered_at=now, expires_at=now + self.life)

    def load(self, encrypted: bytes) -> HttpResponse:
        reply = json.loads(self._cipher().decrypt(encrypted))
        content = base64.b64decode(reply["content"])
        options = {"content": content, "status": reply["status"], "headers": reply["headers"]}
        location = reply["headers"].get("Location")
        response = HttpResponseRedirect(location, **options) if location else HttpResponse(**options)
        for name, (value, attributes) in reply["cookies"].items():
            response.cookies[name] = value
            response.cookies[name].update(attributes)
        return response

    def _row(self) -> QuerySet[Receipt]:
        return Receipt.objects.filter(digest=self._hash("row").hex())

    def _cipher(self) -> Fernet:
        return Fernet(base64.urlsafe_b64encode(self._hash("reply")))

    def _hash(self, purpose: str) -> bytes:
        return hashlib.sha256(f"{purpose} {self.key}".encode()).digest()


def _content_hash(request: HttpRequest) -> str:
    """A form counts by its fields and files, since its multipart boundary differs each time."""
    content: list[object] = [request.method, request.get_full_path()]
    if request.method == "POST" and request.content_type in FORM_TYPES:
        content += request.POST.lists()
        for field, files in request.FILES.lists():
            content += [(field, file.name, _file_hash(file)) for file in cast(Any, files)]
    else:
        content.append(hashlib.sha256(request.body).hexdigest())
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()


def _file_hash(upload: Any) -> str:
    digest = hashlib.file_digest(upload.file, "sha256").hexdigest()
    upload.seek(0)
    return digest
