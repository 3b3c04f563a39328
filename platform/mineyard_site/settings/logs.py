"""Every process logs to standard error, as text or as one JSON object a line."""

import socket

from mineyard._util.settings import current_settings

_FORMAT = current_settings().log_format
_LEVEL = current_settings().log_level or ("info" if _FORMAT == "json" else "warning")

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "text": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"},
        "json": {
            "()": "pythonjsonlogger.json.JsonFormatter",
            "fmt": ["levelname", "name", "process", "message"],
            "rename_fields": {"levelname": "level", "name": "logger", "process": "pid", "exc_info": "error"},
            "static_fields": {"host": socket.gethostname()},
            "timestamp": "time",
        },
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": _FORMAT}},
    "root": {"handlers": ["stderr"], "level": "ERROR" if _LEVEL == "error" else "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        # It logs a traceback each second while Redis is away, which the reaper reports in a line.
        "channels_redis": {"level": "CRITICAL"},
        **{name: {"level": _LEVEL.upper()} for name in ("apps", "workers", "mineyard_site")},
    },
}
