"""The codes that models suggest, and the coders that a team has taught."""

from django.db import models

from counseling.models import Session, Turn
from sage_web.accounts.models import RandomIdModel, Team
from sage_web.jobs.models import Job


class LearnedCoder(RandomIdModel):
    """A team's model of one code set. Without weights, it is yet to learn or has been retired."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="coders")
    code_set = models.SlugField()  # of an instrument, in all of its versions
    weights = models.BinaryField(null=True)
    sessions = models.ManyToManyField(Session, related_name="+")  # that it learned from
    session_count = models.PositiveIntegerField(default=0)  # more than those once one is deleted
    accuracy = models.JSONField(default=list)  # a `validation.Accuracy` for each speaker
    errors = models.JSONField(default=dict)  # of the skills report's figures, where it codes skills
    learned_at = models.DateTimeField(null=True)
    retired_at = models.DateTimeField(null=True)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["team", "code_set"], name="one_coder_a_set")]

    def __str__(self) -> str:
        return self.code_set

    @property
    def is_at_work(self) -> bool:
        return self.learned_at is not None and self.retired_at is None


class Suggestion(models.Model):
    """A code that a model proposes. Accepting one makes an Annotation, which says so."""

    turn = models.ForeignKey(Turn, models.CASCADE, related_name="suggestions")
    code_set = models.SlugField(db_index=False)
    code = models.CharField(max_length=100, blank=True)  # empty where the model has none to offer
    confidence = models.FloatField()
    coder = models.ForeignKey(  # none is the built-in one
        LearnedCoder, models.CASCADE, null=True, related_name="suggestions"
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["turn", "code_set"], name="one_suggestion")]

    def __str__(self) -> str:
        return self.code
