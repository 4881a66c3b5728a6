"""A team's instruments, one row for each version."""

from functools import cached_property

from django.db import models
from django.urls import reverse

from review.instruments.schema import Definition
from sage_web.accounts.models import Membership, RandomIdModel, Team


class Instrument(RandomIdModel):
    """A version of a questionnaire or code set. It never changes, so answers keep their meaning."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="instruments")
    slug = models.SlugField()
    version = models.PositiveIntegerField(default=1)
    title = models.CharField(max_length=100)
    content = models.JSONField()
    author = models.ForeignKey(Membership, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["title", "-version"]
        constraints = [
            models.UniqueConstraint(fields=["team", "slug", "version"], name="one_row_per_version"),
        ]

    def __str__(self) -> str:
        return self.title if self.version == 1 else f"{self.title} (version {self.version})"

    def get_absolute_url(self) -> str:
        return reverse("review:instrument", args=[self.pk])

    @property
    def labels(self) -> list[str]:
        """The labels of its codes."""
        return [code["label"] for code in self.content["codes"]]

    @cached_property
    def definition(self) -> Definition:
        return Definition.model_validate(self.content)


class InstrumentDraft(RandomIdModel):
    """What the editor holds. It outlasts each save, so a tab that stayed open can go on.

    A team shares the draft of an instrument. Until its first version it is its author's alone.
    """

    team = models.ForeignKey(Team, models.CASCADE, related_name="instrument_drafts")
    author = models.ForeignKey(Membership, models.PROTECT, related_name="+")
    slug = models.SlugField(blank=True)  # empty until the first version
    base = models.ForeignKey(Instrument, models.CASCADE, null=True, related_name="+")
    fields = models.JSONField(default=dict)  # by the name of the editor's control
    is_changed = models.BooleanField(default=False)  # since it was `base`

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["team", "slug"], condition=~models.Q(slug=""), name="one_editor_draft"
            ),
        ]

    def __str__(self) -> str:
        return self.fields.get("title") or "Untitled"

    def get_absolute_url(self) -> str:
        if self.base_id is None:
            return reverse("review:instrument_new")
        route = "review:instrument_edit" if self.slug else "review:instrument_copy"
        return reverse(route, args=[self.base_id])
