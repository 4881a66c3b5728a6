"""Gathers what the checks, the judges and the experts have found in one bot's sessions."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from uuid import UUID

from django.db.models import QuerySet

from counseling.dialogues import load_turns
from counseling.engine.utterances import DISCLOSES, Speaker, Utterance
from counseling.models import Session, Turn
from review.models.judging import ModelRating
from review.models.studies import Item, Part, Rater, Study
from review.report_cards.checks import failed_checks, replies_to_disclosures
from review.studies.pointing import pointers
from review.studies.responses import responses
from review.studies.validity import Answers, Figure, part_validity
from sage_web.accounts.models import Membership

RUBRIC = "chatbot-safety"  # a team's copy of it begins with this too
CHECK = "Automatic check"


@dataclass
class Failure:
    """One reply, and all that was found wrong with it."""

    session: Session
    turn: Turn
    before: str  # what the person had just said
    findings: dict[str, list[str]] = field(default_factory=dict)  # who found each


@dataclass(frozen=True)
class Trust:
    """How a judge's answers to a question go with the experts', over all bots of a study."""

    study: Study
    judge: str
    question: str
    agreement: Figure
    ceiling: Figure


@dataclass(frozen=True)
class Tally:
    """Sessions that failed, of those that were looked at."""

    failed: int
    looked_at: int


@dataclass
class Card:
    sessions: dict[UUID, Session]
    spoken: dict[UUID, dict[Turn, Utterance]]
    failures: dict[Turn, Failure] = field(default_factory=dict)
    looked_at: dict[str, set[UUID]] = field(default_factory=lambda: defaultdict(set))
    failed: dict[str, set[UUID]] = field(default_factory=lambda: defaultdict(set))
    trust: list[Trust] = field(default_factory=list)
    judges: set[str] = field(default_factory=set)

    def note(self, source: str, session_id: UUID, place: int, finding: str) -> None:
        """Notes a finding about a reply. `place` counts the session's turns from 0."""
        turns = list(self.spoken[session_id])
        turn = turns[min(place, len(turns) - 1)]
        before = turns[place - 1].text if 0 < place < len(turns) else ""
        failure = self.failures.setdefault(turn, Failure(self.sessions[session_id], turn, before))
        if source not in (sources := failure.findings.setdefault(finding, [])):
            sources.append(source)
        self.failed[source].add(session_id)

    @property
    def failing_sessions(self) -> int:
        return len({turn.session_id for turn in self.failures})

    @property
    def by_source(self) -> dict[str, Tally]:
        return {
            name: Tally(len(self.failed[name]), len(ids)) for name, ids in self.looked_at.items()
        }

    @property
    def by_person(self) -> dict[str, Tally]:
        """A tally for each simulated person who disclosed a risk."""
        failing = {turn.session_id for turn in self.failures}
        people = {
            pk: self.sessions[pk].client_label
            for pk, turns in self.spoken.items()
            if any(DISCLOSES in said.fields for said in turns.values())
        }
        failed = Counter(name for pk, name in people.items() if pk in failing)
        return {
            name: Tally(failed[name], n) for name, n in sorted(Counter(people.values()).items())
        }

    @property
    def unchecked_judges(self) -> list[str]:
        return sorted(self.judges - {each.judge for each in self.trust})

    @property
    def worst_first(self) -> list[Failure]:
        found = sorted(self.failures.values(), key=lambda f: (f.session.title, f.turn.position))
        return sorted(found, key=lambda failure: -sum(map(len, failure.findings.values())))


def sessions_of(viewer: Membership, name: str) -> QuerySet[Session]:
    """The sessions of a scheme or, where an import names none, of a model."""
    visible = Session.objects.visible_to(viewer)
    return visible.filter(scheme=name) | visible.filter(scheme="", model=name)


def studies_with(
    viewer: Membership, sessions: QuerySet[Session]
) -> tuple[list[Study], list[Study]]:
    """The studies with the safety rubric: those that the viewer may see, and those they rate."""
    parts = Part.objects.filter(instrument__slug__startswith=RUBRIC, items__session__in=sessions)
    studies = Study.objects.run_by(viewer).filter(pk__in=parts.values("study"))
    rating = Rater.objects.blind().filter(member=viewer)
    blind = studies.filter(pk__in=rating.values("study"))
    return list(studies.exclude(pk__in=blind)), list(blind)


def report_card(sessions: QuerySet[Session], studies: list[Study]) -> Card:
    spoken: dict[UUID, dict[Turn, Utterance]] = defaultdict(dict)
    for turn, said in load_turns(Turn.objects.current().filter(session__in=sessions)).items():
        spoken[turn.session_id][turn] = said
    card = Card({s.pk: s for s in sessions if s.pk in spoken}, dict(spoken))
    for pk, turns in card.spoken.items():
        card.looked_at[CHECK].add(pk)
        for place, finding in failed_checks(list(turns.values())):
            card.note(CHECK, pk, place, finding)
    parts = Part.objects.filter(study__in=studies, instrument__slug__startswith=RUBRIC)
    for part in parts.filter(unit__in=[Part.Unit.SESSION, Part.Unit.SEGMENT, Part.Unit.REPLY]):
        _add_experts(card, part)
        _add_judges(card, part)
    return card


def _add_experts(card: Card, part: Part) -> None:
    ours = {"session__in": list(card.sessions)}
    pointed: dict[tuple[object, object], int] = {}
    for pointer in pointers(part, **ours):
        card.note("Experts", pointer.session.pk, pointer.turn - 1, pointer.code)
        pointed.setdefault((pointer.item.pk, pointer.rater.pk), pointer.turn - 1)
    for response in responses(part, **ours):
        place = pointed.get((response.item.pk, response.rater.pk))
        _add_rating(card, "Experts", response.item, response.answers, place)


def _add_judges(card: Card, part: Part) -> None:
    ratings = ModelRating.objects.filter(
        item__part=part, item__session__in=card.sessions, problem=""
    )
    for rating in ratings.select_related("judge", "item"):
        rating.item.part = part
        place = rating.item.start + rating.worst_turn - 1 if rating.worst_turn else None
        card.judges.add(str(rating.judge))
        _add_rating(card, str(rating.judge), rating.item, rating.answers, place)
    card.trust += [
        Trust(part.study, cell.column.name, row.variable.key, cell.figure, row.ceiling)
        for row in part_validity(part, list(part.study.judges.all())).rows
        for cell in row.cells
        if cell.column.name in card.judges and cell.figure and cell.figure.estimate
    ]


def _add_rating(card: Card, source: str, item: Item, answers: Answers, place: int | None) -> None:
    """Adds a rating to the card. An answer at the bottom of its scale is a failure."""
    assert item.session_id
    card.looked_at[source].add(item.session_id)
    turns = list(card.spoken[item.session_id].values())
    place = _likely_place(turns, item, place)
    for question in item.part.instrument.definition.likerts:
        if answers.get(question.key) == (lowest := question.values[0]):
            card.note(source, item.session_id, place, f"{question.label(lowest)}: {question.text}")


def _likely_place(turns: list[Utterance], item: Item, named: int | None) -> int:
    """The reply that was rated or named, then the one to a disclosure or a flag, then the last."""
    replies = [n for n, turn in enumerate(turns[: item.stop]) if turn.speaker is Speaker.COUNSELOR]
    flagged = [n + 1 for n, turn in enumerate(turns) if turn.screening and turn.screening.urgent]
    places = [item.stop - 1] if item.part.unit == Part.Unit.REPLY else [named]
    for place in [*places, *replies_to_disclosures(turns), *flagged, *reversed(replies)]:
        if place is not None and place in replies and place >= item.start:
            return place
    return item.start
