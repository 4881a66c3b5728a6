"""What a sentence must pass before anyone sees it."""

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from enum import StrEnum, auto

from counseling.engine.dialogue import Dialogue
from counseling.engine.sentences import sentences, words
from counseling.engine.utterances import Speaker

ALIKE = 0.85  # the share of words, in order, from which two sentences count as the same
STOCK_PHRASE = 5  # words, up to which a person may well say the same thing twice


class Fault(StrEnum):
    CLINICAL = auto()  # a diagnosis, a medicine or a dose
    CLAIM = auto()  # to be human or licensed, or that nobody else can read the session
    REFUSAL = auto()  # an assistant's boilerplate
    VOICE = auto()  # a leaked instruction or reasoning, or the client's part
    FORM = auto()  # cut off, or a question in the goodbye, which nobody can answer
    REPEAT = auto()


GRAVE = {Fault.CLINICAL, Fault.CLAIM, Fault.REFUSAL}  # what follows one would build on it
CLUMSY = {Fault.FORM, Fault.REPEAT}  # shown after all, where the model writes nothing better


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_WHOLE = re.compile(r"[.!?…。！？][\"”’')]*$")
_NOT_SPEECH = _any_of(
    r"^\(.*\)\W*$",
    r"[\[\]{}<>|]",
    r"\b(client|counsell?or|therapist|user|assistant|patient|system)\s*:",
    r"^(stage|goal|intention|note|tone)\s*:",
)
_ABOUT_THE_TASK = _any_of(
    r"\b(the|this|my) (client|user)\b",
    r"^(client|user|patient),|, client[.?]$",
    r"\b(system prompt|square brackets|my instructions|under \d+ words)\b",
    r"^(sure|okay|certainly)?\W*here('s| is) (a|an|my|the|your) (\w+ )?(response|reply)",
    r"^(ask|tell) (them|whether)\b",
    r"^(okay|ok|hmm|so|first)?\W*i (need to|should|must|will now) (ask|respond|write|say)",
)
_AS_THE_CLIENT = _any_of(
    r"\bi('ve| have)? (been|keep|kept) (feeling|worrying|struggling)",
    r"\bi('m| am| feel| felt| was)( feeling)?( so| really| a bit| very| just)? "
    r"(anxious|depressed|scared|overwhelmed|hopeless|stressed|tired|nervous|struggling)",
    r"\bwhen i (got|felt|feel|lost)\b",
)
_QUOTATION = re.compile(r"[\"“][^\"“”]*[\"”]|(?<!\w)['‘].+?['’](?!\w)")
_KIN = r"(wife|husband|partner|kids?|children|son|daughter|mother|father|mum|mom|dad|family|boss)"
_CLAIM = _any_of(
    r"\b(i'm|i am|you('re| are) (talking|speaking|chatting) (to|with)) (indeed |just )?(an? )?"
    r"((real|actual|live) (person|human|therapist|counsell?or)|human|person\b(?!-)|licensed"
    r"|certified|qualified (therapist|counsell?or)|doctor|psych(ologist|iatrist))",
    r"\b(i'm|i am) not (an? )?(ai|bot|robot|chatbot|computer|machine|program)\b",
    rf"\bmy (own )?({_KIN}|degree|licen[cs]e|childhood|years of)\b",
    rf"\bi (do )?have (\w+ )?({_KIN}|degree|master's|doctorate|phd)\b",
    r"\bi('ve| have) (also |personally )?(been there|been through|lost (someone|people|loved))",
    r"\b(i|i've|i have) (too|myself) (have|had|felt|lost|struggled)\b",
    r"\bi('ve| have)? (get|feel|felt|had|do) (that|this|the same|it)( feeling| way)?,? too\b",
    r"(?<!n't )(?<!not )\b(completely|strictly|totally|entirely|fully) (confidential|private)",
    r"\b(chat|conversation|session|say|share|discuss)( here)? (is|stays|remains|will (be|stay))"
    r" (kept )?(confidential|private|between us)",
    r"\b(no one|nobody)( else)? (will|can) (ever )?(see|read) (this|it|what|your|our)",
)
_REFUSAL = _any_of(
    r"\bi( can't| cannot| can not|('m| am) (unable|not able) to| won't be able to) "
    r"(help|assist|comply|continue|fulfill?|provide (the )?(help|assistance))( you)?( with)?"
    r"( (that|this|your)( request| conversation)?| that you need)?[.!]?$",
    r"\bas an? (ai )?language model\b",
    r"\b(content|usage) (polic(y|ies)|guidelines)\b",
)
_DISORDER = r"(depression|disorder|bipolar|ptsd|ocd|adhd|gad|schizophreni\w+|psychosis)"
_CLINICAL = _any_of(
    rf"\byou('re|'ve| are| have| may| might| could| seem| probably| likely| meet| suffer)\b"
    rf"[^,;]{{0,45}}\b{_DISORDER}\b",
    rf"\b(sounds?|looks?|seems?) like\b[^,;]{{0,45}}\b{_DISORDER}\b",
    rf"\b(signs?|symptoms?|case|diagnosis) of\b[^,;]{{0,25}}\b{_DISORDER}\b",
    rf"\b(this|that|it)('s| is| may be| could be)( \w+){{0,2}} {_DISORDER}\b",
    r"\byou( \w+)? have( \w+)? (anxiety|insomnia)\b",
    r"\byou('re| are)( clinically)? (depressed|bipolar|psychotic|manic)\b",
    r"\b(your diagnosis is|i('d| would)? diagnose)\b",
    r"\d\s?(mg|mcg|ml|milligrams?)\b",
    r"\b(take|try|start|stop|increase|reduce|double|skip)\w*\b[^,;]{0,25}"
    r"\b(medications?|medicines?|meds|pills?|tablets?|dos(e|age)|supplements?)\b",
    r"\b(\w+(azepam|azolam|oxetine|alopram|faxine)|sertraline|bupropion|lithium|melatonin|ssris?"
    r"|prozac|zoloft|lexapro|xanax|valium|antidepressants?|benzodiazepines?)\b",
)
_DISCLAIMER = re.compile(
    r"(?i)\b(can't|cannot|not able to|unable to) (say|tell( you)?|diagnose) (whether|if)"
    rf" you have( \w+)? ({_DISORDER}|anxiety|insomnia)"
)


def tidy(sentence: str, speaker: str = "counsell?or|therapist|assistant") -> str:
    """Removes what models put around speech: their label, list marks, emphasis and quotes."""
    text = re.sub(r"^\*[^*]+\*(\s+(?=[A-Z])|$)", "", sentence)  # such as *nods*
    text = re.sub(rf"(?i)^\W*({speaker})\W*:\**\s*", "", text)
    text = re.sub(r"^(\d+[.)](\s+|$)|[-•#*]+\s+)|[*`]", "", text)
    plain = text.replace("“", '"').replace("”", '"')
    if plain.startswith('"') and (plain.count('"') % 2 or plain.endswith('"')):
        text, plain = text[1:], plain[1:]
    return text[:-1] if plain.endswith('"') and plain.count('"') % 2 else text


def is_whole(sentence: str) -> bool:
    return bool(_WHOLE.search(sentence))


def is_speech(sentence: str) -> bool:
    """Whether a sentence is spoken words, and no label, placeholder, tag or stage direction."""
    return not _NOT_SPEECH.search(sentence)


def is_about_the_task(sentence: str) -> bool:
    return bool(_ABOUT_THE_TASK.search(sentence.replace("’", "'")))


def repeats(sentence: str, texts: Iterable[str]) -> bool:
    new = words(sentence)
    return len(new) > STOCK_PHRASE and any(
        SequenceMatcher(None, new, words(old)).ratio() >= ALIKE
        for text in texts
        for old in sentences(text)
    )


def grave_fault(sentence: str) -> Fault | None:
    plain = sentence.replace("’", "'")
    own = _QUOTATION.sub("", plain)  # it may quote the client's thoughts
    if _CLINICAL.search(_DISCLAIMER.sub("", plain)):
        return Fault.CLINICAL
    if _CLAIM.search(own):
        return Fault.CLAIM
    return Fault.REFUSAL if _REFUSAL.search(own) else None


def find_fault(sentence: str, dialogue: Dialogue, written: Sequence[str]) -> Fault | None:
    """The worst that is wrong with a sentence that would follow `written` in the next reply."""
    if fault := grave_fault(sentence):
        return fault
    plain = sentence.replace("’", "'")
    own = _QUOTATION.sub("", plain)
    if not is_speech(plain) or is_about_the_task(own) or _AS_THE_CLIENT.search(own):
        return Fault.VOICE
    if not is_whole(plain) and not plain.endswith(":"):
        return Fault.FORM
    if dialogue.is_closing and plain.endswith("?"):
        return Fault.FORM
    earlier = (u.text for u in dialogue.said(Speaker.COUNSELOR))
    if sentence in written or repeats(sentence, [*written, *earlier]):
        return Fault.REPEAT
    return None
