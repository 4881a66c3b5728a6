"""The live state of a chat, and the record of how its owner steered it."""

from datetime import timedelta
from typing import Self

from django.db import models
from django.db.models import Q
from django.utils import timezone

from counseling.engine.schemes import load_schemes
from counseling.models.sessions import Session
from counseling.models.turns import Turn
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.leases import Leased, LeasedQuerySet

ABSENCE = timedelta(minutes=2)  # of a supervisor from the chat's page, after which a hold lapses
PATIENCE = timedelta(minutes=5)  # for a supervisor's answer, after which a hold lapses


class State(models.TextChoices):
    """Who answers the person."""

    RUNNING = "running"  # the counselor, or the chat's partner
    PAUSED = "paused"  # only fixed responses
    HELD = "held"  # the supervisor who has taken over
    ENDED = "ended"


class Work(models.TextChoices):
    """What the responder has to do. Messages need screening in every state."""

    IDLE = "idle"
    DUE = "due"  # a message is to be read, or a reply written
    CLAIMED = "claimed"  # by a thread, for as long as its heartbeat lasts
    FAILED = "failed"


TRANSITIONS = {
    State.RUNNING: {State.PAUSED, State.HELD, State.ENDED},
    State.PAUSED: {State.RUNNING, State.HELD, State.ENDED},
    State.HELD: {State.RUNNING, State.PAUSED, State.HELD},  # it pauses on its way to the end
    State.ENDED: set(),
}


class ChatQuerySet(LeasedQuerySet["Chat"]):
    def claimable(self) -> Self:
        return self.filter(work=Work.DUE) | self.filter(work=Work.CLAIMED).silent()

    def pending(self) -> Self:
        return self.filter(work__in=[Work.DUE, Work.CLAIMED])

    def held_by(self, member: Membership) -> Self:
        return self.filter(supervisor=member).select_related("session__owner__user")


def _only_if(state: Q, filled: Q, name: str) -> models.CheckConstraint:
    return models.CheckConstraint(condition=(state & filled) | (~state & ~filled), name=name)


class Chat(Leased):
    """Two state machines. Change one through the methods here, inside `chat.state.changing`."""

    SILENCE = timedelta(seconds=20)

    session = models.OneToOneField(Session, models.CASCADE, primary_key=True, related_name="chat")
    revision = models.PositiveIntegerField(default=0)  # sockets send the page again when it grows
    partner = models.CharField(max_length=20, blank=True)  # who answers, if not the counselor

    state = models.CharField(max_length=10, choices=State, default=State.RUNNING, db_index=True)
    read_up_to = models.PositiveIntegerField(default=0)  # the last turn that a supervisor has read
    heard_up_to = models.PositiveIntegerField(default=0)  # the last that was screened for a bot
    # While it is held:
    supervisor = models.ForeignKey(Membership, models.PROTECT, null=True, related_name="+")
    attended_at = models.DateTimeField(null=True)  # when they last had its page open
    waiting_since = models.DateTimeField(null=True)  # for their answer

    work = models.CharField(max_length=10, choices=Work, default=Work.IDLE, db_index=True)
    draft = models.JSONField(default=list)  # the sentences of the reply that have been shown
    # Once it has failed:
    error = models.CharField(max_length=500, blank=True)

    next_intention = models.CharField(max_length=40, blank=True)
    hold = models.BooleanField(default=False)  # the stage, whatever the score
    variation = models.PositiveIntegerField(default=0)  # how often this reply was asked for again

    objects = ChatQuerySet.as_manager()

    class Meta:
        constraints = [
            _only_if(Q(state=State.HELD), Q(supervisor__isnull=False), "held_by_a_supervisor"),
            _only_if(Q(work=Work.CLAIMED), Q(claim__isnull=False), "claimed_by_a_thread"),
            _only_if(Q(work=Work.FAILED), ~Q(error=""), "failed_with_an_error"),
        ]

    def __str__(self) -> str:
        return f"Chat {self.pk}"

    def enter(self, state: State, supervisor: Membership | None = None) -> None:
        if state not in TRANSITIONS[State(self.state)]:
            raise ValueError(f"A chat that is {self.state} cannot become {state}.")
        self.state, self.supervisor = state, supervisor
        self.attended_at = self.waiting_since = timezone.now() if supervisor else None

    def ask(self) -> None:
        """Makes work due. A thread that is at it loses its claim, and stops at its next write."""
        self._set_work(Work.DUE)

    def rest(self) -> None:
        self._set_work(Work.IDLE)

    def fail(self, error: str) -> None:
        self._set_work(Work.FAILED, error or "It gave no reason.")

    def _set_work(self, work: Work, error: str = "") -> None:
        self.work, self.error, self.claim = work, error, None

    @property
    def pending(self) -> bool:
        return self.work in (Work.DUE, Work.CLAIMED)

    @property
    def is_with_a_bot(self) -> bool:
        """Whether an outside bot answers, so that its turns have no stages."""
        scheme = self.session.scheme
        return bool(scheme) and not self.partner and scheme not in load_schemes()

    @property
    def can_be_steered(self) -> bool:
        return self.state == State.RUNNING and not (
            self.pending or self.partner or self.is_with_a_bot
        )

    @property
    def has_lapsed(self) -> bool:
        """Whether it is held by someone who can no longer be counted on to answer."""
        if self.supervisor is None:
            return False
        now = timezone.now()
        return (
            not (self.supervisor.can(Permission.SUPERVISE) and self.supervisor.user.is_active)
            or now - (self.attended_at or now) > ABSENCE
            or now - (self.waiting_since or now) > PATIENCE
        )


class Override(models.Model):
    """A choice that a person made in the policy's place."""

    class Kind(models.TextChoices):
        INTENTION = "intention", "Chose the next intention"
        HOLD = "hold", "Held the stage"
        RELEASE = "release", "Released the stage"
        ADVANCE = "advance", "Moved on"
        ANOTHER = "another", "Asked for another reply"

    turn = models.ForeignKey(Turn, models.CASCADE, related_name="overrides")  # the last one then
    member = models.ForeignKey(Membership, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=10, choices=Kind)
    intention = models.CharField(max_length=40, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.get_kind_display() + (f": {self.intention}" if self.intention else "")
