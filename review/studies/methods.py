"""The methods paragraph of a study's report, written from what the study really did."""

from collections import Counter
from collections.abc import Iterator

from django.db.models import Count, F, Max, Min, Q
from django.template.defaultfilters import pluralize

from review.analysis.mixed import ENOUGH_RATERS
from review.models.studies import Assignment, Item, Part, Rater, Study
from review.studies.disagreements import disagreements
from review.studies.presets import ELSEWHERE
from review.studies.results import PartResults

_UNITS: dict[str, str] = {
    Part.Unit.SESSION: "whole session",
    Part.Unit.SEGMENT: "segment",
    Part.Unit.REPLY: "reply excerpt",
    Part.Unit.PAIR: "earlier/later pair",
    Part.Unit.COMPARISON: "side-by-side comparison",
}


def describe_methods(study: Study, parts: list[PartResults]) -> str:
    sentences = [
        *_raters(study, parts),
        *(sentence for results in parts for sentence in _part(results)),
        *changes_since_opening(study),
        *_analysis(study, parts),
    ]
    return " ".join(sentences)


def _some(count: int, noun: str) -> str:
    return f"{count:,} {noun}{pluralize(count)}"


def _span(low: int, high: int, noun: str) -> str:
    return _some(high, noun) if low == high else f"{low} to {_some(high, noun)}"


def _raters(study: Study, parts: list[PartResults]) -> Iterator[str]:
    given = [response for results in parts for response in results.responses if response.session]
    raters = {response.rater for response in given}
    sessions = {excerpt.session for item in {r.item for r in given} for excerpt in item.excerpts}
    conditions = sorted(Counter(map(study.condition_of, sessions)).items())
    listed = "; ".join(f"{name}, {count}" for name, count in conditions) or "none yet"
    where = "Outside Sage" if study.preset == ELSEWHERE else "Using Sage"
    yield (
        f"{where}, {_some(len(raters), 'rater')} reviewed {_some(len(sessions), 'session')} "
        f"(by {study.factor.lower()}: {listed})."
    )
    if study.preset == ELSEWHERE:
        yield "Their ratings were imported, so Sage cannot say how they were assigned or blinded."
        return
    if study.sample_size:
        pool = _some(study.sessions.count(), "session")
        yield f"The {study.sampling} were sampled at random from a pool of {pool}."
    if study.consent:
        yield "Each rater agreed to a consent text before seeing any item."
    yield (
        f"Excerpts, a balanced assignment and each rater's order came from seed {study.seed}. "
        "The rating pages showed no scheme, model, stage, automatic score, annotation or other "
        "rater's answer."
    )
    if insiders := sum(rater.had_access for rater in raters):
        yield f"Through another role, {insiders} of the raters had had access to the sessions."


def changes_since_opening(study: Study) -> Iterator[str]:
    """Tells of raters who left, sessions that were deleted and answers that were adjudicated."""
    for state, fate in [(Rater.State.WITHDRAWN, "kept"), (Rater.State.EXCLUDED, "set aside")]:
        if left := study.raters.filter(state=state).count():
            yield f"The ratings of {_some(left, 'rater')} who left the study were {fate}."
    if passed := Assignment.objects.filter(taken_from__study=study).count():
        later = study.raters.filter(joined_later=True).count()
        joined = f", {later} of whom joined later" if later else ""
        yield f"{_some(passed, 'assignment')} passed to replacement raters{joined}."
    parts = list(study.parts.select_related("instrument"))
    chosen = study.sessions_at_opening  # None where it is unknown
    deleted = 0 if chosen is None else chosen - study.sessions.count()
    lost = sum(part.items_drawn for part in parts) - Item.objects.filter(part__study=study).count()
    if deleted or lost:
        sessions, items = _some(deleted, "session") if deleted else "sessions", _some(lost, "item")
        yield f"After the study opened, deleting {sessions} removed {items}, with any ratings."
    decided = [
        row
        for part in parts
        for row in disagreements(part, pk__in=part.items.filter(adjudications__isnull=False))
        if row.decision
    ]
    if decided:
        overtaken = sum(bool(row.since) for row in decided)
        since = f" (raters have since changed their answers in {overtaken})" if overtaken else ""
        yield (
            f"Adjudication settled {_some(len(decided), 'disagreement')}{since}; "
            "all figures use the raters' own answers."
        )


def _part(results: PartResults) -> Iterator[str]:
    part, instrument = results.part, results.part.instrument
    named = f"“{instrument.title}” (version {instrument.version})"
    if part.unit == Part.Unit.BACKGROUND:
        yield f"In part {part.number}, raters described themselves on {named}."
        return
    real, turns = Q(is_practice=False), F("stop") - F("start")
    items = part.items.aggregate(
        real=Count("pk", filter=real),
        practice=Count("pk", filter=~real),
        shortest=Min(turns, filter=real, default=0),
        longest=Max(turns, filter=real, default=0),
    )
    what = _some(items["real"], _UNITS[part.unit])
    if part.unit in (Part.Unit.SEGMENT, Part.Unit.PAIR):
        each = " in each excerpt" if part.unit == Part.Unit.PAIR else ""
        what += f" ({_span(items['shortest'], items['longest'], 'turn')}{each})"
    overlap = Counter(response.item.pk for response in results.responses if not response.side)
    each = _span(min(overlap.values(), default=0), max(overlap.values(), default=0), "rating")
    if part.study.preset == ELSEWHERE:
        given = f"the file held {_some(results.ratings, 'rating')}"
    else:
        given = f"{results.ratings:,} of {part.planned_ratings:,} planned ratings were submitted"
    yield f"Part {part.number} applied {named} to {what}; {given}, with {each} for each rated item."
    if part.unit == Part.Unit.REPLY:
        yield "Raters judged the last reply of each, in the context of the turns before it."
    if part.play_sound:
        yield "Raters could listen to what they rated, without video, and so heard the voices."
    if part.unit == Part.Unit.COMPARISON:
        yield "Sides were randomised for each rater."
    if items["practice"]:
        yield f"It began with {_some(items['practice'], 'practice item')}, not analysed."


def _analysis(study: Study, parts: list[PartResults]) -> Iterator[str]:
    findings = [f for results in parts for f in results.findings if f.agreement]
    yield "“Unable to judge” was treated as missing."
    tested = [finding for finding in findings if finding.p is not None]
    what = "Comparisons of conditions and 95% intervals" if tested else "The 95% intervals"
    yield (
        f"{what} came from linear mixed models (REML, Satterthwaite's degrees of freedom) with "
        "random effects of session, rater and any recurring client."
    )
    few = sum(finding.about_these_raters for finding in findings)
    if few < len(findings) and tested:
        yield "Raters could differ in the effect of a condition (a random interaction)."
    if few:
        which = "the findings are" if few == len(findings) else "a finding is"
        yield f"With fewer than {ENOUGH_RATERS} raters, {which} about those raters only."
    if any(finding.preferences for finding in tested):
        yield "Preferences were tested against an even split, with “Neither” counted as half."
    if any(finding.strengths for finding in findings):
        yield (
            "Conditions were ranked by Bradley–Terry strengths, with each pair of sessions as one "
            "contest and one drawn contest added for each pair of conditions."
        )
    if tested:
        yield "Pairwise p values were Holm-adjusted within a question, and not across questions."
    if any(f.agreement and f.agreement.alpha.value is not None for f in findings):
        yield (
            "Agreement is Krippendorff's alpha, ordinal for rating scales, with an interval from "
            "a jackknife over sessions."
        )
    else:
        yield "Agreement could not be measured."
    for paper in {finding.papers.paper for finding in findings if finding.papers}:
        subject = "rater and client" if study.sampling == Study.Sampling.CLIENTS else "rater"
        yield (
            f"For comparison with the {paper} paper, its repeated-measures ANOVA on the mean of "
            f"each {subject} is given too; no conclusion rests on it."
        )
