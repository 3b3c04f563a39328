from http import HTTPStatus

from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from apps.common import disk_space
from apps.runs.jobs import notify
from apps.runs.models import Installation


@require_safe
@never_cache
def health(request: HttpRequest) -> JsonResponse:
    """Restarting this server brings back neither Redis nor room on a disk, so those leave the code at 200."""
    try:
        Installation.objects.exists()
        database = True
    except Error:
        database = False
    redis, shortage = notify.redis_answers(), disk_space.shortage()
    status = "down" if not database else "ok" if redis and not shortage else "degraded"
    code = HTTPStatus.OK if database else HTTPStatus.SERVICE_UNAVAILABLE
    reply = {"status": status, "database": database, "redis": redis}
    return JsonResponse(reply | ({"disk": shortage} if shortage else {}), status=code)
