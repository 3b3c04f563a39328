import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest

from apps.common.errors import RefusedError

PAGE_SIZE = 50


def page_of(request: HttpRequest, rows: QuerySet[Any] | Sequence[Any], size: int = PAGE_SIZE) -> Page[Any]:
    """The page of rows that the request's `page` parameter asks for."""
    return Paginator(rows, size).get_page(request.GET.get("page"))


@contextlib.contextmanager
def refusal_shown(request: HttpRequest) -> Iterator[None]:
    """Catches a `RefusedError` in its block, and shows it as a message on the next page."""
    try:
        yield
    except RefusedError as error:
        messages.error(request, str(error))
