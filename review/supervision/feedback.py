"""A session's finished ratings side by side, and what has yet to be released."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Q, QuerySet

from counseling.models import Session, Turn
from review.annotating.threads import Thread, gather_threads
from review.instruments.schema import Choice, Likert, Question
from review.models.annotations import POSTED, Annotation, released_to
from review.models.instruments import Instrument
from review.models.supervision import Assessment
from review.supervision import rules
from sage_web.accounts.models import Membership


@dataclass(frozen=True)
class Answer:
    assessment: Assessment
    value: int | None  # of a scale
    words: str
    evidence: list[Turn]


@dataclass(frozen=True)
class QuestionAnswers:
    question: Question
    answers: list[Answer]

    @property
    def is_blank(self) -> bool:
        return not any(a.value is not None or a.words or a.evidence for a in self.answers)

    @property
    def gap(self) -> int | None:
        """How far the self-rating lies above the first supervisor's score, if it came first."""
        blind = [a for a in self.answers if not a.assessment.follows_release]
        values = {a.assessment.is_self_rating: a.value for a in reversed(blind)}
        own, given = values.get(True), values.get(False)
        return None if own is None or given is None else own - given


@dataclass(frozen=True)
class Comparison:
    instrument: Instrument
    assessments: list[Assessment]
    rows: list[QuestionAnswers]
    totals: list[tuple[str, list[float | None]]]
    reopenable: Assessment | None


def comparisons(viewer: Membership, session: Session) -> list[Comparison]:
    """Sets the scores side by side for each instrument, with the self-rating in the last column."""
    finished = session.assessments.visible_to(viewer).filter(finished_at__isnull=False)
    found = finished.select_related("instrument", "author__user").order_by("finished_at")
    by_instrument = defaultdict(list)
    for assessment in sorted(found, key=lambda each: each.is_self_rating):
        by_instrument[assessment.instrument].append(assessment)
    turns = {turn.position: turn for turn in session.turns.all()}
    return [_compare(viewer, each, turns) for each in by_instrument.values()]


def unreleased_scores(author: Membership, session: Session) -> QuerySet[Assessment]:
    scores = session.assessments.filter(author=author).exclude(session__therapist=author)
    return scores.filter(finished_at__isnull=False, released_at=None)


def unreleased_annotations(
    author: Membership, session: Session, trainee: Membership
) -> QuerySet[Annotation]:
    """The author's unreleased notes. Whoever imported a session speaks for its imported ones."""
    theirs = Q(author=author) | Q(author=None, turn__session__owner=author)
    return Annotation.objects.filter(theirs, POSTED, turn__session=session).exclude(
        released_to(trainee)
    )


def threads(viewer: Membership, session: Session) -> list[Thread]:
    """The posted notes that the viewer may read, with their replies, in the order of the turns."""
    notes = Annotation.objects.within_reach_of(viewer).filter(turn__session=session, code="")
    ordered = notes.select_related("turn", "author__user").order_by("turn__position", "created_at")
    return gather_threads(ordered)


def _compare(
    viewer: Membership, assessments: list[Assessment], turns: dict[int, Turn]
) -> Comparison:
    instrument = assessments[0].instrument
    mine = (each for each in assessments if each.author == viewer and rules.can_reopen(each))
    rows = (
        QuestionAnswers(question, [_answer(question, each, turns) for each in assessments])
        for question in instrument.definition.questions
    )
    return Comparison(
        instrument=instrument,
        assessments=assessments,
        rows=[row for row in rows if not row.is_blank],
        totals=[
            (total.label, [total.compute(each.answers) for each in assessments])
            for total in instrument.definition.totals
        ],
        reopenable=next(mine, None),
    )


def _answer(question: Question, assessment: Assessment, turns: dict[int, Turn]) -> Answer:
    evidence = [turns[position] for position in assessment.evidence.get(question.key, [])]
    match question, assessment.answers.get(question.key, ""):
        case Likert(scale=scale), int(value):
            label = next(point.label for point in scale if point.value == value)
            return Answer(assessment, value, label, evidence)
        case Likert(not_applicable=words) | Choice(not_applicable=words), None:
            return Answer(assessment, None, words, evidence)
        case _, words:
            return Answer(assessment, None, words, evidence)


def last_next_step(viewer: Membership, sessions: QuerySet[Session]) -> Assessment | None:
    """The released score of the latest of these sessions that names a thing to work on."""
    released = Assessment.objects.visible_to(viewer).filter(session__in=sessions)
    latest = released.exclude(released_at=None).order_by("-session__date", "-released_at")
    scores = latest.select_related("session", "author__user")
    return next((score for score in scores if score.answers.get("next_step")), None)
