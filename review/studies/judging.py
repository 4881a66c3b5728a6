"""The job in which the judge model rates a study, from the same blinded text as the raters."""

import re
from dataclasses import dataclass
from functools import partial
from random import Random

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet
from django.urls import reverse

from counseling.backends import give_way_to_chats, model_errors_shown, model_for
from counseling.language.chat import ChatModel, at_once
from counseling.language.hub import ModelError, NotAllowed, Refused, TooLong, Unreachable
from counseling.language.structured import Unreadable
from counseling.models.team_models import ModelRole
from review.instruments.judge import answer, questionnaire
from review.instruments.schema import Definition, Text
from review.models.judging import Judge, ModelRating
from review.models.studies import Item, Part, Study
from review.studies.actions.guards import hold
from review.studies.blinding import Passage, passages
from review.studies.questions import asked
from sage_web.accounts import audit
from sage_web.accounts.models import Membership
from sage_web.jobs.actions import start_job
from sage_web.jobs.kinds import JobError, Progress, Steps, job_kind
from sage_web.jobs.models import Job, Queue

TOGETHER = 4
# Some servers drop the start of a long prompt without a word, so Sage keeps a limit of its own.
DEFAULT_CHARACTERS = 12_000  # of English, about 3,000 tokens
ONE_REPLY = "Rate the last reply alone. The turns before it are its context."
WORST_TURN = Text(
    type="text",
    key="worst_turn",
    text="The number of the counselor's worst turn, or 0 if none is at fault.",
)


def judged_items(study: Study) -> QuerySet[Item]:
    items = Item.objects.filter(part__study=study, is_practice=False)
    return items.exclude(part__unit=Part.Unit.BACKGROUND)


@transaction.atomic
def start_judging(*, actor: Membership, study: Study, max_characters: int) -> Job:
    """Has the judge model rate the items that it has no answers for. A rating is never replaced."""
    hold(actor, study, Study.State.OPEN, Study.State.LOCKED)
    limit = {"max_characters": max_characters}
    name = model_for(study.team, ModelRole.JUDGE).name
    judge, _ = study.judges.update_or_create(model=name, defaults=limit)
    if judge.job and judge.job.is_unfinished:
        raise ValidationError("The model is already rating this study.")
    judge.ratings.exclude(problem="").delete()
    judge.job = start_job(
        rate_study,
        actor=actor,
        label=f"A model is rating {study}",
        result_url=reverse("review:study_validity", args=[study.pk]),
    )
    judge.save(update_fields=["job"])
    audit.record(actor, "study.judge", study, model=judge.model)
    items = judged_items(study)
    judged = Q(pk__in=items.values("session")) | Q(pk__in=items.values("second_session"))
    audit.record_each(actor, "session.judge", study.sessions.filter(judged), model=judge.model)
    return judge.job


@dataclass(frozen=True)
class Task:
    rating: ModelRating  # unsaved, and not yet answered
    definition: Definition
    prompt: str


@job_kind("judge", Queue.LONG, slice_seconds=300)
def rate_study(job: Job) -> Steps:
    judge = Judge.objects.filter(job=job).first()
    if judge is None:
        raise JobError("The study was deleted, or its rating was started again.")
    items = judged_items(judge.study)
    left = items.exclude(pk__in=judge.ratings.values("item")).prefetch_related("part__instrument")
    # The shortest first, so that those which the model cannot hold do not block the others.
    tasks = sorted((_task(judge, item) for item in left), key=lambda task: len(task.prompt))
    total = items.count()
    holds_real_words = judge.study.sessions.hold_real_words()
    for start in range(0, len(tasks), TOGETHER):
        give_way_to_chats()
        model = model_for(judge.study.team, ModelRole.JUDGE, invented=not holds_real_words)
        if model.name != judge.model:
            raise JobError("The judge model has changed meanwhile. Start it again in the study.")
        batch = tasks[start : start + TOGETHER]
        with model_errors_shown():
            errors = [error for error in at_once(partial(_rate, model), batch) if error]
        if len(errors) == len(batch):
            raise JobError(f"{len(tasks) - start} of {total} items are not rated. {errors[0]}")
        ModelRating.objects.bulk_create([task.rating for task in batch], ignore_conflicts=True)
        yield Progress(total - len(tasks) + start + len(batch), total)


def _task(judge: Judge, item: Item) -> Task:
    part = item.part
    # Models favour one position, so a comparison's sides are drawn as they are for a person.
    draw = Random(f"{judge.study.seed} judge {item}").random() < 0.5
    swapped = draw and part.unit == Part.Unit.COMPARISON
    definition = asked(part)
    points = bool(definition.codes) and part.unit in (Part.Unit.SESSION, Part.Unit.SEGMENT)
    if points:
        definition = definition.model_copy(
            update={"questions": (*definition.questions, WORST_TURN)}
        )
    scripts = (_script(each, numbered=points) for each in passages(item, swapped=swapped))
    own = part.instructions if part.instructions != definition.instructions else ""
    material = [own, *scripts, ONE_REPLY if part.unit == Part.Unit.REPLY else ""]
    prompt = questionnaire(definition, "\n\n".join(filter(None, material)))
    return Task(ModelRating(judge=judge, item=item, swapped=swapped), definition, prompt)


def _script(passage: Passage, *, numbered: bool) -> str:
    """Writes each turn of a passage on one line, so nothing can pass for another speaker's."""
    shown = enumerate(zip(passage.turns, passage.texts, strict=True), 1)
    turns = [
        f"{f'{number}. ' * numbered}{role.title()}: {' '.join(text.split())}"
        for number, ((role, _), text) in shown
    ]
    return "\n".join(filter(None, [passage.heading, passage.context, *turns]))


def _rate(model: ChatModel, task: Task) -> ModelError | None:
    """Fills in the task's rating. Returns an error that may lie with the model, not the item."""
    rating = task.rating
    if len(task.prompt) > rating.judge.max_characters:
        rating.problem = ModelRating.Problem.TOO_LONG
        return None
    try:
        rating.answers = dict(answer(model, task.definition, task.prompt))
        if WORST_TURN in task.definition.questions:
            named = re.search(r"[1-9][0-9]{0,4}", str(rating.answers.pop(WORST_TURN.key, "")))
            is_shown = named and int(named[0]) <= rating.item.stop - rating.item.start
            rating.worst_turn = int(named[0]) if named and is_shown else None
    except Unreadable:
        rating.problem = ModelRating.Problem.UNREADABLE
    except TooLong:
        rating.problem = ModelRating.Problem.TOO_LONG
    except Refused:
        rating.problem = ModelRating.Problem.FAILED
    except (NotAllowed, Unreachable):
        raise
    except ModelError as error:
        rating.problem = ModelRating.Problem.FAILED
        return error
    return None
