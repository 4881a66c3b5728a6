"""Gathers the lines of a text, a Word document or captions into turns."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, zip_longest

from counseling.engine.dialogue import Dialogue, Omission
from counseling.engine.utterances import Utterance
from review.transcripts import grammar, heading, layout, limits, times
from review.transcripts.asides import Asides
from review.transcripts.grammar import Form, Line, Reading
from review.transcripts.joining import join_by_speaker
from review.transcripts.layout import Layout
from review.transcripts.speakers import looks_like_a_name
from review.transcripts.times import Stamp
from review.transcripts.words import ends_a_sentence

# How subtitles say that someone else speaks, without saying who.
_NEW_VOICE = re.compile(r"^(?:[-–—‐](?![-\d])|>>) *")


def read_text(numbered: Sequence[tuple[int, str]]) -> Dialogue:
    limits.check_lines(sum(bool(text.strip()) for _, text in numbered))
    notices = {(number, text) for number, text in numbered if heading.is_notice(text)}
    lines = grammar.parse((n, "" if (n, text) in notices else text) for n, text in numbered)
    left_out = (Omission("A program’s notice", text, number) for number, text in sorted(notices))
    return read(lines).noting(left_out=left_out)


def read(lines: Sequence[Line]) -> Dialogue:
    talk = _Talk(lines, layout.find(lines))
    top = talk.heading_length()
    for line, below in zip_longest(lines[top:], lines[top + 1 :]):
        talk.take(line, below)
    day = next((line.stamp.day for line in lines[top:] if line.stamp), "")
    return heading.above(talk.transcript(), lines[:top], day=day)


@dataclass
class _Piece:
    """A turn, or in captions a part of one. `follows` is set if the file just names nobody."""

    label: str
    stamp: Stamp | None
    follows: bool = False
    words: list[str] = field(default_factory=list)


class _Talk:
    """Takes the lines one by one. Each starts a turn, gives a time, or continues the turn above."""

    def __init__(self, lines: Sequence[Line], layout: Layout) -> None:
        self.lines, self.layout = lines, layout
        self.pieces: list[_Piece] = []
        self.warnings: list[str] = []
        self.left_out: list[Omission] = []
        self.time: Stamp | None = None  # the last one given, until a turn uses it up
        self.is_after_time = False
        stamps = [line.stamp for line in lines if line.stamp]
        self.is_captions = 2 * sum(stamp.end is not None for stamp in stamps) > len(stamps)
        self.most_lines_are_timed = 2 * len(stamps) > len(lines)
        timed = (line if line.stamp else layout.reading(line) for line in lines)
        self.has_several_times = sum(bool(each and each.stamp) for each in timed) > 1
        self.has_paragraphs = sum(line.starts_paragraph for line in lines) > 1
        self.times_start_turns = self.is_captions or self._most_turns_are_timed()

    def _most_turns_are_timed(self) -> bool:
        """Whether most turns have a time. If not, a lone time only marks the passing minutes."""
        if not self.layout.speakers:
            return any(self._is_a_time(line, None) for line in self.lines)
        timed = [
            bool(reading.stamp) or (index > 0 and self.lines[index - 1].is_time)
            for index, line in enumerate(self.lines)
            if (reading := self.layout.reading(line))
        ]
        return 2 * sum(timed) > len(timed)

    def heading_length(self) -> int:
        if not (self.layout.speakers or self.times_start_turns):
            return 0
        length = heading.length(self.lines, self.layout)
        for index, line in enumerate(self.lines[:length]):
            is_last = index == length - 1
            if self._is_a_time(line, None) and (
                self.times_start_turns or (is_last and line.is_time)
            ):
                return index
        return length

    @property
    def _waiting(self) -> _Piece | None:
        """The turn whose label has been read, and none of its words."""
        return self.pieces[-1] if self.pieces and not self.pieces[-1].words else None

    def take(self, line: Line, below: Line | None) -> None:
        reading = self.layout.reading(line)
        if reading and not self._is_first_words(reading):
            self._start(line, reading)
        elif line.stamp and self._is_a_time(line, below):
            self._set_time(line.stamp)
            self._add(line, line.words)
        elif self._is_avatar(line, below):
            self.left_out.append(Omission("A speaker’s initials", line.text, line.number))
        else:
            self._add(line, line.text)

    def _is_first_words(self, reading: Reading) -> bool:
        """Whether a line is a turn's first words, as `Client: me` is below `Ben  0:09`."""
        waiting = self._waiting
        return bool(
            waiting
            and not self.is_after_time
            and waiting.label.casefold() != reading.label.casefold()
            and reading.form not in {self.layout.form, Form.VOICE, Form.ALONE}
            and self.layout.form is not Form.COLON
        )

    def _start(self, line: Line, reading: Reading) -> None:
        waiting = self._waiting
        if waiting and waiting.label.casefold() == reading.label.casefold():
            self.time = self.time or waiting.stamp
            self.pieces.pop()
        self._open("" if reading.label.endswith("?") else reading.label, reading.stamp)
        self.pieces[-1].words += filter(None, [reading.words])
        if reading.form is Form.COLON and not self.layout.is_established(reading.label):
            self.warnings.append(
                f"line {line.number}: “{reading.label}” is read as a speaker, who speaks only here."
            )
        elif reading.form is Form.SLIP:
            self.warnings.append(
                f"line {line.number}: “{reading.label}” is read as a speaker, without a colon."
            )

    def _open(self, label: str, stamp: Stamp | None = None) -> None:
        self.pieces.append(_Piece(label, stamp or self.time))
        self.is_after_time = False
        if stamp or (self.time and self.time.end is None):
            self.time = None

    def _is_a_time(self, line: Line, below: Line | None) -> bool:
        """Whether a line is a time. `10:30` may also be an answer, or start a wrapped line."""
        if not line.stamp or line.stamp.certain:
            return bool(line.stamp)
        if line.words:
            return self.most_lines_are_timed
        label = below and self.layout.reading(below)
        if waiting := self._waiting:
            return not waiting.stamp and bool(below) and not label
        if ":" not in line.text or self.is_after_time or (label and label.stamp):
            return False
        if not self.layout.speakers:
            return True
        is_placed = line.starts_paragraph or (bool(label) and line.starts_sentence)
        return is_placed and self.has_several_times

    def _set_time(self, stamp: Stamp) -> None:
        if (waiting := self._waiting) and not waiting.stamp:
            waiting.stamp = stamp
        else:
            self.time, self.is_after_time = stamp, True

    def _is_avatar(self, line: Line, below: Line | None) -> bool:
        """Whether a line is the initials that a copy of Teams' pane has above a speaker's name."""
        reading = below and self.layout.reading(below)
        if not (reading and reading.form is Form.ALONE and line.text.isupper()) or self._waiting:
            return False
        initials = {word[0].upper() for word in reading.label.split()}
        return len(line.text) <= 3 and initials.issuperset(line.text)

    def _add(self, line: Line, words: str) -> None:
        if not words:
            return
        is_bare = not (self.layout.speakers or self.times_start_turns)
        if (self.is_captions or not self.layout.speakers) and (dash := _NEW_VOICE.match(words)):
            self._open("")
            words = words[dash.end() :]
        elif line.is_apart:
            self._open("")
        elif (
            not self.pieces
            or (self.is_after_time and self.times_start_turns)
            or (is_bare and (line.starts_paragraph or not self.has_paragraphs))
        ):
            self._open("")
            self.pieces[-1].follows = True
        elif self.is_after_time:
            self.time, self.is_after_time = None, False
        self._warn_of_label(line)
        self.pieces[-1].words.append(words)

    def _warn_of_label(self, line: Line) -> None:
        piece = self.pieces[-1]
        for reading in line.readings:
            could_be = reading.form in {Form.COLON, self.layout.form} and reading.words
            if could_be and piece.label and piece.words and looks_like_a_name(reading.label):
                self.warnings.append(
                    f"line {line.number}: “{reading.label}” is not read as a speaker, so the line "
                    f"continues the turn of “{piece.label}”."
                )
                return

    def transcript(self) -> Dialogue:
        if self.is_captions and self.layout.form is not Form.VOICE:
            self._name_captions_as_the_one_above()
        asides = Asides(self.layout, is_captions=self.is_captions)
        turns = [turn for piece in self.pieces for turn in self._turns(piece, asides)]
        if self.is_captions:
            turns = list(join_by_speaker(t for t in turns if self._matters(t.label, t.text)))
        if turns and not any(turn.label or turn.start is not None for turn in turns):
            unit = "paragraph" if self.has_paragraphs else "line"
            self.warnings.append(f"No speaker is named, so each {unit} is a turn of its own.")
        timed, reordered = times.in_order(times.from_the_start(turns))
        warnings = self.warnings + reordered
        return Dialogue(turns=tuple(timed)).noting(warnings=warnings, left_out=self.left_out)

    def _matters(self, label: str, words: str) -> bool:
        """Whether to keep a label. One without words is, unless it is a known speaker's."""
        return bool(words.strip(" .,:")) or not self.layout.is_established(label)

    def _name_captions_as_the_one_above(self) -> None:
        """Gives unnamed captions to the speaker above, where the file is written as subtitles are.

        Subtitles name a speaker once, and their sentences run on from one caption to the next.
        Zoom names every caption, so there a caption without a name is nobody's.
        """
        pairs = [(one, two) for one, two in pairwise(self.pieces) if one.label and one.words]
        renamed = sum(one.label == two.label for one, two in pairs)
        run_on = sum(
            two.follows and two.words[0][0].islower() and not ends_a_sentence(one.words[-1])
            for one, two in pairs
        )
        if run_on <= renamed or not any(ends_a_sentence(w) for p in self.pieces for w in p.words):
            return
        count = 0
        for above, piece in pairwise(self.pieces):
            if piece.follows and above.label:
                piece.label, count = above.label, count + 1
        self.warnings.append(
            f"A speaker is named only on starting to speak, so the captions without a name "
            f"({count:,}) go to the speaker above."
        )

    def _turns(self, piece: _Piece, asides: Asides) -> Iterator[Utterance]:
        """The piece, cut wherever someone else speaks within its words."""
        words, closing = times.without_times(" ".join(piece.words))
        parts = asides.cut(piece.label, words)
        said = [(label, text) for label, text in parts if self._matters(label, text)] or [parts[-1]]
        begins, ends = (piece.stamp.start, piece.stamp.end) if piece.stamp else (None, None)
        for number, (label, text) in enumerate(said, start=1):
            yield Utterance(
                None,
                " ".join(text.split()) if self.is_captions else text.strip(),
                label=label.strip(),
                start=begins if number == 1 or self.is_captions else None,
                end=ends or (closing if number == len(said) else None),
            )
