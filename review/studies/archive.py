"""A whole study as JSON Lines: its sessions in Sage's own format, then the lines shaped here."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import AwareDatetime, ConfigDict, Field, StrictInt, StrictStr

from counseling.engine.dialogue import Dialogue
from counseling.textfiles import decode
from review.analysis.excerpts import Position
from review.importing.export import session_lines
from review.instruments.numbering import renumbered
from review.instruments.schema import Definition
from review.models.corrections import RatedText
from review.models.studies import BY_FIELD, Assignment, Item, Part, Rater, Study
from review.transcripts import limits, lines, records
from review.transcripts.errors import TranscriptError
from sage_web.accounts.models import Membership

Small = Annotated[int, Field(ge=0, lt=2**15)]
Count = Annotated[int, Field(ge=0, lt=2**31)]
Title = Annotated[str, Field(max_length=200)]
Prose = Annotated[str, Field(max_length=20_000)]


class Line(records.Shape):
    model_config = ConfigDict(from_attributes=True)


class StudyLine(Line):
    type: Literal["study"] = "study"
    title: Title
    consent: Prose
    preset: str = Field(max_length=20)
    sampling: Study.Sampling
    sample_size: Count | None
    compare_by: Study.Factor | Annotated[str, Field(pattern=f"^{BY_FIELD}", max_length=110)]
    hide_sessions: bool
    seed: Count
    opened_at: AwareDatetime
    sessions_at_opening: Count | None = None
    # Lets the import notice a file that was cut short at the end of a line.
    item_lines: Count = 0


class RaterLine(Line):
    type: Literal["rater"] = "rater"
    number: Small
    state: Rater.State
    had_access: bool
    consented_at: AwareDatetime | None
    unblinded_at: AwareDatetime | None
    joined_later: bool = False
    # Earlier files name the newcomer who took over here, and not on each assignment.
    successor: Small | None = Field(None, exclude=True)


class PartLine(Line):
    type: Literal["part"] = "part"
    number: Small
    title: str = Field(max_length=100)
    instructions: Prose
    unit: Part.Unit
    raters_per_item: Small | None
    item_count: Count | None
    practice_count: Small
    excerpt_turns: Small
    excerpt_position: Position
    show_context: bool
    play_sound: bool = False
    items_drawn: Count = 0
    definition: Definition


class ExcerptRecord(Line):
    session: str
    start: Count
    stop: Count


class RatingRecord(Line):
    answers: dict[str, StrictInt | StrictStr | None]
    submitted_at: AwareDatetime


class AssignmentRecord(Line):
    rater: Small
    order: Count
    swapped: bool
    rating: RatingRecord | None
    taken_from: Small | None = None
    codes: list[str] = []
    flag: str = Field("", max_length=2000)
    seconds: Count | None = None


class AdjudicationRecord(Line):
    side: Literal[0, 1, 2]
    question: str = Field(max_length=40)
    value: StrictInt | StrictStr
    reason: Prose
    decided_at: AwareDatetime


class ItemLine(Line):
    type: Literal["item"] = "item"
    part: Small
    number: Count
    is_practice: bool
    excerpts: list[ExcerptRecord]
    assignments: list[AssignmentRecord]
    adjudications: list[AdjudicationRecord]


def study_jsonl(viewer: Membership, study: Study) -> str:
    """Writes a whole study, less annotations: they are no part of it, and name their authors."""
    present = list(session_lines(viewer, study.sessions.all(), annotations=False))
    kept, sessions = RatedText.objects.turns_in(study.pk), []
    for session, line in present:
        line["turns"] = kept.get(session.pk, line["turns"])
        record = {"type": "session", "id": str(session.pk), **line}
        sessions.append(json.dumps(record, ensure_ascii=False))
    parts, items = study.parts.select_related("instrument"), list(_item_lines(study))
    rest = [
        StudyLine.model_validate(study).model_copy(update={"item_lines": len(items)}),
        *map(RaterLine.model_validate, study.raters.all()),
        *(PartLine(**vars(part), definition=part.instrument.definition) for part in parts),
        *items,
    ]
    return "\n".join([*sessions, *(line.model_dump_json() for line in rest), ""])


def _item_lines(study: Study) -> Iterator[ItemLine]:
    numbers = dict(study.raters.values_list("pk", "number"))
    assignments = defaultdict(list)
    for duty in Assignment.objects.filter(rater__study=study).select_related("rating").iterator():
        rating = RatingRecord.model_validate(duty.rating) if duty.submissions else None
        record = AssignmentRecord(
            rater=numbers[duty.rater_id],
            order=duty.order,
            swapped=duty.swapped,
            rating=rating,
            codes=duty.codes,
            flag=duty.flag,
            seconds=duty.seconds,
            taken_from=numbers[duty.taken_from_id] if duty.taken_from_id else None,
        )
        assignments[duty.item_id].append(record)
    items = Item.objects.filter(part__study=study).order_by("part__number", "number")
    related = items.select_related("session", "second_session")
    for item in related.prefetch_related("part", "adjudications"):
        yield ItemLine(
            part=item.part.number,
            number=item.number,
            is_practice=item.is_practice,
            excerpts=[
                ExcerptRecord(session=str(e.session.pk), start=e.start, stop=e.stop)
                for e in item.excerpts
            ],
            assignments=sorted(assignments[item.pk], key=lambda record: record.rater),
            adjudications=[
                AdjudicationRecord.model_validate(row)
                for row in item.adjudications.all()
                if row.value is not None
            ],
        )


@dataclass(frozen=True)
class Archive:
    """A file's lines, each of the right shape. `items` is by line number."""

    studies: list[StudyLine] = field(default_factory=list)
    sessions: dict[str, Dialogue] = field(default_factory=dict)
    raters: dict[int, RaterLine] = field(default_factory=dict)
    parts: dict[int, PartLine] = field(default_factory=dict)
    items: dict[int | None, ItemLine] = field(default_factory=dict)


def read_archive(data: bytes) -> Archive:
    """Reads an exported study. Raises TranscriptError, which names the line."""
    limits.check_size(len(data))
    try:
        text = decode(data)
    except ValueError as error:
        raise TranscriptError("This is not a text file. Choose a study's JSONL export.") from error
    archive = Archive()
    for number, record in records.parse(text):
        try:
            match record:
                case {"type": "session", "id": str(key)}:
                    archive.sessions[key] = lines.read(record)
                case {"type": "study"}:
                    archive.studies.append(records.check(StudyLine, record))
                case {"type": "rater"}:
                    rater = records.check(RaterLine, record)
                    archive.raters[rater.number] = rater
                case {"type": "part"}:
                    part = records.check(PartLine, record)
                    archive.parts[part.number] = part
                case {"type": "item"}:
                    archive.items[number] = records.check(ItemLine, record)
                case _:
                    raise TranscriptError("This is not a line of a study's export.")
        except TranscriptError as error:
            raise TranscriptError(str(error), line=number) from None
    if len(archive.studies) != 1:
        raise TranscriptError(
            f"The file holds {len(archive.studies)} studies, and should hold one."
        )
    if len(archive.items) != (expected := archive.studies[0].item_lines):
        raise TranscriptError(
            f"The file holds {len(archive.items)} of the study's {expected} items."
        )
    _correct_scales(archive)
    return archive


def _correct_scales(archive: Archive) -> None:
    """Corrects a scale whose point "8" is stored as 9 to count as 8, answers and all."""
    for part in archive.parts.values():
        part.definition, changes = part.definition.renumbered()
        sided = part.unit == Part.Unit.COMPARISON
        for item in (item for item in archive.items.values() if item.part == part.number):
            for rating in (duty.rating for duty in item.assignments if duty.rating):
                rating.answers = renumbered(rating.answers, changes, sided=sided)
            for decision in item.adjudications:
                answer = {decision.question: decision.value}
                [decision.value] = renumbered(answer, changes, sided=False).values()
