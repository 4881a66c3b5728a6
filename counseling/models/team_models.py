"""The chat models that a team has set up, their roles, and the servers that it trusts."""

from django.db import models

from counseling.language.providers import host_of, load_providers
from sage_web.accounts.models import RandomIdModel, Team


class ModelRole(models.TextChoices):
    COUNSELOR = "counselor"
    CLIENT = "client"
    JUDGE = "judge"
    GENERATOR = "generator", "Client generator"


class ServedModel(RandomIdModel):
    """A model on a server, as a researcher entered it."""

    provider = models.CharField(max_length=30)
    name = models.CharField(max_length=150)  # as the server knows it, and as sessions record it
    url = models.CharField(max_length=300)
    sealed_key = models.TextField(blank=True)
    options = models.JSONField(default=dict)  # those that differ from the provider's preset

    class Meta:
        abstract = True

    @property
    def host(self) -> str:
        return host_of(self.url)

    @property
    def provider_label(self) -> str:
        return load_providers()[self.provider].label


class Endpoint(ServedModel):
    """A served model that can be given a role."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="endpoints")

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["team", "name"], name="one_endpoint_a_name")]

    def __str__(self) -> str:
        return self.name


class Bot(ServedModel):
    """An outside chatbot, which plays as a scheme."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="bots")
    scheme = models.CharField(max_length=40)  # the name under which its sessions are listed
    system_prompt = models.TextField(blank=True)

    class Meta:
        ordering = ["scheme"]
        constraints = [models.UniqueConstraint(fields=["team", "scheme"], name="one_bot_a_name")]

    def __str__(self) -> str:
        return self.scheme


class RoleModel(models.Model):
    """An endpoint or a local model, for one role. With no row, the installation's is used."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="role_models")
    role = models.CharField(max_length=20, choices=ModelRole)
    endpoint = models.ForeignKey(Endpoint, models.CASCADE, null=True, related_name="roles")
    local_name = models.CharField(max_length=300, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["team", "role"], name="one_model_a_role")]

    def __str__(self) -> str:
        return f"{self.role}: {self.choice}"

    @property
    def choice(self) -> Endpoint | str:
        return self.endpoint or self.local_name


class AllowedHost(models.Model):
    """A server that may read the team's real sessions."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="allowed_hosts")
    host = models.CharField(max_length=300)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["team", "host"], name="one_consent_a_host")]

    def __str__(self) -> str:
        return self.host
