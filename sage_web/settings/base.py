"""The apps, the models, and the database and broker of one machine."""

import gc
from importlib.metadata import distribution
from pathlib import Path

import django_stubs_ext
import environ

from sage_web.home import open_home, secret_key

django_stubs_ext.monkeypatch()  # lets Django's generic classes take type arguments at run time
gc.set_threshold(50_000)  # at Python's 700, collecting is a third of a large study's statistics
env = environ.Env()

SAGE_HOME = open_home()
SECRET_KEY = env.str("SAGE_SECRET_KEY", default="") or secret_key(SAGE_HOME)
DEBUG = env.bool("SAGE_DEBUG", default=False)
ALLOWED_HOSTS = env.list("SAGE_ALLOWED_HOSTS", default=["127.0.0.1", "localhost", "[::1]"])

# Models. An empty chat model means the best one that this machine can run.
SAGE_CHAT_MODEL = env.str("SAGE_CHAT_MODEL", default="")
SAGE_JUDGE_MODEL = env.str("SAGE_JUDGE_MODEL", default="")
SAGE_MEMORY_EMBEDDER = env.str("SAGE_MEMORY_EMBEDDER", default="")
SAGE_KEYWORD_MARGIN = env.float("SAGE_KEYWORD_MARGIN", default=0.05)
SAGE_PRECISION = env.str("SAGE_PRECISION", default="auto")
SAGE_ENDPOINT_URL = env.str("SAGE_ENDPOINT_URL", default="")
SAGE_ENDPOINT_KEY = env.str("SAGE_ENDPOINT_KEY", default="")
SAGE_ENDPOINT_OPTIONS = env.json("SAGE_ENDPOINT_OPTIONS", default={})
SAGE_PRIVATE_ENDPOINTS = env.list("SAGE_PRIVATE_ENDPOINTS", default=[])
SAGE_BOT_KEY = env.str("SAGE_BOT_KEY", default="")
SAGE_LOCAL_MODELS = env.list("SAGE_LOCAL_MODELS", default=[])
SAGE_POLICY = env.str("SAGE_POLICY", default="")
SAGE_GOAL_SCORER = env.str("SAGE_GOAL_SCORER", default="calibrated")
SAGE_SPEECH_MODEL = env.str("SAGE_SPEECH_MODEL", default="")
SAGE_SEGMENTATION_MODEL = env.str("SAGE_SEGMENTATION_MODEL", default="")
SAGE_VOICE_ENCODER = env.str("SAGE_VOICE_ENCODER", default="")
SAGE_BACKBONES = env.list("SAGE_BACKBONES", default=[])
SAGE_SESSIONS_AT_ONCE = env.int("SAGE_SESSIONS_AT_ONCE", default=0)
SAGE_CALLS_A_MINUTE = env.int("SAGE_CALLS_A_MINUTE", default=0)

INSTALLED_APPS = [
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "axes",
    "django_htmx",
    "ninja",  # serves its documentation page from here
    "sage_web",
    "sage_web.accounts",
    "sage_web.api",
    "sage_web.jobs",
    "sage_web.notifications",
    "sage_web.signin",
    "counseling",
    "simulation",
    "review",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "django.middleware.gzip.GZipMiddleware",
    "sage_web.signin.cookie.LoginCookieMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "sage_web.signin.gate.SecondFactorGate",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "sage_web.accounts.idling.renew_login",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "csp.middleware.CSPMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "sage_web.once.ActOnce",
    "allauth.account.middleware.AccountMiddleware",
    "axes.middleware.AxesMiddleware",
]

# Above the import form's own limits, so that it refuses in its own words and keeps what was pasted.
DATA_UPLOAD_MAX_NUMBER_FILES = 1000
DATA_UPLOAD_MAX_MEMORY_SIZE = 10_000_000

NINJA_PAGINATION_MAX_LIMIT = 500
NINJA_PAGINATION_MAX_OFFSET = 10**9

ROOT_URLCONF = "sage_web.urls"

# A wheel holds templates/ and static/ inside this package; a checkout has them beside it.
_PACKAGE = Path(__file__).resolve().parents[1]
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "sage_web.accounts.access.member_context",
                "sage_web.mail.mail_context",
                "sage_web.navigation.navigation",
            ],
        },
    },
]
FORM_RENDERER = "sage_web.forms.Renderer"

STATIC_URL = "/static/"
STATICFILES_DIRS = [
    _ASSETS / "static",
    ("plotly", str(distribution("plotly").locate_file("plotly/package_data"))),
]

DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": SAGE_HOME / "sage.sqlite3",
        "CONN_MAX_AGE": None,  # a new connection must read the whole schema
        "OPTIONS": {
            # Three processes write. A deferred transaction that upgrades its lock fails at once,
            # whatever the timeout; an immediate one waits its turn.
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON",
        },
    },
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

AUTH_USER_MODEL = "accounts.User"
LOGIN_URL = LOGOUT_REDIRECT_URL = "accounts:login"
LOGIN_REDIRECT_URL = "home"

TIME_ZONE = env.str("SAGE_TIME_ZONE", default="UTC")
USE_TZ = True

CELERY_BROKER_URL = f"sqla+sqlite:///{SAGE_HOME / 'broker.sqlite3'}"
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_REDIRECT_STDOUTS = False

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {"class": "sage_web.logs.TextlessFormatter", "format": "%(name)s: %(message)s"},
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}},
}
