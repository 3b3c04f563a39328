"""Who gets in, and what a browser may do. With an https MINEYARD_PUBLIC_URL, these are for production."""

from urllib.parse import urlsplit

from csp.constants import NONCE, NONE, SELF, UNSAFE_INLINE

from mineyard._util.settings import current_settings
from mineyard_site import home

_GIVEN = current_settings()
PUBLIC_URL = _GIVEN.public_url
PUBLIC_LEADERBOARD = _GIVEN.public_leaderboard
API_CALLS_A_MINUTE = _GIVEN.api_rate
_HTTPS = PUBLIC_URL.startswith("https:")

SECRET_KEY = _GIVEN.secret_key.get_secret_value() or home.secret_key()
DEBUG = False
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
ALLOWED_HOSTS += _GIVEN.allowed_hosts.replace(",", " ").split()
if _host := urlsplit(PUBLIC_URL).hostname:
    ALLOWED_HOSTS.append(f"[{_host}]" if ":" in _host else _host)
# A proxy may send its own Host header, which the browser's Origin then does not match.
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []

SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = _HTTPS
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if _HTTPS else None
SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc or None
SECURE_REDIRECT_EXEMPT = [r"^healthz$"]
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if _HTTPS else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = _HTTPS

# Every port of a host shares its cookies, so Django's own names would clash with another local project.
# The prefix keeps a neighbouring subdomain from setting them.
_COOKIE = "__Host-mineyard" if _HTTPS else "mineyard"
SESSION_COOKIE_NAME = f"{_COOKIE}_session"
CSRF_COOKIE_NAME = f"{_COOKIE}_csrf"

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [NONE],
        "script-src": [SELF, NONCE],
        "style-src": [SELF],
        # Bars and heat maps get their figures as `style="--value: 0.5"`.
        "style-src-attr": [UNSAFE_INLINE],
        "img-src": [SELF, "data:", "blob:"],
        "connect-src": [SELF],
        "form-action": [SELF],
        "base-uri": [NONE],
        "frame-ancestors": [NONE],
    }
}
CSRF_FAILURE_VIEW = "mineyard_site.access.refusals.forged"

AUTHENTICATION_BACKENDS = ["mineyard_site.access.backend.RoleBackend"]
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "sign-in"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword", "UserAttributeSimilarity")
]
CACHES = {
    "default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"},
    # Large, so that a flood of made-up names does not push a real count out.
    "throttles": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "LOCATION": "throttles",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    },
}
