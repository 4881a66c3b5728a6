"""What a table's columns mean, judged from their names and their cells."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

from review.transcripts.speakers import role_of
from review.transcripts.times import seconds
from review.transcripts.words import has_letters, keyword

_ID = "(?: ?(?:id|no|nr|num|number|index|idx))"
_UNIT = "(?: ?time)?(?: (?:s|sec|seconds|ms|msec|ss msec|hh mm ss ms))?"
# In order of preference: a column takes the first meaning that it fits, and `text` comes first.
_NAMES = {
    "text": (
        "(?:utterance|turn|message|transcript|segment) ?(?:text|content)|text|utterance",
        "content|message|speech|statement|sentence|said|what was said|words|utt|内容|文本|话语",
        "transcription|transcript|dialogue|dialog|response|quote|body|line",
        "value|annotation",
    ),
    "speaker": (
        "(?:speaker |participant )?role|interlocutor|角色",
        "speaker(?: ?(?:name|label|type|id))?|who|spk|说话人|发言人",
        "author|sender|from|participant|person|actor|name|tier",
    ),
    "session": (
        f"(?:transcript|session|conversation|conv|convo|dialog|dialogue|interview|chat){_ID}?",
        f"(?:encounter|call|recording|meeting|visit|video|file|thread|dyad){_ID}?|file ?name|会话",
    ),
    "title": ("(?:(?:session|video|transcript|conversation) )?title|session name",),
    "case_label": (
        f"case(?: label|{_ID})?|(?:client|patient){_ID}",
        f"(?:participant|subject){_ID}",
    ),
    "date": ("(?:(?:session|visit|interview|appointment) )?date(?: of (?:session|visit))?|日期",),
    "context": ("context|topic|situation",),
    "position": (f"(?:utterance|utt|turn|line|message){_ID}|turn|position|sequence|order",),
    "start": (f"(?:start|begin){_UNIT}|time ?stamp|time|date ?time|onset|时间",),
    "end": (f"(?:end|stop){_UNIT}|offset",),
    "coder": (f"(?:annotator|coder|rater)(?: name|{_ID})?",),
}
MEANINGS = tuple(_NAMES)
_CASE = re.compile("(?:client|patient|participant|subject)(?: code| name| ref)?|pid")
_CODE = re.compile(
    r"\b(?:codes?|labels?|behaviou?rs?|talk type|strategy|intention|intent|act|tag|category)\b"
)


@dataclass(frozen=True, slots=True)
class Columns:
    """The column that holds each thing, by its name in the header; empty where none does."""

    text: str = ""
    speaker: str = ""
    session: str = ""
    title: str = ""
    case_label: str = ""
    date: str = ""
    context: str = ""
    position: str = ""
    start: str = ""
    end: str = ""
    coder: str = ""
    codes: tuple[str, ...] = ()


def guess(header: Sequence[str], sample: Sequence[Sequence[str]] = ()) -> Columns:
    """The columns' meanings, from their names and from what the first rows hold."""
    free = {name: keyword(name[:200]) for name in header}
    cells = {name: [row[index] for row in sample] for index, name in enumerate(header)}
    found: dict[str, str] = {}
    for meaning, patterns in _NAMES.items():
        fits = [name for p in patterns for name, words in free.items() if re.fullmatch(p, words)]
        if meaning == "speaker":
            fits = _speaker_columns(fits, {name: cells[name] for name in free})
        if meaning == "session" and "coder" not in map(_meaning, free.values()):
            # A plain "id" numbers the sessions if it repeats, and otherwise the rows.
            fits += [n for n in free if free[n] == "id" and len(set(cells[n])) < len(sample)]
        if meaning == "case_label":
            fits += [n for n in free if _CASE.fullmatch(free[n]) or _has_client_ids(cells[n])]
        if meaning in {"session", "case_label"} and "speaker" in found:
            fits = [name for name in fits if not _numbers_people(name, cells, found["speaker"])]
        if fits:
            found[meaning] = fits[0]
            del free[fits[0]]
    return Columns(**found, codes=tuple(name for name in free if _CODE.search(free[name])))


def _speaker_columns(named: list[str], cells: Mapping[str, list[str]]) -> list[str]:
    """The columns full of roles, whatever their names. Ids such as P001 are no roles."""
    with_roles = [
        name
        for name, column in cells.items()
        if _has_roles(column)
        and (name in named or not _meaning(keyword(name[:200])))
        and (name in named or not named or not any(map(str.isdigit, "".join(column))))
    ]
    return sorted(with_roles, key=lambda name: name not in named) + named


def _has_roles(column: Sequence[str]) -> bool:
    return 2 * sum(bool(role_of(cell[:60])) for cell in column) > len(column)


def _has_client_ids(column: Sequence[str]) -> bool:
    return bool(column) and all(role_of(c[:60]) == "client" and c[-1].isdigit() for c in column)


def _numbers_people(name: str, cells: Mapping[str, list[str]], speaker: str) -> bool:
    """Whether each id is one speaker's, as with P001 and T01, and so cannot be a session's."""
    pairs = {pair for pair in zip(cells[name], cells[speaker], strict=True) if pair[0]}
    ids, speakers = {one for one, _ in pairs}, {who for _, who in pairs}
    return _meaning(keyword(name)) != "session" and len(ids) == len(pairs) and len(speakers) > 1


def guess_unnamed(header: Sequence[str], sample: Sequence[Sequence[str]]) -> Columns:
    """The meanings of columns without a header, such as ELAN's: tier, participant, times, words."""
    cells = {name: [row[index] for row in sample] for index, name in enumerate(header)}
    worded = [name for name in header if any(map(has_letters, cells[name]))]
    labels = [name for name in worded if _has_roles(cells[name])]
    text = max(
        (name for name in worded if name not in labels),
        key=lambda name: (len(set(cells[name])), sum(cell.count(" ") for cell in cells[name])),
        default="",
    )
    names = [name for name in worded if text and header.index(name) < header.index(text)]
    labels += [n for n in reversed(names) if len(set(cells[n])) == len(set(cells[names[0]]))]
    timed = {name: [seconds(cell) for cell in cells[name]] for name in header}
    clocks = [name for name in header if None not in timed[name] and name not in worded]
    ranges = (
        (start, end)
        for start, end in combinations(clocks[:12], 2)
        if _shape(cells[start][0]) == _shape(cells[end][0])
        and all((one or 0) < (two or 0) for one, two in zip(timed[start], timed[end], strict=True))
    )
    start, end = next(ranges, (next((n for n in clocks if ":" in cells[n][0]), ""), ""))
    return Columns(text=text, speaker=next(iter(labels), ""), start=start, end=end)


def _shape(time: str) -> str:
    return re.sub(r"\d", "", time)


@lru_cache(maxsize=1024)
def _meaning(words: str) -> str:
    fitting = (m for m, group in _NAMES.items() if any(re.fullmatch(p, words) for p in group))
    return next(fitting, "")


def familiarity(cells: Sequence[str]) -> int:
    """How many of these cells are names that a header would have."""
    return sum(bool(_meaning(keyword(cell[:60]))) for cell in cells)
