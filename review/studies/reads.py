"""Fetches studies and assignments for a viewer. What is not theirs is not found."""

from uuid import UUID

from django.db.models import Exists, F, OuterRef, Q, QuerySet, Sum
from django.shortcuts import get_object_or_404

from review.models.studies import Assignment, Rater, Study, count_of
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission


def get_study(viewer: Membership, study_id: UUID) -> Study:
    return get_object_or_404(Study.objects.run_by(viewer), pk=study_id)


def studies_with_progress(viewer: Membership) -> QuerySet[Study]:
    counted, left = ~Q(raters__state=Rater.State.EXCLUDED), Q(raters__state=Rater.State.WITHDRAWN)
    counts = {
        "total": Sum("raters__total", filter=counted, default=0),
        "done": Sum(F("raters__total") - F("raters__waiting"), filter=counted, default=0),
        "given_up": Sum("raters__waiting", filter=left, default=0),
    }
    return Study.objects.run_by(viewer).annotate(**counts).order_by("-created_at")


def with_drafts(raters: QuerySet[Rater]) -> QuerySet[Rater]:
    """Adds each rater's `begun` and `changed`."""
    drafts = Assignment.objects.filter(rater=OuterRef("pk"), draft__isnull=False)
    kinds = {"begun": drafts.filter(submissions=0), "changed": drafts.filter(submissions__gt=0)}
    return raters.annotate(**{name: count_of(duties) for name, duties in kinds.items()})


def places(viewer: Membership) -> QuerySet[Rater]:
    """The viewer's places in the studies that have opened."""
    mine = Rater.objects.filter(member=viewer, state=Rater.State.ACTIVE).select_related("study")
    return mine.exclude(study__state=Study.State.DRAFT).order_by("-study__opened_at")


def unfinished_places(viewer: Membership) -> QuerySet[Rater]:
    """The places in which the viewer has items still to rate, with their progress."""
    if not viewer.can(Permission.RATE):
        return Rater.objects.none()
    rating = places(viewer).filter(study__state=Study.State.OPEN, unblinded_at=None)
    return with_drafts(rating.filter(waiting__gt=0))


def example_studies(viewer: Membership) -> QuerySet[Study]:
    """The team's opened studies of example sessions alone, with no rater but their owner."""
    sessions = Study.sessions.through.objects.filter(study=OuterRef("pk"))
    others = Rater.objects.filter(study=OuterRef("pk")).exclude(member=OuterRef("owner"))
    return viewer.team.studies.exclude(state=Study.State.DRAFT).filter(
        Exists(sessions), ~Exists(sessions.filter(session__is_example=False)), ~Exists(others)
    )


def get_assignment(viewer: Membership, assignment_id: UUID) -> Assignment:
    mine = Assignment.objects.filter(rater__member=viewer, rater__state=Rater.State.ACTIVE)
    related = mine.select_related("rater__study", "item__part__instrument")
    return get_object_or_404(related, pk=assignment_id)


def _waiting(rater: Rater) -> QuerySet[Assignment]:
    return rater.assignments.filter(submissions=0).order_by("order")


def next_assignment(rater: Rater) -> UUID | None:
    """The first that is waiting or, after those, that has changes to submit."""
    changed = rater.assignments.filter(draft__isnull=False).order_by("order")
    duty = _waiting(rater).first() or changed.first()
    return duty.pk if duty else None


def assignment_to_follow(done: Assignment) -> Assignment | None:
    """The next waiting assignment, sharing what has been loaded of the last."""
    following = _waiting(done.rater).select_related("item").first()
    if following and following.item.part_id == done.item.part_id:
        following.item.part = done.item.part
    return following


def place_in_queue(assignment: Assignment) -> int:
    """Counts the rater's items up to this one, since a deletion leaves gaps in their order."""
    return assignment.rater.assignments.filter(order__lte=assignment.order).count()
