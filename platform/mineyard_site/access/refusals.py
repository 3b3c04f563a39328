"""Django's own refusals, in the gate's form: a page, or JSON for the API."""

from http import HTTPStatus

from django.http import HttpRequest, HttpResponse

from mineyard_site.access.gate import refuse


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Django's handler for 403."""
    return refuse(request, HTTPStatus.FORBIDDEN, str(exception) or "Your role does not allow this.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Django's handler for 404."""
    return refuse(request, HTTPStatus.NOT_FOUND, "No page, run or episode has this address.")


def forged(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Django's view for a failed CSRF check."""
    advice = "Load its page again and retry. Behind a proxy, MINEYARD_PUBLIC_URL must be this address."
    return refuse(request, HTTPStatus.FORBIDDEN, f"The form is stale, or is not ours. {reason} {advice}")
