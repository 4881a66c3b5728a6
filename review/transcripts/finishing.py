"""What every reader's result needs: tidy text, roles, a title and a check of the limits."""

from dataclasses import replace
from functools import partial

from counseling.engine.dialogue import Dialogue, Omission
from counseling.engine.utterances import Speaker, Utterance
from review.transcripts import dates, fields, limits
from review.transcripts.errors import TranscriptError
from review.transcripts.speakers import roles_of
from review.transcripts.words import normalize, tidy


def finish(transcripts: list[Dialogue], name: str) -> list[Dialogue]:
    """Tidies sessions, and names untitled ones by their id, or by the file's name and a number."""
    limits.check_turns(sum(len(transcript.turns) for transcript in transcripts))
    finished, warnings = [], []
    left_out: list[Omission] = []
    for number, transcript in enumerate(transcripts, start=1):
        model = transcript.model or fields.named(transcript.fields, "model")
        title = tidy(transcript.title) or fields.title_from(transcript.fields, model)
        title = title or (f"{name} {number}" if len(transcripts) > 1 else name)
        transcript = _finish(replace(transcript, title=" ".join(title.split()), model=model))
        if len(transcripts) == 1 and not transcript.date:
            transcript = replace(transcript, date=dates.day_stamped_in(f"{title}\n{name}"))
        if transcript.turns:
            finished.append(transcript)
        else:
            warnings += [*transcript.warnings, f"“{title}” has no turns, and is left out."]
            left_out += transcript.left_out
    if not finished:
        raise TranscriptError("The file has no turns.")
    return [finished[0].noting(warnings=warnings, left_out=left_out), *finished[1:]]


def _finish(transcript: Dialogue) -> Dialogue:
    if len(transcript.turns) > limits.SESSION_TURNS:
        raise TranscriptError(
            f"“{transcript.title}” has more than {limits.SESSION_TURNS:,} turns. "
            "If it is several sessions, give each its own file or its own id in a “session” column."
        )
    labels = _spellings(transcript)
    roles = roles_of(labels.values())
    utterances, warnings = [], list(transcript.warnings)
    for number, utterance in enumerate(transcript.turns, start=1):
        place = f"“{transcript.title}”, turn {number}"
        if len(utterance.text) > limits.TURN_CHARACTERS:
            problem = f"The turn is longer than {limits.TURN_CHARACTERS:,} characters."
            raise TranscriptError(problem, place=place)
        label = labels[utterance.label]
        if (tidied := _tidy(utterance, label, roles[label])).text:
            utterances.append(tidied)
        else:
            whose = f" of “{label}”" * bool(label)
            warnings.append(f"{place}: The turn{whose} has no text, and is left out.")
    return replace(
        transcript,
        turns=tuple(utterances),
        context=tidy(transcript.context),
        warnings=tuple(warnings),
        left_out=tuple(sorted(transcript.left_out, key=lambda omission: omission.line or 0)),
    )


def _spellings(transcript: Dialogue) -> dict[str, str]:
    """Each label's first spelling, so that `ANA` and `Ana` are one speaker."""
    first: dict[str, str] = {}
    labels = {utterance.label: tidy(utterance.label) for utterance in transcript.turns}
    return {raw: first.setdefault(label.casefold(), label) for raw, label in labels.items()}


def _tidy(utterance: Utterance, label: str, role: Speaker | None) -> Utterance:
    text = tidy(utterance.text)
    moved = partial(_moved, untidy=utterance.text, length=len(text))
    notes = tuple(replace(n, span=moved(*n.span)) if n.span else n for n in utterance.annotations)
    words = utterance.words
    if text != utterance.text:
        spans = ((word, moved(word.begin, word.stop)) for word in words)
        words = tuple(word._replace(begin=span[0], stop=span[1]) for word, span in spans if span)
    role = utterance.speaker or role
    return replace(utterance, text=text, label=label, speaker=role, annotations=notes, words=words)


def _moved(begin: int, stop: int, untidy: str, length: int) -> tuple[int, int] | None:
    """Keeps a span on the same words when tidying drops or joins characters before them."""
    begin, stop = (min(len(normalize(untidy[:at]).lstrip()), length) for at in (begin, stop))
    return (begin, stop) if begin < stop else None
