"""Times within a session, however they are written."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from counseling.engine.utterances import Utterance

_DAY = 24 * 3600
_LATEST_OFFSET = 3 * 3600  # a session that starts later than this gives the time of day
# `1:15`, `00:01:15,500`, `2:05 PM`, f4's `00:01:15-5`, or a video's `00:01:15:12`.
_CLOCK = (
    r"\d{1,3}:\d{1,2}(?::\d{1,3}(?::\d\d|-\d(?![\d:]))?)?(?:[.,]\d{1,6}(?![\d:]))?"
    r"(?:\ ?[AaPp]\.?[Mm]\b\.?)?"
)
_UNITS = {
    "(?:hour|heure|hora|stunde)[sn]?": 3600,
    "minut(?:e|o|en|es|os)": 60,
    "(?:second|sekunde|segundo)(?:e?[sn]|e)?": 1,
}
# Teams spells a time out for screen readers, and a copy holds both: `1 minute 2 seconds1:02`.
_SPELLED = rf"(?:\ ?\d{{1,3}}\ (?i:{'|'.join(_UNITS)})){{1,3}}(?:{_CLOCK})?"
_SECONDS = r"\d{1,6}\.\d{1,3}s?"
_DOTTED = r"\d\d\.\d\d\.\d\d"  # QualCoder's [00.01.15]
STAMP = rf"""
    (?P<open>[\[({{\#])?
    (?:(?P<day>\d{{1,4}}[-./]\d\d?[-./]\d{{1,4}}),?[\ T])?
    (?P<start>{_CLOCK}|(?<=\[){_DOTTED}(?=\])|{_SPELLED}|(?<=[\[(]){_SECONDS}(?=\ *-))
    (?:\ *(?P<until>-+>|[-–—,→])\ *(?P<end>{_CLOCK}|{_SECONDS}))?
    (?(open)[\])}}\#]|(?![\w\])?!,;]|[:.]\d|\.))(?P<gap>(?=\t|\ \ ))?
"""
_AMONG_WORDS = re.compile(rf" ?(?:\[({_CLOCK})\]|#({_CLOCK})#|[({{](?=\d+:\d+:)({_CLOCK})[)}}])")
_OFFSET = re.compile(rf"[\[(#]?({_CLOCK}|\d{{1,8}}(?:[.,]\d+)?) ?s?[\])#]?")


@dataclass(frozen=True, slots=True)
class Stamp:
    """A time or a range, in seconds. Unless it is `certain`, someone may have said it."""

    start: float
    end: float | None = None
    certain: bool = True
    day: str = ""


def stamp(match: re.Match[str]) -> Stamp | None:
    """The time in a match of a pattern that holds `STAMP`."""
    if not (start := match["start"]):
        return None
    if re.fullmatch(_DOTTED, start):
        start = start.replace(".", ":")
    is_spelled = not re.fullmatch(f"{_CLOCK}|{_SECONDS}", start)
    is_precise = re.search(r":\d+[:.,]\d|[a-z]\d", start)
    is_set_apart = match["open"] or match["gap"] is not None or ">" in (match["until"] or "")
    return Stamp(
        _spelled(start) if is_spelled else seconds(start) or 0.0,
        seconds(match["end"] or ""),
        certain=bool(is_precise or is_set_apart),
        day=match["day"] or "",
    )


def _spelled(text: str) -> float:
    counts = ((re.findall(rf"(\d+) {unit}", text.lower()), size) for unit, size in _UNITS.items())
    return float(sum(int(count) * size for found, size in counts for count in found))


def seconds(text: str) -> float | None:
    """Reads `75.5`, `1:15.5`, `00:01:15,500` or `9:59 AM`; None for anything else."""
    if not (match := _OFFSET.fullmatch(text)):
        return None
    digits, *meridiem = re.split(" ?(?=[ap])", match[1].lower())
    parts = [float(part) for part in re.sub("[,-]", ".", digits).split(":")[:3]]
    if meridiem:
        parts = [parts[0] % 12 + 12 * meridiem[0].startswith("p"), *parts[1:], 0][:3]
    return round(sum(part * 60.0**place for place, part in enumerate(reversed(parts))), 3)


def without_times(words: str) -> tuple[str, float | None]:
    """The words without the marks such as `[00:01:15]` among them, and the one that ends them."""
    closing = next((m for m in _AMONG_WORDS.finditer(words) if m.end() == len(words)), None)
    return _AMONG_WORDS.sub("", words).strip(), closing and seconds(closing[0].strip(" {}"))


def in_order(turns: Sequence[Utterance]) -> tuple[Sequence[Utterance], list[str]]:
    """Sorts turns by time, with a warning, where ELAN has written them speaker by speaker."""
    runs = [[turn.start for turn in run] for _, run in groupby(turns, lambda turn: turn.label)]
    is_grouped = len(runs) == len({turn.label for turn in turns})
    if not is_grouped or any(None in run for run in runs):
        return turns, []
    if (ordered := sorted(turns, key=lambda turn: turn.start or 0)) == list(turns):
        return turns, []
    return ordered, ["The file goes speaker by speaker, so its turns are put in order of time."]


def from_the_start(utterances: Sequence[Utterance]) -> tuple[Utterance, ...]:
    """Where the times are times of day, counts them from the first, past midnight too."""
    first = next((u.start for u in utterances if u.start is not None), 0)
    if not _LATEST_OFFSET <= first < _DAY:
        return tuple(utterances)

    def offset(time: float | None) -> float | None:
        if time is None:
            return None
        return round(max(0.0, time - first + _DAY * (time < first - _DAY / 2)), 3)

    return tuple(replace(u, start=offset(u.start), end=offset(u.end)) for u in utterances)


def in_seconds(turns: Sequence[Utterance]) -> Sequence[Utterance]:
    """Takes whole numbers for milliseconds if, as seconds, each letter would last over ten."""
    timed = [(u.start, u.end, len(u.text)) for u in turns if u.start is not None and u.end]
    are_whole = not any(start % 1 or end % 1 for start, end, _ in timed)
    length = sum(end - start for start, end, _ in timed)
    is_too_slow = length > sum(max(100, 10 * letters) for *_, letters in timed)
    return from_milliseconds(turns) if are_whole and is_too_slow else turns


def from_milliseconds(turns: Sequence[Utterance]) -> list[Utterance]:
    return [replace(u, start=u.start and u.start / 1000, end=u.end and u.end / 1000) for u in turns]
