"""People's codes in a code set, and the suggestions that a member is shown."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from counseling.models import Session, Turn
from review.coders.skills import SKILLS
from review.instruments.catalog import current_instruments
from review.models.annotations import Annotation
from review.models.instruments import Instrument
from review.models.suggestions import LearnedCoder, Suggestion
from sage_web.accounts.models import Membership


def codes_in(viewer: Membership, instrument: Instrument) -> QuerySet[Annotation]:
    """The codes given with any version of a set, or imported under its name, that it still has."""
    versions = viewer.team.instruments.filter(slug=instrument.slug)
    names = {name for version in versions for name in (version.title, str(version))}
    ours = Q(instrument__in=versions) | Q(instrument=None, code_set__in=names)
    return Annotation.objects.visible_to(viewer).filter(ours, code__in=instrument.labels)


def count_coded_sessions(viewer: Membership, instrument: Instrument) -> int:
    return codes_in(viewer, instrument).values("turn__session").distinct().count()


def imported_codes(viewer: Membership) -> QuerySet[Annotation]:
    return Annotation.objects.visible_to(viewer).filter(kind=Annotation.Kind.CODE, instrument=None)


def suggestions_in(instrument: Instrument, turns: QuerySet[Turn]) -> QuerySet[Suggestion]:
    """A code set's suggestions. The caller has checked that its viewer may read the turns."""
    ours = Suggestion.objects.filter(turn__in=turns, code_set=instrument.slug)
    return ours.filter(code__in=instrument.labels)


def least_certain(viewer: Membership, instrument: Instrument) -> QuerySet[Suggestion]:
    """The least sure suggestions, on turns that nobody has coded as far as the viewer can see."""
    turns = Turn.objects.current().filter(session__in=Session.objects.visible_to(viewer))
    coded = codes_in(viewer, instrument).filter(turn=OuterRef("turn"))
    return suggestions_in(instrument, turns).exclude(Exists(coded)).order_by("confidence", "pk")


@dataclass(frozen=True)
class CodeSet:
    name: str
    sessions: int  # in which the viewer can read its codes
    instrument: Instrument | None = None  # none for a column of imported files
    coder: LearnedCoder | None = None

    @property
    def is_built_in(self) -> bool:
        return self.instrument is not None and self.instrument.slug == SKILLS


def code_sets(viewer: Membership) -> Iterable[CodeSet]:
    coders = {c.code_set: c for c in viewer.team.coders.defer("weights").select_related("job")}
    for each in current_instruments(viewer.team):
        if each.labels:
            count = count_coded_sessions(viewer, each)
            yield CodeSet(each.title, count, each, coders.get(each.slug))
    known = {name for each in viewer.team.instruments.all() for name in (each.title, str(each))}
    others = imported_codes(viewer).exclude(code_set__in=[*known, ""]).values_list("code_set")
    for name, count in others.annotate(n=Count("turn__session", distinct=True)).order_by("-n"):
        yield CodeSet(name, count)
