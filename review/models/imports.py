"""Files that someone has uploaded and not yet imported."""

from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db import models
from django.urls import reverse

from counseling.models import Session
from sage_web.accounts.models import Membership, RandomIdModel
from sage_web.jobs.models import Job

LIFETIME = timedelta(hours=24)  # since the last change


def uploads_folder() -> Path:
    return Path(settings.SAGE_HOME) / "uploads"


class Upload(RandomIdModel):
    """An import under way. Its files, their names and its choices lie in `folder`, not here.

    They may be about to be de-identified, and a database keeps deleted text in its log and backups.
    """

    class Step(models.TextChoices):
        RECEIVING = "receiving"  # a recording
        PREPARING = "preparing"  # checking and transcribing it
        PREVIEW = "preview"
        STORING = "storing"
        DONE = "done"

    owner = models.ForeignKey(Membership, models.CASCADE, related_name="uploads")
    step = models.CharField(max_length=10, choices=Step, default=Step.PREVIEW)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    sessions = models.ManyToManyField(Session, related_name="+")  # those stored so far
    next_session = models.PositiveIntegerField(default=0)  # where storing resumes
    changed_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["-changed_at"]

    def __str__(self) -> str:
        return f"Upload {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("review:import_preview", args=[self.pk])

    @property
    def folder(self) -> Path:
        return uploads_folder() / str(self.pk)
