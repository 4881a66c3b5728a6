"""Writes to assessments, their release, and the details that tie a session to a trainee."""

import datetime
from collections.abc import Mapping, Sequence
from typing import TypedDict, Unpack

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.utils import timezone

from counseling.models import Session
from review.cases.filing import refile
from review.instruments.schema import Answers
from review.models.annotations import awaiting_release
from review.models.instruments import Instrument
from review.models.supervision import Assessment
from review.supervision import feedback, rules
from review.supervision.asking import answer_by_release
from review.supervision.released import new_feedback
from review.supervision.scoring import AssessmentForm
from review.terms.tallying import recount_therapist_of
from sage_web.accounts import audit
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.drafts import Changes, Merged, merge
from sage_web.locks import lock
from sage_web.notifications.telling import notify
from sage_web.saving import checked


@transaction.atomic
def revise_assessment(
    *, actor: Membership, session: Session, instrument: Instrument, changes: Changes, finish: bool
) -> tuple[Merged, AssessmentForm | None]:
    """Merges changed answers into the actor's rating, and finishes it if asked and nothing clashed.

    If questions are still open it stays a draft, and the form that is returned names them.
    """
    _hold(session)
    key = {"session": session, "author": actor, "instrument": instrument}
    stored = Assessment.objects.filter(**key).first() or Assessment(**key)
    merged = merge(AssessmentForm(stored).by_control(), changes)
    draft = AssessmentForm(stored, merged.data, draft=True)
    checked(draft)
    whole = AssessmentForm(stored, merged.data) if finish and not merged.clashes else None
    finishing = whole is not None and whole.is_valid()
    changed = (draft.answers, draft.evidence) != (stored.answers, stored.evidence)
    if changed or (finishing and not stored.finished_at):
        save_assessment(
            actor=actor,
            session=session,
            instrument=instrument,
            answers=draft.answers,
            evidence=draft.evidence,
            finish=finishing,
        )
    return merged, whole


@transaction.atomic
def save_assessment(
    *,
    actor: Membership,
    session: Session,
    instrument: Instrument,
    answers: Answers,
    evidence: Mapping[str, Sequence[int]],
    finish: bool = False,
) -> Assessment:
    _hold(session)
    if not rules.can_assess(actor, session) or instrument.team_id != actor.team_id:
        raise PermissionDenied
    assessment, created = Assessment.objects.get_or_create(
        session=session, author=actor, instrument=instrument
    )
    if assessment.finished_at:
        raise ValidationError("This rating is finished. Reopen it to change it.")
    assessment.answers, assessment.evidence = answers, evidence
    assessment.finished_at = timezone.now() if finish else None
    assessment.save()
    if created or finish:
        audit.record(
            actor,
            "assessment.finish" if finish else "assessment.start",
            assessment,
            session=str(session.pk),
        )
    return assessment


@transaction.atomic
def reopen_assessment(*, actor: Membership, assessment: Assessment) -> None:
    _hold(assessment.session)
    if assessment.author != actor or not rules.can_assess(actor, assessment.session):
        raise PermissionDenied
    assessment.refresh_from_db()
    if not rules.can_reopen(assessment):
        raise ValidationError("A score has been released, so this rating stands.")
    assessment.finished_at = None
    assessment.save(update_fields=["finished_at"])
    audit.record(actor, "assessment.reopen", assessment, session=str(assessment.session_id))


@transaction.atomic
def release(*, actor: Membership, session: Session) -> Membership:
    """Shows the actor's finished scores and posted annotations to the trainee, who is returned."""
    actor.require(Permission.ANNOTATE)
    _hold(session)
    trainee = awaiting_release(session, actor)
    if trainee is None or not Session.objects.visible_to(actor).contains(session):
        raise PermissionDenied
    scores = feedback.unreleased_scores(actor, session).update(released_at=timezone.now())
    waiting = feedback.unreleased_annotations(actor, session, trainee)
    annotations = waiting.update(released_to=trainee)
    if scores or annotations:
        notify(new_feedback, to=[trainee], about=session, sender=actor)
    answer_by_release(actor, session)
    recount_therapist_of(session)
    audit.record(actor, "feedback.release", session, scores=scores, annotations=annotations)
    return trainee


class Details(TypedDict, total=False):
    title: str
    date: datetime.date
    case_label: str
    therapist: Membership | None


@transaction.atomic
def describe_session(*, actor: Membership, session: Session, **details: Unpack[Details]) -> None:
    """Stores the details that are given, and leaves the others."""
    _hold(session)
    date, therapist = details.get("date", session.date), details.get("therapist", session.therapist)
    if not rules.can_describe(actor, session):
        raise PermissionDenied
    if therapist != session.therapist:
        if session.assessments.exists():
            reason = "The session has been scored, so its therapist cannot change."
            raise ValidationError({"therapist": reason})
        if therapist and not rules.possible_therapists(actor, session).contains(therapist):
            raise PermissionDenied
    if date != session.date:
        if not rules.can_redate(actor, session):
            raise ValidationError({"date": rules.DATE_STANDS})
        audit.record(actor, "session.redate", session)
    is_refiled = therapist != session.therapist or "case_label" in details
    label = details.pop("case_label", session.case_label)
    former_keeper = session.therapist or session.owner
    for name, value in details.items():
        setattr(session, name, value)
    session.save(update_fields=list(details))
    if is_refiled:
        refile(session, label, former_keeper)
    recount_therapist_of(session)
    audit.record(actor, "session.describe", session, therapist=str(session.therapist_id or ""))


def _hold(session: Session) -> None:
    """Locks and rereads the session, since scores and releases are meant for one therapist."""
    lock(session)
    session.refresh_from_db(fields=["therapist", "date", "case"])
