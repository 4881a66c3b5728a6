"""Takes along what hangs on a turn when it is corrected: annotations, evidence, marks, scores."""

from collections.abc import Mapping, Sequence
from itertools import chain
from uuid import UUID

from counseling.models import Session, Turn
from counseling.rescoring import pass_scores, score_again
from review.importing.export import session_lines
from review.models.annotations import Annotation
from review.models.corrections import RatedText
from review.models.marks import GOAL, Mark
from review.models.risks import ClosedFlag
from review.models.studies import Study
from review.models.suggestions import Suggestion
from review.risks.flags import flags_in
from review.transcripts.steps import Place, Reword, Split, Step, find_near, settle
from sage_web.accounts.models import Membership

Before = Mapping[int, tuple[int, str]]  # by its id, the position and text that a turn had


def keep_rated_text(reader: Membership, session: Session) -> None:
    """Copies the turns for each study that has opened on them. Call it before a correction."""
    opened = session.studies.exclude(state=Study.State.DRAFT)
    if studies := list(opened.exclude(pk__in=session.rated_texts.values("study"))):
        sessions = Session.objects.filter(pk=session.pk)
        [(_, line)] = session_lines(reader, sessions, annotations=False)
        # Word times are for the sound, and stay with the session.
        turns = [{key: turn[key] for key in turn if key != "words"} for turn in line["turns"]]
        RatedText.objects.bulk_create(
            RatedText(study=study, session=session, turns=turns) for study in studies
        )


def move_annotations(
    steps: Sequence[Step], before: Before, after: Sequence[Turn], *, quoting: bool = True
) -> None:
    """Puts the annotations of the turns `before` on their words in the turns `after`.

    With `quoting`, one whose words have changed keeps those that it was made on. It returns to
    them if a later correction puts them back.
    """
    annotations = list(Annotation.objects.select_for_update().filter(turn__in=before))
    turns = {turn.position: turn for turn in after}
    homes: dict[UUID | None, Turn] = {}
    for annotation in (each for each in annotations if not each.parent_id):
        position, text = before[annotation.turn_id]
        quoted = annotation.quoted or text[annotation.start : annotation.end]
        place = Place(position, annotation.span)
        if place.span is None and isinstance(steps[0], Split):
            place = Place(position, find_near(text, quoted, (0, len(text))))
        for step in steps:
            place = step.move(place)
        annotation.turn = homes[annotation.pk] = turn = turns[place.position]
        if place.span is None or annotation.quoted == turn.text:
            annotation.start = annotation.end = None
        else:
            typed = len(turn.text) - len(text) if isinstance(steps[-1], Reword) else 0
            returned = find_near(turn.text, annotation.quoted, place.span, reach=max(typed, 1))
            annotation.start, annotation.end = returned or settle(turn.text, place.span)
        if quoting:
            annotation.quoted = "" if quoted == (annotation.quote or turn.text) else quoted
    for reply in (each for each in annotations if each.parent_id):
        reply.turn, reply.start, reply.end = homes[reply.parent_id], None, None
    Annotation.objects.bulk_update(annotations, ["turn", "start", "end", "quoted"])


def move_evidence(session: Session, step: Step) -> None:
    """Moves cited turns along with a step. One that was split is cited in both halves."""

    def moved(positions: list[int]) -> list[int]:
        return sorted({heir for position in positions for heir in step.heirs(position)})

    for score in session.assessments.exclude(evidence={}, corrected=[]):
        score.evidence = {question: moved(turns) for question, turns in score.evidence.items()}
        score.corrected = moved(score.corrected)
        score.save(update_fields=["evidence", "corrected"])
    for request in session.review_requests.exclude(moments=[]):
        request.moments = moved(request.moments)
        request.save(update_fields=["moments"])


def flag_evidence(actor: Membership, session: Session, revision: int) -> None:
    """Marks the cited turns that this revision changed, in everyone's scores but the actor's."""
    changed = set(session.turns.filter(revision=revision).values_list("position", flat=True))
    for score in session.assessments.exclude(author=actor).exclude(evidence={}):
        if cited := changed.intersection(chain(*score.evidence.values())):
            score.corrected = sorted(cited.union(score.corrected))
            score.save(update_fields=["corrected"])


def share_findings(first: Turn, second: Turn) -> None:
    """Gives a split turn's scores and marks to its longer half, and a confirmed risk to both."""
    marks = list(first.marks.all())
    if len(second.text) > len(first.text):
        pass_scores(first, second)
        first.marks.filter(pk__in=[m.pk for m in marks if not _is_risk(m)]).update(turn=second)
    Mark.objects.bulk_create(
        Mark(turn=second, author_id=mark.author_id, subject=mark.subject, holds=True)
        for mark in filter(_is_risk, marks)
    )
    ClosedFlag.objects.bulk_create(
        ClosedFlag(turn=second, risk=flag.risk, decision_id=flag.decision_id)
        for flag in first.closed_flags.all()
    )


def pass_findings(giver: Turn, taker: Turn) -> None:
    """Passes on a turn's marks before a join: what was true of either turn is true of the two.

    A flag stays closed only if it was open in neither.
    """
    both = Turn.objects.filter(pk__in=[giver.pk, taker.pk])
    still_open = {flag.risk for flag in flags_in(both) if not flag.decision}
    ClosedFlag.objects.filter(turn__in=both, risk__in=still_open).delete()
    giver.closed_flags.exclude(risk__in=taker.closed_flags.values("risk")).update(turn=taker)
    pass_scores(giver, taker)
    held = {(mark.author_id, mark.subject): mark for mark in taker.marks.all()}
    for mark in giver.marks.all():
        if (kept := held.get((mark.author_id, mark.subject))) is None:
            giver.marks.filter(pk=mark.pk).update(turn=taker)
        elif mark.holds:
            taker.marks.filter(pk=kept.pk).update(holds=True)


def rescore(session: Session, revision: int) -> None:
    """Scores the changed turns again, and the replies to them, which depend on their question."""
    changed = session.turns.filter(revision=revision)
    asked = changed.filter(role=Turn.Role.COUNSELOR)
    replies = session.turns.filter(position__in=[turn.position + 1 for turn in asked])
    score_again(list((changed | replies).values_list("pk", flat=True)))
    Suggestion.objects.filter(turn__in=changed | replies).delete()


def _is_risk(mark: Mark) -> bool:
    return bool(mark.holds) and mark.subject != GOAL
