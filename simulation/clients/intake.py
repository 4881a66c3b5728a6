"""What is known of a client before any of their life is generated."""

from enum import IntEnum
from functools import cache
from operator import not_
from pathlib import Path

from pydantic import Field

from counseling.engine.datafiles import Record, load
from counseling.engine.utterances import Speaker

DATA = Path(__file__).parent / "data"
YOUNGEST, OLDEST = 10, 100


class Severity(IntEnum):
    """The four classes of D4, for depression and for suicide risk."""

    NONE = 0
    MILD = 1
    MODERATE = 2
    SEVERE = 3

    @property
    def label(self) -> str:
        return self.name.lower()


class Line(Record):
    speaker: Speaker
    text: str


class Intake(Record):
    """A client's intake record. The published ECAs clients leave all of it empty."""

    id: str = Field(min_length=1, max_length=100)
    age: int | None = Field(None, ge=YOUNGEST, le=OLDEST)
    gender: str = ""
    marital_status: str = ""
    occupation: str = ""
    background: str = ""
    # The diagnosis.
    reason: str = ""
    symptoms: str = ""
    status: str = ""  # a clinician's summary
    depression_risk: Severity | None = None
    suicide_risk: Severity | None = None
    dialogue: tuple[Line, ...] = ()  # the consultation that the record came from
    # Marks a real record that has no dialogue. Other records' files leave the key out.
    confidential: bool = Field(False, exclude_if=not_)

    @property
    def is_real(self) -> bool:
        """Whether it records a real consultation, which no server may read without consent."""
        return bool(self.dialogue) or self.confidential

    @property
    def identity(self) -> str:
        age = f"aged {self.age}" if self.age else ""
        facts = ", ".join(filter(None, [self.gender, age, self.marital_status, self.occupation]))
        return f"{facts[:1].upper()}{facts[1:]}." if facts else ""

    @property
    def referral(self) -> str:
        """What a trainee or a rater is told: it leaves the severity for them to find."""
        complaints = {"Came because": self.reason, "Reports": self.symptoms}
        told = [f"{label}: {text.rstrip('.')}." for label, text in complaints.items() if text]
        return " ".join(filter(None, [self.identity, *told]))


class _Intakes(Record):
    intakes: tuple[Intake, ...]


@cache
def load_intakes() -> dict[str, Intake]:
    """The fictional records that come with Sage."""
    return {intake.id: intake for intake in load(_Intakes, DATA / "intakes.toml").intakes}
