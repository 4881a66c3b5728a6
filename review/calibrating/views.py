"""The marking queue, and the pages on which researchers calibrate."""

from collections import Counter
from uuid import UUID

from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.html import format_html
from django.views.decorators.http import require_safe

from counseling.engine.protocol import load_protocol
from counseling.models import Score, Session, Turn
from counseling.reads import get_session
from review.calibrating import evidence, fitting, queue
from review.calibrating.marking import ANSWERS, answer_queue, earlier_answer
from review.calibrating.scale import current_scale
from review.correcting.following import latest_revision, since_page
from sage_web.accounts.access import requires
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.forms import refusal_shown
from sage_web.saving import background_save, changes_in, saved

TURNS_SHOWN = 4


@require_safe
@requires(Permission.ANNOTATE)
def marking_queue(request: HttpRequest, member: Membership) -> HttpResponse:
    if turn := queue.next_turn(member):
        return redirect("review:marking_turn", turn.session_id, turn.position)
    return render(request, "review/calibrating/queue.html")


@requires(Permission.ANNOTATE)
def marking_turn(
    request: HttpRequest, member: Membership, session_id: UUID, position: int
) -> HttpResponseBase:
    """Asks whether a turn met its goal. It hides the score, why it was picked and later turns."""
    session = get_session(member, session_id)
    if request.method == "POST":
        return _save_answer(request, member=member, session=session, position=position)
    revision, turns = latest_revision(session), session.turns.current()
    turn = _to_check(session, position)
    context = {
        "turn": turn,
        "revision": revision,
        "stage": load_protocol(turn.session.protocol).stage(turn.stage or 0),
        "shown": list(turns.filter(position__lte=position).reverse()[:TURNS_SHOWN])[::-1],
        "answers": zip(ANSWERS, "ync", strict=True),
        "earlier": earlier_answer(member, turn),
        "waiting": queue.waiting(member).count(),
    }
    return render(request, "review/calibrating/queue.html", context)


def _to_check(session: Session, position: int) -> Turn:
    goals = Score.objects.filter(kind=Score.Kind.GOAL).values("turn")
    scored = session.turns.current().filter(pk__in=goals, role=Turn.Role.CLIENT)
    return get_object_or_404(scored.exclude(stage=None), position=position)


@background_save
def _save_answer(
    request: HttpRequest, member: Membership, session: Session, position: int
) -> HttpResponse:
    with since_page(request, session) as since:
        turn = _to_check(session, since.turn_at(position)[0].position)
        merged = answer_queue(actor=member, turn=turn, changes=changes_in(request))
    if merged.clashes:
        return saved(merged)
    answer = str(merged.fields["answer"]).lower()
    url = reverse("review:marking_turn", args=[session.pk, turn.position])
    note = format_html('Saved: {}. <a href="{}">Change it</a>', answer, url)
    messages.success(request, note)
    return saved(merged, url=reverse("review:marking_queue"))


@requires(Permission.CALIBRATE)
def calibrations(request: HttpRequest, member: Membership) -> HttpResponse:
    if request.method == "POST":
        with refusal_shown(request):
            return redirect("review:calibration", fitting.fit_calibration(actor=member).pk)
        return redirect("review:calibrations")
    scale = current_scale(member.team)
    verdicts = evidence.verdicts(scale)
    counts = Counter((verdict.stage, verdict.met) for verdict in verdicts)
    own = member.team.sessions.exclude(source=Session.Source.IMPORTED).order_by()
    runs = dict(own.values_list("calibration").annotate(Count("pk")))
    context = {
        "scale": scale,
        "sample": evidence.random_sample(scale),
        "min_sample": evidence.MIN_SAMPLE,
        "marked": len(verdicts),
        "marked_sessions": len({verdict.session for verdict in verdicts}),
        "waiting_marks": evidence.waiting_marks(scale),
        "stages": [
            (load_protocol().stage(number), threshold, counts[number, True], counts[number, False])
            for number, threshold in scale.thresholds.items()
        ],
        "versions": [(each, runs.get(each.version, 0)) for each in member.team.calibrations.all()],
        "risks": evidence.risk_records(member),
    }
    return render(request, "review/calibrating/calibrations.html", context)


@requires(Permission.CALIBRATE)
def calibration(request: HttpRequest, member: Membership, calibration_id: UUID) -> HttpResponse:
    chosen = get_object_or_404(member.team.calibrations, pk=calibration_id)
    if request.method == "POST":
        change = fitting.roll_back if "roll_back" in request.POST else fitting.adopt
        with refusal_shown(request):
            change(actor=member, calibration=chosen)
            now = current_scale(member.team).calibration
            named = f"calibration {now.version}" if now else "the default thresholds"
            messages.success(request, f"New sessions and experiments now run with {named}.")
        return redirect("review:calibrations")
    fit = fitting.Fit.model_validate(chosen.evidence)
    context = {
        "calibration": chosen,
        "scale": current_scale(member.team),
        "fit": fit,
        "stages": [(load_protocol(chosen.protocol).stage(each.stage), each) for each in fit.stages],
    }
    return render(request, "review/calibrating/calibration.html", context)
