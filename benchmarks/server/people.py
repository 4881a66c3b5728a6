"""Raters and people in chats, who use the routes and sockets as Sage's own pages do."""

import json
import re
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from random import Random
from typing import Any
from uuid import uuid4

import httpx2
from websockets.exceptions import WebSocketException
from websockets.sync.client import ClientConnection, connect

PATIENCE = 180  # seconds without any answer, after which the benchmark fails
BROKEN = (httpx2.TransportError, ConnectionError, WebSocketException)
CSRF = "a" * 32  # the cookie and the header need only agree
OPENINGS = ["This week", "On Monday", "Lately", "Last night", "At the weekend", "This morning"]
EVENTS = [
    "work was busy and I put off a few things",
    "I met my sister for lunch and we talked for a while",
    "I felt a bit tense before a meeting, though it went fine",
    "I slept a little better than before",
    "I kept going over a mistake that I made in an email",
    "I went for a walk and it cleared my head",
]
# So that few messages are alike, and the scorers' caches cannot help.
CODAS = [f"{word} {n} times" for word in ("maybe", "about", "at least") for n in range(2, 40)]


class Person:
    """Moves to the next web process when one fails, as a proxy would arrange."""

    def __init__(self, addresses: Sequence[str], login: str, number: int) -> None:
        self._addresses, self._at = addresses, number
        self.draws = Random(number)
        self.headers = {"Cookie": f"sessionid={login}; csrftoken={CSRF}", "X-CSRFToken": CSRF}
        self._http = httpx2.Client(headers=self.headers, timeout=PATIENCE, trust_env=False)
        self.broken_connections = 0

    @property
    def address(self) -> str:
        return self._addresses[self._at % len(self._addresses)]

    def request(self, method: str, path: str, **data: Any) -> httpx2.Response:
        response = self._http.request(method, self.address + path, data=data)
        if response.is_error:
            raise RuntimeError(f"{method} {path} answered {response.status_code}.")
        return response

    def post(self, path: str, **data: Any) -> str:
        """Returns where the form leads."""
        return self.request("POST", path, **data).headers["Location"]

    def work(self, stop: threading.Event) -> None:
        while not stop.is_set() or self.is_waiting():
            try:
                self.act(stop)
            except BROKEN:
                self._at += 1
                self.broken_connections += 1
                time.sleep(0.5)

    def act(self, stop: threading.Event) -> None:
        raise NotImplementedError

    def is_waiting(self) -> bool:
        return False


@contextmanager
def at_work(people: Sequence[Person]) -> Iterator[None]:
    """At the end, waits until everyone has had their last reply."""
    stop = threading.Event()
    with ThreadPoolExecutor(len(people)) as threads:
        working = [threads.submit(person.work, stop) for person in people]
        try:
            yield
        finally:
            stop.set()
    for each in working:
        each.result()


class Rater(Person):
    def __init__(self, addresses: Sequence[str], login: str, number: int, link: str) -> None:
        super().__init__(addresses, login, number)
        self._link = link
        self.acknowledged: dict[str, dict[str, object]] = {}  # answers, by assignment

    def act(self, stop: threading.Event) -> None:
        item = self.request("GET", self._link).headers["Location"]
        self.request("GET", item)
        stop.wait(self.draws.uniform(0, 2))
        answers: dict[str, object] = {f"q{n}": self.draws.randint(1, 5) for n in range(1, 7)}
        answers["comment"] = uuid4().hex
        changes = {
            f"answer-{key}": {"kind": "choice", "was": "", "value": str(value)}
            for key, value in answers.items()
        }
        answer = self.request("POST", f"{item}draft/", action="submit", changes=json.dumps(changes))
        if not answer.json().get("url"):
            raise RuntimeError(f"The rating at {item} was not submitted.")
        self.acknowledged[item.split("/")[-2]] = answers


@dataclass
class Wait:
    """From sending a message until the page showed each of these, in seconds."""

    sent_at: float
    saved: float = 0
    first_words: float = 0
    whole_reply: float = 0


class Chatter(Person):
    """Sends a message until it is stored, waits for the reply, and then reads and types."""

    def __init__(self, addresses: Sequence[str], login: str, number: int, pause: float) -> None:
        super().__init__(addresses, login, number)
        self._pause = pause  # the mean
        self._chat = ""
        self._unanswered: tuple[str, str, Wait] | None = None
        self._is_due = False  # the page last said that a reply is being written, or has failed
        self.acknowledged: dict[str, str] = {}  # texts, by message id
        self.waits: list[Wait] = []
        self.retries = 0

    def is_waiting(self) -> bool:
        return self._is_due or self._unanswered is not None

    def act(self, stop: threading.Event) -> None:
        if not self._chat:
            self._chat, self._is_due = self.post("/chat/", title="Under load"), True
        url = f"{self.address.replace('http', 'ws')}{self._chat}socket/"
        options: dict[str, Any] = {"origin": self.address, "proxy": None, "max_size": None}
        with connect(url, additional_headers=self.headers, **options) as socket:
            if self._unanswered:
                self._send(*self._unanswered[:2])
            while self._await_reply(socket):
                if stop.wait(self._pause * self.draws.uniform(0.25, 1.75)):
                    return
                text = self._words()
                self._unanswered = str(uuid4()), text, Wait(time.monotonic())
                self._send(*self._unanswered[:2])
        self._chat = ""

    def _words(self) -> str:
        return "{} {}, {}.".format(*map(self.draws.choice, (OPENINGS, EVENTS, CODAS)))

    def _send(self, message_id: str, text: str) -> None:
        changes = {"text": {"kind": "text", "was": "", "value": text}}
        self.request("POST", f"{self._chat}message/?id={message_id}", changes=json.dumps(changes))

    def _await_reply(self, socket: ClientConnection) -> bool:
        """Whether the chat goes on."""
        while True:
            update = json.loads(socket.recv(PATIENCE))
            status = update["regions"]["status"]
            self._is_due = 'class="writing"' in status or 'id="retry"' in status
            if self._unanswered and self._unanswered[0] in update["stored"]:
                self._note(update["regions"]["turns"], *self._unanswered)
            if 'id="retry"' in status:
                time.sleep(3)
                self.request("POST", f"{self._chat}retry/")
                self.retries += 1
            elif not self.is_waiting():
                return not status.strip()  # otherwise it has ended, or is paused for safety

    def _note(self, turns: str, message_id: str, text: str, wait: Wait) -> None:
        self.acknowledged[message_id] = text
        elapsed = time.monotonic() - wait.sent_at
        since = turns.rpartition('class="turn client')[2]
        reply = " ".join(re.findall(r'class="turn-text">(.*?)</p>', since)[1:])
        wait.saved = wait.saved or elapsed
        if reply:
            wait.first_words = wait.first_words or elapsed
        if not self._is_due:
            wait.whole_reply = elapsed
            self.waits.append(wait)
            self._unanswered = None


class Discloser(Chatter):
    """Discloses a risk in one chat after another. A wait ends when the chat has paused."""

    def _words(self) -> str:
        return f"{self.draws.choice(OPENINGS)} I thought about killing myself."
