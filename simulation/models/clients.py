"""A team's ECAs clients, every version of them, and their embeddings."""

from functools import cached_property

from django.db import models
from django.urls import reverse

from sage_web.accounts.models import Membership, RandomIdModel, Team
from sage_web.jobs.models import Job
from simulation.clients.person import Person


class Client(RandomIdModel):
    team = models.ForeignKey(Team, models.CASCADE, related_name="clients")
    label = models.CharField("client", max_length=200)
    is_example = models.BooleanField(default=False)
    current = models.OneToOneField("ClientVersion", models.SET_NULL, null=True, related_name="+")
    draft = models.JSONField(null=True)  # the Person that the job is writing
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField("added", auto_now_add=True)

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.label

    def get_absolute_url(self) -> str:
        return reverse("simulation:client", args=[self.pk])

    @property
    def is_being_written(self) -> bool:
        return self.job is not None and self.job.is_unfinished


class ClientVersion(RandomIdModel):
    """A client at one time. It never changes, so a session keeps the client that it ran with."""

    client = models.ForeignKey(Client, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    document = models.JSONField()  # a Person
    referral = models.TextField()  # these two spare a list the reading of the document
    node_count = models.PositiveIntegerField()
    change = models.CharField(max_length=200)
    author = models.ForeignKey(Membership, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-number"]
        constraints = [
            models.UniqueConstraint(fields=["client", "number"], name="one_version_per_number")
        ]

    def __str__(self) -> str:
        return f"{self.client}, version {self.number}"

    @cached_property
    def person(self) -> Person:
        return Person.model_validate(self.document)


class Embedding(models.Model):
    client = models.ForeignKey(Client, models.CASCADE, related_name="embeddings")
    embedder = models.CharField(max_length=300)
    digest = models.CharField(max_length=64)  # of the text
    vector = models.BinaryField()  # float32

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["client", "embedder", "digest"], name="one_embedding")
        ]

    def __str__(self) -> str:
        return self.digest
