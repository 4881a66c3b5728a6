"""The one grammar of a transcript's lines: an optional time, an optional label, then words.

A line alone cannot tell `Marisol: Hello` from `Homework: a diary`, so it is given every reading
that it could have, and `layout` chooses among them from the whole file.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

from review.transcripts import times
from review.transcripts.times import STAMP, Stamp
from review.transcripts.words import ends_a_sentence


class Form(Enum):
    """How a label is set off from the words, from the surest way to the least sure."""

    VOICE = auto()  # <v Ana>Hello
    STAMPED = auto()  # Ana  0:04, or 00:00:04 Ana, above the words
    COLON = auto()  # Ana: Hello
    BRACKETS = auto()  # [Ana] Hello
    DASH = auto()  # Ana - Hello, or with a tab
    ALONE = auto()  # Ana, above the words
    SLIP = auto()  # Ana; Hello


@dataclass(frozen=True, slots=True)
class Reading:
    """A line as it is if `label` is a speaker."""

    form: Form
    label: str
    words: str
    stamp: Stamp | None = None


@dataclass(frozen=True, slots=True)
class Line:
    """A line of a file. `stamp` is a time that begins it, and `words` are what follows."""

    number: int
    text: str
    words: str
    stamp: Stamp | None = None
    readings: tuple[Reading, ...] = ()
    starts_paragraph: bool = False
    starts_sentence: bool = False
    is_apart: bool = False  # the format says that it does not continue the turn above

    @property
    def is_time(self) -> bool:
        return bool(self.stamp) and not self.words


_NAME = r"(?P<label>[^\s:：](?:[^:：\t]{0,58}?[^\s:：])??)"
_WORDS = r"\s*(?P<words>.*)"
_TIME_BESIDE = rf"(?<![\w:\[(\#])(?:{STAMP})"
_COLON = r"(?:：|:(?!//|-?[()](?!\S)|(?<=\d:)\d))"  # not that of a link, a smiley or a time
_PATTERNS = [
    (Form.STAMPED, rf"{_NAME}[\ \t|•·,–-]{{0,20}}{_TIME_BESIDE}(?![:：])[\ \t–-]*{_WORDS}"),
    (Form.COLON, rf"\*?{_NAME}(?:[\ \t-]{{0,8}}{_TIME_BESIDE})?\ ?{_COLON}{_WORDS}"),
    (Form.BRACKETS, rf"(?:[\[{{]|\((?=[Ss]peaker)){_NAME}[\]}})](?![:：]){_WORDS}"),
    (Form.DASH, rf"{_NAME}(?:\ *\t|\ [-–—|]\ ){_WORDS}"),
    (Form.ALONE, rf"{_NAME}(?P<words>)"),
    (Form.SLIP, rf"(?P<label>\w{{2,30}}(?:\ \w{{1,30}})??)(?:\ ?[;>=]|[.-]?\ (?=[A-Z])){_WORDS}"),
]
_FORMS = {form: re.compile(pattern, re.VERBOSE) for form, pattern in _PATTERNS}
_LEADING_TIME = re.compile(rf"(?:{STAMP})(?:[\ \t]*[-–—|:](?!\S))?{_WORDS}", re.VERBOSE)
# A Markdown heading, a bullet, or the number of a line or a turn.
_ORNAMENT = re.compile(r"#{1,6} +|[-–—•>*] +|>> *|-(?=[^\W\d])|\d{1,4}[.)]?[ \t]{1,8}")
_BOLD = re.compile(r"^(\*\*|__)(.{1,100}?)\1")
# `[Ana]`, `<Ana>`, Zoom's chat, and a copy of ChatGPT's page.
_ENCLOSED = re.compile(r"\[([^\[\]]*)\]|<([^<>]*)>|From (.+?) [Tt]o .+|(You|ChatGPT) said")


def parse(numbered: Iterable[tuple[int, str]]) -> list[Line]:
    """The lines that are not blank."""
    lines: list[Line] = []
    after_blank = True
    for number, raw in numbered:
        if text := raw.strip():
            after_end = after_blank or lines[-1].is_time or _is_finished(lines[-1].text)
            lines.append(line(number, text, paragraph=after_blank, sentence=after_end))
        after_blank = not text
    return lines


def line(number: int, text: str, *, paragraph: bool = False, sentence: bool = True) -> Line:
    stamp, rest = _leading_time(_plain(text))
    if not stamp and (ornament := _ORNAMENT.match(text)):
        stamp, rest = _leading_time(_plain(text[ornament.end() :]))
    readings = tuple(_readings(_plain(rest), stamp))
    if stamp and stamp.day and not any(reading.form is Form.COLON for reading in readings):
        stamp, readings = None, ()  # A date with a time is part of a heading.
    words = rest if stamp else text
    return Line(number, text, words, stamp, readings, paragraph, sentence or bool(stamp))


def _is_finished(text: str) -> bool:
    return ends_a_sentence(text) or text.endswith(("#", "]", ")"))


def _plain(text: str) -> str:
    return _BOLD.sub(r"\2", text)


def _leading_time(text: str) -> tuple[Stamp | None, str]:
    match = _LEADING_TIME.fullmatch(text)
    return (times.stamp(match), match["words"]) if match else (None, text)


def _readings(text: str, before: Stamp | None) -> Iterator[Reading]:
    for form, pattern in _FORMS.items():
        if not (match := pattern.fullmatch(text)):
            continue
        if form is Form.SLIP and _FORMS[Form.COLON].fullmatch(text):
            continue  # `Client DOB: …` has a label of its own.
        label, words = match["label"], match["words"]
        beside = times.stamp(match) if "start" in pattern.groupindex else None
        if beside and text.startswith(("  ", "\t"), match.end("label")):
            beside = replace(beside, certain=True)
        if form is Form.STAMPED and words and not (beside and beside.certain):
            continue
        after, rest = _leading_time(words)
        if after and after.certain and not (before or beside):
            beside, words = after, rest
        if enclosed := _ENCLOSED.fullmatch(label):
            label = "".join(enclosed.groups("")).strip()
        is_stamped = form is Form.ALONE and before and before.end is None
        yield Reading(Form.STAMPED if is_stamped else form, label, words, before or beside)
