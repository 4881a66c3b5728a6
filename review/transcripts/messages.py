"""OpenAI's chat format: a list of messages, each with a role and content."""

from typing import Any

from pydantic import field_validator

from counseling.engine.dialogue import Dialogue
from counseling.engine.utterances import Utterance
from review.transcripts.fields import others_in
from review.transcripts.records import Shape, check
from review.transcripts.words import keyword

_UNSPOKEN = {"system", "developer", "tool", "function"}


class _Part(Shape):
    text: str | None = None
    refusal: str | None = None


class _Message(Shape):
    role: str
    content: list[_Part] = []
    refusal: str | None = None

    @field_validator("content", mode="before")
    @classmethod
    def _as_parts(cls, content: object) -> object:
        parts = content if isinstance(content, list) else [content]
        return [{"text": part} if isinstance(part, str) else part for part in parts if part]

    @property
    def text(self) -> str:
        said = [part.text or part.refusal for part in self.content]
        return "\n".join(filter(None, [*said, self.refusal]))


class _Chat(Shape):
    messages: list[_Message]
    title: str | None = None
    model: str | None = None


def read(record: Any) -> Dialogue:
    chat = check(_Chat, record)
    turns = (
        Utterance(
            None, message.text, label=message.role, fields=others_in(given, _Message.model_fields)
        )
        for message, given in zip(chat.messages, record["messages"], strict=True)
        if keyword(message.role) not in _UNSPOKEN
    )
    return Dialogue(
        turns=tuple(turns),
        title=chat.title or "",
        model=chat.model or "",
        fields=others_in(record, _Chat.model_fields),
    )
