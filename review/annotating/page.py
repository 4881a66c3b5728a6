"""Gathers what the transcript page shows. The page for scoring a session builds on it."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, Self

from django.db.models import QuerySet

from counseling.models import Session, Turn
from review.annotating.field_values import as_text
from review.annotating.lines import Line, read_lines
from review.annotating.summary import summarise
from review.annotating.timeline import draw_lanes
from review.correcting.following import revision_of
from review.correcting.rules import may_correct
from review.instruments.catalog import current_instruments
from review.models.annotations import awaiting_release
from review.models.instruments import Instrument
from review.models.suggestions import Suggestion
from review.recordings.store import recording_of
from review.risks.flags import risks_that_apply
from sage_web.accounts.models import Membership

# In keyboard order, without the letters that the page's own commands use.
CODE_KEYS = "1234567890qwertyuiopasdfghl"
METRIC_NAMES = {
    "ul": "Utterance length (UL)",
    "sdc": "Self-disclosure (SDC)",
    "eid": "Intensity drop (EID)",
    "eid_end": "Drop, start to end",
    "ssr": "Success rate (SSR)",
    "exchanges": "Exchanges",
    "forced_rate": "Forced transitions",
}


@dataclass(frozen=True)
class CodeSets:
    """A team's code sets, and what the viewer is doing with them."""

    offered: list[Instrument]
    coding: Instrument | None
    checking: bool  # its suggestions, which someone who codes independently is not shown

    @classmethod
    def chosen(cls, viewer: Membership, query: Mapping[str, Any]) -> Self:
        offered = [each for each in current_instruments(viewer.team) if each.labels]
        coding = next((each for each in offered if each.slug == query.get("codes")), None)
        return cls(offered, coding, bool(coding and query.get("suggested")))

    def read(self, viewer: Membership, turns: QuerySet[Turn]) -> list[Line]:
        suggesting = [self.coding] * self.checking if self.coding else self.offered
        return read_lines(viewer, turns, coding=bool(self.coding), suggesting=suggesting)


def transcript_context(
    viewer: Membership, session: Session, query: Mapping[str, Any]
) -> dict[str, Any]:
    sets = CodeSets.chosen(viewer, query)
    codes = sets.coding.definition.codes if sets.coding else ()
    keys = CODE_KEYS.replace("y", "x") if sets.checking else CODE_KEYS  # where y accepts
    lines = sets.read(viewer, session.turns.current())
    suggested = Suggestion.objects.filter(turn__session=session).exclude(code="")
    slugs = set(suggested.values_list("code_set", flat=True))
    has_player = recording_of(session) is not None
    return {
        "session": session,
        "turns": [line.turn for line in lines],
        "revision": revision_of(session, (line.turn for line in lines)),
        "may_correct": may_correct(viewer, session),
        "has_player": has_player,
        "plays_words": has_player and any(line.turn.start is not None for line in lines),
        "lines": lines,
        "summary": summarise(lines),
        "lanes": draw_lanes(lines),
        "code_sets": sets.offered,
        "suggested_sets": [each for each in sets.offered if each.slug in slugs],
        "coding": sets.coding,
        "checking": sets.checking,
        "palette": list(zip_longest(codes, keys[: len(codes)], fillvalue="")),
        "trainee": awaiting_release(session, viewer),
        "risk_kinds": risks_that_apply(session),
        "facts": _facts(session),
        "fields": [(name, as_text(value)) for name, value in session.fields.items()],
    }


def _facts(session: Session) -> list[tuple[str, object]]:
    """How a session was generated, and its metrics, for researchers."""
    run = [
        ("Experiment", session.experiment_label),
        ("Client", session.client_label),
        ("Seed", session.seed),
        ("Goal scorer", session.goal_scorer),
        ("Calibration", session.calibration),
    ]
    metrics = [
        (name, round(value, 3) if isinstance(value, float) else value)
        for key, name in METRIC_NAMES.items()
        if (value := session.metrics.get(key)) is not None
    ]
    return [(name, value) for name, value in run if value not in ("", None)] + metrics
