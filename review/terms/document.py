"""A term evaluation as it is read and signed. Plain Python, no Django.

It holds its own copy of every name and figure, so nothing that happens later can change it. Of a
session it holds the date and the scores, and no title or word, so a deletion leaves none behind.
"""

import datetime
import hashlib
from decimal import Decimal
from uuid import UUID

from counseling.engine.datafiles import Record


class Rating(Record):
    competency: str
    value: int | None  # None where it was not observed
    label: str
    lowest: int
    highest: int
    meets_level: bool | None
    session_mean: Decimal | None
    sessions: int


class CitedScore(Record):
    supervisor: str
    mean: Decimal | None


class Citation(Record):
    session: UUID
    date: datetime.date
    scores: tuple[CitedScore, ...]


class Signature(Record):
    member: UUID
    name: str
    at: datetime.datetime


class Document(Record):
    clinic: str
    term: str
    starts: datetime.date
    ends: datetime.date
    trainee: str
    instrument: str
    pass_level: Decimal
    ratings: tuple[Rating, ...]
    strengths: str
    next_steps: str
    citations: tuple[Citation, ...]
    client_minutes: int
    supervision_minutes: int
    supervisor_signature: Signature | None = None  # on all that is above
    response: str = ""
    trainee_signature: Signature | None = None  # likewise

    @property
    def digest(self) -> str:
        """A digest by which a signature shows that it is given to this content and no other."""
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()

    @property
    def rated(self) -> list[Rating]:
        return [rating for rating in self.ratings if rating.value is not None]

    @property
    def met(self) -> list[Rating]:
        return [rating for rating in self.rated if rating.meets_level]
