"""The pages around a practice session. The session itself is counseling's chat page."""

from uuid import UUID

from django.contrib import messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from counseling.reads import record_view
from sage_web.accounts.access import requires
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.forms import refusal_shown
from sage_web.saving import background_save, changes_in, saved
from simulation.practice import actions, reads
from simulation.practice.debrief import debrief_of
from simulation.practice.forms import ExerciseForm, FormulationForm, StartForm

PAGE_SIZE = 10


@requires(Permission.VIEW_SESSIONS)
def overview(request: HttpRequest, member: Membership) -> HttpResponse:
    form = StartForm(request.POST or None, member=member)
    if form.is_valid():
        practice = actions.start_practice(actor=member, **form.cleaned_data)
        if practice.exercise:
            messages.info(request, "You were set an exercise with this client, so this is it.")
        return redirect(practice)
    mine = reads.practices_open_to(member).filter(session__owner=member)
    context = {
        "form": form,
        "page": Paginator(mine, PAGE_SIZE).get_page(request.GET.get("page")),
        "debriefs": Paginator(reads.sent_to(member), PAGE_SIZE).get_page(request.GET.get("sent")),
        "progress": reads.progress(member),
        "clients": member.team.clients.exclude(current=None).defer("draft").order_by("label"),
    }
    return render(request, "simulation/practice/overview.html", context)


@require_POST
@requires(Permission.CHAT)
def begin_exercise(request: HttpRequest, member: Membership, exercise_id: UUID) -> HttpResponse:
    exercise = get_object_or_404(member.exercises, pk=exercise_id)
    return redirect(actions.begin_exercise(actor=member, exercise=exercise))


@require_POST
@requires(Permission.SUPERVISE)
def withdraw_exercise(request: HttpRequest, member: Membership, exercise_id: UUID) -> HttpResponse:
    exercise = get_object_or_404(member.exercises_set, pk=exercise_id)
    actions.withdraw_exercise(actor=member, exercise=exercise)
    messages.success(request, "The exercise is withdrawn.")
    return redirect("simulation:practice")


@requires(Permission.SUPERVISE)
def assign(request: HttpRequest, member: Membership) -> HttpResponse:
    form = ExerciseForm(request.POST or None, member=member)
    if form.is_valid():
        actions.set_exercise(actor=member, **form.cleaned_data)
        return redirect("simulation:practice")
    return render(request, "simulation/practice/assign.html", {"form": form})


@requires(Permission.VIEW_SESSIONS)
def debrief(request: HttpRequest, member: Membership, session_id: UUID) -> HttpResponse:
    practice = get_object_or_404(reads.practices_open_to(member), pk=session_id)
    is_trainee = practice.session.owner_id == member.pk
    if practice.session.in_progress:
        return redirect(practice)
    if not (is_trainee or practice.sent_at):
        raise PermissionDenied("The trainee has not sent this debrief. The transcript is open.")
    record_view(member, practice.pk)
    if not practice.formulated_at:
        form = FormulationForm(initial=practice.formulation)
        context = {"practice": practice, "form": form, "turns": practice.session.turns.current()}
        return render(request, "simulation/practice/formulate.html", context)
    actions.mark_read(actor=member, practice=practice)
    shown = {
        "practice": practice,
        "debrief": debrief_of(practice),
        "supervisors": reads.supervisors_of(member),
    }
    return render(request, "simulation/practice/debrief.html", shown)


@background_save
@requires(Permission.CHAT)
def save_draft(request: HttpRequest, member: Membership, session_id: UUID) -> HttpResponse:
    practice = get_object_or_404(reads.practices_open_to(member), pk=session_id)
    merged = actions.save_formulation(actor=member, practice=practice, changes=changes_in(request))
    if "action" not in request.POST or merged.clashes:
        return saved(merged)
    try:
        actions.hand_in(actor=member, practice=practice)
    except ValidationError as error:
        form = FormulationForm(merged.data)
        form.add_error(None, error)
        return saved(merged, errors=form, message="Not handed in")
    return saved(merged, url=practice.get_absolute_url())


@require_POST
@requires(Permission.CHAT)
def send(request: HttpRequest, member: Membership, session_id: UUID) -> HttpResponse:
    practice = get_object_or_404(reads.practices_open_to(member), pk=session_id)
    with refusal_shown(request):
        actions.send_to_supervisor(actor=member, practice=practice)
    return redirect(practice)
