"""A team's server: PostgreSQL, Redis and HTTPS, each switched on by its own variable."""

import secrets
from contextlib import suppress
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

from sage_web.settings import base
from sage_web.settings.base import env


def _url(name: str, example: str, *schemes: str) -> str:
    """Reads and checks a URL setting here, since a library's complaint would quote the password."""
    if not (url := env.str(name, default="")):
        return ""
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in schemes and parts.port != 0 and "@" not in parts.path + parts.fragment:
            return str(url)
    raise ImproperlyConfigured(
        f"{name} must look like {example}, with any punctuation in a password percent-encoded."
    )


if _url("DATABASE_URL", "postgresql://user:password@host/name", "postgresql", "postgres"):
    _database = env.db_url("DATABASE_URL")
    _options = {
        "application_name": f"sage-{secrets.token_hex(4)}",  # tells this process from the others
        "connect_timeout": 5,
        "pool": {"min_size": 1, "max_size": 10, "timeout": 15},
    } | _database.get("OPTIONS", {})
    DATABASES = {"default": _database | {"CONN_HEALTH_CHECKS": True, "OPTIONS": _options}}

if _redis := _url("REDIS_URL", "redis://:password@host:6379/0", "redis", "rediss"):
    CELERY_BROKER_URL = _redis
    CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_connect_timeout": 2, "socket_timeout": 5}
    CELERY_BROKER_CONNECTION_MAX_RETRIES = None  # a worker waits for as long as Redis is away
    CELERY_WORKER_ENABLE_REMOTE_CONTROL = False

SAGE_URL = _url("SAGE_URL", "https://sage.example.org", "https").rstrip("/")
if SAGE_URL:
    ALLOWED_HOSTS = [urlsplit(SAGE_URL).hostname, *base.ALLOWED_HOSTS]
    # uvicorn takes the scheme from X-Forwarded-Proto, and only from a proxy that it trusts.
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = urlsplit(SAGE_URL).netloc
    SECURE_REDIRECT_EXEMPT = ["^health/$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 60 * 60
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
