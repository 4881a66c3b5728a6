"""ESConv's support chats, with the supporters' strategies and the seekers' feedback as codes."""

from pydantic import AliasChoices, Field

from counseling.engine.dialogue import Dialogue
from counseling.engine.utterances import Note, Speaker, Utterance
from review.transcripts.fields import others_in
from review.transcripts.records import Shape, check
from review.transcripts.words import keyword

_ROLES: dict[str, Speaker] = {"speaker": Speaker.CLIENT, "sys": Speaker.COUNSELOR}


class _Annotation(Shape):
    strategy: str | None = None
    feedback: str | None = None


class _Message(Shape):
    speaker: str
    content: str = Field(validation_alias=AliasChoices("content", "text"))
    annotation: _Annotation = _Annotation()
    strategy: str | None = None


class _Conversation(Shape):
    dialog: list[_Message]
    situation: str | None = None


def read(record: object) -> Dialogue:
    conversation = check(_Conversation, record)
    return Dialogue(
        turns=tuple(map(_utterance, conversation.dialog)),
        context=conversation.situation or "",
        fields=others_in(record, _Conversation.model_fields),
    )


def _utterance(message: _Message) -> Utterance:
    strategy = message.annotation.strategy or message.strategy
    feedback = message.annotation.feedback
    codes = [("supporter", "strategy", strategy), ("seeker", "feedback", feedback)]
    return Utterance(
        _ROLES.get(keyword(message.speaker)),
        message.content,
        label=message.speaker,
        annotations=tuple(Note("code", by, name, code) for by, name, code in codes if code),
    )
