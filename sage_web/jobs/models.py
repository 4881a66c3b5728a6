"""A job's row, which is the truth about it: the broker only says when to look."""

from datetime import timedelta
from typing import Self

from django.db import models
from django.utils import timezone

from sage_web.accounts.models import Membership, RandomIdModel, Team
from sage_web.accounts.roles import Permission
from sage_web.leases import Leased, LeasedQuerySet


class Queue(models.TextChoices):
    QUICK = "quick"
    LONG = "long"


class JobQuerySet(LeasedQuerySet["Job"]):
    def unfinished(self) -> Self:
        return self.filter(state__in=[Job.State.QUEUED, Job.State.RUNNING])

    def alive(self) -> Self:
        return super().alive().filter(state=Job.State.RUNNING)  # which has an index

    def visible_to(self, member: Membership) -> Self:
        """A member's own jobs (a researcher sees the team's), and the installation's."""
        ours = models.Q(team=member.team)
        if not member.can(Permission.MANAGE_TEAM):
            ours &= models.Q(started_by=member)
        return self.filter(ours | models.Q(team=None), main_job=None)


class Job(RandomIdModel, Leased):
    SILENCE = timedelta(seconds=45)

    class State(models.TextChoices):
        QUEUED = "queued", "Waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    # Both are empty for the installation's own work, such as downloading models.
    team = models.ForeignKey(Team, models.CASCADE, null=True, related_name="jobs")
    started_by = models.ForeignKey(Membership, models.PROTECT, null=True, related_name="+")
    kind = models.CharField(max_length=60)
    queue = models.CharField(max_length=10, choices=Queue)
    label = models.CharField(max_length=200)
    params = models.JSONField(default=dict)
    result_url = models.CharField(max_length=500, blank=True)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    done = models.PositiveBigIntegerField(default=0)
    total = models.PositiveBigIntegerField(default=0)
    status = models.CharField(max_length=200, blank=True)
    error = models.TextField(blank=True)
    deaths = models.PositiveSmallIntegerField(default=0)  # of its worker, since the last progress
    stalled_at = models.DateTimeField(null=True)  # first postponed, since the last progress
    attempt = models.PositiveSmallIntegerField(default=0)  # how often it was asked for again
    # A shared job has one of these for each further worker, for as long as there is work for it.
    main_job = models.ForeignKey("self", models.CASCADE, null=True, related_name="helpers")
    seconds_worked = models.FloatField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = JobQuerySet.as_manager()

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.label

    @property
    def is_unfinished(self) -> bool:
        return self.state in (self.State.QUEUED, self.State.RUNNING)

    @property
    def minutes_left(self) -> int | None:
        if not (self.is_unfinished and self.done and self.total):
            return None
        return round(self.seconds_worked * (self.total - self.done) / self.done / 60)

    @property
    def has_no_worker(self) -> bool:
        return self.is_unfinished and not self.workers

    @property
    def workers(self) -> int:
        """How many are alive on its queue."""
        return Worker.objects.alive().filter(queue=self.queue).count()


class WorkerQuerySet(models.QuerySet["Worker"]):
    def alive(self) -> Self:
        return self.filter(seen_at__gt=timezone.now() - Job.SILENCE)


class Worker(RandomIdModel):
    """When a worker's process last showed that it was alive."""

    queue = models.CharField(max_length=10, choices=Queue)
    seen_at = models.DateTimeField()

    objects = WorkerQuerySet.as_manager()

    def __str__(self) -> str:
        return self.queue
