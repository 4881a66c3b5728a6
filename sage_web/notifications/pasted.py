"""Finds the email addresses in a list that was pasted from a mail program, a sheet or a note."""

import re
import unicodedata
from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.core.validators import EmailValidator

MAX_LENGTH = 254
_WORD = re.compile(r"""[^\s,;:<>()\[\]{}"“”„«»|/\\、。]+""")
_MAIL_LINK_QUERY = re.compile(r"(?<=\w)\?\w+=[^\s>)]*")
_HOST_LIKE = re.compile(r"\w\.[a-z]{2,}$")
_HEADING = re.compile(r"\be-?mails?\b", re.IGNORECASE)
_validate = EmailValidator(allowlist=[])


@dataclass(frozen=True)
class Pasted:
    addresses: list[str]  # in lower case, each once
    faulty: list[str]  # words with an @ that are no address
    left_out: list[str]  # lines with no address, and words that may have lost their @


def read_addresses(text: str) -> Pasted:
    """Picks the addresses out of pasted text, and passes over the names beside them.

    >>> read_addresses("Lee, Ada <Ada@example.org>; bo@example.org.").addresses
    ['ada@example.org', 'bo@example.org']
    """
    addresses, faulty, left_out = [], [], []
    for number, line in enumerate(filter(str.strip, _plain(text).splitlines())):
        words = [word.strip("'`*•·–—-.!?") for word in _WORD.findall(line)]
        if "@" not in line:
            if any(words) and not (number == 0 and _HEADING.search(line)):
                left_out.append(" ".join(line.split()))
            continue
        for word in words:
            if _is_address(word):
                addresses.append(word.lower())
            elif "@" in word:
                faulty.append(word)
            elif _HOST_LIKE.search(word):
                left_out.append(word)
    return Pasted(list(dict.fromkeys(addresses)), faulty, left_out)


def _plain(text: str) -> str:
    """The text without wide letters, invisible marks, curled apostrophes or mailto links' tails."""
    text = unicodedata.normalize("NFKC", text).replace("’", "'").replace("‘", "'")
    text = "".join(character for character in text if unicodedata.category(character) != "Cf")
    return _MAIL_LINK_QUERY.sub("", text)


def _is_address(word: str) -> bool:
    try:
        _validate(word)
    except ValidationError:
        return False
    return len(word) <= MAX_LENGTH
