"""Scores the turns that lack a result from today's scorers, and keeps the earlier results."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from counseling.backends import build_scorer
from counseling.chat.state import changing
from counseling.dialogues import screening_scores, with_context
from counseling.engine.protocol import DEFAULT_PROTOCOL, load_protocol
from counseling.engine.scoring.goals import Exchange, GoalScorer
from counseling.engine.scoring.risk import URGENT, gravest_first
from counseling.engine.screening import screen, screen_versions
from counseling.language import model_thread
from counseling.models import Chat, Score, Session, Turn
from counseling.notes.actions import refresh_risk_events
from counseling.safety.crisis import Flags, answer_late_flags

BATCH = 32  # turns
OUTDATED = "before a correction"  # in place of the scorer, of a result on a turn's earlier words

Batch = Callable[[], None]  # scores and stores some turns, less any that have since been deleted


def screening_batches(turns: QuerySet[Turn]) -> list[Batch]:
    """Batches the turns that today's screen has not tried. Those that none has read come first."""
    risk, distress = screen_versions()
    tried = Score.by_any_scorer.filter(turn=OuterRef("pk"))
    unreadable = tried.filter(scorer=risk, standing=Score.Standing.UNREADABLE)
    lacks_risk = ~Exists(tried.filter(kind=Score.Kind.RISK, scorer=risk))
    lacks_distress = Q(
        ~Exists(tried.filter(kind=Score.Kind.DISTRESS, scorer=distress)),
        ~Exists(unreadable),
        role=Turn.Role.CLIENT,
    )
    lacking = Turn.objects.screenable().filter(lacks_risk | lacks_distress) & turns
    was_read = Exists(Score.objects.filter(turn=OuterRef("pk"), kind=Score.Kind.RISK))
    # A chat with a reply due is about to screen its own.
    return _batches(
        _screen,
        lacking.exclude(session__in=Chat.objects.pending().values("pk")).order_by(was_read, "-pk"),
    )


def goal_batches(turns: QuerySet[Turn]) -> list[Batch]:
    """Batches the turns that another goal scorer has judged, and today's has not."""
    scorer = build_scorer()
    goals = Score.by_any_scorer.filter(turn=OuterRef("pk"), kind=Score.Kind.GOAL)
    lacking = turns.filter(
        Exists(goals),
        ~Exists(goals.filter(scorer=scorer.version)),
        role=Turn.Role.CLIENT,
        session__protocol=DEFAULT_PROTOCOL,
        stage__in=[stage.number for stage in load_protocol().stages],
    )
    return _batches(partial(_score_goals, scorer), lacking.order_by("-pk"))


def score_again(turn_ids: Collection[int]) -> None:
    """Leaves corrected turns lacking today's results, so that the next round scores them.

    A risk flag stays in view, since only a clinician dismisses one. So does a goal result, which
    is why a stage ended when it did.
    """
    scores = Score.by_any_scorer.filter(turn__in=turn_ids)
    stays = Q(kind=Score.Kind.GOAL) | Q(kind=Score.Kind.RISK, flagged=True)
    scores.exclude(stays, standing=Score.Standing.SHOWN).delete()
    scores.update(scorer=OUTDATED)


def pass_scores(giver: Turn, taker: Turn) -> None:
    """Gives a turn the flags of another whose words it takes, and a goal result if it has none."""
    score_again([giver.pk, taker.pk])
    held = {score.kind: score for score in taker.scores.all()}
    for score in giver.scores.all():
        if kept := held.get(score.kind):
            kept.risks = gravest_first(kept.risks + score.risks)
            kept.save(update_fields=["risks"])
        else:
            score.turn = taker
            score.save(update_fields=["turn"])


def _batches(score: Callable[[list[Turn]], None], turns: QuerySet[Turn]) -> list[Batch]:
    def run(ids: Sequence[int]) -> None:
        if remaining := list(Turn.objects.filter(pk__in=ids)):
            score(remaining)

    ids = list(turns.values_list("pk", flat=True))
    return [partial(run, ids[start : start + BATCH]) for start in range(0, len(ids), BATCH)]


def _screen(turns: list[Turn]) -> None:
    scores: list[Score] = []
    for turn, found in zip(turns, screen(with_context(turns)), strict=True):
        scores += screening_scores(turn, found) or [_unreadable(turn)]
    # Distress is the client's: another speaker's would be averaged in with it.
    _store(s for s in scores if s.kind == Score.Kind.RISK or s.turn.role == Turn.Role.CLIENT)


def _unreadable(turn: Turn) -> Score:
    risk, _ = screen_versions()
    return Score(turn=turn, kind=Score.Kind.RISK, scorer=risk, standing=Score.Standing.UNREADABLE)


def _score_goals(scorer: GoalScorer, turns: list[Turn]) -> None:
    values = model_thread.call_on_each(scorer.score, [_exchange(turn) for turn in turns])
    _store(
        Score(
            turn=turn,
            kind=Score.Kind.GOAL,
            scorer=scorer.version,
            value=value,
            flagged=value >= scorer.threshold,
        )
        for turn, value in zip(turns, values, strict=True)
    )


def _exchange(turn: Turn) -> Exchange:
    earlier = Turn.objects.in_protocol().filter(session=turn.session_id, position__lt=turn.position)
    asked = earlier.filter(role=Turn.Role.COUNSELOR).last()
    return Exchange(turn.stage or 0, asked.text if asked else "", turn.text)


def _store(scores: Iterable[Score]) -> None:
    by_session = defaultdict(list)
    for score in scores:
        by_session[score.turn.session_id].append(score)
    for session_id, ours in by_session.items():
        with transaction.atomic():
            chat = Chat.objects.select_for_update(no_key=True).filter(pk=session_id).first()
            session = Session.objects.select_for_update(no_key=True).filter(pk=session_id).first()
            if session is None:
                continue
            urgent = _add(session, _on_present_words(ours))
            refresh_risk_events(session)
            if chat:
                with changing(chat.pk) as chat:
                    if urgent and not chat.partner:  # whose client is fictional
                        answer_late_flags(chat, urgent)


def _on_present_words(scores: list[Score]) -> list[Score]:
    """Drops the scores of turns that were corrected or joined while the model read them."""
    turns = Turn.objects.filter(pk__in=[score.turn_id for score in scores])
    present = set(turns.values_list("pk", "revision"))
    return [score for score in scores if (score.turn_id, score.turn.revision) in present]


def _add(session: Session, scores: list[Score]) -> Flags:
    """Stores those that are new, and returns the urgent risks that no screen had found."""
    stored = Score.by_any_scorer.filter(turn__in=[score.turn for score in scores])
    tried = {(old.turn_id, old.kind, old.scorer) for old in stored}
    shown = {(old.turn_id, old.kind): old for old in stored if old.standing == Score.Standing.SHOWN}
    fresh = [new for new in scores if (new.turn_id, new.kind, new.scorer) not in tried]
    replaced, urgent = [], []
    for new in fresh:
        old = shown.get((new.turn_id, new.kind))
        if found := URGENT.intersection(new.risks).difference(old.risks if old else ()):
            urgent.append((new.turn, gravest_first(found)))
        if old is None or new.standing != Score.Standing.SHOWN:
            continue
        if _replaces(new, old, session):
            new.risks = gravest_first(new.risks + old.risks)
            replaced.append(old.pk)
        else:
            new.standing = Score.Standing.KEPT
    stored.filter(pk__in=replaced).update(standing=Score.Standing.KEPT)
    Score.by_any_scorer.bulk_create(fresh)
    return urgent


def _replaces(new: Score, old: Score, session: Session) -> bool:
    """Whether pages show the new score in the old one's place."""
    match new.kind:
        case Score.Kind.RISK:
            return not set(new.risks) < set(old.risks)  # only a clinician dismisses a flag
        case Score.Kind.DISTRESS:
            return not session.metrics  # which were worked out from the old one
        case _:
            return False  # the old goal score is why the stage ended when it did
