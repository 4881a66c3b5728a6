"""A trainee's request for a review, and a supervisor's answer."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.utils import timezone

from counseling.models import Session
from review.models.supervision import ReviewRequest
from review.supervision import rules
from review.supervision.request_notices import answers, requests_to_answer
from sage_web.accounts import audit
from sage_web.accounts.models import Membership
from sage_web.drafts import Changes, Merged, Value, merge
from sage_web.locks import lock
from sage_web.notifications.telling import notify
from sage_web.saving import checked

MAX_CHARACTERS = 5_000
ANSWERED = "This request has been answered. Reload the page to ask again."


class QuestionForm(forms.Form):
    question = forms.CharField(
        label="What would you like help with?",
        required=False,
        max_length=MAX_CHARACTERS,
        widget=forms.Textarea({"rows": 4}),
        error_messages={"required": "Write your question."},
    )
    turns = forms.TypedMultipleChoiceField(
        coerce=int,
        required=False,
        error_messages={"invalid_choice": "The session has no turn %(value)s."},
    )

    def __init__(
        self, request: ReviewRequest, data: Mapping[str, Any] | None = None, *, whole: bool = False
    ) -> None:
        super().__init__(data, initial=_asked(request))
        self.fields["turns"].choices = request.session.turns.values_list("position", "position")  # type: ignore[attr-defined]
        self.fields["question"].required = whole


class AnswerForm(forms.Form):
    answer = forms.CharField(required=False, max_length=MAX_CHARACTERS)


def current_request(author: Membership, session: Session) -> ReviewRequest:
    """The one that is being written or waits for an answer. Unsaved if there is none."""
    last = session.review_requests.filter(author=author).order_by("number").last()
    if last and not last.answered_at:
        return last
    return ReviewRequest(session=session, author=author, number=last.number + 1 if last else 1)


@transaction.atomic
def revise_request(
    *, actor: Membership, session: Session, number: int, changes: Changes, send: bool
) -> tuple[Merged, QuestionForm | None]:
    """Merges changes into the actor's request, and sends it if asked and nothing clashed.

    A request can be changed until it is answered. The form that is returned says what it lacks.
    """
    lock(session)
    session.refresh_from_db(fields=["therapist"])
    if not rules.can_ask(actor, session):
        raise PermissionDenied
    own = session.review_requests.filter(author=actor)
    request = own.filter(number=number).first() or current_request(actor, session)
    merged = merge(_asked(request), changes)
    data = checked(QuestionForm(request, merged.data))
    asked = data["question"], sorted(set(data["turns"]))
    is_changed = asked != (request.question, request.moments)
    if request.number != number or (request.answered_at and is_changed):
        raise ValidationError(ANSWERED)
    request.question, request.moments = asked
    whole = QuestionForm(request, merged.data, whole=True) if send and not merged.clashes else None
    if whole and whole.is_valid() and not request.sent_at:
        request.sent_at = timezone.now()
        notify(requests_to_answer, to=rules.supervisors_of(actor), about=request, sender=actor)
        audit.record(actor, "review.request", session, moments=len(request.moments))
    else:
        audit.record_reading(actor, "review.draft", [session])
    request.save()
    return merged, whole


@transaction.atomic
def withdraw_request(*, actor: Membership, request: ReviewRequest) -> None:
    """Makes it a draft again, so that nothing that anyone wrote is lost."""
    if request.author != actor:
        raise PermissionDenied
    lock(request.session)
    if ReviewRequest.objects.waiting().filter(pk=request.pk).update(sent_at=None):
        audit.record(actor, "review.withdraw", request.session)


@transaction.atomic
def revise_answer(
    *, actor: Membership, request: ReviewRequest, changes: Changes, send: bool
) -> Merged:
    """Merges changes into the answer that the supervisors share, and sends it if asked."""
    lock(request.session)
    request.refresh_from_db()
    if not rules.can_answer(actor, request):
        raise PermissionDenied
    merged = merge({"answer": request.answer}, changes)
    answer = checked(AnswerForm(merged.data))["answer"]
    if request.answered_at:
        if answer != request.answer:
            raise ValidationError(f"{request.answered_by} has answered this request.")
        return merged
    request.answer = answer
    request.save(update_fields=["answer"])
    audit.record_reading(actor, "review.draft", [request.session])
    if send and answer and not merged.clashes:
        if not request.sent_at:
            raise ValidationError(f"{request.author} has withdrawn this request.")
        _mark_answered(actor, request)
        notify(answers, to=[request.author], about=request, sender=actor)
    return merged


def answer_by_release(actor: Membership, session: Session) -> None:
    """Closes a request once feedback is released, unless a supervisor has begun an answer."""
    for request in session.review_requests.waiting().filter(answer=""):
        if rules.can_answer(actor, request):
            _mark_answered(actor, request)


def _mark_answered(actor: Membership, request: ReviewRequest) -> None:
    request.answered_by, request.answered_at = actor, timezone.now()
    request.save(update_fields=["answered_by", "answered_at"])
    audit.record(actor, "review.answer", request.session)


def _asked(request: ReviewRequest) -> dict[str, Value]:
    return {"question": request.question, "turns": [*map(str, request.moments)]}
