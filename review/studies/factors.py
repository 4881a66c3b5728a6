"""What can make a study's conditions, and what tells its chatbots apart."""

from review.analysis.mixed import MAX_CONDITIONS
from review.annotating.field_values import groupings
from review.models.studies import BY_FIELD, Study
from review.transcripts.fields import BOTS
from review.transcripts.words import keyword


def factors(study: Study) -> dict[str, str]:
    """Labels by the value of `compare_by`."""
    found = {
        f"{BY_FIELD}{name}": f"Imported field: {name}" for name in groupings(study.sessions.all())
    }
    return {study.compare_by: study.factor} | {f.value: f.label for f in Study.Factor} | found


def telling_bots_apart(study: Study) -> str:
    """The first of the likely factors that sorts the sessions into a few groups."""
    fields = groupings(study.sessions.all())
    named = [f"{BY_FIELD}{name}" for usual in BOTS for name in fields if keyword(name) == usual]
    sessions = list(study.sessions.all())
    for factor in [Study.Factor.SCHEME, Study.Factor.MODEL, *named, Study.Factor.EXPERIMENT]:
        if 1 < len(set(map(Study(compare_by=factor).condition_of, sessions))) <= MAX_CONDITIONS:
            return str(factor)
    return study.compare_by
