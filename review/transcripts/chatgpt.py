"""A conversation from ChatGPT's data export: a tree, of which the branch last shown is read."""

import datetime
from typing import Annotated

from pydantic import AliasPath, Field

from counseling.engine.dialogue import Dialogue
from counseling.engine.utterances import Utterance
from review.transcripts.errors import TranscriptError
from review.transcripts.records import Shape, check
from review.transcripts.words import keyword

_Epoch = Annotated[float, Field(ge=0, lt=1e11)]
_HIDDEN = "is_visually_hidden_from_conversation"


class _Content(Shape):
    parts: list[object] | None = None


class _Message(Shape):
    role: str = Field(validation_alias=AliasPath("author", "role"))
    content: _Content
    create_time: _Epoch | None = None
    recipient: str | None = None
    is_hidden: bool | None = Field(None, validation_alias=AliasPath("metadata", _HIDDEN))

    @property
    def text(self) -> str:
        """What the user saw or said aloud: no instructions, reasoning, tool calls or images."""
        is_for_a_tool = keyword(self.recipient or "all") != "all"
        if keyword(self.role) in {"system", "tool"} or is_for_a_tool or self.is_hidden:
            return ""
        parts = (p.get("text") if isinstance(p, dict) else p for p in self.content.parts or [])
        return "\n".join(part for part in parts if isinstance(part, str)).strip()


class _Node(Shape):
    message: _Message | None = None
    parent: str | None = None


class _Conversation(Shape):
    mapping: dict[str, _Node]
    current_node: str | None
    title: str | None = None
    create_time: _Epoch | None = None
    default_model_slug: str | None = None


def read(record: object) -> Dialogue:
    conversation = check(_Conversation, record)
    shown = [message for message in _branch(conversation) if message.text]
    began = min(filter(None, (message.create_time for message in shown)), default=0.0)
    created = conversation.create_time or began
    return Dialogue(
        turns=tuple(_utterance(message, began) for message in shown),
        title=conversation.title or "",
        date=datetime.datetime.fromtimestamp(created, datetime.UTC).date() if created else None,
        model=conversation.default_model_slug or "",
    )


def _utterance(message: _Message, began: float) -> Utterance:
    return Utterance(
        None,
        message.text,
        label=message.role,
        start=round(message.create_time - began, 3) if message.create_time else None,
        author="model" if keyword(message.role) == "assistant" else None,
    )


def _branch(conversation: _Conversation) -> list[_Message]:
    unvisited, messages = dict(conversation.mapping), []
    key = conversation.current_node
    while key:
        if not (node := unvisited.pop(key, None)):
            problem = f"The message “{key[:40]}” is missing, or is its own ancestor."
            raise TranscriptError(problem, place="mapping")
        if node.message:
            messages.append(node.message)
        key = node.parent
    return messages[::-1]
