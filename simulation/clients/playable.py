"""What a session needs of whoever sits in the client's seat."""

from typing import Protocol

from counseling.engine.dialogue import Dialogue
from counseling.engine.utterances import Utterance


class PlayableClient(Protocol):
    @property
    def key(self) -> str:
        """Finds this client again, exactly as it is now."""
        ...

    @property
    def label(self) -> str: ...

    def case(self, seed: int) -> str:
        """What a reader of the session may know of the client."""
        ...

    def answer(self, dialogue: Dialogue, variation: int = 0) -> Utterance:
        """The client's next turn. Raises `ModelError`."""
        ...
