"""The terms, trainees and sessions that a viewer may follow. Asking for any other gives a 404."""

from collections.abc import Iterable
from uuid import UUID

from django.http import Http404
from django.shortcuts import get_object_or_404

from counseling.models.sessions import SessionQuerySet
from review.models.terms import Enrolment, Term
from sage_web.accounts.models import Membership


def find_term(viewer: Membership, term_id: UUID) -> Term:
    terms = Term.objects.visible_to(viewer).select_related("instrument", "team")
    return get_object_or_404(terms, pk=term_id)


def find_enrolment(viewer: Membership, enrolment_id: UUID) -> Enrolment:
    enrolments = Enrolment.objects.visible_to(viewer)
    return get_object_or_404(
        enrolments.select_related("term__instrument", "trainee__user"), pk=enrolment_id
    )


def followed(viewer: Membership, term: Term, trainee: str = "") -> list[Enrolment]:
    """The trainees that the viewer may follow, by name, or just the one with this member id."""
    found = term.enrolments.visible_to(viewer).select_related("trainee__user")
    if not trainee:
        return sorted(found, key=lambda each: str(each.trainee).casefold())
    if named := [each for each in found if str(each.trainee_id) == trainee]:
        return named
    raise Http404


def sessions_of(viewer: Membership, term: Term, enrolments: Iterable[Enrolment]) -> SessionQuerySet:
    """These trainees' sessions in the term, as far as the viewer may read them."""
    trainees = [each.trainee_id for each in enrolments]
    return term.sessions().visible_to(viewer).filter(therapist__in=trainees)
