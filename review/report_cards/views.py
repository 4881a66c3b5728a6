"""The page of a bot's report card."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from counseling.models import Session
from counseling.reads import record_view
from review.report_cards.card import report_card, sessions_of, studies_with
from review.studies.actions.running import unblind
from sage_web.accounts.access import requires
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission

PAGE_SIZE = 50


@require_safe
@requires(Permission.RUN_STUDIES)
def card(request: HttpRequest, member: Membership) -> HttpResponse:
    name = request.GET.get("bot", "").replace("\0", "")
    sessions = sessions_of(member, name) if name else Session.objects.none()
    studies, still_rating = studies_with(member, sessions)
    for study in studies:
        unblind(actor=member, study=study, to="report card")
    found = report_card(sessions, studies)
    page = Paginator(found.worst_first, PAGE_SIZE).get_page(request.GET.get("page"))
    record_view(member, *{failure.session.pk for failure in page}, action="session.excerpt")
    context = {
        "name": name,
        "card": found,
        "page": page,
        "studies": studies,
        "still_rating": still_rating,
    }
    return render(request, "review/report_cards/card.html", context)
