"""A supervisor's score of a session, or its therapist's rating of themselves."""

from functools import cached_property
from typing import Self

from django.db import models
from django.db.models import Exists, OuterRef, Q

from counseling.models import Session
from review.models.instruments import Instrument
from sage_web.accounts.models import Membership, RandomIdModel
from sage_web.accounts.roles import Permission


class AssessmentQuerySet(models.QuerySet["Assessment"]):
    def visible_to(self, member: Membership) -> Self:
        """One's own, and what has been released to oneself or one's trainees.

        A supervisor sees the other finished ratings of a session once their own score is in, so
        that those cannot sway it. A director sees every released score, and no self-rating.
        """
        released = Q(released_at__isnull=False)
        allowed = Q(author=member) | (Q(session__therapist=member) & released)
        if member.can(Permission.SUPERVISE):
            finished = Q(finished_at__isnull=False)
            mine = Assessment.objects.filter(finished, author=member, session=OuterRef("session"))
            trainees = Q(session__therapist__in=member.trainees.exclude(pk=member.pk))
            allowed |= trainees & (released | Q(finished, Exists(mine)))
        if member.can(Permission.DIRECT):
            allowed |= released
        return self.filter(allowed, session__in=Session.objects.visible_to(member))


class Assessment(RandomIdModel):
    """A session's score: a draft until finished, and hidden from the therapist until released."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="assessments")
    author = models.ForeignKey(Membership, models.PROTECT, related_name="assessments")
    instrument = models.ForeignKey(Instrument, models.RESTRICT, related_name="assessments")
    answers = models.JSONField(default=dict)
    evidence = models.JSONField(default=dict)  # the positions of turns, by question key
    corrected = models.JSONField(default=list)  # of those, the ones changed since being cited
    finished_at = models.DateTimeField(null=True)
    released_at = models.DateTimeField(null=True)

    objects = AssessmentQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["session", "author", "instrument"], name="one_assessment_per_instrument"
            ),
        ]

    def __str__(self) -> str:
        return f"Assessment by {self.author}"

    @property
    def is_self_rating(self) -> bool:
        return self.author_id == self.session.therapist_id

    @cached_property
    def follows_release(self) -> bool:
        """Whether this self-rating is finished, or will be, with a released score to go by."""
        if not self.is_self_rating:
            return False
        releases = [each.released_at for each in self.session.assessments.all() if each.released_at]
        return any(self.finished_at is None or at < self.finished_at for at in releases)


class ReviewRequestQuerySet(models.QuerySet["ReviewRequest"]):
    def waiting(self) -> Self:
        return self.filter(sent_at__isnull=False, answered_at=None)

    def visible_to(self, member: Membership) -> Self:
        """One's own, and those that one's trainees have sent."""
        allowed = Q(author=member)
        if member.can(Permission.SUPERVISE):
            allowed |= Q(author__in=member.trainees.all(), sent_at__isnull=False)
        return self.filter(allowed, session__in=Session.objects.visible_to(member))


class ReviewRequest(RandomIdModel):
    """A trainee's question about a session of theirs. It is a draft until it is sent."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="review_requests")
    author = models.ForeignKey(Membership, models.PROTECT, related_name="review_requests")
    number = models.PositiveIntegerField()  # among the author's on this session, from 1
    question = models.TextField(blank=True)
    moments = models.JSONField(default=list)  # the positions of the turns to look at
    sent_at = models.DateTimeField(null=True)
    answer = models.TextField(blank=True)  # the supervisors' draft, until `answered_at`
    answered_by = models.ForeignKey(Membership, models.PROTECT, null=True, related_name="+")
    answered_at = models.DateTimeField(null=True)

    objects = ReviewRequestQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["session", "author", "number"], name="one_request_per_number"
            ),
        ]
        indexes = [
            models.Index(fields=["sent_at"], condition=Q(answered_at=None), name="open_requests"),
        ]

    def __str__(self) -> str:
        return f"Review request by {self.author}"
