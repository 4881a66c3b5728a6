"""Generates for many requests together, a token each per step. Runs in the model thread."""

from collections import OrderedDict, deque
from collections.abc import Iterable

from torch import Tensor

from counseling.language.local.attention import GROWTH, Context
from counseling.language.local.grammar import Grammar
from counseling.language.local.hardware import cache_bytes
from counseling.language.local.network import Network
from counseling.language.local.sampling import Sampler
from counseling.language.local.ticket import Ticket

MAX_ACTIVE = 48
PROMPT_TOKENS_PER_STEP = 128  # so that one long prompt does not hold up the other answers
CACHE_BYTES = cache_bytes()  # of contexts, those in use included; the longest unused go first
WORTH_COPYING = 8  # tokens


class Answer:
    """One request, from the first token of its prompt to the last of its answer."""

    def __init__(self, ticket: Ticket, network: Network, context: Context) -> None:
        request = ticket.request
        self._written: list[int] = []
        self._prompt = network.encode(request)
        context.keep_start_of(self._prompt)
        self.ticket, self.context = ticket, context
        self.unread = self._prompt[len(context.tokens) :]
        self.has_begun = False
        self._network = network
        self._sampler = Sampler(request)
        self._grammar = Grammar(network.vocabulary, request.schema) if request.schema else None
        self._sent = 0

    @property
    def nbytes(self) -> int:
        """What its context holds, or will once the prompt is read."""
        return max(self.context.nbytes, (len(self._prompt) + GROWTH) * self._network.token_bytes)

    def begin(self, others: Iterable[Context]) -> None:
        """Skips what another conversation has already read of the same prompt."""
        best = max(others, key=lambda context: context.shared_with(self._prompt))
        if (shared := best.shared_with(self._prompt)) >= len(self.context.tokens) + WORTH_COPYING:
            self.context.copy_from(best, shared)
            self.unread = self._prompt[shared:]
        self.has_begun = True

    def write(self, logits: Tensor) -> None:
        """Adds a token and any that must follow it, and leaves them `unread` if there is more."""
        request, grammar = self.ticket.request, self._grammar
        token = self._sampler.draw(grammar.restrict(logits) if grammar else logits)
        if token in self._network.ends or not request.max_tokens:
            return
        tokens = [token, *grammar.take(token)] if grammar else [token]
        self._written += tokens
        text = self._network.tokenizer.decode(self._written, skip_special_tokens=True)
        if not text.endswith("\ufffd"):  # or it has only part of a character
            self.ticket.pieces.put(text[self._sent :])
            self._sent = len(text)
        if len(self._written) < request.max_tokens and not (grammar and grammar.is_complete):
            self.unread = tokens


class Batch:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._active: list[Answer] = []
        self._resting: OrderedDict[str, Context] = OrderedDict()

    @property
    def busy(self) -> bool:
        return bool(self._active)

    def step(self, waiting: deque[Ticket]) -> None:
        self._retire()
        self._admit(waiting)
        try:
            self._advance()
        except Exception as error:
            for answer in self._active:
                answer.ticket.pieces.put(error)
            self._active.clear()
        self._retire()

    def _admit(self, waiting: deque[Ticket]) -> None:
        for ticket in list(waiting):
            name = ticket.request.conversation
            # A conversation's requests go one after another, each reusing what the last one read.
            behind = name and any(a.ticket.request.conversation == name for a in self._active)
            if behind or self._is_full():
                continue
            waiting.remove(ticket)
            context = self._resting.pop(name, None) or self._network.new_context()
            try:
                self._active.append(Answer(ticket, self._network, context))
            except Exception as error:
                ticket.pieces.put(error)

    def _is_full(self) -> bool:
        """Whether the batch has no room for one more answer of the usual size."""
        count, held = len(self._active), sum(answer.nbytes for answer in self._active)
        return count >= MAX_ACTIVE or held * (count + 1) > CACHE_BYTES * count

    def _advance(self) -> None:
        allowance, work = PROMPT_TOKENS_PER_STEP, {}
        for answer in self._active:
            if not answer.has_begun:
                if not allowance:
                    continue  # meanwhile another may read the start of its prompt
                answer.begin([*self._resting.values(), *(a.context for a in self._active)])
            count = min(len(answer.unread), allowance + 1)
            allowance -= count - 1
            work[answer] = (answer.context, answer.unread[:count])
            del answer.unread[:count]
        if work:
            for answer, logits in zip(work, self._network.read(list(work.values())), strict=True):
                if not answer.unread:
                    answer.write(logits)

    def _retire(self) -> None:
        for answer in [a for a in self._active if not a.unread or a.ticket.abandoned]:
            self._active.remove(answer)
            answer.ticket.pieces.put(None)
            # Those with no name share one place, so that the next can copy from the last.
            self._resting[answer.ticket.request.conversation] = answer.context
        room = CACHE_BYTES - sum(answer.nbytes for answer in self._active)
        while self._resting and sum(c.nbytes for c in self._resting.values()) > room:
            self._resting.popitem(last=False)
