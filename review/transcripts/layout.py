"""Which of a file's labels are speakers, judged from the way in which it writes most of them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from review.transcripts.grammar import Form, Line, Reading
from review.transcripts.speakers import is_generic, looks_like_a_name, role_of
from review.transcripts.words import ends_a_sentence, has_letters, keyword

# A label of nothing but these words heads a field or a note, or describes a sound.
_FIELDS = """
    date time duration session title location setting topic note notes homework goal goals agenda
    plan summary example situation automatic thought thoughts feeling feelings emotion behaviour
    behavior evidence step transcript participants attendees dob birth born name id age number
    diagnosis case audio file language recording recorded transcriber remember important tip
    reminder task exercise first second third one two three next today yesterday tomorrow
    monday tuesday wednesday thursday friday saturday sunday 日期 作业
"""
_SOUNDS = """
    chuckles sniffs laughs laughter laughing sighs sigh crying cries coughs pause long
    silence inaudible unintelligible crosstalk music applause noise blank
"""
# A label that holds one of these in lower case, or holds nothing else, is part of a sentence.
_SPEECH = """
    i we you he she it they my me and but so then the a of to at by on in about around until maybe
    is was are like that this what said says say thought think asked told wrote mean
    yes yeah no okay ok oh well right sure thanks hi hello hmm mhm um uh
"""
_NO_NAMES = frozenset((_FIELDS + _SOUNDS + _SPEECH).split())
_SAYING = re.compile(r"[?!\"“”。，？！说想是]|[一-鿿]{9}")
_PRONOUNS = {"Me", "You", "Them"}
_INITIAL = re.compile(r"\b[A-Z]\.$")
_NUMBERED = re.compile(r"\+?[\d *]{7,}|@\d+")  # a caller, or a voice in a Teams room
_ABOVE_THE_WORDS = {Form.VOICE, Form.STAMPED, Form.ALONE}


@dataclass(frozen=True)
class Layout:
    """A file's speakers. `form` is how it writes most of its labels, and None if it has none."""

    form: Form | None
    speakers: frozenset[str]  # in lower case
    uses: Counter[str]

    def reading(self, line: Line) -> Reading | None:
        """How the line starts a speaker's turn, if it does."""
        fitting = [reading for reading in line.readings if self._fits(reading, line)]
        return min(fitting, key=lambda reading: reading.form is not self.form, default=None)

    def _fits(self, reading: Reading, line: Line) -> bool:
        if reading.form is Form.VOICE:
            return True
        is_usual = reading.form in {self.form, Form.COLON}
        is_clear = line.starts_sentence and len(reading.label) > 1 and not reading.label.islower()
        is_lone_name = reading.form is Form.ALONE and self.form is Form.STAMPED
        return reading.label.casefold() in self.speakers and (is_usual or is_clear or is_lone_name)

    def is_established(self, label: str) -> bool:
        """Whether a label recurs, or can only be a speaker's, as `Client` and `Speaker 2` can."""
        return _is_established(label, self.uses)


def find(lines: Sequence[Line]) -> Layout:
    uses = Counter(
        label
        for line in lines
        for label in {r.label.casefold() for r in line.readings if r.form is not Form.SLIP}
    )
    labels = defaultdict(list)
    for reading in _plausible(lines, uses):
        labels[reading.form].append(reading.label)
    for loose in (Form.BRACKETS, Form.DASH):
        # Among names, `[shrugs]` is none.
        if len(set(names := [label for label in labels[loose] if not label.islower()])) > 1:
            labels[loose] = names
    times = sum(bool(line.stamp) for line in lines)
    usable = [form for form in Form if _is_convincing(form, labels[form], uses, times, len(lines))]
    form = max(usable, key=lambda form: (form is Form.VOICE, len(labels[form])), default=None)
    speakers = {label for found in labels.values() for label in found if role_of(label)}
    speakers.update(labels[form] if form else ())
    if form and form not in _ABOVE_THE_WORDS:
        speakers.update(labels[Form.COLON])
    return Layout(form, frozenset(map(str.casefold, speakers)), uses)


def is_field(label: str) -> bool:
    """True of `Homework`, `Client DOB` and `Date of birth`; false of `Sunday Adeyemi`."""
    words = [word for word in keyword(label).split() if not word.isdigit()]
    rest = [word for word in words if len(word) > 1 and not role_of(word)]
    return "".join(words) == "dob" or (bool(rest) and _NO_NAMES.issuperset(rest))


def _plausible(lines: Sequence[Line], uses: Counter[str]) -> Iterator[Reading]:
    worded = [line for line in lines if not line.is_time]
    labelled = sum(any(r.form is Form.COLON for r in line.readings) for line in worded)
    is_wrapped = 3 * labelled < 2 * len(worded)
    for index, line in enumerate(lines):
        below = lines[index + 1 : index + 3]
        for reading in line.readings:
            is_above_time = reading.form is Form.ALONE and any(b.is_time for b in below[:1])
            is_fresh = line.starts_sentence or not is_wrapped or is_above_time
            needs_words = reading.form in _ABOVE_THE_WORDS and not reading.words
            if reading.form is Form.VOICE or (
                _could_be_a_speaker(reading, uses, is_fresh=is_fresh)
                and (not needs_words or _has_words(reading, below, uses))
            ):
                yield reading


def _could_be_a_speaker(reading: Reading, uses: Counter[str], *, is_fresh: bool) -> bool:
    """Whether a label could be a speaker. `is_fresh` says that its line starts a sentence."""
    label, form = reading.label, reading.form
    is_a_sentence = ends_a_sentence(label) and not _INITIAL.search(label)
    if form is Form.SLIP or (form in _ABOVE_THE_WORDS and is_a_sentence):
        return False
    if role_of(label) or (is_generic(label) and has_letters(label)):
        return form is not Form.ALONE or not label.islower()
    recurs, is_short = uses[label.casefold()] > 1, len(label.split()) <= 2
    if label in _PRONOUNS or _is_no_name(label):
        return label in _PRONOUNS and recurs and form is Form.COLON
    if form is Form.ALONE:
        return looks_like_a_name(label) and (recurs or is_fresh)
    if form is Form.STAMPED and reading.stamp and reading.stamp.certain:
        return looks_like_a_name(label) or recurs or (is_short and not reading.words)
    if form is Form.STAMPED:
        return recurs or (is_fresh and looks_like_a_name(label))
    if looks_like_a_name(label) or (is_short and recurs):
        return True
    return form is Form.COLON and is_fresh and (is_short or recurs)


@lru_cache(maxsize=1024)
def _is_no_name(label: str) -> bool:
    spoken = set(re.sub(r"\(.*\)", "", label).split()) & set(_SPEECH.split())
    is_a_name = has_letters(label) or _NUMBERED.fullmatch(label)
    return not is_a_name or bool(spoken or _SAYING.search(label)) or is_field(label)


def _has_words(reading: Reading, below: Sequence[Line], uses: Counter[str]) -> bool:
    """Whether words follow a label that has none on its own line."""
    if below and below[0].is_time and not reading.stamp:
        below = below[1:]
    if not below or (below[0].stamp and (below[0].stamp.certain or below[0].words)):
        return False
    return not any(
        other.form is reading.form
        and _is_established(other.label, uses)
        and looks_like_a_name(other.label)
        and not (ends_a_sentence(other.label) or _is_no_name(other.label))
        for other in below[0].readings
    )


def _is_established(label: str, uses: Counter[str]) -> bool:
    return (
        uses[label.casefold()] > 1 or bool(role_of(label)) or is_generic(label) or len(label) == 1
    )


def _is_convincing(
    form: Form, labels: list[str], uses: Counter[str], times: int, lines: int
) -> bool:
    """Whether these labels are the file's way to name speakers, and no accident of its words."""
    if not labels or form is Form.VOICE:
        return bool(labels)
    if form is not Form.COLON and len(set(labels)) > max(3, len(labels) // 2):
        return False  # Captions in capitals look like names too, but they do not recur.
    established = {label.casefold() for label in labels if _is_established(label, uses)}
    if form in {Form.STAMPED, Form.COLON}:
        is_most = 2 * len(labels) > times if times else len(labels) > 1 or lines <= 3
        return bool(established) or is_most
    if any(role_of(label) or is_generic(label) for label in established):
        return True
    if times:
        return 2 * len(labels) > times
    is_regular = 2 * len(labels) >= lines and (bool(established) or form is not Form.ALONE)
    return len(established) > 1 or (is_regular and len(labels) > 1)
