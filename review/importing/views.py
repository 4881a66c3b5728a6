"""The pages that lead from an upload to stored sessions, and the download of sessions."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from uuid import UUID

from django.core.exceptions import BadRequest, ValidationError
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_GET, require_POST

from counseling.models import Session, Turn
from counseling.reads import get_session
from review.annotating.filters import SessionFilter
from review.importing import actions, corrections, export
from review.importing.drafts import SessionDraft
from review.importing.forms import (
    ColumnsForm,
    MissedForm,
    PreviewForm,
    ProposalsForm,
    SessionForm,
    UploadForm,
)
from review.importing.planning import ImportPlan, SessionPlan, make_plan
from review.importing.unfinished import Unfinished, unfinished_uploads
from review.models.annotations import Annotation
from review.models.imports import Upload
from review.models.recordings import Recording
from review.recordings.forms import VoicesForm
from review.speech.transcribing import MAX_SPEAKERS
from review.transcripts.placeholders import Proposal
from sage_web.accounts.access import View, requires
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.attachments import attachment
from sage_web.forms import refusal_shown
from sage_web.saving import background_save, changes_in, saved

SESSIONS_A_PAGE = 25
TURNS_A_PAGE = 200
PROPOSALS_A_PAGE = 100


@requires(Permission.IMPORT)
def start(request: HttpRequest, member: Membership) -> HttpResponse:
    form = UploadForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with refusal_shown(form):
            return redirect(actions.start_upload(actor=member, named_files=form.named_files()))
    return _page(request, "start", form=form, unfinished=unfinished_uploads(member))


def in_preview(view: Callable[..., HttpResponse]) -> View:
    """Calls `view(request, member, upload, plan, …)` for an upload that can still be changed."""

    @requires(Permission.IMPORT)
    @wraps(view)
    def guarded(
        request: HttpRequest, member: Membership, upload_id: UUID, **keys: int
    ) -> HttpResponse:
        upload = get_object_or_404(member.uploads, pk=upload_id)
        try:
            if upload.step == Upload.Step.PREVIEW:
                return view(request, member, upload, make_plan(upload), **keys)
        except Upload.DoesNotExist:
            pass  # Another tab, or a second click, has just confirmed it.
        result = reverse("review:import_result", args=[upload_id])
        if "action" in request.POST:
            return JsonResponse({"url": result})
        if "changes" in request.POST:
            raise ValidationError("These sessions have been imported. Change them under Details.")
        return redirect(result)

    return guarded


@require_GET
@in_preview
def preview(
    request: HttpRequest, member: Membership, upload: Upload, plan: ImportPlan
) -> HttpResponse:
    return _preview(request, member, upload, plan)


def _preview(
    request: HttpRequest, member: Membership, upload: Upload, plan: ImportPlan
) -> HttpResponse:
    form = PreviewForm(None, member=member, plan=plan)
    page = Paginator(plan.sessions, SESSIONS_A_PAGE).get_page(request.GET.get("page"))
    counts = range(1, MAX_SPEAKERS + 1)
    return _page(request, "preview", upload=upload, plan=plan, form=form, page=page, counts=counts)


@require_POST
@in_preview
def voices(
    request: HttpRequest, member: Membership, upload: Upload, plan: ImportPlan
) -> HttpResponse:
    if (form := VoicesForm(request.POST)).is_valid():
        actions.sort_voices(actor=member, upload=upload, speakers=form.cleaned_data["speakers"])
    return redirect(upload)


@background_save
@in_preview
def save_preview(
    request: HttpRequest, member: Membership, upload: Upload, plan: ImportPlan
) -> HttpResponse:
    changes = changes_in(request)
    merged = actions.choose_options(actor=member, upload=upload, plan=plan, changes=changes)
    plan = make_plan(upload)
    if "action" not in request.POST or merged.clashes or plan.obstacle:
        return saved(merged, html=_preview(request, member, upload, plan).text)
    if not plan.draft.options.deidentify:
        return saved(merged, url=_confirm(member, upload))
    if not plan.has_proposals:
        actions.search_for_identifiers(actor=member, upload=upload)
    return saved(merged, url=reverse("review:import_identifiers", args=[upload.pk]))


@in_preview
def columns(
    request: HttpRequest, member: Membership, upload: Upload, plan: ImportPlan, key: int
) -> HttpResponse:
    file = next((file for file in plan.files if file.key == key), None)
    if not (file and file.table):
        raise Http404
    current = plan.draft.files[key].columns or file.table.guess_columns()
    form = ColumnsForm(request.POST or None, table=file.table, columns=current)
    if form.is_valid():
        if form.columns() != current:
            actions.choose_columns(actor=member, upload=upload, key=key, columns=form.columns())
        return redirect(upload)
    return _page(request, "columns", upload=upload, file=file, form=form)


@require_GET
@in_preview
def session(
    request: HttpRequest, member: Membership, upload: Upload, plan: ImportPlan, key: int, index: int
) -> HttpResponse:
    planned, page = _session_page(request, plan, key, index)
    chosen = plan.draft.files[key].sessions.get(index, SessionDraft())
    form = SessionForm(None, member=member, session=planned, chosen=chosen, turns=list(page))
    return _page(
        request, "session", upload=upload, plan=plan, session=planned, form=form, page=page
    )


@background_save
@in_preview
def save_session(
    request: HttpRequest, member: Membership, upload: Upload, plan: ImportPlan, key: int, index: int
) -> HttpResponse:
    planned, page = _session_page(request, plan, key, index)
    merged = actions.describe_session(
        actor=member, upload=upload, session=planned, turns=list(page), changes=changes_in(request)
    )
    is_done = "action" in request.POST and not merged.clashes
    return saved(merged, url=upload.get_absolute_url() if is_done else None)


def _session_page(
    request: HttpRequest, plan: ImportPlan, key: int, index: int
) -> tuple[SessionPlan, "Page[int]"]:
    planned = next((s for s in plan.sessions if (s.file_key, s.index) == (key, index)), None)
    if planned is None:
        raise Http404
    turns = range(len(planned.transcript.turns))
    return planned, Paginator(turns, TURNS_A_PAGE).get_page(request.GET.get("page"))


@in_preview
def identifiers(
    request: HttpRequest, member: Membership, upload: Upload, plan: ImportPlan
) -> HttpResponse:
    if not plan.draft.options.deidentify:
        return redirect(upload)
    if not plan.has_proposals:
        if upload.job and upload.job.state != upload.job.State.DONE:
            return _page(request, "searching", upload=upload)
        return redirect(upload)
    missed = MissedForm(request.POST or None, corpus=plan.corpus)
    if missed.is_valid():
        added = {missed.cleaned_data["words"]: missed.cleaned_data["kind"]}
        actions.search_for_identifiers(actor=member, upload=upload, added=added)
        return redirect(request.get_full_path())
    page = _proposals_page(request, plan)
    form = ProposalsForm(None, proposals=list(page))
    return _page(
        request, "identifiers", upload=upload, plan=plan, form=form, missed=missed, page=page
    )


@background_save
@in_preview
def save_proposals(
    request: HttpRequest, member: Membership, upload: Upload, plan: ImportPlan
) -> HttpResponse:
    first = (_proposals_page(request, plan).number - 1) * PROPOSALS_A_PAGE
    merged = actions.correct_proposals(
        actor=member,
        upload=upload,
        version=request.GET.get("version", ""),
        shown=slice(first, first + PROPOSALS_A_PAGE),
        changes=changes_in(request),
    )
    is_done = "action" in request.POST and not merged.clashes
    if is_done and not plan.draft.options.deidentify:
        raise ValidationError("De-identifying was turned off in another tab. Check the preview.")
    return saved(merged, url=_confirm(member, upload) if is_done else None)


def _proposals_page(request: HttpRequest, plan: ImportPlan) -> "Page[Proposal]":
    proposals = plan.draft.corrected_proposals()
    return Paginator(proposals, PROPOSALS_A_PAGE).get_page(request.GET.get("page"))


@require_POST
@in_preview
def remove_file(
    request: HttpRequest, member: Membership, upload: Upload, plan: ImportPlan, key: int
) -> HttpResponse:
    actions.remove_file(actor=member, upload=upload, key=key)
    return redirect(upload)


@require_POST
@requires(Permission.IMPORT)
def discard(request: HttpRequest, member: Membership, upload_id: UUID) -> HttpResponse:
    actions.discard_upload(actor=member, upload=get_object_or_404(member.uploads, pk=upload_id))
    return redirect("review:import")


@requires(Permission.IMPORT)
def result(request: HttpRequest, member: Membership, upload_id: UUID) -> HttpResponse:
    upload = get_object_or_404(member.uploads, pk=upload_id)
    if upload.step == Upload.Step.PREVIEW:
        return redirect(upload)
    if upload.step in (Upload.Step.RECEIVING, Upload.Step.PREPARING):
        return _page(request, "preparing", upload=upload, unfinished=Unfinished.of(upload))
    stored = upload.sessions.all()
    if recording := Recording.objects.filter(session__in=stored).first():
        return redirect(recording.session or "review:sessions")
    coded = Annotation.objects.filter(turn__session__in=stored)
    pages = Paginator(stored.order_by("created_at"), SESSIONS_A_PAGE)
    return _page(
        request,
        "result",
        upload=upload,
        page=pages.get_page(request.GET.get("page")),
        turn_count=Turn.objects.filter(session__in=stored).count(),
        annotation_count=coded.count(),
        coder_count=coded.exclude(coder="").values("coder").distinct().count(),
    )


@require_GET
@requires(Permission.EXPORT)
def export_sessions(request: HttpRequest, member: Membership) -> HttpResponse:
    lines = export.export_sessions(actor=member, sessions=_chosen(request, member))
    return _download("sessions", lines)


@require_GET
@requires(Permission.EXPORT)
def export_corrections(request: HttpRequest, member: Membership, format: str) -> HttpResponse:
    if format not in corrections.FORMATS:
        raise Http404
    sessions = _chosen(request, member)
    with refusal_shown(request):
        lines = corrections.export_corrections(actor=member, sessions=sessions, format=format)
        return _download(format, lines)
    return redirect(reverse("review:sessions", query=request.GET))


def _chosen(request: HttpRequest, member: Membership) -> QuerySet[Session]:
    if "session" in request.GET:
        try:
            session_id = UUID(request.GET.get("session", ""))
        except ValueError:
            raise Http404 from None
        return Session.objects.filter(pk=get_session(member, session_id).pk)
    if (chosen := SessionFilter(request.GET, viewer=member)).is_valid():
        return chosen.sessions()
    raise BadRequest("The filter is not valid.")


def _download(what: str, lines: str) -> HttpResponse:
    return attachment(lines, f"sage-{what}-{timezone.localdate()}.jsonl")


def _confirm(member: Membership, upload: Upload) -> str:
    """Confirms an upload, and returns where to go next."""
    try:
        actions.confirm_upload(actor=member, upload=upload)
    except ValidationError:
        return upload.get_absolute_url()  # The preview says what is in the way.
    return reverse("review:import_result", args=[upload.pk])


def _page(request: HttpRequest, name: str, **context: Any) -> HttpResponse:
    return render(request, f"review/importing/{name}.html", context)
