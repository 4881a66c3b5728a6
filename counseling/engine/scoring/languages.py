"""Tells the languages that the scorers read from the others."""

import re
from collections.abc import Sequence
from functools import cache

from py3langid.langid import MODEL_FILE, LanguageIdentifier

from counseling.engine.scoring import passages
from counseling.engine.scoring.corpus import read_examples

# A sentence is not in a language when another is this many times likelier.
ODDS = 1.5
# A word or two beside English sentences is mostly a name or a noise, so it takes more.
ODDS_AMONG_ENGLISH = 200

WORD = re.compile(r"[^\W\d_]+")
HAN, KANA = re.compile(r"[\u3400-\u9fff]"), re.compile(r"[\u3040-\u30ff]")
NOISES = "ah aw eh er erm geez gotcha hm imma lmao lmfao mhm mmh mmm okey ooh oops ugh wow yea"


def english(sentences: Sequence[str]) -> list[str]:
    """The readable sentences. Numbers, punctuation and short replies such as "ok" are readable."""
    odds = [_odds_against(sentence.lower()) for sentence in sentences]
    among_english = any(against <= ODDS for against in odds)
    return [
        sentence
        for sentence, against in zip(sentences, odds, strict=True)
        if against <= (ODDS_AMONG_ENGLISH if among_english and _is_brief(sentence) else ODDS)
    ]


def is_english(text: str) -> bool:
    return not _foreign(text)


def is_screenable(text: str) -> bool:
    """Whether every sentence is in English, Spanish or Chinese."""
    return all(_is_chinese(s) or _odds_against(s.lower(), "es") <= ODDS for s in _foreign(text))


def _foreign(text: str) -> set[str]:
    parts = passages.sentences(text)
    return set(parts) - set(english(parts))


def _is_chinese(sentence: str) -> bool:
    """Whether a sentence is Chinese. Japanese shares its characters, but nearly always has kana."""
    return bool(HAN.search(sentence)) and not KANA.search(sentence)


def _is_brief(sentence: str) -> bool:
    words = WORD.findall(sentence)
    return len(words) <= 2 and "".join(words).isascii()


def _odds_against(sentence: str, language: str = "en") -> float:
    words = WORD.findall(sentence)
    # The identifier misjudges short slang, so words that the scorers were trained on overrule it.
    if sum(word in _vocabulary(language) for word in words) >= len(words) * 0.6:
        return 0
    ranking = _identifier().rank(sentence)
    return float(ranking[0][1] / max(dict(ranking)[language], 1e-9))


@cache
def _vocabulary(language: str) -> frozenset[str]:
    tasks = {"en": ["risk", "replies", "prompts"], "es": ["risk-es"]}[language]
    texts = [text for task in tasks for text, _ in read_examples(task)]
    return frozenset(WORD.findall(" ".join([NOISES, *texts]).lower()))


@cache
def _identifier() -> LanguageIdentifier:
    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
