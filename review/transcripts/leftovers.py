"""The words in a JSON record that its reader put nowhere, whichever reader that was."""

import re
from collections.abc import Iterator

from counseling.engine.dialogue import Dialogue, Omission
from review.transcripts import placeholders
from review.transcripts.words import tidy

_WORD = re.compile(r"[぀-鿿]|[^\W\d_぀-鿿]+")  # Chinese and Japanese have no spaces
_TEXT_KEYS = re.compile(r"text|content|parts|transcript|word|comments?|notes?")


def find(
    record: object, transcript: Dialogue, line: int | None, *, has_copies: bool
) -> Iterator[Omission]:
    """Each text, with its path. A single word elsewhere is an id or a setting, and is not listed.

    With `has_copies` the record gives its talk several times, cut in other places, so a text is
    listed only if one of its words is nowhere in the transcript.
    """
    kept = {tidy(text) for text in placeholders.texts([transcript])}
    kept |= {line for text in kept for line in text.split("\n")}
    kept |= {
        n.coder for u in transcript.turns for note in u.annotations for n in (note, *note.replies)
    }
    kept |= {u.intention for u in transcript.turns} | {transcript.model, transcript.policy}
    known = set(_WORD.findall(" ".join(kept).casefold())) | {"speaker", "channel"}
    joined = "\n".join(kept)
    for path, key, raw in _strings(record, "", ""):
        if raw in kept or (text := tidy(raw)) in kept:
            continue
        words = _WORD.findall(text.casefold())
        is_prose = (
            " " in text or (len(words) > 1 and not text.isascii()) or _TEXT_KEYS.fullmatch(key)
        )
        is_known = known.issuperset(words) and (has_copies or text in joined)
        if words and is_prose and not is_known:
            yield Omission(f"At {path}", text, line)


def _strings(value: object, path: str, key: str) -> Iterator[tuple[str, str, str]]:
    if isinstance(value, str):
        yield path, key, value
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _strings(item, f"{path}[{index}]", key)
    elif isinstance(value, dict):
        for name, item in value.items():
            if name != "tokens":  # whisper.cpp's parts of words
                yield from _strings(item, f"{path}.{name}".lstrip("."), name)
