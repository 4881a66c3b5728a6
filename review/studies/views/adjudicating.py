"""A study's disagreements, and the page on which a lead decides those of one item."""

from uuid import UUID

from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from review.models.studies import Item, Study
from review.studies.actions import running
from review.studies.actions.adjudicating import adjudicate
from review.studies.blinding import hidden_sessions, show_passages
from review.studies.disagreements import disagreements
from review.studies.forms import DecisionForm
from review.studies.pointing import pointers
from review.studies.reads import get_study
from review.studies.views.leading import leads
from sage_web.accounts.access import requires
from sage_web.accounts.models import Membership
from sage_web.saving import background_save, changes_in, saved

UNDECIDED = "A reason is saved, but its question is not decided"


@leads
def disputed(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    running.unblind(actor=member, study=study, to="disagreements")
    found = [d for part in study.parts.select_related("instrument") for d in disagreements(part)]
    found.sort(key=lambda d: (bool(d.decision and not d.since), -(d.gap or 1)))
    context = {
        "study": study,
        "page": Paginator(found, 50).get_page(request.GET.get("page")),
        "settled": sum(bool(d.decision) for d in found),
    }
    return render(request, "review/studies/disagreements.html", context)


@leads
def item(
    request: HttpRequest, member: Membership, study: Study, part_id: UUID, number: int
) -> HttpResponse:
    shown = get_object_or_404(Item, part__study=study, part=part_id, number=number)
    running.unblind(actor=member, study=study, to="item")
    if hidden_sessions(member).filter(pk__in=[e.session.pk for e in shown.excerpts]).exists():
        raise ValidationError(
            "You are rating this item's session blind in another study. Finish there first."
        )
    rows = [
        (row, DecisionForm(side=row.side, variable=row.variable, decided=row.adjudication))
        for row in disagreements(shown.part, pk=shown.pk)
    ]
    context = {
        "study": study,
        "part": shown.part,
        "item": shown,
        "rows": rows,
        "pointers": list(pointers(shown.part, pk=shown.pk)),
        "passages": show_passages(member, shown),
    }
    return render(request, "review/studies/adjudicate.html", context)


@background_save
@requires()
def save(
    request: HttpRequest, member: Membership, study_id: UUID, part_id: UUID, number: int
) -> HttpResponse:
    study = get_study(member, study_id)
    shown = get_object_or_404(Item, part__study=study, part=part_id, number=number)
    merged = adjudicate(actor=member, item=shown, changes=changes_in(request))
    if "action" in request.POST and not merged.clashes:
        return saved(merged, url=reverse("review:study_disagreements", args=[study.pk]))
    undecided = shown.adjudications.filter(value__isnull=True).exists()
    return saved(merged, message=UNDECIDED if undecided else "Saved")
