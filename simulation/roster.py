"""The clients that a team can play in a session, each under a key.

A key is a built-in profile or person at risk, an example client's id, or the id of a version of a
team's client. The last two can be followed by a colon and a manner.
"""

from functools import cache
from uuid import UUID

from django.conf import settings

from counseling.language.chat import ChatModel
from sage_web.accounts.models import Team
from simulation.casebook.storing import memory_embedder, stored_vectors, update_vectors
from simulation.clients.agent import SimulatedClient
from simulation.clients.at_risk import PersonAtRisk, people_at_risk
from simulation.clients.files.reading import load_examples
from simulation.clients.playable import PlayableClient
from simulation.clients.profiles import load_cast
from simulation.clients.role import EcasClient
from simulation.clients.vectors import Vectors
from simulation.models import ClientVersion


def client_choices(team: Team | None) -> dict[str, str]:
    """Labels by key. With no team, those that come with Sage."""
    profiles = {name: name for name in load_cast().profiles}
    if team is None:
        return profiles | {key: person.label for key, person in load_examples().items()}
    ready = team.clients.exclude(current=None).values_list("current", "label")
    return profiles | {str(version): label for version, label in ready}


def load_client(key: str, model: ChatModel, keyword_margin: float | None = None) -> PlayableClient:
    """Loads a client by a key of `client_choices`, or a person at risk. It runs no model."""
    name, _, manner = key.partition(":")
    if name in load_cast().profiles:
        return SimulatedClient(name, model)
    if name in people_at_risk():
        return PersonAtRisk(name, model)
    if version := version_of(key):
        person, vectors = version.person, stored_vectors(version)
    else:
        person, vectors = load_examples()[name], _example_vectors(name)
    margin = settings.SAGE_KEYWORD_MARGIN if keyword_margin is None else keyword_margin
    return EcasClient(key, person, model, vectors, manner or "plain", margin)


def has_real_record(key: str) -> bool:
    """Whether a client was made from a real consultation. One that was deleted may have been."""
    try:
        version = version_of(key)
    except ClientVersion.DoesNotExist:
        return True
    return version is not None and version.person.intake.is_real


def prepare_client(key: str) -> None:
    """Stores any embeddings that the client lacks. It runs a model, so not in a transaction."""
    if version := version_of(key):
        update_vectors(version)


def version_of(key: str) -> ClientVersion | None:
    try:
        return ClientVersion.objects.get(pk=UUID(key.partition(":")[0]))
    except ValueError:
        return None


@cache
def _example_vectors(name: str) -> Vectors:
    return Vectors(memory_embedder(load_examples()[name].recipe.language))
