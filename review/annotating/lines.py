"""A transcript as one viewer reads it: each turn with its scores and annotations."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from django.db.models import Q, QuerySet, prefetch_related_objects
from django.utils.safestring import SafeString

from counseling.models import Score, Turn
from review.annotating.highlights import highlight
from review.annotating.threads import Thread, gather_threads
from review.models.annotations import Annotation
from review.models.instruments import Instrument
from review.models.marks import GOAL, Mark
from review.models.suggestions import Suggestion
from review.playing.timing import Stretch, clock, silences, speech
from review.risks.flags import Flag, flags_in
from sage_web.accounts.models import Membership

ByTurn = defaultdict[int, list[Mark]]


@dataclass(frozen=True)
class GivenCode:
    """The same code on the same words, shown once however many coders gave it."""

    annotations: list[Annotation]
    mine: Annotation | None

    @property
    def first(self) -> Annotation:
        return self.annotations[0]

    @property
    def coders(self) -> str:
        return ", ".join(annotation.byline for annotation in self.annotations)


@dataclass(frozen=True)
class Check:
    """An automatic result that the viewer can call right or wrong."""

    subject: str
    found: bool
    said: bool | None  # by the viewer's own mark


@dataclass(frozen=True)
class Line:
    turn: Turn
    scores: dict[str, bool]  # by kind, whether the goal was met or a risk found
    threads: list[Thread]
    codes: list[GivenCode]
    marks: list[Mark]  # the viewer's own
    risk_marks: list[Mark]  # anyone's that found a risk
    flags: list[Flag]
    speech: list[Stretch]
    silence: float  # the longest just before the turn or within it, in seconds
    suggestions: list[Suggestion]

    @property
    def html(self) -> SafeString:
        marked = [thread.first for thread in self.threads] + [code.first for code in self.codes]
        return highlight(self.turn.text, [each.span for each in marked if each.span], self.doubtful)

    @property
    def doubtful(self) -> list[tuple[int, int]]:
        """The words that transcription was unsure of."""
        return [(begin, stop) for begin, stop, _, _, unsure in self.turn.words if unsure]

    @property
    def risks(self) -> list[str]:
        """The risks that the screen flagged."""
        return [flag.risk for flag in self.flags if flag.by_screen]

    @property
    def has_open_flag(self) -> bool:
        return any(not flag.decision for flag in self.flags)

    @property
    def unscreened(self) -> bool:
        return self.turn.is_screenable and Score.Kind.RISK not in self.scores

    @property
    def goal_met(self) -> bool | None:
        return self.scores.get(Score.Kind.GOAL)

    @property
    def checks(self) -> list[Check]:
        results = {} if self.goal_met is None else {GOAL: self.goal_met}
        results |= dict.fromkeys(self.risks, True)
        said = {mark.subject: mark.holds for mark in self.marks}
        return [Check(subject, found, said.get(subject)) for subject, found in results.items()]

    @property
    def misses(self) -> list[Mark]:
        return [mark for mark in self.risk_marks if mark.subject not in self.risks]

    @property
    def clock(self) -> str:
        """The time into the recording."""
        return "" if self.turn.start is None else clock(self.turn.start)


def read_lines(
    viewer: Membership,
    turns: QuerySet[Turn],
    *,
    coding: bool = False,
    suggesting: Sequence[Instrument] = (),
) -> list[Line]:
    """Loads turns with their scores and notes. While `coding`, only the viewer's own codes show.

    A model's suggestions show in the code sets that are `suggesting`, until a person's code does.
    """
    by_id = {turn.pk: turn for turn in turns.defer("memories", "fields", "created_at")}
    prefetch_related_objects([t for t in by_id.values() if t.written_by_id], "written_by__user")
    scores: defaultdict[int, dict[str, bool]] = defaultdict(dict)
    results = Score.objects.filter(turn__in=turns).values_list("turn", "kind", "flagged")
    for pk, kind, flagged in results:
        scores[pk][kind] = flagged
    found = Annotation.objects.within_reach_of(viewer).filter(turn__in=turns)
    if coding:
        found = found.filter(Q(code="") | Q(author=viewer))
    annotations = defaultdict(list)
    for annotation in found.select_related("author__user").order_by("created_at"):
        annotation.turn = by_id[annotation.turn_id]
        annotations[annotation.turn_id].append(annotation)
    own, risks = _marks(viewer, turns)
    flags = defaultdict(list)
    for flag in flags_in(turns):
        flags[flag.turn_id].append(flag)
    suggested = _suggestions(turns, suggesting, annotations)
    spoken = [speech(turn) for turn in by_id.values()]
    longest = dict(sorted((row, stretch.seconds) for row, stretch in silences(spoken)))
    return [
        Line(
            turn,
            scores[pk],
            gather_threads(annotations[pk], drafts_of=viewer.pk),
            _codes(viewer, annotations[pk]),
            own[pk],
            risks[pk],
            flags[pk],
            spoken[row],
            longest.get(row, 0),
            suggested[pk],
        )
        for row, (pk, turn) in enumerate(by_id.items())
    ]


def _suggestions(
    turns: QuerySet[Turn], code_sets: Sequence[Instrument], shown: Mapping[int, list[Annotation]]
) -> defaultdict[int, list[Suggestion]]:
    labels, found = {each.slug: each.labels for each in code_sets}, defaultdict(list)
    for each in Suggestion.objects.filter(turn__in=turns, code_set__in=labels).order_by("code_set"):
        given = {annotation.code for annotation in shown.get(each.turn_id, ())}
        if each.code in labels[each.code_set] and given.isdisjoint(labels[each.code_set]):
            found[each.turn_id].append(each)
    return found


def _marks(viewer: Membership, turns: QuerySet[Turn]) -> tuple[ByTurn, ByTurn]:
    """The viewer's own marks by turn, and anyone's that found a risk, which all may see."""
    own: ByTurn = defaultdict(list)
    risks: ByTurn = defaultdict(list)
    for mark in Mark.objects.filter(turn__in=turns).select_related("author__user").order_by("pk"):
        if mark.author_id == viewer.pk:
            own[mark.turn_id].append(mark)
        if mark.holds and mark.subject != GOAL:
            risks[mark.turn_id].append(mark)
    return own, risks


def _codes(viewer: Membership, annotations: Iterable[Annotation]) -> list[GivenCode]:
    alike = defaultdict(list)
    for each in annotations:
        if each.kind == Annotation.Kind.CODE:
            alike[each.code_set, each.code, each.span or ()].append(each)
    return [
        GivenCode(same, mine=next((a for a in same if a.author_id == viewer.pk), None))
        for _, same in sorted(alike.items())
    ]
