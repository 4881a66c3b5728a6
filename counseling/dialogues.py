"""Stores a session's record, and loads it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import cast

from django.db.models import Max, OuterRef, QuerySet, Subquery
from django.utils import timezone

from counseling.engine.dialogue import Dialogue
from counseling.engine.protocol import load_protocol
from counseling.engine.scoring.risk import Risk, Said
from counseling.engine.screening import Screening
from counseling.engine.utterances import Author, Speaker, Transition, Utterance, Word
from counseling.models import Score, Session, Turn

# The record's texts about a session, each with its column.
_COLUMNS = {"experiment": "experiment_label", "client": "client_label"} | {
    name: name
    for name in "title context scheme model policy goal_scorer calibration client_key".split()
}
_SPEAKER, _INTENTION = 200, 40  # characters that a turn keeps of each


def load_dialogue(session: Session, turns: QuerySet[Turn] | None = None) -> Dialogue:
    """Loads a session's record, with these turns or else those that the counselor goes by."""
    chosen = session.turns.in_protocol() if turns is None else turns
    return to_dialogue(session, load_turns(chosen).values())


def load_turns(turns: QuerySet[Turn]) -> dict[Turn, Utterance]:
    """Loads turns as utterances, in two queries however many there are."""
    scores = defaultdict(list)
    for score in Score.objects.filter(turn__in=turns):
        scores[score.turn_id].append(score)
    return {turn: _utterance(turn, {s.kind: s for s in scores[turn.pk]}) for turn in turns}


def to_dialogue(session: Session, turns: Iterable[Utterance]) -> Dialogue:
    return Dialogue(
        session.seed,
        tuple(turns),
        str(session.pk),
        load_protocol(session.protocol),
        date=session.date,
        case_label=session.case_label,
        fields=session.fields,
        metrics=session.metrics or None,
        **{name: getattr(session, column) for name, column in _COLUMNS.items()},
    )


def _utterance(turn: Turn, scores: dict[str, Score]) -> Utterance:
    goal, risk, distress = (scores.get(kind) for kind in ("goal", "risk", "distress"))
    screening = None
    if risk:
        level, scorer = (distress.value, distress.scorer) if distress else (None, "")
        screening = Screening(tuple(map(Risk, risk.risks)), level, risk.scorer, scorer)
    return Utterance(
        Speaker(turn.role),
        turn.text,
        turn.stage,
        turn.intention,
        goal.value if goal else None,
        Transition(turn.transition) if turn.transition else None,
        screening,
        tuple(turn.memories),
        goal_met=goal.flagged if goal else None,
        label=turn.speaker,
        author=cast(Author, turn.author),
        aside=turn.aside,
        start=turn.start,
        end=turn.end,
        words=tuple(Word(*word) for word in turn.words),
        fields=turn.fields,
    )


def to_session(dialogue: Dialogue, **columns: object) -> Session:
    """Builds an unsaved session with no case. A text that is too long for its column is cut."""
    texts = {
        column: getattr(dialogue, name)[: getattr(Session._meta.get_field(column), "max_length", 0)]
        for name, column in _COLUMNS.items()
    }
    others = {
        "date": dialogue.date or timezone.localdate(),
        "protocol": dialogue.protocol.version,
        "seed": dialogue.seed,
        "fields": dict(dialogue.fields),
        "metrics": dict(dialogue.metrics or {}),
    }
    return Session(**texts | others | columns)


def store_turns(additions: Iterable[tuple[Session, int, Sequence[Utterance]]]) -> list[Turn]:
    """Stores turns. Each addition is a session, how many turns it has, and the new ones."""
    spoken = [
        (_turn(session, position, utterance), utterance)
        for session, stored, utterances in additions
        for position, utterance in enumerate(utterances, stored + 1)
    ]
    turns = Turn.objects.bulk_create([turn for turn, _ in spoken], batch_size=1000)
    scores = (s for turn, said in spoken for s in scores_of(turn, said, turn.session.goal_scorer))
    Score.objects.bulk_create(scores, batch_size=1000)
    return turns


def append(session: Session, *utterances: Utterance) -> None:
    """Adds turns to a session. Call it in a transaction that holds the session's chat or job."""
    store_turns([(session, _last_position(session), utterances)])


def add_turn(session: Session, **fields: object) -> Turn:
    """Adds a chat's turn that has a writer or a message id, as `append` adds others."""
    return Turn.objects.create(session=session, position=_last_position(session) + 1, **fields)


def _last_position(session: Session) -> int:
    return int(session.turns.aggregate(last=Max("position", default=0))["last"])


def _turn(session: Session, position: int, said: Utterance) -> Turn:
    role = said.speaker or Speaker.UNKNOWN
    generator = {Speaker.COUNSELOR: session.scheme, Speaker.CLIENT: session.client_label}.get(role)
    return Turn(
        session=session,
        position=position,
        role=role.value,
        speaker="" if said.label.casefold() == role else said.label[:_SPEAKER],
        text=said.text,
        author=said.author or (Turn.Author.MODEL if generator else Turn.Author.PERSON),
        start=said.start,
        end=said.end,
        words=list(said.words),
        stage=said.stage,
        intention=said.intention[:_INTENTION],
        transition=said.transition or "",
        aside=said.aside,
        memories=list(said.memories),
        fields=dict(said.fields),
    )


def scores_of(turn: Turn, said: Utterance, goal_scorer: str) -> list[Score]:
    """Builds a turn's unsaved score rows."""
    scores = screening_scores(turn, said.screening)
    if said.goal is not None:
        met = bool(said.goal_met)
        scores.append(
            Score(turn=turn, kind=Score.Kind.GOAL, scorer=goal_scorer, value=said.goal, flagged=met)
        )
    return scores


def screening_scores(turn: Turn, screening: Screening | None) -> list[Score]:
    """Builds the unsaved rows of a screening. A turn that was not screened gets none."""
    if screening is None:
        return []
    risk = Score(
        turn=turn,
        kind=Score.Kind.RISK,
        scorer=screening.risk_scorer,
        flagged=bool(screening.risks),
        risks=list(screening.risks),
    )
    distress = Score(
        turn=turn,
        kind=Score.Kind.DISTRESS,
        scorer=screening.distress_scorer,
        value=screening.distress,
        standing=Score.Standing.UNREADABLE if screening.distress is None else Score.Standing.SHOWN,
    )
    return [score for score in (risk, distress) if score.scorer or score.flagged]


def with_context(turns: Sequence[Turn]) -> list[Said]:
    """What the risk screen reads of each turn: its text, and the counselor's last before it."""
    earlier = Turn.objects.current().filter(
        session=OuterRef("session"), position__lt=OuterRef("position"), role=Turn.Role.COUNSELOR
    )
    last = Subquery(earlier.order_by("-position").values("text")[:1])
    asked = dict(Turn.objects.filter(pk__in=[turn.pk for turn in turns]).values_list("pk", last))
    return [Said(turn.text, asked.get(turn.pk) or "") for turn in turns]
