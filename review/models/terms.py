"""A clinic's terms, the trainees in them, their logged hours and their evaluations."""

from functools import cached_property
from typing import Self

from django.db import models
from django.db.models import F, Q
from django.urls import reverse
from django.utils import timezone

from counseling.models import Session
from counseling.models.sessions import SessionQuerySet
from review.instruments.schema import Likert
from review.models.instruments import Instrument
from review.terms.document import Document
from sage_web.accounts.models import Membership, RandomIdModel, Team
from sage_web.accounts.roles import Permission


class TermQuerySet(models.QuerySet["Term"]):
    def visible_to(self, member: Membership) -> Self:
        """All terms for a director, and for others those with a trainee whom they can follow."""
        if member.can(Permission.DIRECT):
            return self.filter(team_id=member.team_id)
        return self.filter(pk__in=Enrolment.objects.visible_to(member).values("term"))

    def current(self) -> "Term | None":
        """The one that began last or, if none has begun, the next."""
        return self.filter(starts__lte=timezone.localdate()).first() or self.last()


class Term(RandomIdModel):
    team = models.ForeignKey(Team, models.CASCADE, related_name="terms")
    name = models.CharField(max_length=100)
    starts = models.DateField()
    ends = models.DateField()
    instrument = models.ForeignKey(Instrument, models.RESTRICT, related_name="+")
    pass_level = models.DecimalField(max_digits=9, decimal_places=1)
    review_days = models.PositiveSmallIntegerField()  # after which a review is overdue
    revision = models.PositiveIntegerField(default=0)  # so that a stale form is noticed

    objects = TermQuerySet.as_manager()

    class Meta:
        ordering = ["-starts", "name"]
        constraints = [
            models.UniqueConstraint(fields=["team", "name"], name="one_term_of_a_name"),
            models.CheckConstraint(condition=Q(starts__lte=F("ends")), name="term_starts_first"),
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("review:term", args=[self.pk])

    @property
    def competencies(self) -> tuple[Likert, ...]:
        return self.instrument.definition.likerts

    def sessions(self) -> SessionQuerySet:
        """The uploads that its trainees conducted within its dates, whoever may read them."""
        return Session.objects.uploads().filter(
            team_id=self.team_id,
            date__range=(self.starts, self.ends),
            therapist__in=self.enrolments.values("trainee"),
        )


class EnrolmentQuerySet(models.QuerySet["Enrolment"]):
    def visible_to(self, member: Membership) -> Self:
        """The one rule for who follows a trainee's term: they, their supervisors and directors."""
        ours = self.filter(term__team_id=member.team_id)
        if member.can(Permission.DIRECT):
            return ours
        if member.can(Permission.SUPERVISE):
            return ours.filter(Q(trainee=member) | Q(trainee__in=member.trainees.all()))
        return ours.filter(trainee=member) if member.can(Permission.VIEW_SESSIONS) else self.none()


class Enrolment(RandomIdModel):
    """A trainee's place in a term. It outlasts their supervision and their membership."""

    term = models.ForeignKey(Term, models.CASCADE, related_name="enrolments")
    trainee = models.ForeignKey(Membership, models.PROTECT, related_name="enrolments")
    tally = models.JSONField(default=dict)  # of their released scores; see `terms.tallying`

    objects = EnrolmentQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["term", "trainee"], name="enrolled_once")]

    def __str__(self) -> str:
        return f"{self.trainee}, {self.term}"

    def sessions(self) -> SessionQuerySet:
        return self.term.sessions().filter(therapist=self.trainee_id)


class HoursEntry(RandomIdModel):
    """Time that a trainee has logged for a day. It has no text, and so can name no client."""

    trainee = models.ForeignKey(Membership, models.PROTECT, related_name="hours", db_index=False)
    date = models.DateField()
    client_minutes = models.PositiveSmallIntegerField()
    supervision_minutes = models.PositiveSmallIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-date", "-created_at"]
        verbose_name_plural = "hours entries"
        indexes = [
            models.Index(  # all that a term's totals read
                fields=["trainee", "date", "client_minutes", "supervision_minutes"],
                name="hours_of_trainee",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.trainee}, {self.date}"


class Evaluation(RandomIdModel):
    """What is being written, and from the first signature on, the document that was signed."""

    class State(models.TextChoices):
        DRAFT = "draft", "Being written"
        WITH_TRAINEE = "with_trainee", "With the trainee"
        COMPLETE = "complete", "Signed by both"

    enrolment = models.OneToOneField(Enrolment, models.RESTRICT, related_name="evaluation")
    state = models.CharField(max_length=12, choices=State, default=State.DRAFT)
    ratings = models.JSONField(default=dict)  # by competency
    strengths = models.TextField(blank=True)
    next_steps = models.TextField(blank=True)
    cited = models.ManyToManyField(Session, related_name="evaluations")
    response = models.TextField(blank=True)  # the trainee's alone, until they sign
    signed = models.JSONField(default=dict)  # a `Document`

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(state="draft", signed={}) | (~Q(state="draft") & ~Q(signed={})),
                name="signed_unless_a_draft",
            ),
        ]

    def __str__(self) -> str:
        return str(self.enrolment)

    def get_absolute_url(self) -> str:
        return reverse("review:evaluation", args=[self.enrolment_id])

    @cached_property
    def document(self) -> Document:
        """The document as it was signed."""
        return Document.model_validate(self.signed)
