"""The tokens with which a program acts as a member."""

from django.db import models
from django.utils import timezone

from sage_web.accounts.models import Membership, RandomIdModel


class Token(RandomIdModel):
    """A member's key to the API. Only a hash of its secret is kept."""

    member = models.ForeignKey(Membership, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    secret_hash = models.CharField(max_length=64, unique=True)
    is_read_only = models.BooleanField(default=True)
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField()
    used_on = models.DateField(null=True)  # the last day on which it was

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.name

    @property
    def has_expired(self) -> bool:
        return self.expires_at <= timezone.now()
