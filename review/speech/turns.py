"""Gives phrases their speakers, and joins them into turns."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from counseling.engine.utterances import Utterance, Word
from review.speech.heard import Phrase, Said, ends_sentence
from review.speech.voices import sort_voices

DOUBTFUL = 0.5  # Whisper's probability for a word
SILENCE = 4.0  # seconds; a longer one ends a turn, so that it is not counted as talk
BREATH = 0.7  # seconds; a longer pause lets another track's words come between
LONG_TURN = 400  # words, after which a full stop ends a turn

Voice = tuple[int, int]  # a track, and a voice in it


def turns(tracks: Sequence[Sequence[Phrase]], speakers: int) -> tuple[Utterance, ...]:
    """Sorts speech into turns. Each track has a speaker, and any more are on the busiest one."""
    busiest = max(range(len(tracks)), key=lambda index: len(tracks[index]))
    runs: list[tuple[Voice, list[Said]]] = []
    for index, phrases in enumerate(tracks):
        count = max(speakers - len(tracks), 0) + 1 if index == busiest else 1
        for voice, words in _runs(phrases, sort_voices(phrases, count).tolist()):
            runs.append(((index if speakers > 1 else 0, voice), words))
    joined: list[tuple[Voice, list[Said]]] = []
    for who, words in sorted(runs, key=lambda run: run[1][0].start):
        if joined and joined[-1][0] == who and _goes_on(joined[-1][1], words[0]):
            joined[-1][1].extend(words)
        else:
            joined.append((who, words))
    order = list(dict.fromkeys(who for who, _ in joined))
    return tuple(_utterance(words, f"Speaker {order.index(who) + 1}") for who, words in joined)


def _runs(phrases: Sequence[Phrase], voices: list[int]) -> Iterator[tuple[int, list[Said]]]:
    """A voice's words up to a full stop or a pause, which overlapping speech does not break up."""
    words = list(phrases[0].words)
    for (voice, _), (following, phrase) in pairwise(zip(voices, phrases, strict=True)):
        pause = phrase.span.start - words[-1].end
        if voice != following or pause > BREATH or ends_sentence(words[-1]) or _is_endless(words):
            yield voice, words
            words = []
        words += phrase.words
    yield voices[-1], words


def _goes_on(turn: list[Said], word: Said) -> bool:
    full = _is_endless(turn) or (len(turn) > LONG_TURN and ends_sentence(turn[-1]))
    return word.start - turn[-1].end < SILENCE and not full


def _is_endless(words: list[Said]) -> bool:
    return len(words) > 2 * LONG_TURN


def _utterance(said: list[Said], label: str) -> Utterance:
    text, words = "", []
    for word in said:
        text += word.text if text else word.text.lstrip()
        begin = len(text) - len(word.text.lstrip())
        words.append(Word(begin, len(text), word.start, word.end, word.probability < DOUBTFUL))
    return Utterance(
        None, text, label=label, start=said[0].start, end=said[-1].end, words=tuple(words)
    )
