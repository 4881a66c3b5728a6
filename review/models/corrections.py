"""What correcting a transcript leaves: its history, and the text that a study's raters saw."""

from typing import Any, NamedTuple
from uuid import UUID

from django.db import models

from counseling.models import Session, Turn
from review.models.studies import Study
from sage_web.accounts.models import Membership, RandomIdModel


class Voice(NamedTuple):
    role: str
    speaker: str = ""  # the label that tells two of one role apart

    def __str__(self) -> str:
        seat = "Unknown speaker" if self.role == Turn.Role.UNKNOWN else self.role.title()
        return f"{seat} ({self.speaker})" if self.speaker else seat


class Revision(RandomIdModel):
    """One save of a corrected transcript, in numbers alone. A page knows which one it shows.

    The browser picks the id, so a save that is sent twice acts once.
    """

    session = models.ForeignKey(Session, models.CASCADE, related_name="revisions", db_index=False)
    number = models.PositiveIntegerField()  # from 1
    steps = models.JSONField(default=list)  # as `review.transcripts.steps` has them
    links = models.JSONField(default=list)  # the ids of each two turns that were split or joined
    made = models.BigIntegerField(null=True)  # the id of the turn that follows its split
    is_redaction = models.BooleanField(default=False)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["session", "number"], name="one_revision")]

    def __str__(self) -> str:
        return f"Revision {self.number}"


class Correction(RandomIdModel):
    """An entry in a transcript's history: the turns that it changed, before and after."""

    class Kind(models.TextChoices):
        WORDS = "words", "changed the words of"
        SPEAKER = "speaker", "changed the speaker of"
        VOICES = "voices", "changed the speakers of"
        SPLIT = "split", "split"
        JOIN = "join", "joined"
        REMOVAL = "removal", "removed"
        REDACTION = "redaction", "redacted a name in"

    session = models.ForeignKey(Session, models.CASCADE, related_name="corrections")
    revision = models.PositiveIntegerField()  # the last that it takes in
    kind = models.CharField(max_length=10, choices=Kind)
    author = models.ForeignKey(Membership, models.PROTECT, related_name="+")
    at = models.DateTimeField(auto_now=True)
    before = models.JSONField()  # a dict of some of its fields for each turn, `id` among them
    after = models.JSONField()
    placeholder = models.CharField(max_length=50, blank=True)  # of a redaction
    undoes = models.ForeignKey("self", models.CASCADE, null=True, related_name="undone_by")

    class Meta:
        ordering = ["-revision", "-at"]

    def __str__(self) -> str:
        return f"Correction {self.pk}"

    @property
    def turn_ids(self) -> set[int]:
        return {turn["id"] for turn in (*self.before, *self.after)}


class RatedTextQuerySet(models.QuerySet["RatedText"]):
    def turns_in(self, study_id: UUID) -> dict[UUID, list[dict[str, Any]]]:
        """A study's kept turns by session. One that is missing has had no correction since."""
        return dict(self.filter(study=study_id).values_list("session", "turns"))


class RatedText(models.Model):
    """A session's turns as a study opened on them. The first correction after that makes it."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="+", db_index=False)
    session = models.ForeignKey(Session, models.CASCADE, related_name="rated_texts")
    turns = models.JSONField()  # as an export writes them

    objects = RatedTextQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "session"], name="one_rated_text")]

    def __str__(self) -> str:
        return f"Rated text {self.pk}"
