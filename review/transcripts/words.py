"""One spelling for text that looks the same, however it was typed or saved."""

import re
import unicodedata

# Terminal colours, control characters other than tab and newline, and stray byte-order marks.
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\ufeff]")
_LINE_END = re.compile(r"\r\n|[\r\x0b\x0c\x85\u2028\u2029]")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_SENTENCE_END = re.compile(r"[.?!…。？！؟][\"'”’»)\]*_ ]*$")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def normalize(text: str) -> str:
    text = _LINE_END.sub("\n", _INVISIBLE.sub("", text))
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").replace("\u202f", " ")


def tidy(text: str) -> str:
    return normalize(text).strip()


def keyword(text: str) -> str:
    """Reduces `Utterance_Text`, `utteranceText` and `Utterance text.` to `utterance text`."""
    spaced = _CAMEL_HUMP.sub(" ", unicodedata.normalize("NFKC", text))
    return " ".join(_WORD.findall(spaced.casefold()))


def ends_a_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text[-10:]))


def has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))
