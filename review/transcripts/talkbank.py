"""TalkBank's CHAT: `@` lines describe the file, `*` lines are turns and `%` lines analyse them."""

import re
from contextlib import suppress

from counseling.engine.dialogue import Dialogue, Omission
from counseling.engine.utterances import Utterance
from review.transcripts import dates

SIGNATURE = re.compile(r"^(?:@(?:UTF8|Begin)\s*$|\*[A-Z0-9]{1,7}:\t)", re.MULTILINE)
_TIER = re.compile(r"^[@*%].*(?:\n(?![@*%]).*)*|\A(?![@*%]).*(?:\n(?![@*%]).*)*", re.MULTILINE)
_TURN = re.compile(r"\*([^\s:]+) ?:(.*)")
# Milliseconds into the recording, between two control characters that are gone by now.
_BULLET = re.compile(r" ?[•·]?(?<!\w)(\d{1,9})_(\d{1,9})(?!\w)[•·]?")
_FRAME = {"", "@UTF8", "@Begin", "@End"}


def read(text: str) -> Dialogue:
    utterances, left_out, date = [], [], None
    line, counted = 1, 0
    for match in _TIER.finditer(text):
        line, counted = line + text.count("\n", counted, match.start()), match.start()
        tier = " ".join(match[0].split())
        if turn := _TURN.fullmatch(tier):
            times = [int(time) / 1000 for bullet in _BULLET.findall(tier) for time in bullet]
            start, end = (times[0], times[-1]) if times else (None, None)
            utterances.append(
                Utterance(None, _BULLET.sub("", turn[2]), label=turn[1], start=start, end=end)
            )
        elif tier not in _FRAME:
            what = "A dependent tier" if tier.startswith("%") else "A header"
            left_out.append(Omission(what, tier, line))
        if tier.startswith("@Date:"):
            with suppress(ValueError):  # It is listed as left out.
                date = date or dates.day(tier.removeprefix("@Date:").strip())
    return Dialogue(turns=tuple(utterances), date=date, left_out=tuple(left_out))
