"""How studies and reviewers bear on a session: who reads it, and what its deletion loses."""

from collections.abc import Iterator

from django.db.models import Count, F, Q
from django.template.defaultfilters import pluralize
from django.urls import reverse

from counseling.models import Session
from counseling.records.deleting import DependentWork
from review.models.annotations import POSTED, Annotation
from review.models.marks import GOAL, Mark
from review.models.risks import RiskDecision
from review.models.studies import Item, Rater, Rating, Study
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.jobs.models import Job


def in_study_run_by(member: Membership) -> Q:
    """True of a session in one of the member's studies, which they preview and adjudicate."""
    if not member.can(Permission.RUN_STUDIES):
        return Q()
    chosen = Study.sessions.through.objects.filter(study__team_id=member.team_id)
    return Q(pk__in=chosen.values("session"))


def studies_of(session: Session) -> Iterator[DependentWork]:
    items = Item.objects.filter(Q(session=session) | Q(second_session=session))
    for study in session.studies.all():
        lost = items.filter(part__study=study)
        count, ratings = lost.count(), Rating.objects.filter(assignment__item__in=lost).count()
        loses = "No item has been drawn from this session."
        if count:
            loses = (
                f"Loses {count} item{pluralize(count)} and {ratings} rating{pluralize(ratings)}."
            )
        if ratings and study.state == Study.State.LOCKED:
            loses += " Its results change, though it is locked."
        judging = Job.objects.unfinished().filter(pk__in=study.judges.values("job")).exists()
        obstacle = f"A model is rating “{study}”. Wait for it, or cancel it." if judging else ""
        yield DependentWork(f"Study: {study}", loses, study.get_absolute_url(), obstacle)


def recount_assignments(deleted: Session) -> None:
    """Brings raters' counts up to date, once a session's items have gone with it.

    Nothing says any more which studies held it, so it takes all that may have lost a session.
    """
    studies = Study.objects.filter(team_id=deleted.team_id)
    intact = studies.alias(held=Count("sessions")).filter(sessions_at_opening=F("held"))
    Rater.objects.filter(study__in=studies.exclude(pk__in=intact.values("pk"))).recount()


def feedback_on(session: Session) -> Iterator[DependentWork]:
    """Others' feedback on a session, so that a trainee cannot delete a supervisor's view of it."""
    notes = Annotation.objects.filter(POSTED, turn__session=session, author__isnull=False)
    scores = session.assessments.exclude(answers={}, evidence={})
    is_answered = session.review_requests.exclude(answer="").exists()
    if is_answered or any(work.exclude(author=session.owner).exists() for work in (notes, scores)):
        url = reverse("review:feedback", args=[session.pk])
        yield DependentWork(
            "Feedback", "Others have annotated or scored it, and lose that work.", url
        )


def confirmed_risks(session: Session) -> Iterator[DependentWork]:
    """The risks that a colleague has confirmed, so that the owner cannot delete their record."""
    seen = Mark.objects.filter(turn__session=session, holds=True).exclude(subject=GOAL)
    acted_on = session.risk_decisions.filter(outcome=RiskDecision.Outcome.ACTED)
    if seen.exclude(author=session.owner).exists() or acted_on.exclude(closed_at=None).exists():
        loses = "A clinician has confirmed a risk in it. The record of that goes too."
        yield DependentWork("Confirmed risk", loses, session.get_absolute_url())
