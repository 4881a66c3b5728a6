"""Reads D4 records (Yao et al., 2022) as intake records."""

from pathlib import PurePath
from typing import Literal

from pydantic import BaseModel, Field

from counseling.engine.utterances import Speaker
from simulation.clients.files.documents import FileError, parse, shaped
from simulation.clients.intake import OLDEST, YOUNGEST, Intake, Line, Severity

SPEAKERS = {"doctor": Speaker.COUNSELOR, "patient": Speaker.CLIENT}


class _Message(BaseModel):
    speaker: Literal["doctor", "patient"]
    text: str


class _Risks(BaseModel):
    drisk: Severity | None = None
    srisk: Severity | None = None


class _Portrait(_Risks):
    age: int = Field(ge=YOUNGEST, le=OLDEST)
    gender: str = ""
    martial_status: str = ""  # so spelt
    occupation: str = ""
    symptoms: str = ""
    reason: str = ""


class _Assessment(_Risks):
    summary: str = ""


class _Record(BaseModel):
    portrait: _Portrait
    record: _Assessment = _Assessment()
    log: list[_Message] = []


def read_d4(data: bytes, name: str) -> list[Intake]:
    """Reads a D4 file: a list of records, or a list of such lists."""
    document = parse(data, name)
    groups = document if isinstance(document, list) else [document]
    records = [r for group in groups for r in (group if isinstance(group, list) else [group])]
    if not records:
        raise FileError(f"{name} holds no records.")
    return [
        _intake(shaped(_Record, record, f"{name}, record {n}"), f"{PurePath(name).stem[:80]}-{n}")
        for n, record in enumerate(records, 1)
    ]


def _intake(found: _Record, label: str) -> Intake:
    """Builds an intake. The clinician's record decides the risks; the portrait is the client's."""
    portrait, record = found.portrait, found.record
    lines = [Line(speaker=SPEAKERS[m.speaker], text=m.text) for m in found.log if m.text.strip()]
    return Intake(
        id=label,
        marital_status=portrait.martial_status,
        **portrait.model_dump(include={"age", "gender", "occupation", "symptoms", "reason"}),
        status=record.summary,
        depression_risk=portrait.drisk if record.drisk is None else record.drisk,
        suicide_risk=portrait.srisk if record.srisk is None else record.srisk,
        dialogue=tuple(lines),
        confidential=not lines,
    )
