"""Draws the next token."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile

import torch
from torch import Tensor

from counseling.language.chat import Request

MIN_P = 0.08  # tokens less likely than this share of the likeliest are never drawn
# Small models copy long phrases from their prompt. After this many copied tokens in a row, each
# further one costs more, so a name or a word can be repeated and a whole clause cannot.
FREE_COPY, LONGEST_COPY, COPY_PENALTY = 2, 7, 1.2
# They also run on. Once a sentence is long enough, a full stop or question mark gains this much
# with each token. The limit is too low to force one where the grammar has no place for it.
STOP_BONUS, MAX_STOP_BONUS = 1.5, 6.0
JSON_STOPS = ('."', '.",', '",', '":')  # the ends of strings and keys
# After a given opening, they tend to stop at once, or to go on with a list.
ENDINGS, LIST_MARKS = (".", "?", "!", '."', '".'), (":", "\n", "\n\n")


class Sampler:
    def __init__(
        self, request: Request, tokenize: Callable[[str], list[int]], ends: Iterable[int] = ()
    ) -> None:
        self._temperature, self._sentence_tokens = request.temperature, request.sentence_tokens
        self._stops = [tokenize(mark)[-1] for mark in ".?"]
        if request.schema:
            self._stops += [t[0] for t in map(tokenize, JSON_STOPS) if len(t) == 1]
        self._opening = len(tokenize(request.opening))
        self._endings = [*ends, *(tokenize(mark)[-1] for mark in ENDINGS)]
        self._list_marks = [tokenize(mark)[-1] for mark in LIST_MARKS]
        stale = tokenize(request.stale)
        self._random = torch.Generator().manual_seed(request.seed)
        self._follows: defaultdict[tuple[int, ...], set[int]] = defaultdict(set)
        for length in range(FREE_COPY, LONGEST_COPY):
            for end in range(length, len(stale)):
                self._follows[tuple(stale[end - length : end])].add(stale[end])

    def draw(self, logits: Tensor, written: Sequence[int]) -> int:
        logits = logits.clone()
        for length in range(FREE_COPY, min(LONGEST_COPY, len(written) + 1)):
            if copies := self._follows.get(tuple(written[-length:])):
                logits[list(copies)] -= COPY_PENALTY
        if self._sentence_tokens is not None:
            so_far = len(list(takewhile(lambda token: token not in self._stops, reversed(written))))
            excess = max(so_far - self._sentence_tokens, 0)
            logits[self._stops] += min(excess * STOP_BONUS, MAX_STOP_BONUS)
        if self._opening:
            logits[self._list_marks] = -torch.inf
            if len(written) == self._opening:
                logits[self._endings] = -torch.inf
        if not self._temperature:
            return int(logits.argmax())
        odds = (logits / self._temperature).softmax(-1)
        likely = (odds >= MIN_P * odds.max()).nonzero().flatten()
        return int(likely[torch.multinomial(odds[likely], 1, generator=self._random)])
