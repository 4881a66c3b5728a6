"""The built-in coder of skills. `python -m review.coders.skills` refits it on its examples."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path

from counseling.engine.scoring.languages import is_english
from counseling.engine.utterances import Note, Speaker, Utterance
from review.coders.coder import Coder, Guess, Reading, learn
from review.coders.features import encode

SKILLS = "counseling-skills"  # the instrument whose codes it gives
CLIENT_TALK = {"change": "Change talk", "sustain": "Sustain talk", "neutral": "Neutral talk"}
_WEIGHTS = Path(__file__).with_name("skills.npz")


def label_of(key: str) -> str:
    """The instrument's name for a code, such as "Open question" for `open_question`."""
    return CLIENT_TALK.get(key) or key.replace("_", " ").capitalize()


def can_read(turns: Sequence[Utterance]) -> bool:
    """Whether the session is in English. One short turn says little, so the whole decides."""
    english = sum(len(turn.text) for turn in turns if is_english(turn.text))
    return 2 * english > sum(len(turn.text) for turn in turns)


def guess_skills(session: Reading) -> dict[int, Guess]:
    """Guesses each turn's skill by the built-in coder, as a key such as `open_question`."""
    return _coder().guess(session) if can_read(session.turns) else {}


@cache
def _coder() -> Coder:
    return Coder.from_bytes(_WEIGHTS.read_bytes())


def examples(name: Callable[[str], str] = str) -> Iterator[Reading]:
    """Reads the examples: on each line a key, a colon and a turn. `name` gives the key's code."""
    for file in sorted(Path(__file__).with_name("examples").glob("*.txt")):
        turns = [
            Utterance(
                Speaker.CLIENT if key in CLIENT_TALK else Speaker.COUNSELOR,
                text,
                annotations=(Note("code", code_set=SKILLS, code=name(key)),),
            )
            for key, text in (line.split(": ", 1) for line in file.read_text("utf-8").splitlines())
        ]
        yield Reading(turns, encode(turns))


if __name__ == "__main__":
    _WEIGHTS.write_bytes(learn(list(examples()), SKILLS).to_bytes())
