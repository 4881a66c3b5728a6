"""Which labels name a speaker, and which of those say the speaker's role."""

import re
from collections.abc import Iterable
from functools import lru_cache

from counseling.engine.utterances import Speaker
from review.transcripts.words import has_letters, keyword

_COUNSELOR = """
    counselor counsellor therapist psychotherapist psychologist psychiatrist clinician doctor
    coach helper supporter listener practitioner provider assistant ai bot chatbot chatgpt gpt
    t th ther co therapeut therapeutin terapeuta thérapeute 咨询师 心理咨询师 治疗师 医生
"""
_CLIENT = """
    client patient seeker helpseeker caller user usr human cl p pt
    klient klientin patientin cliente paciente 来访者 来访 患者 病人 求助者
"""
_ROLES: dict[str, Speaker] = {
    **dict.fromkeys(_COUNSELOR.split(), Speaker.COUNSELOR),
    **dict.fromkeys(_CLIENT.split(), Speaker.CLIENT),
}
_UNNAMED = {"", "unknown", "unknown speaker", "unidentified", "unidentified speaker"}
_GENERIC = """
    speaker spk participant person interviewer interviewee respondent channel other sys
    sprecher locuteur hablante 说话人
"""
_PARTICLES = {"al", "bin", "da", "de", "del", "den", "der", "di", "la", "le", "van", "von"}
_ASIDE = re.compile(r"[(\[（](.{0,80}?)[)\]）]")


@lru_cache(maxsize=1024)
def _bare(label: str) -> str:
    """Reduces `T12` to `t`, and `Therapist (softly)` to `therapist`."""
    words = keyword(_ASIDE.sub("", label)).removeprefix("the ").split()
    return "".join(word for word in words if not word.isdigit())


def role_of(label: str) -> Speaker | None:
    """The role that a label states by itself, as `Patient` and `Ana (therapist)` do."""
    stated = (_ROLES.get(_bare(part)) for part in (label, *_ASIDE.findall(label)))
    return next(filter(None, stated), None)


def roles_of(labels: Iterable[str]) -> dict[str, Speaker | None]:
    """The roles of one session's speakers. `C` is the client beside `T`, and not beside `P`."""
    roles = {label: role_of(label) for label in set(labels)}
    stated = set(roles.values())
    beside_listener = any(_bare(label) == "listener" for label in roles)
    for label in roles:
        if _bare(label) == "c" and stated & {"counselor", "client"}:
            roles[label] = Speaker.CLIENT if Speaker.COUNSELOR in stated else Speaker.COUNSELOR
        elif _bare(label) == "speaker" and beside_listener:
            roles[label] = Speaker.CLIENT
    return roles


def is_unnamed(label: str) -> bool:
    """Whether the label admits that the speaker is unknown, so that it may cover several."""
    return keyword(label) in _UNNAMED


def is_personal(label: str) -> bool:
    """Whether the label names a person, as `Ana` does and `Client` and `Speaker 2` do not."""
    return not (len(_bare(label)) < 2 or is_generic(label) or _bare(label) in _ROLES)


def is_generic(label: str) -> bool:
    """Whether the label can only be a speaker's, yet says neither who nor in what role."""
    first, *rest = keyword(label).split() or [""]
    is_numbered = all(len(word) == 1 or word.isdigit() for word in rest)
    return is_unnamed(label) or (first in _GENERIC.split() and is_numbered)


def looks_like_a_name(label: str) -> bool:
    """True of `Dr. van Dijk (she/her)` and `SPEAKER_01`; false of `Then I thought`."""
    words = _ASIDE.sub("", label).split()
    return (
        0 < len(words) <= 5
        and has_letters(label)
        and not re.search(r"[?!\"“”。，？！]", label)
        and all(not word.islower() or word in _PARTICLES for word in words)
    )
