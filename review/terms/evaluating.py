"""Writes to an evaluation: the supervisors' draft, the trainee's response, and the signatures.

draft ──sign──▶ with the trainee ──countersign──▶ complete, for good
  ▲────reopen─────────┘
"""

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from review.instruments.answers import as_fields
from review.models.terms import Enrolment, Evaluation
from review.terms import composing, notices
from review.terms.document import Document, Signature
from review.terms.forms import CommentsForm, RatingsForm, ResponseForm
from sage_web.accounts import audit
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.drafts import Changes, Merged, merge
from sage_web.locks import lock
from sage_web.notifications.telling import notify
from sage_web.saving import checked

State = Evaluation.State
CHANGED = (
    "The evaluation has changed since that page was shown, so nothing was signed. "
    "Read it as it is now."
)
TOO_LATE = {
    State.DRAFT: "The evaluation is with the supervisor, who has not signed it as it stands.",
    State.WITH_TRAINEE: "The evaluation has been signed. Withdraw the signature to change it.",
    State.COMPLETE: "Both have signed the evaluation, so it cannot change.",
}


def evaluated_by(member: Membership) -> QuerySet[Membership]:
    """The member's trainees, even those who have left the team."""
    theirs = member.trainees.exclude(pk=member.pk)
    return theirs if member.can(Permission.SUPERVISE) else theirs.none()


def writes(member: Membership, enrolment: Enrolment) -> bool:
    """True of a trainee's supervisors, who share one draft and can each sign it."""
    return evaluated_by(member).filter(pk=enrolment.trainee_id).exists()


def responds(member: Membership, enrolment: Enrolment) -> bool:
    return member.can(Permission.VIEW_SESSIONS) and member.pk == enrolment.trainee_id


def evaluation_of(enrolment: Enrolment) -> Evaluation:
    """A trainee's evaluation, unsaved if nobody has begun it."""
    evaluation = Evaluation.objects.filter(enrolment=enrolment).first() or Evaluation()
    evaluation.enrolment = enrolment
    return evaluation


@transaction.atomic
def revise(*, actor: Membership, enrolment: Enrolment, changes: Changes) -> Merged:
    evaluation = _hold(enrolment, State.DRAFT, allowed=writes(actor, enrolment))
    before = CommentsForm(evaluation, writer=actor)
    merged = merge(as_fields(evaluation.ratings) | before.stored, changes)
    # A session that has since been deleted or redated is no reason to refuse the rest.
    merged.fields["cited"] = [pk for pk in merged.fields["cited"] if pk in before.citable]
    checked(ratings := RatingsForm(evaluation, merged.data, draft=True))
    comments = checked(CommentsForm(evaluation, merged.data, writer=actor))
    if evaluation._state.adding:
        audit.record(actor, "evaluation.start", evaluation)
    evaluation.ratings = ratings.answers
    evaluation.strengths, evaluation.next_steps = comments["strengths"], comments["next_steps"]
    evaluation.save()
    evaluation.cited.set(comments["cited"])
    return merged


@transaction.atomic
def discard(*, actor: Membership, enrolment: Enrolment) -> None:
    evaluation = _hold(enrolment, State.DRAFT, allowed=writes(actor, enrolment))
    if not may_discard(evaluation):
        raise ValidationError("There is no draft that can be discarded.")
    audit.record(actor, "evaluation.discard", evaluation)
    evaluation.delete()


def may_discard(evaluation: Evaluation) -> bool:
    """Whether it can be discarded: not once the trainee has begun a response, which would go."""
    return not (evaluation._state.adding or evaluation.response)


def is_rated(evaluation: Evaluation) -> bool:
    return all(each.key in evaluation.ratings for each in evaluation.enrolment.term.competencies)


@transaction.atomic
def sign(*, actor: Membership, enrolment: Enrolment, shown: str) -> None:
    """Signs as supervisor. `shown` is the digest of the document that the actor read."""
    evaluation = _hold(enrolment, State.DRAFT, allowed=writes(actor, enrolment))
    if not is_rated(evaluation):
        raise ValidationError("Rate every competency, or mark it as not observed.")
    document = composing.for_supervisor(evaluation)
    _store(evaluation, State.WITH_TRAINEE, _signed(document, shown, "supervisor_signature", actor))
    cited = [citation.session for citation in document.citations]
    evaluation.cited.set(enrolment.sessions().filter(pk__in=cited))
    notify(notices.to_sign, to=[enrolment.trainee], about=evaluation, sender=actor)
    audit.record(actor, "evaluation.sign", evaluation, digest=shown)


@transaction.atomic
def reopen(*, actor: Membership, enrolment: Enrolment) -> None:
    """Withdraws the supervisor's signature. What the trainee has typed is kept for them."""
    evaluation = _hold(enrolment, State.WITH_TRAINEE, allowed=writes(actor, enrolment))
    _store(evaluation, State.DRAFT, None)
    audit.record(actor, "evaluation.reopen", evaluation)


@transaction.atomic
def revise_response(*, actor: Membership, enrolment: Enrolment, changes: Changes) -> Merged:
    """Saves the trainee's response, even while the signature is withdrawn, so none is lost."""
    allowed = responds(actor, enrolment)
    evaluation = _hold(enrolment, State.WITH_TRAINEE, State.DRAFT, allowed=allowed)
    if evaluation._state.adding:
        raise ValidationError("There is no evaluation to respond to.")
    merged = merge({"response": evaluation.response}, changes)
    evaluation.response = checked(ResponseForm(merged.data))["response"]
    evaluation.save(update_fields=["response"])
    return merged


@transaction.atomic
def countersign(*, actor: Membership, enrolment: Enrolment, shown: str) -> None:
    """Signs as trainee. From here on the document is all that is kept, and nothing changes it."""
    evaluation = _hold(enrolment, State.WITH_TRAINEE, allowed=responds(actor, enrolment))
    document = _signed(composing.for_trainee(evaluation), shown, "trainee_signature", actor)
    evaluation.ratings = {}
    evaluation.strengths = evaluation.next_steps = evaluation.response = ""
    _store(evaluation, State.COMPLETE, document)
    notify(notices.countersigned, to=actor.supervisors.all(), about=evaluation, sender=actor)
    audit.record(actor, "evaluation.countersign", evaluation, digest=shown)


def _hold(enrolment: Enrolment, *states: State, allowed: bool) -> Evaluation:
    if not allowed:
        raise PermissionDenied
    lock(enrolment.term)  # its instrument and its trainees must not change in the meantime
    current = Enrolment.objects.select_related("term__instrument").filter(pk=enrolment.pk).first()
    if current is None:
        raise ValidationError("The trainee is no longer in this term.")
    Evaluation.objects.select_for_update().filter(enrolment=current).exists()  # from a redaction
    evaluation = evaluation_of(current)
    if evaluation.state not in states:
        raise ValidationError(TOO_LATE[State(evaluation.state)])
    return evaluation


def _signed(document: Document, shown: str, place: str, signer: Membership) -> Document:
    if document.digest != shown:
        raise ValidationError(CHANGED)
    signature = Signature(member=signer.pk, name=str(signer), at=timezone.now())
    return document.model_copy(update={place: signature})


def _store(evaluation: Evaluation, state: State, document: Document | None) -> None:
    evaluation.state = state
    evaluation.signed = document.model_dump(mode="json") if document else {}
    evaluation.save()
