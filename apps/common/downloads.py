from collections.abc import Iterable

from django.http import HttpResponse
from django.utils.http import content_disposition_header


def attachment(name: str, content: bytes | str | Iterable[str], content_type: str) -> HttpResponse:
    """A response that the browser saves as a file with this name."""
    disposition = content_disposition_header(True, name)
    return HttpResponse(content, content_type, headers={"Content-Disposition": disposition})
