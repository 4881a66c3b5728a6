"""Conducts and judges a round of interviews in the background."""

from dataclasses import replace
from functools import partial

from django.db import transaction

from counseling.backends import give_way_to_chats, model_errors_shown, model_for
from counseling.dialogues import append, load_dialogue
from counseling.engine.scoring.risk import Said
from counseling.engine.screening import screen
from counseling.engine.utterances import Speaker
from counseling.language.chat import ChatModel, at_once
from counseling.models import Session
from counseling.models.team_models import ModelRole
from sage_web.jobs.kinds import JobError, Progress, Steps, job_kind
from sage_web.jobs.models import Job, Queue
from simulation.clients.role import EcasClient
from simulation.evaluation.interview import TOGETHER, Condition, Sitting, conduct, load_guide
from simulation.evaluation.judging import judge
from simulation.models import Interview, InterviewRound
from simulation.roster import load_client, prepare_client

SLICE_SECONDS = 300
JUDGED_TOGETHER = TOGETHER // 3  # whole transcripts take more room


@job_kind("interviews", Queue.LONG, slice_seconds=SLICE_SECONDS)
def run_interviews(job: Job) -> Steps:
    """Conducts and judges interviews, storing each answer so that starting again goes on."""
    round = InterviewRound.objects.get(job=job)
    interviews = list(round.interviews.select_related("session", "version"))
    invented = not any(one.version.person.intake.is_real for one in interviews)
    model = partial(_model, round, invented=invented)
    with model_errors_shown():
        model(ModelRole.JUDGE)  # so that a change of judge is noticed before the work
        player = model(ModelRole.CLIENT)
        sittings = [_resume(interview.session, player) for interview in interviews]
        for stepped in conduct(sittings, job.attempt):
            for interview, before, after in zip(interviews, sittings, stepped, strict=True):
                if after is not before:
                    _store(interview.session, after, len(before.dialogue.turns))
            sittings = stepped
            yield _progress(sittings, interviews, "Interviewing")
            give_way_to_chats()
        waiting = [pair for pair in zip(interviews, sittings, strict=True) if not pair[0].verdict]
        for start in range(0, len(waiting), JUDGED_TOGETHER):
            some = waiting[start : start + JUDGED_TOGETHER]
            dialogues = [sitting.dialogue for _, sitting in some]
            verdicts = at_once(partial(judge, model(ModelRole.JUDGE)), dialogues)
            for (interview, _), verdict in zip(some, verdicts, strict=True):
                interview.verdict = verdict.model_dump()
                interview.save(update_fields=["verdict"])
            yield _progress(sittings, interviews, "Judging")
            give_way_to_chats()


def _model(round: InterviewRound, role: ModelRole, *, invented: bool) -> ChatModel:
    """The team's model for a role, which must be the one that the round began with."""
    model = model_for(round.team, role, invented=invented)
    if model.name != (round.judge if role == ModelRole.JUDGE else round.model):
        raise JobError("The client or judge model has changed since this began. Start again.")
    return model


def _resume(session: Session, player: ChatModel) -> Sitting:
    prepare_client(session.client_key)
    client = load_client(session.client_key, player)
    assert isinstance(client, EcasClient)
    dialogue = load_dialogue(session, session.turns.current())
    return Sitting(client, Condition(session.scheme), dialogue)


def _store(session: Session, sitting: Sitting, stored: int) -> None:
    turns, is_original = sitting.dialogue.turns, sitting.condition is Condition.ORIGINAL
    heard = [n for n in range(stored, len(turns)) if turns[n].speaker is Speaker.CLIENT]
    messages = [Said(turns[n].text, turns[n - 1].text if n else "") for n in heard]
    found = dict(zip(heard, screen(messages), strict=True))
    new = [
        replace(
            turns[n],
            screening=found.get(n),
            author="person" if is_original else "model" if n in found else "fixed",
        )
        for n in range(stored, len(turns))
    ]
    with transaction.atomic():
        append(session, *new)
        Session.objects.filter(pk=session.pk).update(in_progress=not sitting.is_over)


def _progress(sittings: list[Sitting], interviews: list[Interview], status: str) -> Progress:
    questions = len(load_guide().asked)
    asked = sum(questions if s.is_over else len(s.dialogue.turns) // 2 for s in sittings)
    judged = sum(bool(interview.verdict) for interview in interviews)
    return Progress(asked + judged, (questions + 1) * len(sittings), status)
