"""The editor's drafts: opening one, merging changes into it, and saving it as a version."""

from django.core.exceptions import PermissionDenied, ValidationError
from django.core.validators import ProhibitNullCharactersValidator
from django.db import transaction
from django.db.models import Q, QuerySet

from review.instruments.actions import save_instrument
from review.instruments.catalog import current_instruments
from review.instruments.editor import Editor, fields_of, is_control
from review.models.instruments import Instrument, InstrumentDraft
from sage_web.accounts import audit
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.drafts import Changes, Merged, merge
from sage_web.locks import lock

MAX_FIELDS = 5000  # three times what the largest instrument has


def drafts_open_to(member: Membership) -> QuerySet[InstrumentDraft]:
    return member.team.instrument_drafts.filter(~Q(slug="") | Q(author=member))


@transaction.atomic
def open_draft(*, actor: Membership, source: Instrument | None, copy: bool) -> InstrumentDraft:
    """Opens the draft of a new instrument, of a `copy` of this version, or of its next version."""
    actor.require(Permission.EDIT_INSTRUMENTS)
    lock(actor.team)
    drafts = drafts_open_to(actor)
    if source and not copy:
        draft = drafts.filter(slug=source.slug).first() or InstrumentDraft(slug=source.slug)
    else:
        draft = drafts.filter(slug="", base=source).first() or InstrumentDraft(base=source)
    if draft._state.adding:
        draft.team, draft.author = actor.team, actor
        _start_afresh(draft)
    _catch_up(draft)
    return draft


@transaction.atomic
def change_draft(*, actor: Membership, draft: InstrumentDraft, changes: Changes) -> Merged:
    """Stores whatever was typed, valid or not. It is written often, and has no audit row."""
    _hold(actor, draft)
    _catch_up(draft)
    merged = merge(draft.fields, changes)
    if not all(map(is_control, changes)) or len(merged.fields) > MAX_FIELDS:
        raise ValidationError("The editor cannot hold this. Reload the page.")
    for change in changes.values():
        ProhibitNullCharactersValidator()("".join(change.value))
    if any(merged.fields[name] != draft.fields.get(name, "") for name in changes):
        draft.fields, draft.is_changed = merged.fields, True
        draft.save()
    return merged


@transaction.atomic
def save_version(*, actor: Membership, draft: InstrumentDraft) -> tuple[Instrument | None, Editor]:
    """The version that the draft has become or, on the form, why it could not."""
    _hold(actor, draft)
    others = current_instruments(actor.team).exclude(slug=draft.slug).values_list("slug", "title")
    editor = Editor(draft.fields, bound=True)
    if not (definition := editor.definition(draft.slug, dict(others))):
        return None, editor
    draft.base = save_instrument(actor=actor, definition=definition)
    draft.slug, draft.fields, draft.is_changed = definition.slug, editor.as_saved(definition), False
    draft.save()
    return draft.base, editor


@transaction.atomic
def discard_draft(*, actor: Membership, draft: InstrumentDraft) -> None:
    _hold(actor, draft)
    _start_afresh(draft)
    audit.record(actor, "instrument.discard_draft", draft.base or actor.team)


def newer_version(draft: InstrumentDraft) -> Instrument | None:
    """A version that has come from a file since the draft began, if there is one."""
    newest = draft.team.instruments.filter(slug=draft.slug).order_by("version").last()
    return newest if newest != draft.base else None


def _hold(actor: Membership, draft: InstrumentDraft) -> None:
    actor.require(Permission.EDIT_INSTRUMENTS)
    lock(actor.team)
    if not drafts_open_to(actor).contains(draft):
        raise PermissionDenied
    draft.refresh_from_db()


def _catch_up(draft: InstrumentDraft) -> None:
    if not draft.is_changed and newer_version(draft):
        _start_afresh(draft)


def _start_afresh(draft: InstrumentDraft) -> None:
    draft.base = newer_version(draft) or draft.base
    draft.fields, draft.is_changed = fields_of(draft.base.definition) if draft.base else {}, False
    draft.save()
