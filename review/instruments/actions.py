"""Writes to instruments."""

from django.db import transaction

from review.instruments.catalog import current_instruments
from review.instruments.schema import Definition
from review.models.instruments import Instrument
from review.models.studies import Part, Study
from sage_web.accounts import audit
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.locks import lock


@transaction.atomic
def save_instrument(*, actor: Membership, definition: Definition) -> Instrument:
    """Adds the next version of the instrument with this slug, unless nothing has changed."""
    actor.require(Permission.EDIT_INSTRUMENTS)
    lock(actor.team)
    definition, _ = definition.renumbered()
    latest = current_instruments(actor.team).filter(slug=definition.slug).first()
    if latest and latest.definition == definition:
        return latest
    instrument = Instrument.objects.create(
        team=actor.team,
        slug=definition.slug,
        version=latest.version + 1 if latest else 1,
        title=definition.title,
        content=definition.model_dump(),
        author=actor,
    )
    audit.record(actor, "instrument.save", instrument, version=instrument.version)
    _move_draft_studies(instrument)
    return instrument


def _move_draft_studies(newest: Instrument) -> None:
    """Moves draft studies to the new version, and to its wording where they have none."""
    parts = Part.objects.select_for_update(of=["self", "study"]).filter(
        study__team=newest.team_id, study__state=Study.State.DRAFT, instrument__slug=newest.slug
    )
    for part in parts.select_related("study", "instrument"):
        for name in ("title", "instructions"):
            if getattr(part, name) == getattr(part.instrument.definition, name):
                setattr(part, name, getattr(newest.definition, name))
        part.instrument = newest
        part.save(update_fields=["instrument", "title", "instructions"])
