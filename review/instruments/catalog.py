"""Finds a team's instruments. It gets its own copy of a shipped one when it first looks."""

from django.db.models import Exists, OuterRef, QuerySet

from review.instruments import files
from review.models.instruments import Instrument
from sage_web.accounts.models import Team


def current_instruments(team: Team) -> QuerySet[Instrument]:
    """The newest version of each of the team's instruments."""
    _copy_shipped(team)
    newer = team.instruments.filter(slug=OuterRef("slug"), version__gt=OuterRef("version"))
    return team.instruments.exclude(Exists(newer))


def shipped_instrument(team: Team, slug: str) -> Instrument:
    """The team's newest version of it, so that a replication's own wording is the one used."""
    return current_instruments(team).get(slug=slug)


def _copy_shipped(team: Team) -> None:
    held = set(team.instruments.values_list("slug", flat=True))
    copies = [
        Instrument(team=team, slug=slug, title=shipped.title, content=shipped.model_dump())
        for slug, shipped in files.shipped().items()
        if slug not in held
    ]
    Instrument.objects.bulk_create(copies, ignore_conflicts=True)  # two first looks can race
