"""A study's results, answers, report and downloads."""

from uuid import UUID

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.text import slugify

from review.models.studies import Study
from review.studies.actions import running
from review.studies.blinding import why_withheld
from review.studies.exports import FORMATS, export_study
from review.studies.methods import describe_methods
from review.studies.responses import responses, variables
from review.studies.results import study_results
from review.studies.views.leading import leads
from sage_web.accounts.models import Membership
from sage_web.attachments import attachment


@leads
def results(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    running.unblind(actor=member, study=study, to="results")
    context = {
        "study": study,
        "parts": study_results(study),
        "withheld": why_withheld(member, study),
    }
    return render(request, "review/studies/results.html", context)


@leads
def report(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    running.unblind(actor=member, study=study, to="report")
    parts = study_results(study)
    context = {"study": study, "parts": parts, "methods": describe_methods(study, parts)}
    return render(request, "review/studies/report.html", context)


@leads
def answers(request: HttpRequest, member: Membership, study: Study, part_id: UUID) -> HttpResponse:
    part = get_object_or_404(study.parts, pk=part_id)
    running.unblind(actor=member, study=study, to="answers")
    page = Paginator(responses(part), 100).get_page(request.GET.get("page"))
    context = {"study": study, "part": part, "page": page, "variables": variables(part)}
    return render(request, "review/studies/answers.html", context)


@leads
def download(request: HttpRequest, member: Membership, study: Study, format: str) -> HttpResponse:
    if format not in FORMATS:
        raise Http404
    name = f"{slugify(study.title, allow_unicode=True)[:80] or 'sage'}-{FORMATS[format].filename}"
    return attachment(export_study(actor=member, study=study, format=format, ask=True), name)
