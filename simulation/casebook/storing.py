"""Stores a client's versions and embeddings."""

from typing import Any

import numpy as np
from django.conf import settings

from counseling.language.embeddings import Embedder
from sage_web.accounts.models import Membership
from simulation.clients.person import Person
from simulation.clients.retrieval import all_tellings
from simulation.clients.vectors import Vectors, embedder_for
from simulation.models import Client, ClientVersion, Embedding


def document(person: Person) -> dict[str, Any]:
    return person.model_dump(mode="json")


def publish(client: Client, person: Person, author: Membership | None, change: str) -> None:
    """Stores a new version of a client. Call it in a transaction that holds the client's row."""
    client.current = ClientVersion.objects.create(
        client=client,
        number=client.versions.count() + 1,
        document=document(person),
        referral=person.intake.referral,
        node_count=len(person.nodes),
        change=change,
        author=author,
    )
    client.label, client.draft = person.label[:200], None
    client.save()


def memory_embedder(language: str) -> Embedder:
    chosen = settings.SAGE_MEMORY_EMBEDDER
    return Embedder(chosen) if chosen else embedder_for(language)


def stored_vectors(version: ClientVersion) -> Vectors:
    embedder = memory_embedder(version.person.recipe.language)
    rows = Embedding.objects.filter(client_id=version.client_id, embedder=embedder.name)
    found = rows.values_list("digest", "vector")
    return Vectors(embedder, {digest: np.frombuffer(data, np.float32) for digest, data in found})


def update_vectors(version: ClientVersion) -> None:
    """Embeds the memories that are new, or all of them if the embedder has changed."""
    vectors = stored_vectors(version)
    name, had = vectors.embedder.name, set(vectors.known)
    if texts := all_tellings(version.person):
        vectors.of(texts)
    if new := vectors.known.keys() - had:
        ours = {"client_id": version.client_id}
        Embedding.objects.filter(**ours).exclude(embedder=name).delete()
        Embedding.objects.bulk_create(
            (
                Embedding(**ours, embedder=name, digest=d, vector=vectors.known[d].tobytes())
                for d in new
            ),
            ignore_conflicts=True,
        )
