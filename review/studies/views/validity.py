"""A study's check of the automatic scores, and of a model as a rater."""

from collections import Counter

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from counseling.backends import host_for, model_for
from counseling.models.team_models import ModelRole
from review.analysis.correlation import MIN_SESSIONS
from review.models.judging import Judge, ModelRating
from review.models.studies import Study
from review.studies import judging
from review.studies.actions.running import unblind
from review.studies.judged import judges_means
from review.studies.validity import PartValidity, QuestionValidity, study_validity
from review.studies.views.leading import leads
from sage_web.accounts.models import Membership
from sage_web.saving import checked


class JudgeForm(forms.Form):
    max_characters = forms.IntegerField(
        label="Longest prompt, in characters",
        help_text="A longer item is left unrated, never cut. Stay within what the model can read.",
        min_value=1_000,
        max_value=2_000_000,
    )


@leads
def validity(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    unblind(actor=member, study=study, to="validity")
    judges = list(study.judges.select_related("job"))
    name = model_for(study.team, ModelRole.JUDGE).name
    items = judging.judged_items(study).count()
    current = next((judge for judge in judges if judge.model == name), None)
    limit = current.max_characters if current else judging.DEFAULT_CHARACTERS
    busy = current and current.job and current.job.is_unfinished
    finished = current and current.ratings.filter(problem="").count() == items
    context = {
        "study": study,
        "parts": [(part, _plotted(request, part)) for part in study_validity(study)],
        "min_sessions": MIN_SESSIONS,
        "judges": [(judge, _tally(judge)) for judge in judges],
        "judged": list(judges_means(study)),
        "items": items,
        "model": name,
        "remote": bool(host_for(study.team, ModelRole.JUDGE)),
        "again": current is not None,
        "form": None if busy or finished else JudgeForm(initial={"max_characters": limit}),
    }
    return render(request, "review/studies/validity.html", context)


def _plotted(request: HttpRequest, found: PartValidity) -> QuestionValidity | None:
    rows = [row for row in found.rows if row.plotted]
    chosen = (row for row in rows if row.variable.key == request.GET.get("plot"))
    return next(chosen, rows[0] if rows else None)


def _tally(judge: Judge) -> list[tuple[int, str]]:
    counts = Counter(judge.ratings.values_list("problem", flat=True))
    missing = [(counts[value], label) for value, label in ModelRating.Problem.choices]
    return [(counts[""], "rated"), *((count, label) for count, label in missing if count)]


@require_POST
@leads
def judge(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    judging.start_judging(actor=member, study=study, **checked(JudgeForm(request.POST)))
    return redirect("review:study_validity", study.pk)
