"""The guided set-up of a study."""

from uuid import UUID

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.forms import BaseForm
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from review.annotating.filters import SessionFilter
from review.instruments.answers import AnswerForm
from review.models.studies import Part, Study
from review.studies.actions import drafting
from review.studies.blinding import show_passages
from review.studies.design import plan_study
from review.studies.forms import NewStudyForm, PartForm, RatersForm, SessionsForm, SettingsForm
from review.studies.presets import PRESETS
from review.studies.questions import asked
from review.studies.views.leading import leads
from sage_web.accounts.access import requires
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission


@requires(Permission.RUN_STUDIES)
def new(request: HttpRequest, member: Membership) -> HttpResponse:
    found = SessionFilter(request.GET, viewer=member)
    chosen = {"preset": preset} if (preset := request.GET.get("preset")) in PRESETS else {}
    form = NewStudyForm(
        request.POST or None, team=member.team, matching=found.sessions(), initial=chosen
    )
    if form.is_valid():
        return redirect(drafting.create_study(actor=member, **form.cleaned_data))
    context = {"filter": found, "form": form, "presets": PRESETS}
    return render(request, "review/studies/new.html", context)


@leads
def sessions(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    found = SessionFilter(request.GET, viewer=member)
    form = SessionsForm(request.POST or None, matching=found.sessions())
    held = set(study.sessions.all())
    if form.is_valid():
        chosen = set(form.cleaned_data["sessions"])
        results = {"add": held | chosen, "remove": held - chosen}
        chosen = results.get(request.POST.get("how", ""), chosen)
        drafting.choose_sessions(actor=member, study=study, sessions=chosen)
        return redirect(study)
    context = {"study": study, "filter": found, "form": form, "held": held}
    return render(request, "review/studies/sessions.html", context)


@leads
def raters(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    form = RatersForm(request.POST or None, study=study)
    if form.is_valid():
        drafting.choose_raters(actor=member, study=study, **form.cleaned_data)
        return redirect(study)
    return _edit(request, study, "Raters", form)


@leads
def settings(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    form = SettingsForm(request.POST or None, instance=study)
    if form.is_valid():
        drafting.save_settings(actor=member, study=study)
        return redirect(study)
    return _edit(request, study, "Consent and settings", form)


@leads
def part(
    request: HttpRequest, member: Membership, study: Study, part_id: UUID | None = None
) -> HttpResponse:
    row = get_object_or_404(study.parts, pk=part_id) if part_id else Part(study=study)
    form = PartForm(request.POST or None, instance=row)
    if "remove" in request.POST and part_id:
        drafting.remove_part(actor=member, part=row)
    elif "up" in request.POST and part_id:
        drafting.move_part_up(actor=member, part=row)
    elif form.is_valid():
        drafting.save_part(actor=member, part=row)
    else:
        return _edit(request, study, str(row) if part_id else "A new part", form)
    return redirect(study)


def _edit(request: HttpRequest, study: Study, heading: str, form: BaseForm) -> HttpResponse:
    if study.state != Study.State.DRAFT:
        raise ValidationError("This study has been opened, so its design can no longer change.")
    context = {"study": study, "heading": heading, "form": form}
    return render(request, "review/studies/edit.html", context)


@leads
def preview(request: HttpRequest, member: Membership, study: Study, part_id: UUID) -> HttpResponse:
    """A part's first item, as a rater will see it."""
    for planned in plan_study(study).parts:
        if planned.part.pk == part_id and planned.items:
            shown = {
                "passages": show_passages(member, planned.items[0]),
                "form": AnswerForm(asked(planned.part)),
            }
            context = {"study": study, "part": planned.part, **shown}
            return render(request, "review/studies/preview.html", context)
    raise Http404


@require_POST
@leads
def open_study(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    drafting.open_study(actor=member, study=study)
    messages.success(request, "The study is open. Raters find it on their home page.")
    return redirect(study)
