"""Where each trainee stands in a term: competencies, hours, what waits, and evaluation."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from review.instruments.schema import Likert
from review.models.terms import Enrolment, Evaluation, Term
from review.terms import attention, hours
from review.terms.reads import followed
from review.terms.tally import Scored, Sum, Tally
from review.terms.tallying import tallies
from sage_web.accounts.models import Membership


@dataclass(frozen=True)
class Cell:
    competency: Likert
    mean: Decimal | None
    sessions: int
    is_below: bool

    @classmethod
    def of(cls, term: Term, competency: Likert, parts: Iterable[Scored]) -> "Cell":
        """A competency's mean over all the sessions of these parts."""
        scored = Sum.pooled(part.competencies.get(competency.key) for part in parts)
        mean = scored.mean
        return cls(competency, mean, scored.count, mean is not None and mean < term.pass_level)


@dataclass(frozen=True)
class Standing:
    enrolment: Enrolment
    tally: Tally
    cells: list[Cell]
    minutes: hours.Minutes
    overdue_reviews: int
    open_risks: int  # sessions with one
    evaluation: Evaluation.State | None  # None until someone begins it

    @property
    def is_below(self) -> bool:
        return any(cell.is_below for cell in self.cells)


def standings(viewer: Membership, term: Term) -> list[Standing]:
    enrolments = followed(viewer, term)
    minutes = hours.totals(hours.logged_in(term, enrolments))
    late, flagged = attention.counts(viewer, term, enrolments)
    begun = Evaluation.objects.filter(enrolment__term=term).values_list("enrolment", "state")
    states = {pk: Evaluation.State(state) for pk, state in begun}
    return [
        Standing(
            enrolment,
            tally,
            [Cell.of(term, each, [tally]) for each in term.competencies],
            minutes[enrolment.trainee_id],
            late[enrolment.trainee_id],
            flagged[enrolment.trainee_id],
            states.get(enrolment.pk),
        )
        for enrolment, tally in tallies(viewer, enrolments).items()
    ]
