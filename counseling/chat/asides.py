"""Adds the turns on the counselor's side that are no part of the protocol."""

from counseling.dialogues import add_turn, load_dialogue
from counseling.models import Chat, Turn


def stage_now(chat: Chat) -> int | None:
    return None if chat.is_with_a_bot else load_dialogue(chat.session).stage.number


def add_aside(chat: Chat, author: Turn.Author, text: str, **fields: object) -> Turn:
    return add_turn(
        chat.session,
        role=Turn.Role.COUNSELOR,
        author=author,
        text=text,
        stage=stage_now(chat),
        aside=True,
        **fields,
    )


def interrupt(chat: Chat) -> None:
    """Makes the responder start again. What has been shown of a reply stays, as an aside."""
    if chat.draft:
        add_aside(chat, Turn.Author.MODEL, " ".join(chat.draft))
    chat.draft = []
    chat.ask()
