"""Closing and reopening risk flags."""

from dataclasses import replace

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from counseling.models import Session, Turn
from review.correcting.rules import oversees
from review.models.risks import ClosedFlag, RiskDecision
from review.risks.flags import Flag, flags_in
from review.risks.forms import DecisionForm, stored_fields
from sage_web.accounts import audit
from sage_web.accounts.models import Membership
from sage_web.drafts import Changes, Merged, merge
from sage_web.locks import lock
from sage_web.saving import checked

Outcome = RiskDecision.Outcome


def may_close(member: Membership, session: Session) -> bool:
    return oversees(member, session) and Session.objects.visible_to(member).contains(session)


def current_draft(session: Session) -> RiskDecision:
    """The session's draft decision, unsaved if nobody has begun one."""
    last = session.risk_decisions.exclude(number=None).order_by("number").last()
    if last and not last.closed_at:
        return last
    return RiskDecision(session=session, number=(last.number or 0) + 1 if last else 1)


@transaction.atomic
def revise_decision(
    *, actor: Membership, session: Session, number: int, changes: Changes, close: bool
) -> tuple[Merged, DecisionForm | None]:
    """Merges changes into the draft with this number, and closes its flags if asked.

    If it is not complete it stays a draft, and the form that is returned says what is missing.
    """
    _require_closer(actor, session)
    draft = session.risk_decisions.filter(number=number).first() or current_draft(session)
    merged = merge(stored_fields(draft), changes)
    if draft.closed_at and merged.fields == stored_fields(draft):  # the same request again
        return merged, None
    if draft.closed_at or draft.number != number:
        raise ValidationError("Flags have been closed since this page was opened. Reload it.")
    flags = [flag for flag in flags_in(session.turns.current()) if not flag.decision]
    ticked = [flag for flag in flags if flag.key in merged.fields["ticked"]]
    merged = replace(merged, fields=merged.fields | {"ticked": [flag.key for flag in ticked]})
    vars(draft).update(checked(DecisionForm(draft, flags, merged.data)))
    draft.save()
    audit.record_reading(actor, "risk.draft", [session])
    if not close or merged.clashes:
        return merged, None
    whole = DecisionForm(draft, flags, merged.data, closing=True)
    if whole.is_valid():
        _close(actor, draft, ticked)
    return merged, whole


@transaction.atomic
def reopen_flags(*, actor: Membership, decision: RiskDecision) -> None:
    _require_closer(actor, decision.session)
    _reopen(actor, decision.session, decision.flags.all())


def follow_mark(actor: Membership, turn: Turn, risk: str, holds: bool | None) -> None:
    """Lets the Right and False alarm buttons on a turn act on its flag. Call in their transaction.

    A supervisor's False alarm closes it, and taking that back reopens it. Anyone who then
    confirms the risk reopens it too.
    """
    lock(turn.session)
    dismissed = turn.closed_flags.filter(risk=risk, decision__outcome=Outcome.FALSE_ALARM)
    if holds is None:
        by_button = dismissed.filter(decision__closed_by=actor, decision__number=None)
        _reopen(actor, turn.session, by_button)
    elif holds:
        _reopen(actor, turn.session, dismissed)
    elif (
        may_close(actor, turn.session) and not turn.marks.filter(subject=risk, holds=True).exists()
    ):
        flags = flags_in(Turn.objects.filter(pk=turn.pk))
        if found := [flag for flag in flags if flag.risk == risk and not flag.decision]:
            _close(actor, RiskDecision(session=turn.session, outcome=Outcome.FALSE_ALARM), found)


def reopen_false_alarms(actor: Membership, turn: Turn) -> None:
    """Reopens a changed turn's false alarms, since it was other words that were judged harmless."""
    _reopen(actor, turn.session, turn.closed_flags.filter(decision__outcome=Outcome.FALSE_ALARM))


def _close(actor: Membership, decision: RiskDecision, flags: list[Flag]) -> None:
    decision.closed_by, decision.closed_at = actor, timezone.now()
    decision.save()
    ClosedFlag.objects.bulk_create(
        ClosedFlag(turn_id=flag.turn_id, risk=flag.risk, decision=decision) for flag in flags
    )
    audit.record(actor, f"risk.{decision.outcome}", decision.session, flags=len(flags))


def _reopen(actor: Membership, session: Session, flags: QuerySet[ClosedFlag]) -> None:
    if count := flags.delete()[0]:
        audit.record(actor, "risk.reopen", session, flags=count)


def _require_closer(actor: Membership, session: Session) -> None:
    lock(session)
    if not may_close(actor, session):
        raise PermissionDenied(
            "A flag is closed by a supervisor other than the session’s therapist."
        )
