"""The form for a term's dates, instrument, pass level and trainees."""

from uuid import UUID

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from review.models.terms import Term
from review.terms import planning
from review.terms.forms import TermForm
from review.terms.reads import find_term
from sage_web.accounts.access import requires
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.forms import refusal_shown


@requires(Permission.DIRECT)
def settings(request: HttpRequest, member: Membership, term_id: UUID | None = None) -> HttpResponse:
    term = find_term(member, term_id) if term_id else Term(team=member.team)
    form = TermForm(request.POST or None, term=term)
    if form.is_valid():
        try:
            planning.save_term(actor=member, term=term, **form.cleaned_data)
            return redirect(term)
        except ValidationError as error:
            form.refuse(error, term)
    return render(request, "review/terms/settings.html", {"term": term, "form": form})


@require_POST
@requires(Permission.DIRECT)
def delete(request: HttpRequest, member: Membership, term_id: UUID) -> HttpResponse:
    term = find_term(member, term_id)
    with refusal_shown(request):
        planning.delete_term(actor=member, term=term)
        messages.success(request, f"Deleted {term}. Its sessions, scores and hours stay.")
        return redirect("review:terms")
    return redirect("review:term_settings", term_id)
