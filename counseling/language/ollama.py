"""Refuses a prompt that Ollama would cut, since it drops the start without a word."""

import httpx2
from pydantic import BaseModel

from counseling.language.chat import Request
from counseling.language.hub import TooLong

DEFAULT_CONTEXT = 4096
LEAST_CONTEXT = 2048
BYTES_A_TOKEN = 3.5  # English has 4 or more, so this errs toward refusing
TOKENS_A_MESSAGE = 5


class _Loaded(BaseModel):
    name: str
    context_length: int = DEFAULT_CONTEXT


class _Running(BaseModel):
    models: list[_Loaded] = []


def check_fit(client: httpx2.Client, chat_url: httpx2.URL, name: str, request: Request) -> None:
    """Refuses a prompt past Ollama's context, which it reports only once the answer has begun."""
    prompt = len(request.text.encode()) / BYTES_A_TOKEN + TOKENS_A_MESSAGE * len(request.messages)
    needed = int(prompt) + request.max_tokens
    if needed <= LEAST_CONTEXT:
        return
    response = client.get(chat_url.join("../../api/ps"))
    running = _Running.model_validate_json(response.content if response.is_success else "{}")
    sizes = [m.context_length for m in running.models if m.name in (name, f"{name}:latest")]
    if needed > (context := min(sizes, default=DEFAULT_CONTEXT)):
        raise TooLong(
            f"Ollama reads {context} tokens, and this needs about {needed}. Raise its context "
            "length, for example with OLLAMA_CONTEXT_LENGTH=16384."
        )
