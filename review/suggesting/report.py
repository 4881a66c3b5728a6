"""The skills report of a session: each figure with its turns, its source and its error."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from uuid import UUID

from counseling.models import Session, Turn
from review.annotating.summary import count_words
from review.coders import indicators
from review.coders.indicators import BUILT_IN_ERRORS, ENOUGH, INDICATORS, Error, Indicator
from review.coders.skills import SKILLS
from review.instruments.catalog import shipped_instrument
from review.playing.timing import speech
from review.suggesting.reads import codes_in, suggestions_in
from sage_web.accounts.models import Membership

PARTS = 10  # into which a session is cut, to show its change talk


@dataclass(frozen=True)
class Coded:
    turn: Turn
    code: str = ""
    confidence: float = 1
    by_model: bool = False


@dataclass(frozen=True)
class Figure:
    indicator: Indicator
    turns: list[Coded]
    error: Error | None  # of the model, had it coded them all

    @cached_property
    def share(self) -> float | None:
        return self.indicator.share([each.code for each in self.turns])

    @property
    def shown(self) -> str:
        return "–" if self.share is None else self.indicator.shown(self.share)

    @property
    def counts(self) -> list[tuple[str, int]]:
        return Counter(each.code for each in self.turns).most_common()

    @property
    def by_model(self) -> int:
        return sum(each.by_model for each in self.turns)

    @property
    def source(self) -> str:
        if self.by_model in (0, len(self.turns)):
            return "Coded by the model" if self.by_model else "Coded by people"
        return f"{len(self.turns) - self.by_model} coded by people, {self.by_model} by the model"

    @property
    def _bounds(self) -> list[float]:
        """The figure's range. Its error shrinks with the share of turns that people have coded."""
        if self.share is None or not (self.error and self.by_model) or len(self.turns) < ENOUGH:
            return []
        margin = self.error.margin * self.by_model / len(self.turns)
        return [max(self.share - margin, 0), min(self.share + margin, 1)]

    @property
    def likely(self) -> str:
        return " to ".join(map(self.indicator.shown, self._bounds))

    @property
    def level(self) -> str:
        if self.share is None or self.indicator.fair is None:
            return ""
        return self.indicator.level(self.share) if len(self.turns) >= ENOUGH else "Too few to judge"

    @property
    def is_close(self) -> bool:
        """Whether the error reaches across a threshold."""
        return len(set(map(self.indicator.level, self._bounds))) > 1


@dataclass(frozen=True)
class Report:
    session: Session
    turns: list[Coded]
    errors: Mapping[str, Error]

    @property
    def is_coded(self) -> bool:
        return any(each.code for each in self.turns)

    @cached_property
    def figures(self) -> dict[str, Figure]:
        return {
            key: Figure(each, [c for c in self.turns if c.code in each.codes], self.errors.get(key))
            for key, each in INDICATORS.items()
        }

    @cached_property
    def talk(self) -> tuple[float, str] | None:
        """The counselor's share, and of what: the time where it is known, or else the words."""
        seats = [
            c.turn for c in self.turns if c.turn.role in (Turn.Role.COUNSELOR, Turn.Role.CLIENT)
        ]
        seconds = [sum(stretch.seconds for stretch in speech(turn)) for turn in seats]
        is_timed = bool(seats) and fmean(map(bool, seconds)) >= 0.9
        sizes = seconds if is_timed else [count_words(turn.text) for turn in seats]
        own = sum(
            n for n, turn in zip(sizes, seats, strict=True) if turn.role == Turn.Role.COUNSELOR
        )
        return (own / sum(sizes), "talk time" if is_timed else "words") if sum(sizes) else None

    @property
    def course(self) -> list[tuple[Turn, int, int]]:
        """For each part of the session: its first turn, its change talk and its sustain talk."""
        parts = defaultdict(list)
        for place, each in enumerate(self.turns):
            parts[PARTS * place // len(self.turns)].append(each)
        found = []
        for part in parts.values():
            codes = Counter(each.code for each in part)
            found.append((part[0].turn, codes[indicators.CHANGE], codes[indicators.SUSTAIN]))
        return found

    @property
    def moments(self) -> list[tuple[str, list[Coded]]]:
        counselors = [n for n, c in enumerate(self.turns) if c.turn.role == Turn.Role.COUNSELOR]
        codes, sure = [c.code for c in self.turns], [c.confidence for c in self.turns]
        found = indicators.moments(codes, sure, counselors)
        return [(what, [self.turns[place] for place in places]) for what, places in found]


def skills_reports(viewer: Membership, sessions: Sequence[Session]) -> list[Report]:
    """Reports on sessions that the viewer may read. People's codes replace the model's."""
    instrument = shipped_instrument(viewer.team, SKILLS)
    turns = Turn.objects.current().filter(session__in=sessions)
    votes: dict[int, Counter[str]] = defaultdict(Counter)
    given = codes_in(viewer, instrument).filter(turn__in=turns).order_by("-created_at")
    for turn_id, code in given.values_list("turn", "code"):
        votes[turn_id][code] += 1
    suggested = {each.turn_id: each for each in suggestions_in(instrument, turns)}
    coded: dict[UUID, list[Coded]] = defaultdict(list)
    for turn in turns:
        if turn.pk in votes:
            found = Coded(turn, votes[turn.pk].most_common(1)[0][0])
        elif guess := suggested.get(turn.pk):
            found = Coded(turn, guess.code, guess.confidence, by_model=True)
        else:
            found = Coded(turn)
        coded[turn.session_id].append(found)
    own = viewer.team.coders.filter(code_set=SKILLS).exclude(weights=None).defer("weights").first()
    errors = {key: Error(*error) for key, error in own.errors.items()} if own else BUILT_IN_ERRORS
    return [Report(session, coded[session.pk], errors) for session in sessions]


def trend_plot(reports: Sequence[Report], key: str) -> dict[str, object]:
    """What a chart of one figure needs. It holds no text that a user wrote."""
    indicator = INDICATORS[key]

    def scaled(share: float) -> float:
        return share / (1 - share) if indicator.as_ratio else 100 * share

    shares = [(report.session.date, report.figures[key].share) for report in reports]
    points = [(day, s) for day, s in shares if s is not None and (s < 1 or not indicator.as_ratio)]
    return {
        "name": indicator.name,
        "dates": [day for day, _ in points],
        "values": [round(scaled(share), 2) for _, share in points],
        "thresholds": [scaled(share) for share in (indicator.fair, indicator.good) if share],
        "unit": "" if indicator.as_ratio else "%",
    }
