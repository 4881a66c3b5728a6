"""A round of expert review: its parts, items and raters, and what they answered."""

from functools import cached_property
from typing import NamedTuple, Self

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Count, Func, OuterRef, Q, Subquery
from django.urls import reverse

from counseling.models import Session
from review.analysis.excerpts import Position
from review.annotating.field_values import as_text
from review.instruments.schema import Answers
from review.models.instruments import Instrument
from sage_web.accounts.models import Membership, RandomIdModel, Team
from sage_web.accounts.roles import Permission

AT_LEAST_ONE = [MinValueValidator(1)]
BY_FIELD = "field:"  # before the name of an imported field that makes the conditions


class StudyQuerySet(models.QuerySet["Study"]):
    def run_by(self, member: Membership) -> Self:
        """A team's researchers run its studies together. Raters go through their own row."""
        allowed = member.can(Permission.RUN_STUDIES)
        return self.filter(team_id=member.team_id) if allowed else self.none()


class Study(RandomIdModel):
    """A round of review. A draft can change; opening it draws the items and duties for good."""

    class State(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        LOCKED = "locked"

    class Factor(models.TextChoices):
        SCHEME = "scheme"
        MODEL = "model"
        EXPERIMENT = "experiment_label", "Experiment"
        CLIENT = "client_label", "Simulated client"
        CASE = "case_label", "Case label"

    class Sampling(models.TextChoices):
        SESSIONS = "sessions", "Sessions, spread evenly over the conditions"
        CLIENTS = "clients", "Clients, each once in every condition"

    team = models.ForeignKey(Team, models.CASCADE, related_name="studies")
    owner = models.ForeignKey(Membership, models.PROTECT, related_name="studies")
    title = models.CharField(max_length=200)
    consent = models.TextField(max_length=20_000, blank=True)
    preset = models.CharField(max_length=20, blank=True)
    sessions = models.ManyToManyField(Session, related_name="studies")
    sampling = models.CharField(max_length=10, choices=Sampling, default=Sampling.SESSIONS)
    sample_size = models.PositiveIntegerField(null=True, blank=True, validators=AT_LEAST_ONE)
    compare_by = models.CharField(max_length=110, default=Factor.SCHEME.value)  # or a field
    hide_sessions = models.BooleanField(default=True)
    seed = models.PositiveIntegerField(validators=[MaxValueValidator(2**31 - 1)])
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    created_at = models.DateTimeField(auto_now_add=True)
    opened_at = models.DateTimeField(null=True)
    sessions_at_opening = models.PositiveIntegerField(null=True)  # if known; to tell of deletions

    # Of assignments. `reads.studies_with_progress` annotates them.
    total: int
    done: int
    given_up: int  # unsubmitted, of raters who left

    objects = StudyQuerySet.as_manager()

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("review:study", args=[self.pk])

    def has_ratings(self) -> bool:
        return Rating.objects.filter(assignment__rater__study=self).exists()

    def has_sound(self) -> bool:
        return self.parts.filter(play_sound=True).exists()

    @cached_property
    def unassigned(self) -> int:
        """The ratings that the design asks for and that, since a rater left, nobody has to give."""
        if not self.raters.exclude(state=Rater.State.ACTIVE).exists():
            return 0
        return sum(max(lack, 0) for part in self.parts.all() for lack in part.shortfall().values())

    @property
    def expected(self) -> int:
        """How many ratings there are once the study is complete."""
        return self.total - self.given_up + self.unassigned

    @property
    def factor(self) -> str:
        """What makes the conditions, in words."""
        known = dict(self.Factor.choices)
        return str(known.get(self.compare_by, self.compare_by.removeprefix(BY_FIELD)))

    def condition_of(self, session: Session) -> str:
        """The group in which a session's ratings are reported."""
        if self.compare_by.startswith(BY_FIELD):
            return as_text(session.fields.get(self.compare_by.removeprefix(BY_FIELD), "none"))[:200]
        label: str = getattr(session, self.compare_by)
        if not label and self.compare_by == self.Factor.SCHEME:
            return "imported" if session.source == Session.Source.IMPORTED else "no scheme"
        return label or "none"


class Part(RandomIdModel):
    """One instrument, asked about one kind of unit. Raters take the parts in order."""

    class Unit(models.TextChoices):
        BACKGROUND = "background", "The rater's own background"
        SESSION = "session", "A whole session"
        SEGMENT = "segment", "A segment of a session"
        REPLY = "reply", "One reply, after what led to it"
        PAIR = "pair", "An earlier and a later excerpt"
        COMPARISON = "comparison", "Two sessions side by side"

    POSITIONS = {
        Position.ANYWHERE: "Anywhere, at random",
        Position.START: "At the start",
        Position.MIDDLE: "In the middle",
        Position.END: "At the end",
        Position.ENDS: "At the session's two ends (pairs only)",
    }

    study = models.ForeignKey(Study, models.CASCADE, related_name="parts")
    number = models.PositiveSmallIntegerField()  # from 1
    title = models.CharField(max_length=100)
    instructions = models.TextField(max_length=20_000, blank=True)
    instrument = models.ForeignKey(Instrument, models.RESTRICT, related_name="study_parts")
    unit = models.CharField(max_length=10, choices=Unit, default=Unit.SESSION)
    raters_per_item = models.PositiveSmallIntegerField(
        null=True, blank=True, validators=AT_LEAST_ONE
    )
    item_count = models.PositiveIntegerField(null=True, blank=True, validators=AT_LEAST_ONE)
    practice_count = models.PositiveSmallIntegerField(default=0, validators=[MaxValueValidator(20)])
    excerpt_turns = models.PositiveSmallIntegerField(default=20, validators=AT_LEAST_ONE)
    excerpt_position = models.CharField(
        max_length=10,
        choices=[(position.value, label) for position, label in POSITIONS.items()],
        default=Position.ANYWHERE.value,
    )
    show_context = models.BooleanField(default=False)
    play_sound = models.BooleanField(default=False)
    items_drawn = models.PositiveIntegerField(default=0)  # at the opening, practice included

    class Meta:
        ordering = ["number"]

    def __str__(self) -> str:
        return f"Part {self.number}: {self.title}"

    @cached_property
    def ratings_per_item(self) -> int:
        """How many ratings the design asks for each item, whoever has left or joined since."""
        raters = self.study.raters.filter(joined_later=False).count()
        return min(self.raters_per_item or raters, raters)

    @property
    def planned_ratings(self) -> int:
        return self.items.filter(is_practice=False).count() * self.ratings_per_item

    def shortfall(self, without: "Rater | None" = None) -> dict[int, int]:
        """By item id, how many more raters it needs. Below zero, it has some to spare."""
        if self.unit == self.Unit.BACKGROUND:
            return {}
        duties = Assignment.objects.counted().filter(item__part=self).exclude(rater=without)
        held = dict(duties.values_list("item").annotate(Count("pk")))
        items = self.items.filter(is_practice=False).values_list("pk", flat=True)
        return {item: self.ratings_per_item - held.get(item, 0) for item in items}


class Excerpt(NamedTuple):
    """A slice of a session's current turns."""

    session: Session
    start: int
    stop: int


class Item(models.Model):
    """What is rated: no excerpt for a background, one for a session or segment, else two.

    It holds no text, so deleting a session takes its items and their ratings with it.
    """

    part = models.ForeignKey(Part, models.CASCADE, related_name="items")
    number = models.PositiveIntegerField()  # from 1; raters never see it
    is_practice = models.BooleanField(default=False)
    session = models.ForeignKey(Session, models.CASCADE, null=True, related_name="study_items")
    start = models.PositiveIntegerField(default=0)
    stop = models.PositiveIntegerField(default=0)
    second_session = models.ForeignKey(Session, models.CASCADE, null=True, related_name="+")
    second_start = models.PositiveIntegerField(default=0)
    second_stop = models.PositiveIntegerField(default=0)
    clips = models.JSONField(default=list)  # a `sound.Clip` for each excerpt, if raters hear them

    class Meta:
        constraints = [models.UniqueConstraint(fields=["part", "number"], name="item_numbers")]

    def __str__(self) -> str:
        return f"P{self.part.number}-{self.number:03}"

    @property
    def excerpts(self) -> list[Excerpt]:
        slices = [
            (self.session, self.start, self.stop),
            (self.second_session, self.second_start, self.second_stop),
        ]
        return [Excerpt(session, start, stop) for session, start, stop in slices if session]

    @excerpts.setter
    def excerpts(self, excerpts: list[Excerpt]) -> None:
        for first in excerpts[:1]:
            self.session, self.start, self.stop = first
        for second in excerpts[1:]:
            self.second_session, self.second_start, self.second_stop = second


def count_of(duties: "models.QuerySet[Assignment]") -> Subquery:
    """Counts by an index, which is many times faster than a join."""
    return Subquery(duties.values(count=Func("order", function="COUNT")))


class RaterQuerySet(models.QuerySet["Rater"]):
    def blind(self) -> Self:
        """Those who may still rate, and so must not see conditions or others' answers."""
        return self.filter(state=Rater.State.ACTIVE, unblinded_at=None)

    def recount(self) -> None:
        """Sets `total` and `waiting`. Whatever adds or deletes assignments must call it."""
        list(self.select_for_update(of=["self"], no_key=True).order_by("pk").values("pk"))
        duties = Assignment.objects.filter(rater=OuterRef("pk"))
        self.update(total=count_of(duties), waiting=count_of(duties.filter(submissions=0)))


class Rater(RandomIdModel):
    """A person's place in a study. An imported study knows only the pseudonym."""

    class State(models.TextChoices):
        ACTIVE = "active"
        WITHDRAWN = "withdrawn", "Left; ratings kept"
        EXCLUDED = "excluded", "Left; ratings set aside"

    study = models.ForeignKey(Study, models.CASCADE, related_name="raters")
    member = models.ForeignKey(Membership, models.PROTECT, null=True, related_name="rater_places")
    number = models.PositiveSmallIntegerField(default=0)  # drawn when the study opens
    state = models.CharField(max_length=10, choices=State, default=State.ACTIVE)
    had_access = models.BooleanField(default=False)  # another role had opened sessions to them
    consented_at = models.DateTimeField(null=True)
    unblinded_at = models.DateTimeField(null=True)  # saw the results, so rates no more
    joined_later = models.BooleanField(default=False)  # to take over from one who left

    # Of their assignments. They are stored, so that a list of studies costs the same at any size.
    total = models.PositiveIntegerField(default=0)
    waiting = models.PositiveIntegerField(default=0)  # never submitted

    # `reads.with_drafts` annotates these.
    begun: int  # waiting, with a draft
    changed: int  # submitted, with a draft that the results lack

    objects = RaterQuerySet.as_manager()

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["member", "study"], name="one_rater_place")]

    def __str__(self) -> str:
        return f"R{self.number:02}"

    @property
    def done(self) -> int:
        return self.total - self.waiting

    @property
    def unsubmitted(self) -> int:
        return self.waiting + self.changed

    @property
    def can_rate(self) -> bool:
        """Whether they still hold a role that rates, and have not seen the results."""
        return bool(self.member and self.member.can(Permission.RATE)) and not self.unblinded_at

    @property
    def needs_consent(self) -> bool:
        return bool(self.study.consent) and self.consented_at is None


class AssignmentQuerySet(models.QuerySet["Assignment"]):
    def counted(self) -> Self:
        """Those whose rating is in the results, or will be."""
        kept = Q(rater__state=Rater.State.WITHDRAWN, submissions__gt=0)
        return self.filter(Q(rater__state=Rater.State.ACTIVE) | kept)

    def not_begun(self) -> Self:
        return self.filter(submissions=0, draft__isnull=True, codes=[], flag="")

    def unsubmitted(self) -> Self:
        """Those that are waiting, or that hold changes which the results lack."""
        return self.filter(Q(submissions=0) | Q(draft__isnull=False))


class Assignment(RandomIdModel):
    """One rater's duty to one item. Its id is the only one that the rater's pages show."""

    rater = models.ForeignKey(Rater, models.CASCADE, related_name="assignments", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="assignments", db_index=False)
    order = models.PositiveIntegerField()  # in the rater's queue, from 1
    swapped = models.BooleanField(default=False)  # a comparison's second session is shown as A
    draft = models.JSONField(null=True)
    submissions = models.PositiveIntegerField(default=0)
    codes = models.JSONField(default=list)  # on turns and spans; see `studies.pointing`
    flag = models.TextField(max_length=2000, blank=True)  # why the lead should look at the item
    seconds = models.PositiveIntegerField(null=True)  # in view, until it was first submitted
    taken_from = models.ForeignKey(Rater, models.SET_NULL, null=True, related_name="handed_over")

    objects = AssignmentQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["item", "rater"], name="one_assignment"),
            models.UniqueConstraint(fields=["rater", "order"], name="queue_order"),
        ]
        indexes = [
            models.Index(fields=["rater", "order"], condition=Q(submissions=0), name="waiting"),
            models.Index(
                fields=["rater", "order"], condition=Q(draft__isnull=False), name="drafted"
            ),
        ]

    def __str__(self) -> str:
        return f"Item {self.order}"

    def get_absolute_url(self) -> str:
        return reverse("review:rate", args=[self.pk])

    @property
    def is_begun(self) -> bool:
        return self.submissions > 0 or self.draft is not None or bool(self.codes or self.flag)

    @property
    def submitted_answers(self) -> Answers | None:
        return self.rating.answers if self.submissions else None

    @property
    def answers(self) -> Answers:
        """The rater's latest, submitted or not."""
        return (self.submitted_answers if self.draft is None else self.draft) or {}


class Rating(models.Model):
    """Submitted answers, by question key. None stands for "Unable to judge"."""

    assignment = models.OneToOneField(Assignment, models.CASCADE, primary_key=True)
    answers = models.JSONField()
    submitted_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Rating of {self.submitted_at:%Y-%m-%d}"


class Adjudication(models.Model):
    """The value settled on where raters disagreed. It stands beside their ratings."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="adjudications")
    side = models.PositiveSmallIntegerField(default=0)  # 1 or 2 for one session of a comparison
    question = models.CharField(max_length=40)
    value = models.JSONField(null=True)  # empty while there is only a reason
    reason = models.TextField(max_length=5000, blank=True)
    decided_by = models.ForeignKey(Membership, models.PROTECT, null=True, related_name="+")
    decided_at = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["item", "side", "question"], name="one_adjudication"),
        ]

    def __str__(self) -> str:
        return f"Adjudication of {self.question}"
