"""Files sessions under cases by their labels. Call these inside the write that needs them.

A label names a case among its therapist's alone, since two trainees can each have a “Client A”.
"""

from collections.abc import Mapping

from counseling.models import Case, Session
from counseling.phrases import fold
from review.transcripts.identifiers.mentions import PLACEHOLDER
from sage_web.accounts.models import Membership
from sage_web.locks import lock


def file_new(labels: Mapping[Session, str]) -> None:
    """Sets the case of each unsaved session of one import, from its label.

    De-identification numbers its placeholders afresh in each import, so “[Person 1]” is not the
    client of an earlier one.
    """
    found: dict[tuple[str, str], Case] = {}
    for session in sorted(labels, key=_keeper_id):  # the order in which they are locked
        if label := labels[session].strip():
            key = _keeper_id(session), _plain(label)
            if key not in found:
                earlier = None if PLACEHOLDER.search(label) else _named(session, label)
                found[key] = earlier or _open(session, label)
            session.case = found[key]


def refile(session: Session, label: str, former_keeper: Membership | None) -> None:
    """Moves a stored session to its present therapist's case with this label, or to none.

    A case that has no other session follows it from its `former_keeper` to a new therapist, with
    its scores. One that has been handed on stays with whoever has it now. Otherwise a new
    case is opened for the same client, and so with the same consent.
    """
    former = session.case
    case = _named(session, label) if label else None
    if former and not case and former.label == label:
        if former.sessions.count() == 1:
            if former.keeper == former_keeper:
                Case.objects.filter(pk=former.pk).update(**_keepers(session))
            return
        case = _open(session, label, consent=former.consent, consent_on=former.consent_on)
    session.case = case or (_open(session, label) if label else None)
    session.save(update_fields=["case"])
    _drop_if_empty(former)


def drop_emptied_case(deleted: Session) -> None:
    if deleted.case_id:
        _drop_if_empty(Case.objects.filter(pk=deleted.case_id).first())


def namesakes(case: Case) -> list[Case]:
    """Its keeper's other cases with the same label, in any letter case. The oldest comes first."""
    lock(case.keeper or case)
    theirs = Case.objects.filter(team=case.team_id, therapist=case.therapist, owner=case.owner)
    others = theirs.exclude(pk=case.pk).order_by("created_at")
    return [other for other in others if _plain(other.label) == _plain(case.label)]


def _plain(label: str) -> str:
    return " ".join(fold(label).split())


def _named(session: Session, label: str) -> Case | None:
    found = namesakes(Case(team_id=session.team_id, label=label, **_keepers(session)))
    return min(found, key=lambda each: (each.label != label, each != session.case), default=None)


def _open(session: Session, label: str, **details: object) -> Case:
    return Case.objects.create(team_id=session.team_id, label=label, **_keepers(session), **details)


def _keepers(session: Session) -> dict[str, object]:
    owner_id = None if session.therapist_id else session.owner_id
    return {"therapist_id": session.therapist_id, "owner_id": owner_id}


def _keeper_id(session: Session) -> str:
    return str(session.therapist_id or session.owner_id)


def _drop_if_empty(case: Case | None) -> None:
    """Deletes an emptied case, whose label could name the client."""
    if case:
        lock(case.keeper or case)
        Case.objects.filter(pk=case.pk, sessions=None, outcomes=None).delete()
