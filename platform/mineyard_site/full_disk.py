"""What requests and pages say while a disk is full."""

import sys
from http import HTTPStatus

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin
from django.views import defaults

from apps.common import disk_space


class FullDiskMiddleware(MiddlewareMixin):
    """Answers a request that failed for want of disk space with the reason."""

    def process_exception(self, request: HttpRequest, error: BaseException | None) -> HttpResponse | None:
        return _refusal(request, error)


def server_error(request: HttpRequest) -> HttpResponse:
    """Django's handler of errors outside a view, such as in saving a session."""
    return _refusal(request, sys.exception()) or defaults.server_error(request)


def notice(request: HttpRequest) -> dict[str, object]:
    """The context processor that lets every page say when a disk is full."""
    return {"disk_shortage": disk_space.shortage}


def explain(shortage: str) -> str:
    """The message for a full disk, with what to do."""
    return f"{shortage} Free some space, and try again."


def _refusal(request: HttpRequest, error: BaseException | None) -> HttpResponse | None:
    shortage = disk_space.shortage_behind(error)
    if shortage is None:
        return None
    status = HTTPStatus.INSUFFICIENT_STORAGE
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": explain(shortage)}, status=status)
    # Without the request, since looking up its user needs the database.
    return HttpResponse(render_to_string("full_disk.html", {"reason": explain(shortage)}), status=status)
