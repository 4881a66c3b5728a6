"""For every reader: each word is in a turn or is listed, and no speaker is made up."""

import itertools
import random
import re
import string
from collections import Counter

import pytest

from review.transcripts.errors import TranscriptError
from review.transcripts.files import read
from review.transcripts.lines import to_line
from tests.review.transcripts import writers

MARKED = re.compile(r"(?i)zq[a-z]{3}")
CASTS = [("Therapist", "Client"), ("T", "P"), ("Ana", "Ben", "Marisol"), ("S00", "S01")]
TEXTS = [
    *(writers.typed, writers.stamped, writers.console, writers.vtt, writers.srt),
    *(writers.talkbank, writers.elan),
]
# What lands in a text by mistake, with {} for words.
MISHAPS = [
    *("{}", "{}:", "[{}]", "[{}] {}", "{}: {}", "- {}", "{}\t{}", "{} 0:07", "0:07 {}", "// {}"),
    *(
        "(00:00:09) {}",
        "//{}: {}",
        "NOTE {}",
        "<v {}>",
        "</v>{}",
        '"{}',
        "@{}",
        "**{}**",
        "1. {}",
        "",
    ),
]


class Words:
    """Words that each occur once, so that each can be followed into the result."""

    def __init__(self, seed):
        self.random, self.used = random.Random(seed), []
        self.fresh = (
            "zq" + "".join(w) for w in itertools.product(string.ascii_lowercase, repeat=3)
        )

    def __call__(self, most=4):
        self.used += (words := [next(self.fresh) for _ in range(self.random.randint(2, most))])
        return " ".join(words)

    def talk(self, *, unnamed):
        cast = self.random.choice(CASTS)
        more = self.random.choices([*cast, *[""] * unnamed], k=self.random.randint(0, 8))
        return [
            (who, self(9).capitalize() + self.random.choice(".?!"))
            for who in [*cast[:2] * 2, *more]
        ]


def marked(*texts):
    return [word.lower() for text in texts for word in MARKED.findall(text)]


def shown(transcript):
    """All that the preview shows of a session, and the command prints."""
    spoken = (text for u in transcript.turns for text in (u.label, u.text))
    listed = (*transcript.warnings, *map(str, transcript.left_out))
    fields = (str(each.fields) for each in (transcript, *transcript.turns))
    return set(marked(*spoken, *listed, *fields, transcript.title, transcript.context))


@pytest.mark.parametrize("write", writers.ALWAYS_NAME + writers.MAY_NOT_NAME)
def test_each_word_is_with_its_speaker_or_listed_and_no_speaker_is_made_up(write):
    for seed in range(25):
        words = Words(seed)
        talk = words.talk(unnamed=write in writers.MAY_NOT_NAME)
        name = "a.csv" if write is writers.delimited else "a"
        [transcript] = read(name, writers.as_bytes(write(talk, words)))

        assert shown(transcript) == set(words.used)
        expected = [(who or "unknown", word) for who, text in talk for word in marked(text)]
        spoken = {word for _, word in expected}
        assert expected == [
            (turn.get("label", turn["speaker"]), word)
            for turn in to_line(transcript)["turns"]
            for word in marked(turn["text"])
            if word in spoken
        ]


@pytest.mark.parametrize("write", TEXTS)
def test_a_text_with_stray_lines_loses_and_doubles_no_word(write):
    outcomes = Counter()
    for seed in range(120):
        words = Words(seed)
        lines = write(words.talk(unnamed=False), words).splitlines()
        for mishap in words.random.choices(MISHAPS, k=3):
            line = mishap.format(*(words(2).title() for _ in range(mishap.count("{}"))))
            lines.insert(words.random.randrange(len(lines) + 1), line)
        try:
            transcripts = read("a.txt", "\n".join(lines).encode())
        except TranscriptError as error:
            outcomes["refused", "line" in str(error)] += 1
            continue
        outcomes["read"] += 1
        assert set().union(*map(shown, transcripts)) == set(words.used), lines
        spoken = marked(*(u.text for transcript in transcripts for u in transcript.turns))
        assert len(spoken) == len(set(spoken))
    assert outcomes["read"] > 10
    assert not outcomes["refused", False]
