"""Who may score a session, reopen a score, or say who conducted a session."""

from django.db.models import Q, QuerySet

from counseling.models import Session
from review.importing import storing
from review.models.supervision import Assessment, ReviewRequest
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission, Role

DATE_STANDS = "Scoring has begun and the date sets your trend, so only a supervisor can change it."


def trainees_of(member: Membership) -> QuerySet[Membership]:
    trainees = member.trainees.active()
    return trainees if member.can(Permission.SUPERVISE) else trainees.none()


def supervisors_of(trainee: Membership) -> QuerySet[Membership]:
    return trainee.supervisors.who_can(Permission.SUPERVISE).exclude(pk=trainee.pk)


def rated_members(viewer: Membership) -> QuerySet[Membership]:
    """Those of whom the viewer can read a finished rating."""
    ratings = Assessment.objects.visible_to(viewer).filter(finished_at__isnull=False)
    return viewer.team.members.filter(pk__in=ratings.values("session__therapist"))


def former_trainees_of(member: Membership) -> QuerySet[Membership]:
    """Those who have left the team or the member's list, and whose ratings the member can read."""
    rated = rated_members(member.without(Role.DIRECTOR))
    return rated.exclude(pk=member.pk).exclude(pk__in=trainees_of(member)).select_related("user")


def can_assess(member: Membership, session: Session) -> bool:
    """True of the session's therapist, who rates themselves, and of their supervisors."""
    if not member.can(Permission.ANNOTATE) or session.therapist_id is None:
        return False
    return (
        member == session.therapist or trainees_of(member).filter(pk=session.therapist_id).exists()
    )


def can_ask(member: Membership, session: Session) -> bool:
    """True of the session's therapist, if they have someone to ask for a review."""
    return member == session.therapist and supervisors_of(member).exists()


def can_answer(member: Membership, request: ReviewRequest) -> bool:
    return supervisors_of(request.author).contains(member)


def can_reopen(assessment: Assessment) -> bool:
    """False of a released score, and of a self-rating once its author has been shown a score."""
    if assessment.is_self_rating:
        return not assessment.session.assessments.filter(released_at__isnull=False).exists()
    return assessment.released_at is None


def can_describe(member: Membership, session: Session) -> bool:
    """Whether a member may say who conducted an upload, and when.

    Naming a therapist lets them read it, so this is for those who may share it. Being named is
    not enough.
    """
    only_named = session.therapist_id == member.pk != session.owner_id
    return not only_named and Session.objects.shareable_by(member).contains(session)


def can_redate(member: Membership, session: Session) -> bool:
    """Whether a member may redate it. Its therapist may not once another has begun to score."""
    return member != session.therapist or not session.assessments.exclude(author=member).exists()


def possible_therapists(member: Membership, session: Session) -> QuerySet[Membership]:
    """Those whom an import could name, and whoever is named already."""
    offered = Q(pk__in=storing.possible_therapists(member)) | Q(conducted_sessions=session)
    return member.team.members.filter(offered).distinct().select_related("user")
