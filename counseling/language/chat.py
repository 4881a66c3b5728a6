"""What Sage asks of a chat model, whichever back end runs it."""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Literal, Protocol, TypeVar

T = TypeVar("T")
R = TypeVar("R")

MAX_CONVERSATIONS = 64  # waiting on a model at once; a back end may run fewer


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str


def instruct(system: str, prompt: str) -> tuple[Message, ...]:
    """The messages of a single task: who the model is, and what it is asked."""
    return Message("system", system), Message("user", prompt)


@dataclass(frozen=True)
class Request:
    """A system message, then the user's and the assistant's in turn, ending with the user's."""

    messages: Sequence[Message]
    max_tokens: int = 110
    temperature: float = 0.5
    seed: int = 0
    schema: str = ""  # a JSON schema that the answer must follow; see `structured.ask`
    conversation: str = ""  # requests with the same name share the reading of their common start

    @property
    def system(self) -> str:
        return "".join(message.content for message in self.messages if message.role == "system")

    @property
    def prompt(self) -> str:
        """The last message, which the model is to answer."""
        return self.messages[-1].content

    @property
    def text(self) -> str:
        """All that the model is sent."""
        return "\n\n".join(message.content for message in self.messages)


class ChatModel(Protocol):
    """A model that answers messages. Threads may share it, and are faster in total if they do."""

    @property
    def name(self) -> str: ...

    def stream(self, request: Request) -> Generator[str, None, None]:
        """The answer in pieces. Closing the generator stops the model. Raises `ModelError`."""
        ...

    def read_ahead(self, request: Request) -> None:
        """Says, without waiting, that this conversation's next prompt will start like this one."""
        ...


def at_once(function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """Calls a function that talks to a chat model for many conversations at the same time."""
    if len(items) == 1:
        return [function(items[0])]  # in the caller's thread, with its database connection
    with ThreadPoolExecutor(MAX_CONVERSATIONS) as pool:
        return list(pool.map(function, items))


def generate(model: ChatModel, requests: Sequence[Request]) -> list[str]:
    """The whole answer to each request."""
    return at_once(lambda request: "".join(model.stream(request)), requests)
