"""A part's responses as arrays, so that the statistics of a large study take seconds."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from review.analysis.mixed import Layout, Ratings
from review.studies.design import client_of
from review.studies.responses import Answer, Response, Variable

Objects = NDArray[np.object_]


@dataclass(frozen=True)
class AnswerColumn:
    """Some responses, with an answer from each: one question's, or one worked out from several."""

    responses: Objects
    answers: Objects
    layout: Layout

    @classmethod
    def of(cls, responses: Sequence[Response]) -> Self:
        """A column with no answers yet. `asking` and `answering` fill them in."""
        items = {response.unit: response.session for response in responses}
        sessions = {unit: session and session.pk.int for unit, session in items.items()}
        clients = {unit: session and client_of(session) for unit, session in items.items()}
        layout = Layout.of(
            [response.rater.number for response in responses],
            [sessions[response.unit] for response in responses],
            [response.condition for response in responses],
            [clients[response.unit] for response in responses],
        )
        return cls(_objects(responses), _objects([None] * len(responses)), layout)

    def __len__(self) -> int:
        return len(self.responses)

    def asking(self, variable: Variable) -> Self:
        """The responses that answer this question. None stands for "Unable to judge"."""
        asked = self._where([response.answers_to(variable) for response in self.responses])
        return asked.answering(lambda response: response.answers[variable.key])

    def answering(self, answer: Callable[[Response], Answer]) -> Self:
        return type(self)(self.responses, _objects(list(map(answer, self.responses))), self.layout)

    def valid(self) -> Self:
        return self._where([answer is not None for answer in self.answers])

    def by_condition(self) -> Iterator[tuple[str, Self]]:
        for number, name in enumerate(self.layout.names):
            yield name, self._where(self.layout.conditions == number)

    def ratings(self, value: Callable[[Any], float] = float) -> Ratings:
        return self.layout.with_values(list(map(value, self.answers)))

    def _where(self, kept: Sequence[bool] | NDArray[np.bool_]) -> Self:
        rows = np.flatnonzero(kept)
        if len(rows) == len(self):
            return self
        return type(self)(self.responses[rows], self.answers[rows], self.layout.take(rows))


def _objects(values: Sequence[object]) -> Objects:
    return np.fromiter(values, object, len(values))
