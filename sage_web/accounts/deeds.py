"""The sentence for each action in the audit log.

A package words its own actions in an `audit.toml`, under the kind that the log's filter offers:

    [changed]
    "session.share" = "Shared the session with {member}"

A name in braces stands for one of the row's details. An action that is no longer recorded keeps
its line, since stored rows still name it.
"""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from django.apps import apps
from django.core.exceptions import ImproperlyConfigured
from django.db import models

WORDING = "audit.toml"


class Kind(models.TextChoices):
    VIEWED = "viewed"
    CHANGED = "changed"
    EXPORTED = "exported"
    DELETED = "deleted"


@dataclass(frozen=True)
class Deed:
    kind: Kind
    sentence: str


@cache
def deeds() -> dict[str, Deed]:
    """The wording of each audit action, by its name."""
    ours = (app for app in apps.get_app_configs() if not app.name.startswith("django."))
    found: dict[str, Deed] = {}
    for path in {path for app in ours for path in Path(app.path).rglob(WORDING)}:
        for kind, sentences in tomllib.loads(path.read_text("utf-8")).items():
            if twice := found.keys() & sentences.keys():
                raise ImproperlyConfigured(f"{path} words {min(twice)}, as another file does.")
            found |= {action: Deed(Kind(kind), text) for action, text in sentences.items()}
    return found
