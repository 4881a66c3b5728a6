"""The files in which a study leaves Sage."""

from collections.abc import Callable
from dataclasses import dataclass

from django.db import transaction

from review.models.studies import Study
from review.studies.actions.running import unblind
from review.studies.archive import study_jsonl
from review.studies.spreadsheets import codebook_csv, codes_csv, model_ratings_csv, ratings_csv
from sage_web.accounts import audit
from sage_web.accounts.models import Membership


@dataclass(frozen=True)
class Format:
    filename: str
    write: Callable[[Membership, Study], str]
    quotes_sessions: bool = False


FORMATS = {
    "csv": Format("ratings.csv", lambda viewer, study: ratings_csv(study)),
    "codebook": Format("codebook.csv", lambda viewer, study: codebook_csv(study)),
    "models": Format("model-ratings.csv", lambda _, study: model_ratings_csv(study)),
    "jsonl": Format("study.jsonl", study_jsonl, quotes_sessions=True),
    "codes": Format("codes.csv", lambda _, study: codes_csv(study), quotes_sessions=True),
}


def export_study(*, actor: Membership, study: Study, format: str, ask: bool = False) -> str:
    """Writes one of a study's downloads. With `ask`, a lead who rates must have agreed to stop."""
    with transaction.atomic():
        unblind(actor=actor, study=study, to=format, ask=ask)
        if FORMATS[format].quotes_sessions:
            audit.record_each(actor, "session.export", study.sessions.only("pk"))
    return FORMATS[format].write(actor, study)
