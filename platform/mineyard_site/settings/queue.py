"""Redis, which carries wake-ups for Celery and live events for Channels, and counts for rate limits."""

import ssl

from mineyard._util.settings import current_settings

# Unless it is set, `mineyard up` sets it for its children.
# A process without it sends no wake-ups, and the reaper does.
REDIS_URL = current_settings().redis_url.get_secret_value()
# A server that has vanished sends no refusal.
REDIS_TIMEOUTS = {"socket_connect_timeout": 2, "socket_timeout": 5}
if not REDIS_URL.startswith("unix://"):
    REDIS_TIMEOUTS["socket_keepalive"] = True
CHANNEL_LAYERS = {
    "default": {
        "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
        "CONFIG": {"hosts": [{"address": REDIS_URL, **REDIS_TIMEOUTS}]},
    }
    if REDIS_URL
    else {"BACKEND": "channels.layers.InMemoryChannelLayer"}
}
CELERY_BROKER_URL = REDIS_URL
if REDIS_URL.startswith("unix://"):
    CELERY_BROKER_URL = REDIS_URL.replace("unix", "redis+socket", 1).replace("?db=", "?virtual_host=")
# Left to itself, Celery would not check the certificate.
CELERY_BROKER_USE_SSL = REDIS_URL.startswith("rediss://") and {"ssl_cert_reqs": ssl.CERT_REQUIRED}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
# A wake-up needs no redelivery. And after an acknowledgement that Redis missed, a worker would take no more.
CELERY_BROKER_TRANSPORT_OPTIONS = {"ack_emulation": False, **REDIS_TIMEOUTS}
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
# It touches only tasks that acknowledge late, which ours never do. Left off, Celery warns at each reconnect.
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = True
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_REDIRECT_STDOUTS = False
