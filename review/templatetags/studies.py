"""Template tags for the studies' pages and their panels on the home page."""

from collections.abc import Iterable
from typing import Any

from django import template

from review.analysis.intervals import Estimate
from review.models.studies import Study
from review.studies import reads
from review.studies.charts import charts, ranking_chart, scatter
from review.studies.conclusions import conclude
from review.studies.figures import (
    number,
    number_range,
    p_value,
    percent_range,
    points,
    points_range,
)
from review.studies.ranking import rank
from review.studies.responses import Response, Variable
from sage_web.accounts.models import Membership

register = template.Library()
register.filter("charts", charts)
register.filter("scatter", scatter)
register.filter("conclusion", conclude)
register.filter("ranking", rank)
register.filter("ranking_chart", ranking_chart)
register.filter("interval", number_range)
register.filter("points_interval", points_range)
register.filter("p_value", p_value)
register.filter("signed", number)
register.filter("points", points)


@register.inclusion_tag("review/studies/_panels.html")
def study_panels(member: Membership, *, with_examples: bool) -> dict[str, Any]:
    examples = reads.example_studies(member)
    studies = reads.studies_with_progress(member).exclude(state=Study.State.LOCKED)
    if with_examples:
        places = reads.unfinished_places(member).filter(study__in=examples)
        return {"places": places, "studies": studies[:5]}
    return {"studies": studies.exclude(pk__in=examples)[:5]}


@register.filter
def percent(share: float) -> str:
    return f"{share:.1%}"


@register.filter
def percent_interval(estimate: Estimate) -> str:
    return percent_range(estimate.interval)


@register.filter
def cells(response: Response, variables: Iterable[Variable]) -> list[str]:
    """The words of a response's answer to each question that is not free text."""
    return [
        (response.winner or variable.label(response.answers[variable.key]))
        if response.answers_to(variable)
        else ""
        for variable in variables
        if variable.kind != "text"
    ]


@register.filter
def comments(response: Response, variables: Iterable[Variable]) -> list[tuple[str, object]]:
    written = (v.key for v in variables if v.kind == "text" and response.answers_to(v))
    return [(key, response.answers[key]) for key in written]
