"""The decorator of every page that a study's lead uses."""

from functools import wraps
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render

from review.studies.actions.running import StillRatingError, stop_rating
from review.studies.reads import get_study, with_drafts
from sage_web.accounts.access import View, requires
from sage_web.accounts.models import Membership


def leads(view: View) -> View:
    """Calls `view(request, member, study, …)`. A refused write is explained on the study's page."""

    @requires()
    @wraps(view)
    def with_study(
        request: HttpRequest, member: Membership, study_id: UUID, **kwargs: Any
    ) -> HttpResponseBase:
        study = get_study(member, study_id)
        try:
            if "stop_rating" in request.POST:  # from still_rating.html, shown in the page's place
                stop_rating(actor=member, study=study)
                return redirect(request.get_full_path())
            return view(request, member, study, **kwargs)
        except StillRatingError:
            place = with_drafts(study.raters.all()).get(member=member)
            return render(request, "review/studies/still_rating.html", {"rater": place}, status=403)
        except ValidationError as error:
            for message in error.messages:
                messages.error(request, message)
            return redirect(study)

    return with_study
