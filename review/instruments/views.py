"""The list of instruments, and the pages that show, edit, upload and download one."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from review.instruments import actions, drafts, files
from review.instruments.answers import AnswerForm
from review.instruments.catalog import current_instruments
from review.instruments.editor import Editor
from review.instruments.schema import Definition
from sage_web.accounts.access import requires
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.attachments import attachment
from sage_web.saving import background_save, changes_in, saved

UNSAVED = "Draft saved, not yet a version"


class UploadForm(forms.Form):
    file = forms.FileField(
        label="Instrument file (YAML)",
        help_text="A file with the slug of an existing instrument becomes its next version.",
    )

    def clean_file(self) -> Definition:
        upload = self.cleaned_data["file"]
        try:
            return files.load(upload.read(files.MAX_BYTES + 1))
        except files.InstrumentError as error:
            raise forms.ValidationError(f"{upload.name}: {error}") from error


@requires(Permission.EDIT_INSTRUMENTS)
def instruments(request: HttpRequest, member: Membership) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        definition = form.cleaned_data["file"]
        version = actions.save_instrument(actor=member, definition=definition)
        messages.success(request, f"Saved as version {version.version}.")
        if keys := ", ".join(definition.renumbered()[1]):
            messages.warning(request, f"The points of {keys} count as the numbers in their labels.")
        return redirect(version)
    context = {
        "instruments": current_instruments(member.team),
        "drafts": drafts.drafts_open_to(member).filter(is_changed=True),
        "form": form,
    }
    return render(request, "review/instruments/list.html", context)


@require_safe
@requires(Permission.EDIT_INSTRUMENTS)
def instrument(request: HttpRequest, member: Membership, instrument_id: UUID) -> HttpResponse:
    shown = get_object_or_404(member.team.instruments, pk=instrument_id)
    versions = member.team.instruments.filter(slug=shown.slug).select_related("author__user")
    context = {
        "instrument": shown,
        "definition": shown.definition,
        "preview": AnswerForm(shown.definition),
        "versions": versions.order_by("-version"),
    }
    return render(request, "review/instruments/show.html", context)


@requires(Permission.EDIT_INSTRUMENTS)
def edit(
    request: HttpRequest, member: Membership, instrument_id: UUID | None = None, copy: bool = False
) -> HttpResponse:
    """The editor of a new instrument, a `copy` or a next version. Posting discards its draft."""
    source = get_object_or_404(member.team.instruments, pk=instrument_id) if instrument_id else None
    draft = drafts.open_draft(actor=member, source=source, copy=copy)
    if request.method == "POST":
        drafts.discard_draft(actor=member, draft=draft)
        return redirect(source or "review:instruments")
    context = {
        "draft": draft,
        "newer": drafts.newer_version(draft),
        "editor": Editor(draft.fields),
        "templates": Editor.templates(),
        "state": UNSAVED if draft.is_changed else "",
    }
    return render(request, "review/instruments/edit.html", context)


@background_save
@requires(Permission.EDIT_INSTRUMENTS)
def save_draft(request: HttpRequest, member: Membership, draft_id: UUID) -> HttpResponse:
    draft = get_object_or_404(drafts.drafts_open_to(member), pk=draft_id)
    merged = drafts.change_draft(actor=member, draft=draft, changes=changes_in(request))
    if "action" not in request.POST or merged.clashes:
        return saved(merged, message=UNSAVED)
    version, editor = drafts.save_version(actor=member, draft=draft)
    if version is None:
        return saved(merged, errors=editor, message=UNSAVED)
    messages.success(request, f"Saved as version {version.version}.")
    return saved(merged, url=version.get_absolute_url())


@require_safe
@requires(Permission.EDIT_INSTRUMENTS)
def download(request: HttpRequest, member: Membership, instrument_id: UUID) -> HttpResponse:
    found = get_object_or_404(member.team.instruments, pk=instrument_id)
    return attachment(files.dump(found.definition), f"{found.slug}-v{found.version}.yaml")
