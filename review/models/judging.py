"""A model as one more rater of a study, in tables apart from the people's."""

from django.db import models

from review.models.studies import Item, Study
from sage_web.jobs.models import Job


class Judge(models.Model):
    """One model's place in a study."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="judges")
    model = models.CharField(max_length=200)
    max_characters = models.PositiveIntegerField()  # of a prompt; a longer item is not sent
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["study", "model"], name="one_judge_place")]

    def __str__(self) -> str:
        return f"Model: {self.model}"


class ModelRating(models.Model):
    """A model's answers by question key, or the reason that there are none."""

    class Problem(models.TextChoices):
        UNREADABLE = "unreadable", "with an unreadable answer"
        TOO_LONG = "too long", "too long to send"
        FAILED = "failed", "refused or unanswered"

    judge = models.ForeignKey(Judge, models.CASCADE, related_name="ratings", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    swapped = models.BooleanField(default=False)  # a comparison's second session was shown as A
    answers = models.JSONField(default=dict)
    worst_turn = models.PositiveIntegerField(null=True)  # from 1 in the excerpt, if it named one
    problem = models.CharField(max_length=10, choices=Problem, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["judge", "item"], name="one_model_rating")]

    def __str__(self) -> str:
        return f"Model rating {self.pk}"
