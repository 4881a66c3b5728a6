"""Notices a session that has been imported before, even from another kind of file."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import QuerySet
from django.db.models.functions import Left
from django.utils.crypto import salted_hmac

from counseling.engine.dialogue import Dialogue
from counseling.models import Session
from sage_web.accounts.models import Membership

_HALF = 32


@dataclass(frozen=True)
class Duplicate:
    """An earlier session with the same words. Unless `exact`, the new one brings other codes."""

    session: Session
    exact: bool


def digest(text: str) -> str:
    """A keyed digest, so that a name cannot be found by trying names in a placeholder's place."""
    return salted_hmac("review.importing", text, algorithm="sha256").hexdigest()[:_HALF]


def fingerprint(transcript: Dialogue) -> str:
    """A digest of the words, however they are split into turns, then one of any annotations."""
    words = "".join("".join(utterance.text.split()) for utterance in transcript.turns)
    notes = [note for utterance in transcript.turns for note in utterance.annotations]
    return digest(words) + (digest(repr(notes)) if notes else "")


def find(sessions: QuerySet[Session], fingerprints: Iterable[str]) -> dict[str, Duplicate]:
    wanted = set(fingerprints)
    earlier = sessions.alias(words=Left("fingerprint", _HALF)).filter(
        words__in={new[:_HALF] for new in wanted}
    )
    by_whole = {session.fingerprint: session for session in earlier.only("title", "fingerprint")}
    by_words = {old[:_HALF]: session for old, session in by_whole.items()}
    return {
        new: Duplicate(by_whole.get(new, session), exact=new in by_whole or len(new) == _HALF)
        for new in wanted
        if (session := by_words.get(new[:_HALF]))
    }


def stored_before(viewer: Membership, fingerprints: Iterable[str]) -> dict[str, Session]:
    """The exact duplicates, among the sessions that the viewer may read, so none is given away."""
    found = find(Session.objects.visible_to(viewer), fingerprints)
    return {new: duplicate.session for new, duplicate in found.items() if duplicate.exact}
