"""Runs Whisper on up to 30 seconds of sound."""

import zlib
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from faster_whisper import WhisperModel
from faster_whisper.audio import pad_or_trim
from faster_whisper.tokenizer import Tokenizer
from faster_whisper.transcribe import get_suppressed_tokens

from review.speech.heard import Said
from review.speech.languages import LANGUAGES
from review.speech.media import RATE, Sound
from review.speech.models import has_gpu

WINDOW = 30.0  # seconds
MOST_TOKENS = 220  # CTranslate2 stops at half of Whisper's 448
TOKENS_A_SECOND = 30  # more than any script needs
LOOP_RATIO = 2.4  # text that compresses better than this is repeating itself
SURE_LANGUAGE, SURE_SECONDS = 0.9, 5.0


class Hearing(NamedTuple):
    words: list[Said]
    no_speech: float  # Whisper's probability that there is none
    overran: bool  # it looped, or ran out of tokens


class Whisper:
    """Hears each window by itself, since one that is told the last one's words can loop.

    Without a `language`, a window is in the language that it plainly has, or else in that of most
    of the speech so far. Whisper would translate a change of language that it was not told of.
    """

    def __init__(self, folder: Path, threads: int, language: str = "") -> None:
        self._model = WhisperModel(
            str(folder),
            device="cuda" if has_gpu() else "cpu",
            compute_type="auto" if has_gpu() else "int8",
            cpu_threads=threads,
        )
        self.language = language if self._model.model.is_multilingual else "en"
        self.votes: Counter[str] = Counter()

    def hear(self, sound: Sound) -> Hearing:
        model, seconds = self._model, len(sound) / RATE
        padded = np.pad(sound, (0, max(int(WINDOW * RATE) - len(sound), 0)))
        encoded = model.encode(pad_or_trim(model.feature_extractor(padded)))
        language = self.language or self._detect(encoded, seconds)
        tokenizer = Tokenizer(
            model.hf_tokenizer, model.model.is_multilingual, "transcribe", language
        )
        most = min(MOST_TOKENS, 10 + int(TOKENS_A_SECOND * seconds))
        [result] = model.model.generate(
            encoded,
            [tokenizer.sot_sequence],  # with timestamps, it skips less and keeps its punctuation
            beam_size=1,
            max_length=2 * most,
            suppress_tokens=get_suppressed_tokens(tokenizer, [-1]),
            return_no_speech_prob=True,
        )
        tokens = [token for token in result.sequences_ids[0] if token < tokenizer.eot]
        text = tokenizer.decode(tokens).encode()
        is_looping = len(text) > LOOP_RATIO * len(zlib.compress(text))
        overran = is_looping or len(result.sequences_ids[0]) >= most - 1
        frames = max(len(sound) // model.feature_extractor.hop_length, 2)
        [aligned] = model.find_alignment(tokenizer, [tokens], encoded, frames) if tokens else [[]]
        return Hearing(_words(aligned), result.no_speech_prob, overran)

    def _detect(self, encoded: Any, seconds: float) -> str:
        [ranked] = self._model.model.detect_language(encoded)
        known = [(code, p) for token, p in ranked if (code := token.strip("<|>")) in LANGUAGES]
        best, probability = known[0]
        self.votes[best] += round(100 * probability**2 * seconds)
        if probability >= SURE_LANGUAGE and seconds >= SURE_SECONDS:
            return str(best)
        return self.votes.most_common(1)[0][0]


def _words(aligned: list[dict[str, Any]]) -> list[Said]:
    """Joins punctuation to its word, without its time, which is often that of a pause."""
    words: list[Said] = []
    opening = ""
    for part in aligned:
        text = part["word"].replace("\ufffd", "")
        if not any(character.isalnum() for character in text):
            if words and not opening and not text.startswith(" "):
                words[-1] = words[-1]._replace(text=words[-1].text + text)
            else:
                opening += text
            continue
        said = Said(opening + text, *(float(part[key]) for key in ("start", "end", "probability")))
        if words and not opening and text[0] in "-'’.,":  # the rest of "Mm-hm" or "2.5"
            first = words.pop()
            lower = min(first.probability, said.probability)
            said = Said(first.text + text, first.start, said.end, lower)
        words.append(said)
        opening = ""
    if words and opening.strip():
        words[-1] = words[-1]._replace(text=words[-1].text + opening.rstrip())
    return words
