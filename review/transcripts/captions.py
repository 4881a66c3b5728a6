"""WebVTT and SRT: takes off what only captions have, and leaves the rest to `dialogue`."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from counseling.engine.dialogue import Dialogue, Omission
from review.transcripts import dialogue, grammar, heading, limits
from review.transcripts.errors import TranscriptError
from review.transcripts.grammar import Form, Line, Reading
from review.transcripts.speakers import looks_like_a_name
from review.transcripts.words import ends_a_sentence

TIMING = re.compile(r"^[ \t]*(\d[\d:.,]+ *--?> *\d[\d:.,]+)(?: +\w+:\S+)*[ \t]*$", re.MULTILINE)
_LINES_A_CUE = 3
_BROKEN_TIMING = re.compile(r"[\d:.,\s]*-->[\d:.,\s]*|\d\d:\d\d:\S* *-->.{0,14}")
_NOT_A_CUE = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)\b")
_CUE_ID = re.compile(r"\d+|[0-9a-f-]{36}\S*")
_VOICE = re.compile(r"<v(?:\.[^\s<>]+)?(?:[ \t]([^<>]*))?>|</v>")
_MARKUP = re.compile(r"</?(?:[biuc]|font|lang|ruby|rt)\b[^<>]*>|<\d[\d:.]*>|\{\\an\d\}", re.I)
_ENTITY = re.compile(r"&#?\w+;")


@dataclass
class _Cue:
    timing: Line | None  # None for words that stand outside any cue
    number: int
    lines: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join(self.lines)


def read(numbered: Sequence[tuple[int, str]]) -> Dialogue:
    limits.check_lines(sum(bool(text.strip()) for _, text in numbered) // _LINES_A_CUE)
    cues, left_out = _cues(numbered)
    warnings = [
        f"line {cue.number}: These words are in no caption, so their speaker may be unknown."
        for cue in cues[1:]
        if not cue.timing
    ]
    if repeats := _unroll(cues):
        warnings.append(f"The captions roll, so the words that {repeats:,} repeat are kept once.")
    lines = [line for cue in cues for line in _lines(cue, is_first=cue is cues[0])]
    return dialogue.read(lines).noting(warnings=warnings, left_out=left_out)


def _cues(numbered: Sequence[tuple[int, str]]) -> tuple[list[_Cue], list[Omission]]:
    """Gathers lines into cues. The first holds whatever stands above the first times."""
    cues, left_out = [_Cue(None, 1)], []
    filled = [(number, text.strip(), above) for number, text, above in _with_gaps(numbered)]
    in_comment = has_ids = False
    for (number, text, starts_block), (_, below, is_apart) in pairwise([*filled, (0, "", True)]):
        is_above_times, cue = bool(TIMING.match(below)), cues[-1]
        in_comment = bool(_NOT_A_CUE.match(text)) if starts_block else in_comment
        if timing := TIMING.match(text):
            cues.append(_Cue(_timing(number, timing[1]), number + 1))
            in_comment = False
        elif _BROKEN_TIMING.fullmatch(text):
            raise _no_times(number)
        elif (
            is_above_times
            and _CUE_ID.fullmatch(text)
            and (has_ids or not (is_apart and cue.timing))
        ):
            has_ids = True
        elif in_comment or heading.is_notice(text):
            if text not in {"WEBVTT", "NOTE"}:
                left_out.append(Omission("A comment in the captions", text, number))
        elif is_above_times and starts_block and not is_apart and filled[0][1].startswith("WEBVTT"):
            left_out.append(Omission("A caption’s name", text, number))
        elif words := _MARKUP.sub("", text).strip():
            if starts_block and cue.timing and cue.lines and not _is_lone_name(cue):
                cues.append(_Cue(None, number))
            cues[-1].lines.append(words)
    return cues, left_out


def _with_gaps(numbered: Sequence[tuple[int, str]]) -> Iterator[tuple[int, str, bool]]:
    """The lines with words, and whether an empty line is above. One of spaces ends no cue."""
    is_apart = True
    for number, text in numbered:
        if text.strip():
            yield number, text, is_apart
        is_apart = not text or (is_apart and not text.strip())


def _is_lone_name(cue: _Cue) -> bool:
    """Whether a cue holds only a name, as Word gives times, name and words a paragraph each."""
    return len(cue.lines) == 1 and looks_like_a_name(cue.text) and not ends_a_sentence(cue.text)


def _timing(number: int, text: str) -> Line:
    if not (line := grammar.line(number, text, paragraph=True)).is_time:
        raise _no_times(number)
    return line


def _no_times(number: int) -> TranscriptError:
    problem = "A caption needs its times here, such as 00:01:05.000 --> 00:01:09.500."
    return TranscriptError(problem, line=number)


def _unroll(cues: list[_Cue]) -> int:
    """Where most cues begin with the last lines of the one before, takes those off. Counts them."""
    shown = [cue for cue in cues if cue.timing and cue.lines]
    rests = [(cue, _unseen(above, cue)) for above, cue in pairwise(shown)]
    repeating = [(cue, rest) for cue, rest in rests if rest is not None]
    scrolls = sum(bool(rest) for _, rest in repeating)
    if 2 * len(repeating) <= len(rests) or (len(repeating) < 3 and not scrolls):
        return 0
    for cue, rest in repeating:
        cue.lines = rest.splitlines()
    return len(repeating)


def _unseen(above: _Cue, cue: _Cue) -> str | None:
    """What `cue` adds to the last lines of `above`; None if it does not begin with them."""
    for first in range(max(0, len(above.lines) - 4), len(above.lines)):
        seen = " ".join(above.lines[first:])
        if f"{' '.join(cue.lines)} ".startswith(f"{seen} "):
            return cue.text[len(seen) :].strip()
    return None


def _lines(cue: _Cue, *, is_first: bool) -> Iterator[Line]:
    """A cue's lines with their voices. `<v Name>` need not be closed; after `</v>` is nobody's."""
    if cue.timing:
        yield cue.timing
    first, *rest = _VOICE.split(cue.text)
    for place, (voice, markup) in enumerate(
        zip([None, *rest[::2]], [first, *rest[1::2]], strict=True)
    ):
        label, text = _plain(voice or ""), _plain(markup)
        if label:
            # noScribe writes the label again in the words.
            again = rf"^{re.escape(label)} ?(?:\[[\d:]+\])?(?::|(?<=[\d\]])$)"
            words = " ".join(re.sub(again, "", text).split())
            yield Line(cue.number, words, words, readings=(Reading(Form.VOICE, label, words),))
            continue
        lines = grammar.parse(enumerate(text.split("\n"), start=cue.number))
        if lines and (place or not (cue.timing or is_first)):
            lines[0] = replace(lines[0], is_apart=True)
        yield from lines


def _plain(markup: str) -> str:
    # html.unescape alone would also read the "&not" of "this&nothing else" as an entity.
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), markup).replace("\xa0", " ").strip()
