"""Who changed what in a line of a session note."""

import re
from dataclasses import dataclass
from datetime import datetime
from difflib import SequenceMatcher
from itertools import dropwhile, pairwise
from operator import not_

from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import get_text_list

from counseling.models import NoteLine
from sage_web.accounts.models import Membership


@dataclass(frozen=True)
class Step:
    author: Membership | None  # None for the automatic draft
    at: datetime | None
    html: SafeString  # the wording, with what this step took out and put in


def history_of(line: NoteLine) -> list[Step]:
    """A line's wordings, the newest first. Empty for a line that has had only one."""
    wordings = [(old.edited_by, old.edited_at, old.text) for old in line.earlier.all()]
    if not wordings:
        return []
    wordings.append((line.edited_by, line.edited_at, line.text))
    steps = [
        Step(author, at, _marked(before, text))
        for (*_, before), (author, at, text) in pairwise([wordings[0], *wordings])
    ]
    return steps[::-1]


def byline(line: NoteLine, *more: Membership) -> str:
    """Names everyone who has edited the line, since each one's words may still be in it."""
    editors = [*(old.edited_by for old in line.earlier.all()), line.edited_by, *more]
    if names := [str(editor) for editor in dict.fromkeys(editors) if editor]:
        added = ", and added to automatically" if None in dropwhile(not_, editors) else ""
        return f"Edited by {get_text_list(names, 'and')}{added}"
    return "Drafted automatically" if line.text else ""


def _marked(before: str, after: str) -> SafeString:
    old, new = (re.findall(r"\S+|\s+", text) for text in (before, after))
    pieces: list[str] = []
    for change, a, b, c, d in SequenceMatcher(str.isspace, old, new).get_opcodes():
        gone, added = escape("".join(old[a:b])), escape("".join(new[c:d]))
        if change == "equal":
            pieces.append(added)
        else:
            pieces += [gone and f"<del>{gone}</del>", added and f"<ins>{added}</ins>"]
    return mark_safe("".join(pieces))
