"""A chat model behind any OpenAI-compatible endpoint."""

import socket
import ssl
import threading
import time
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from typing import cast

import httpx2
import tenacity
from pydantic import ValidationError

from counseling.language import completions, ollama
from counseling.language.chat import Request
from counseling.language.completions import Busy, Choice
from counseling.language.hub import ModelError, Refused, Unreachable
from counseling.language.providers import EndpointOptions
from counseling.language.reasoning import ReasoningFilter

REASONING_ROOM = 4096  # tokens, for a model that turns out to reason
CHARACTERS_A_TOKEN = 5
COMPLAINT_BYTES = 65_536
WHOLE_CHARACTERS = 2_000_000
CONNECT_SECONDS = 10
NOT_A_CHAT_MODEL = "The server’s answer is not a chat model’s. Check the address: most end in /v1."
_BACK_OFF = tenacity.wait_random_exponential(multiplier=0.5, min=0.25, max=8)


class EndpointModel:
    """Asks a server. It sends the key that it is given, and nothing from the environment."""

    def __init__(
        self,
        name: str,
        url: str,
        key: str = "",
        options: EndpointOptions | None = None,
        http_client: httpx2.Client | None = None,
    ) -> None:
        self.name = name
        self._options = (options or EndpointOptions()).over_preset(url)
        self.in_flight = self._options.in_flight
        self._slots = threading.Semaphore(self.in_flight)
        base = httpx2.URL(url)
        self._url = base.copy_with(path=f"{base.path.rstrip('/')}/chat/completions")
        self._client = http_client or httpx2.Client()
        self._client.timeout = httpx2.Timeout(self._options.timeout, connect=CONNECT_SECONDS)
        if key:
            self._client.headers["Authorization"] = f"Bearer {key}"

    def stream(self, request: Request) -> Generator[str, None, None]:
        with self._slots, self._explained():
            if self._options.untouched:
                yield from self._untouched(request)
                return
            if (yield from self._answer(request, self._options)):
                return
            if self._options.reasoning_tokens < REASONING_ROOM:
                roomier = self._options.model_copy(update={"reasoning_tokens": REASONING_ROOM})
                if not request.schema:  # it wrote nothing at all, so it always will need the room
                    self._options = roomier
                if (yield from self._answer(request, roomier)):
                    return
            raise ModelError(
                "The model reached its limit of tokens before it had answered. "
                "Give it more room for reasoning, or a lower reasoning effort."
            )

    def read_ahead(self, request: Request) -> None:
        """Does nothing: a server keeps its own cache, and would charge for the call."""

    def _untouched(self, request: Request) -> Generator[str, None, None]:
        """Streams all that a person in the bot's chat would read, a refusal included."""
        with closing(self._choices(request, self._options)) as choices:
            yield from (c.delta.text or c.delta.refusal or "" for c in choices if c.delta)

    def _answer(self, request: Request, options: EndpointOptions) -> Generator[str, None, bool]:
        """Yields the answer. Returns False, having yielded nothing, if it needs more tokens."""
        text, held, length, cut_off = ReasoningFilter(options.starts_thinking), "", 0, False
        with closing(self._choices(request, options)) as choices:
            for choice in choices:
                if choice.declines:
                    raise Refused("The model declined to answer.")
                cut_off |= choice.finish_reason == "length"
                if not choice.delta:
                    continue
                text.starts_thinking &= not choice.delta.is_reasoning
                piece = text.take(choice.delta.text)
                if request.schema:  # half of a JSON object is of no use
                    held += piece
                elif piece:
                    yield piece
                    length += len(piece)
                    # Room that it did not spend on reasoning is not for a longer answer.
                    if (
                        options.reasoning_tokens
                        and length > CHARACTERS_A_TOKEN * request.max_tokens
                    ):
                        break
        if cut_off and not length and not (held and options.reasoning_tokens >= REASONING_ROOM):
            return False
        if rest := held + text.rest():
            yield rest
        return True

    def _choices(self, request: Request, options: EndpointOptions) -> Generator[Choice, None, None]:
        patient = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type((Busy, *_BEFORE_ANY_ANSWER)),
            wait=_wait,
            stop=tenacity.stop_after_attempt(options.retries + 1)
            | tenacity.stop_before_delay(options.timeout),
            reraise=True,
        )
        with closing(patient(self._open, request, options)) as response:
            if options.provider == "ollama":
                ollama.check_fit(self._client, self._url, self.name, request)
            response.stream = watched = _Watched(response, options.timeout)
            if "json" in response.headers.get("Content-Type", ""):  # it does not stream
                whole = completions.read_choice(next(response.iter_text(WHOLE_CHARACTERS), ""))
                if not whole.delta:
                    raise ModelError(NOT_A_CHAT_MODEL)
                yield whole
                return
            for event in httpx2.EventSource(response):
                if event.data == "[DONE]":
                    return
                if event.data:
                    choice = completions.read_choice(event.data)
                    yield choice
                    if choice.delta:
                        watched.renew()

    def _open(self, request: Request, options: EndpointOptions) -> httpx2.Response:
        """Asks until the server takes the parameters, and remembers those that it refused."""
        while True:
            body = completions.body(self.name, request, options)
            sent = self._client.build_request("POST", self._url, json=body)
            response = self._client.send(sent, stream=True, follow_redirects=False)
            if response.is_success:
                return response
            with closing(response):
                response.stream = _Watched(response, options.timeout)
                complaint = next(response.iter_text(COMPLAINT_BYTES), "")
            changed = completions.without_refused(options, body, complaint)
            is_about_form = response.status_code in (400, 422) and changed != options
            if completions.named_cause(complaint) or not is_about_form:
                raise completions.failure(response, complaint)
            options = changed
            self._options = completions.without_refused(self._options, body, complaint)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
            raise _not_connected(error) from None
        except httpx2.TimeoutException:
            raise Unreachable(
                f"The model’s server did not answer in {self._options.timeout:g} seconds."
            ) from None
        except (httpx2.SSEError, ValidationError):
            raise ModelError(NOT_A_CHAT_MODEL) from None
        except (httpx2.HTTPError, ValueError):
            raise Unreachable("The model’s server broke off.") from None


_BEFORE_ANY_ANSWER = (httpx2.NetworkError, httpx2.ConnectTimeout, httpx2.RemoteProtocolError)


class _Watched(httpx2.SyncByteStream):
    """Times out a response that goes on sending keep-alives, and nothing else."""

    def __init__(self, response: httpx2.Response, seconds: float) -> None:
        self._stream, self._seconds = cast("httpx2.SyncByteStream", response.stream), seconds
        self.renew()

    def renew(self) -> None:
        self._deadline = time.monotonic() + self._seconds

    def __iter__(self) -> Iterator[bytes]:
        for data in self._stream:
            yield data
            if time.monotonic() > self._deadline:
                raise httpx2.ReadTimeout("Only keep-alives came.")

    def close(self) -> None:
        self._stream.close()


def _wait(state: tenacity.RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    return error.wait if isinstance(error, Busy) and error.wait else _BACK_OFF(state)


def _not_connected(error: BaseException) -> ModelError:
    cause: BaseException | None = error
    while cause := cause and (cause.__cause__ or cause.__context__):
        if isinstance(cause, ssl.SSLCertVerificationError):
            return ModelError("The server’s certificate is not one that this machine trusts.")
        if isinstance(cause, ssl.SSLError):
            return ModelError("The server does not speak HTTPS. Does its address start http://?")
        if isinstance(cause, socket.gaierror):
            return Unreachable("No server of that name was found. Check the address.")
    return Unreachable("The model’s server could not be reached. Is it running at that address?")
