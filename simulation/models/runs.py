"""What experiments, training runs, rounds of interviews and stress tests have in common."""

from django.db import models
from django.urls import reverse

from sage_web.accounts.models import RandomIdModel
from sage_web.jobs.models import Job


class Run(RandomIdModel):
    """Work that a researcher launches and a job carries out. Its page shows the results."""

    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField("started", auto_now_add=True)

    class Meta:
        abstract = True
        ordering = ["-created_at"]

    def get_absolute_url(self) -> str:
        return reverse(f"admin:simulation_{self._meta.model_name}_change", args=[self.pk])
