"""What stands around the talk: a title and fields above it, and programs' notices anywhere."""

import re
from collections.abc import Sequence
from dataclasses import replace

from counseling.engine.dialogue import Dialogue, Omission
from review.transcripts import dates
from review.transcripts.grammar import Form, Line, Reading
from review.transcripts.layout import Layout, is_field
from review.transcripts.speakers import looks_like_a_name
from review.transcripts.words import ends_a_sentence

_NOTICE = re.compile(
    r"""
    [\#*_\ \[(]{0,8}(?:
        (?-i:[^a-z:][^:]{0,79})\ (?:started|stopped)\ transcription
        | AI-generated\ content\ may\ be\ incorrect
        | (?:Transcription|Meeting)\ ended\ after\ [\d:]+\W{0,4}
        | This\ editable\ transcript\ was\ computer.generated\b.{0,150}
        | People\ can\ also\ change\ the\ text\ after\ it\ was\ created
        | Transcribed\ (?:by|with)\ (?:https?://\S+|\S+\.(?:ai|com)\b.{0,60}|noScribe.{0,200})
        | End\ of\ (?:transcript|recording|audio)
        | (?:whisper|ggml|output)_\w+:.*
        | ```\w*
    )[.*_\])\ ]{0,8}
    """,
    re.IGNORECASE | re.VERBOSE,
)
_FIELD_FORMS = {Form.COLON, Form.DASH}
_INITIALS = re.compile(r"[ .][A-Z]\.$")
_BIRTH = re.compile(r"[ ,(]{1,4}(?:DOB|D\.O\.B)\b.*")
_LONGEST_FIELD = 3  # words, unless they are a name


def is_notice(text: str) -> bool:
    return bool(_NOTICE.fullmatch(text.strip()))


def length(lines: Sequence[Line], layout: Layout) -> int:
    """How many lines stand above the first turn, among them fields such as `Client: Jo Bloggs`."""
    readings = (_label(line, layout) for line in lines)
    first = next((n for n, reading in enumerate(readings) if reading), len(lines))
    speech = (n for n in range(first, len(lines)) if _is_speech(lines[n], layout))
    if (end := next(speech, None)) is None:
        return first
    # A greeting, as in `Therapist: Hello`, looks like a name too.
    while end > first and _may_be_a_greeting(lines[end - 1], layout):
        end -= 1
    has_fields = any(
        reading.form in _FIELD_FORMS and is_field(reading.label)
        for line in lines[:end]
        for reading in line.readings
    )
    labelled = filter(None, (_label(line, layout) for line in lines[first:end]))
    has_speakers = any(layout.is_established(reading.label) for reading in labelled)
    return end if has_fields or (lines[end].starts_paragraph and not has_speakers) else first


def _label(line: Line, layout: Layout) -> Reading | None:
    """Reads a heading line's label. A title such as `Client Interview` has none."""
    reading = layout.reading(line)
    return reading if reading and reading.form is not Form.SLIP else None


def _is_speech(line: Line, layout: Layout) -> bool:
    if not (reading := _label(line, layout)):
        return False
    words = _BIRTH.sub("", reading.words)
    if reading.form not in _FIELD_FORMS or reading.stamp or not words:
        return True
    if ends_a_sentence(words) and not _INITIALS.search(words):
        return True
    if layout.is_established(reading.label):
        return len(reading.label) < 4 or not looks_like_a_name(words)
    return len(words.split()) > _LONGEST_FIELD and not looks_like_a_name(words)


def _may_be_a_greeting(line: Line, layout: Layout) -> bool:
    reading = layout.reading(line)
    return bool(reading and layout.is_established(reading.label) and reading.words.isalpha())


def above(transcript: Dialogue, lines: Sequence[Line], *, day: str = "") -> Dialogue:
    """The transcript with these lines as its context, and the date that they or `day` give."""
    context = "\n".join(line.text for line in lines)
    kept = [Omission("Kept as the session’s context", line.text, line.number) for line in lines]
    transcript = replace(transcript, context=context).noting(left_out=kept)
    try:
        return replace(transcript, date=dates.day_in(context) or (dates.day(day) if day else None))
    except ValueError as error:
        return transcript.noting(warnings=[f"{error}. The session has no date."])
