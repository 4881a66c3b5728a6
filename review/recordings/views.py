"""Making or sending a recording, playing it, its own page, and the team's schedule."""

import re
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db.models import Count, Sum
from django.http import HttpRequest, HttpResponse, HttpResponseGone, JsonResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from counseling.models import Session
from counseling.reads import find_session, record_view
from review.importing.actions import start_recording_upload
from review.importing.drafts import Sound
from review.models.imports import Upload
from review.models.recordings import NOTICE, Recording
from review.recordings import actions, limits, receiving, store
from review.recordings.forms import BeginForm, RetentionForm
from review.recordings.playing import play
from review.speech.media import MAX_SECONDS
from sage_web.accounts.access import requires
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.forms import refusal_shown
from sage_web.saving import background_save, checked

CLOCK_MARGIN = 60  # seconds, since the recorder's clock and its file's length can differ


@require_safe
@requires(Permission.IMPORT)
def record(request: HttpRequest, member: Membership) -> HttpResponse:
    """Records a session in the browser, which sends the sound as any upload is sent."""
    return render(request, "review/recordings/record.html", {"longest": MAX_SECONDS - CLOCK_MARGIN})


@background_save
@requires(Permission.IMPORT)
def begin(request: HttpRequest, member: Membership) -> HttpResponse:
    chosen = checked(form := BeginForm(request.POST, request.FILES))
    if chosen["session"]:
        find_session(member, chosen["session"])
    sound = Sound.model_validate(chosen)
    upload = start_recording_upload(actor=member, sound=sound, transcripts=form.named_files())
    held = upload.recordings.in_bulk()
    tracks = [
        {
            "url": reverse("review:recording_piece", args=[track.id]),
            "finishUrl": reverse("review:recording_finish", args=[track.id]),
            "held": held[track.id].size,
            "piece": receiving.PIECE,
        }
        for track in sound.tracks
    ]
    return JsonResponse({"url": upload.get_absolute_url(), "tracks": tracks})


@background_save
@requires(Permission.IMPORT)
def piece(request: HttpRequest, member: Membership, recording_id: UUID) -> HttpResponse:
    found = get_object_or_404(Recording, pk=recording_id, uploaded_by=member)
    offset, data = _number(request.headers.get("Upload-Offset")), request.read(receiving.PIECE + 1)
    if offset is None or len(data) > receiving.PIECE:
        raise ValidationError("The page sent something unreadable. Reload it.")
    try:
        receiving.append(actor=member, recording=found, offset=offset, piece=data)
    except receiving.DiskFullError:
        return HttpResponse(limits.DISK_FULL, "text/plain; charset=utf-8", status=507)
    return JsonResponse({"held": found.size})


@background_save
@requires(Permission.IMPORT)
def finish(request: HttpRequest, member: Membership, recording_id: UUID) -> HttpResponse:
    """Ends a recording: from the recorder, which gives the size, or from a closed tab's page."""
    found = get_object_or_404(Recording, pk=recording_id, upload__owner=member)
    if (size := _number(request.POST.get("size"))) is not None:
        receiving.finish(actor=member, recording=found, size=size)
        return JsonResponse({"held": found.size})
    with refusal_shown(request):
        receiving.finish(actor=member, recording=found)
    return redirect(found.upload or "review:import")


@require_safe
@requires(Permission.IMPORT)
def uploaded(request: HttpRequest, member: Membership, upload_id: UUID) -> HttpResponseBase:
    """Plays the voices of an upload's preview."""
    upload = get_object_or_404(member.uploads, pk=upload_id, step=Upload.Step.PREVIEW)
    return play(request, get_object_or_404(Recording.objects.kept(), upload=upload))


@require_safe
@requires(Permission.VIEW_SESSIONS)
def recording(request: HttpRequest, member: Membership, session_id: UUID) -> HttpResponseBase:
    found = get_object_or_404(Recording, session=find_session(member, session_id))
    if not found.is_kept:
        return HttpResponseGone("The recording has been erased.", "text/plain")
    record_view(member, session_id, action="recording.play")
    return play(request, found)


@require_safe
@requires(Permission.VIEW_SESSIONS)
def details(request: HttpRequest, member: Membership, session_id: UUID) -> HttpResponse:
    session = find_session(member, session_id)
    context = {
        "session": session,
        "recording": Recording.objects.filter(session=session).first(),
        "may_attach": actions.may_attach(member, session),
        "may_erase": actions.may_erase(member, session),
        "has_times": session.turns.exclude(start=None).exists(),
    }
    return render(request, "review/recordings/details.html", context)


@require_POST
@requires(Permission.VIEW_SESSIONS)
def erase(request: HttpRequest, member: Membership, recording_id: UUID) -> HttpResponse:
    """Erases a recording by its id, so that a stale page cannot erase one that has replaced it."""
    readable = Session.objects.visible_to(member)
    found = get_object_or_404(Recording, pk=recording_id, session__in=readable)
    actions.erase_recording(actor=member, recording=found)
    return redirect("review:recording_details", found.session_id)


@requires(Permission.MANAGE_TEAM)
def retention(request: HttpRequest, member: Membership) -> HttpResponse:
    form = RetentionForm(request.POST or None, initial={"days": store.days_kept(member.team_id)})
    if form.is_valid():
        sooner = actions.set_retention(actor=member, days=form.cleaned_data["days"])
        messages.success(request, f"Saved. Stored recordings that now go sooner: {sooner}.")
        return redirect("review:retention")
    kept = Recording.objects.kept().filter(uploaded_by__team=member.team)
    context = {"form": form, "notice_days": NOTICE.days, "free": limits.free_bytes()}
    context |= kept.aggregate(count=Count("pk"), size=Sum("size", default=0))
    return render(request, "review/recordings/retention.html", context)


def _number(text: str | None) -> int | None:
    return int(text) if text and re.fullmatch(r"[0-9]{1,12}", text) else None
