"""Fetches studies and assignments for a viewer. What is not theirs is not found."""

from uuid import UUID

from django.db.models import Func, OuterRef, QuerySet, Subquery
from django.shortcuts import get_object_or_404

from review.models.studies import Assignment, Rater, Study
from sage_web.accounts.models import Membership


def get_study(viewer: Membership, study_id: UUID) -> Study:
    return get_object_or_404(Study.objects.run_by(viewer), pk=study_id)


def studies_with_progress(viewer: Membership) -> QuerySet[Study]:
    counted = Rater.objects.filter(study=OuterRef(OuterRef("pk"))).exclude(
        state=Rater.State.EXCLUDED
    )
    return Study.objects.run_by(viewer).annotate(**_progress(rater__in=counted))


def raters_with_progress(raters: QuerySet[Rater]) -> QuerySet[Rater]:
    return raters.annotate(**_progress(rater=OuterRef("pk")))


def _progress(**whose: object) -> dict[str, Subquery]:
    """Both counts read an index alone, which is many times faster than a join."""
    duties = Assignment.objects.filter(**whose).values(count=Func("order", function="COUNT"))
    return {"total": Subquery(duties), "waiting": Subquery(duties.filter(submissions=0))}


def places(viewer: Membership) -> QuerySet[Rater]:
    """The viewer's places in the studies that have opened."""
    mine = Rater.objects.filter(member=viewer, state=Rater.State.ACTIVE).select_related("study")
    return mine.exclude(study__state=Study.State.DRAFT).order_by("-study__opened_at")


def get_assignment(viewer: Membership, assignment_id: UUID) -> Assignment:
    mine = Assignment.objects.filter(rater__member=viewer, rater__state=Rater.State.ACTIVE)
    related = mine.select_related("rater__study", "item__part__instrument")
    return get_object_or_404(related, pk=assignment_id)


def _waiting(rater: Rater) -> QuerySet[Assignment]:
    return rater.assignments.filter(submissions=0).order_by("order")


def next_assignment(rater: Rater) -> UUID | None:
    return _waiting(rater).values_list("pk", flat=True).first()


def assignment_to_follow(done: Assignment) -> Assignment | None:
    """The next one, sharing what has been loaded of the last."""
    following = _waiting(done.rater).select_related("item").first()
    if following and following.item.part_id == done.item.part_id:
        following.item.part = done.item.part
    return following


def queue_length(rater: Rater) -> int | None:
    """The last place in the queue: unlike a count, one step in an index."""
    return rater.assignments.order_by("-order").values_list("order", flat=True).first()
