"""The chat completions format: what is sent, what comes back, and what a failure means.

A server's own error text can quote the prompt or the key, so it is read and never passed on.
"""

import json
import re
from dataclasses import asdict
from typing import Any, get_args

import httpx2
from pydantic import AliasChoices, BaseModel, Field

from counseling.language.chat import Request
from counseling.language.hub import ModelError, Refused, TooLong, Unreachable
from counseling.language.providers import EndpointOptions, Parameter

FILTERED = (
    "The provider’s content filter blocked this conversation, as it can on talk of self-harm. "
    "A researcher can ask the provider to change the filter, or choose another model."
)
_NO_CREDIT = "The account with the model’s provider has run out of credit."
_WRONG_KEY = "The server did not accept the API key."
# The words by which providers name a cause, whatever status they give it.
CAUSES: list[tuple[str, type[ModelError], str]] = [
    ("content_filter|content_policy_violation|ResponsibleAIPolicyViolation", Refused, FILTERED),
    ("insufficient_quota|credit balance is too low", ModelError, _NO_CREDIT),
    (
        "context_length_exceeded|exceed_context_size|maximum (context|model) length"
        "|context length is only|prompt is too long|exceeds the maximum number of tokens",
        TooLong,
        "The conversation is longer than this model can read.",
    ),
    ("API_KEY_INVALID|valid API key|API key not valid", ModelError, _WRONG_KEY),
]
BY_STATUS = {
    401: _WRONG_KEY,
    402: _NO_CREDIT,
    403: "The API key is not allowed to use this model.",
    404: "The server has no model of this name, or the address is wrong. Most end in /v1.",
    405: "There is no chat model at this address. Most end in /v1.",
}
TEMPORARY = {408, 409, 429}  # and every 5xx


class Busy(Unreachable):
    """A failure that is worth another try soon. `wait` is the seconds that the server asked for."""

    wait = 0.0


class Part(BaseModel):
    type: str = "text"
    text: str | None = None


class Delta(BaseModel):
    content: str | list[Part] | None = None
    refusal: str | None = None
    reasoning: Any = None
    reasoning_content: Any = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "".join(part.text or "" for part in self.content if part.type == "text")
        return self.content or ""

    @property
    def is_reasoning(self) -> bool:
        parts = self.content if isinstance(self.content, list) else []
        return bool(self.reasoning or self.reasoning_content or any(p.text is None for p in parts))


class Choice(BaseModel):
    delta: Delta | None = Field(None, validation_alias=AliasChoices("delta", "message"))
    finish_reason: str | None = None

    @property
    def declines(self) -> bool:
        return self.finish_reason == "refusal" or bool(self.delta and self.delta.refusal)


class Chunk(BaseModel):
    choices: list[Choice] | None = None
    error: Any = None


def body(model: str, request: Request, options: EndpointOptions) -> dict[str, Any]:
    optional: dict[str, Any] = {"seed": request.seed, "store": False}
    if not options.untouched:
        optional["temperature"] = request.temperature
        optional[options.token_parameter] = request.max_tokens + options.reasoning_tokens
    if request.schema:
        shape = {"name": "answer", "strict": True, "schema": json.loads(request.schema)}
        optional["response_format"] = {"type": "json_schema", "json_schema": shape}
    if options.reasoning_effort and not options.untouched:
        optional["reasoning_effort"] = options.reasoning_effort
    return {
        "model": model,
        "messages": [asdict(message) for message in request.messages if message.content],
        "stream": True,
        **{name: value for name, value in optional.items() if name not in options.omit},
    }


def read_choice(data: str) -> Choice:
    """Reads one event of a stream, or a whole answer, and raises any failure that it reports."""
    chunk = Chunk.model_validate_json(data)
    if chunk.error:
        raise named_cause(data) or Unreachable("The model’s server failed while it was answering.")
    choice = chunk.choices[0] if chunk.choices else Choice()
    if (choice.finish_reason or "").startswith("content_filter"):
        raise Refused(FILTERED)
    return choice


def named_cause(complaint: str) -> ModelError | None:
    return next((kind(text) for words, kind, text in CAUSES if re.search(words, complaint)), None)


def failure(response: httpx2.Response, complaint: str) -> ModelError:
    """The error that an answer other than 200 stands for."""
    status = response.status_code
    if cause := named_cause(complaint):
        return cause
    if status in TEMPORARY or response.is_server_error:
        state = "is getting too many requests" if status == 429 else "is busy or down"
        busy = Busy(f"The model’s server {state} ({status}).")
        for header, unit in (("retry-after", 1), ("retry-after-ms", 0.001)):
            if (asked := response.headers.get(header, "")).isdecimal():
                busy.wait = int(asked) * unit
        return busy
    if response.is_redirect:
        return ModelError(
            f"The server points to another address ({status}), and Sage follows no redirect. "
            "Give the final address."
        )
    return ModelError(f"{BY_STATUS.get(status, 'The server refused the request.')} ({status})")


def without_refused(
    options: EndpointOptions, sent: dict[str, Any], complaint: str
) -> EndpointOptions:
    """The options changed to leave out each parameter that a refusal names.

    Models of one provider differ in what they take, so no preset could list it.
    """
    named = {word for word in re.findall(r"\w+", complaint) if word in sent}
    changes: dict[str, Any] = {"omit": options.omit | (named & set(get_args(Parameter)))}
    if "reasoning_effort" in named or "max_completion_tokens" in named:
        changes["reasoning_tokens"] = 0
    if "max_tokens" in named and "max_completion_tokens" in complaint:
        changes["token_parameter"] = "max_completion_tokens"
    return options.model_copy(update=changes)
