"""Comments, codes and better replies on turns, and who may read them."""

from typing import Self

from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from counseling.models import Session, Turn
from review.models.instruments import Instrument
from sage_web.accounts.models import Membership, RandomIdModel
from sage_web.accounts.roles import Permission, Role

POSTED = ~Q(text="", code="") & Q(removed_at=None)


def reviews(member: Membership) -> bool:
    return member.can(Permission.SUPERVISE) or member.can(Permission.VIEW_TEAM_SESSIONS)


def awaiting_release(session: Session, author: Membership) -> Membership | None:
    """Who reads this author's annotations of the session only once they are released."""
    if session.therapist and session.therapist != author:
        return session.therapist
    owner = session.owner
    if owner and owner != author and (not reviews(owner) or owner.supervisors.contains(author)):
        return owner
    return None


def released_to(member: Membership) -> Q:
    """True of what was released on the member's own sessions, or to them as their therapist.

    So naming another therapist takes nothing from the owner, and shows the new one nothing.
    """
    as_owner = Q(turn__session__owner=member, released_to__isnull=False)
    return as_owner | Q(turn__session__therapist=member, released_to=member)


def _on_a_session_of(reader: Membership, despite_blinding: bool) -> Q:
    readable = Session.objects.visible_to(reader, despite_blinding=despite_blinding)
    return Q(models.Exists(readable.filter(pk=models.OuterRef("turn__session"))))


class AnnotationQuerySet(models.QuerySet["Annotation"]):
    def visible_to(self, member: Membership) -> Self:
        """The one rule for who reads a posted annotation."""
        return self.within_reach_of(member).filter(POSTED)

    def within_reach_of(self, member: Membership, *, despite_blinding: bool = False) -> Self:
        """The visible rows, and those with nothing posted: drafts, and removed notes with replies.

        Supervisors and researchers read everyone's annotations. The person whose session it is
        reads another's only once it is released, whatever their roles. Any other reader, such as a
        counselor with whom it is shared, reads the replies to their own notes. That is all that a
        director reads on a session which only that role opens to them.
        """
        conducted, owned = Q(turn__session__therapist=member), Q(turn__session__owner=member)
        allowed = Q(author=member) | (owned & Q(author=None)) | released_to(member)
        allowed |= Q(parent__author=member) & ~(conducted | owned)
        if reviews(member):
            reviewed = ~(conducted | (owned & Q(author__in=member.supervisors.all())))
            if member.is_director:
                reviewed &= _on_a_session_of(member.without(Role.DIRECTOR), despite_blinding)
            allowed |= reviewed
        return self.filter(
            allowed, Q(code="") | Q(removed_at=None), _on_a_session_of(member, despite_blinding)
        )


class Annotation(RandomIdModel):
    """A note or a code, on a whole turn or on its code points from `start` up to `end`."""

    class Kind(models.TextChoices):
        COMMENT = "comment"
        CODE = "code"
        REWORDING = "rewording", "Better reply"

    turn = models.ForeignKey(Turn, models.CASCADE, related_name="annotations")
    kind = models.CharField(max_length=10, choices=Kind)
    start = models.PositiveIntegerField(null=True, blank=True)
    end = models.PositiveIntegerField(null=True, blank=True)
    quoted = models.TextField(blank=True)  # the words that it was made on, if since corrected
    parent = models.ForeignKey(
        "self", models.CASCADE, null=True, blank=True, related_name="replies"
    )

    text = models.TextField(blank=True)
    draft = models.TextField(blank=True)  # typed but not posted; for its author alone
    instrument = models.ForeignKey(
        Instrument, models.RESTRICT, null=True, blank=True, related_name="+"
    )
    code_set = models.CharField(max_length=200, blank=True)  # an instrument, or a file's column
    code = models.CharField(max_length=200, blank=True)
    from_suggestion = models.BooleanField(default=False)  # a model’s code, accepted by its author

    author = models.ForeignKey(
        Membership, models.PROTECT, null=True, blank=True, related_name="annotations"
    )
    coder = models.CharField(max_length=200, blank=True)  # an imported file's name for its author
    released_to = models.ForeignKey(
        Membership, models.PROTECT, null=True, blank=True, related_name="+"
    )
    created_at = models.DateTimeField(default=timezone.now)
    edited_at = models.DateTimeField(null=True, blank=True)
    # A removed note loses its words. Its row stays if an undo needs its release or its replies.
    removed_at = models.DateTimeField(null=True, blank=True)

    objects = AnnotationQuerySet.as_manager()

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(start=None, end=None)
                | Q(start__isnull=False, end__isnull=False, start__lt=F("end")),
                name="whole_turn_or_span",
            ),
        ]

    def __str__(self) -> str:
        return self.get_kind_display()

    @property
    def span(self) -> tuple[int, int] | None:
        return None if self.start is None or self.end is None else (self.start, self.end)

    @property
    def quote(self) -> str:
        return self.turn.text[self.start : self.end] if self.span else ""

    @property
    def is_released(self) -> bool:
        """Whether it is released to whoever waits for the session's feedback at present."""
        session = self.turn.session
        readers = (None, self.released_to_id, session.owner_id)
        return self.released_to_id is not None and session.therapist_id in readers

    @property
    def byline(self) -> str:
        return str(self.author or self.coder or "Imported")
