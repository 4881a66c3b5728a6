"""Previews the redaction of a name from a session, and makes it, leaving no copy."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.utils.crypto import salted_hmac

from counseling.models import Session
from counseling.search import purge_index
from review.correcting import rules
from review.correcting.copies import copies_in
from review.correcting.editor import editing
from review.models.corrections import Correction
from review.transcripts.redaction import Redaction, Setting, Use
from sage_web.accounts import audit
from sage_web.accounts.models import Membership
from sage_web.leftovers import erase_leftovers

MAX_CHOICES = 900  # a form holds 1,000 fields
CHANGED = "The session has changed since that preview, so nothing was redacted. Check this one."


@dataclass(frozen=True)
class Choice:
    """The uses that have the same words around them, which stand or go together."""

    key: str
    use: Use
    places: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Group:
    spelling: str
    is_ticked: bool
    is_alike: bool  # only spelled like the name
    choices: list[Choice]


@dataclass(frozen=True)
class Preview:
    redaction: Redaction
    choices: dict[Setting, Choice]  # only from what the viewer may read

    @property
    def groups(self) -> list[Group]:
        by_spelling = defaultdict(list)
        for setting, choice in self.choices.items():
            by_spelling[setting.spelling].append(choice)
        return [
            Group(each.text, each.accepted, index >= self.redaction.first_alike, by_spelling[index])
            for index, each in enumerate(self.redaction.spellings)
            if index in by_spelling
        ]

    @property
    def digest(self) -> str:
        """A digest by which a confirmation shows that it answers this preview."""
        spellings = self.redaction.spellings
        shown = [(spellings[setting.spelling].key, *setting[1:]) for setting in self.choices]
        return salted_hmac(__name__, repr(shown), algorithm="sha256").hexdigest()


def preview(viewer: Membership, session: Session, name: str, placeholder: str = "") -> Preview:
    texts = [(f"Turn {turn.position}", turn.text) for turn in session.turns.all()]
    texts += [(copy.place, text) for copy in copies_in(viewer, session) for text in copy.texts()]
    redaction = Redaction(name, list(dict.fromkeys(text for _, text in texts)), placeholder)
    choices: dict[Setting, Choice] = {}
    for place, text in dict.fromkeys(each for each in texts if each[0]):
        for use in redaction.uses(text):
            places = choices.setdefault(use.setting, Choice(str(len(choices)), use)).places
            places += [] if place in places else [place]
    if len(choices) > MAX_CHOICES:
        raise ValidationError(f"That is used in over {MAX_CHOICES} ways, too many to check.")
    return Preview(redaction, choices)


def redact(
    *,
    actor: Membership,
    session: Session,
    name: str,
    placeholder: str = "",
    shown: str,
    ticked: Collection[str],
) -> int:
    """Replaces the uses that are `ticked` in the preview with the digest `shown`.

    It also reaches what the actor may not read. Returns how many turns changed.
    """
    with editing(actor, session) as editor:
        if not rules.may_redact(actor, session):
            raise PermissionDenied(rules.ASK_TO_REDACT)
        session.refresh_from_db()
        found = preview(actor, session, name, placeholder)
        if found.digest != shown:
            raise ValidationError(CHANGED)
        going = {setting for setting, choice in found.choices.items() if choice.key in ticked}
        spared, redaction = found.choices.keys() - going, found.redaction

        changed = []
        for turn in session.turns.all():
            if edits := redaction.edits(turn.text, going, spared):
                editor.erase(turn, edits)
                changed.append({"id": turn.pk, "position": turn.position})
        for copy in copies_in(actor, session):
            copy.rewrite(lambda text: redaction.edits(text, going, spared).apply(text))

        editor.revision.is_redaction = True
        editor.log(Correction.Kind.REDACTION, changed, changed, redaction.placeholder)
        audit.record(actor, "session.redact", session, turns=len(changed))
        purge_index()
        transaction.on_commit(erase_leftovers, robust=True)
    return len(changed)
