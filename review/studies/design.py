"""Draws a draft's items and queues from its seed. The preview and the opening use one plan."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from random import Random

from counseling.models import Session, Turn
from counseling.models.cases import NO_RESEARCH
from review.analysis import sampling
from review.analysis.assignment import Duty, assign
from review.analysis.excerpts import Position, draw_pairs, draw_replies, draw_segments
from review.models.studies import Excerpt, Item, Part, Rater, Study
from review.studies.cues import Case, one_sided_marks, why_context_tells
from review.studies.presets import CHATBOTS, PRESETS
from review.studies.sound import plan_clips
from review.transcripts.fields import PERSONAS, named
from sage_web.accounts.roles import Permission

MAX_ASSIGNMENTS = 150_000


@dataclass(frozen=True)
class Candidate:
    """A session that can be rated. `by_client` says, turn by turn, whether the client speaks."""

    session: Session
    condition: str
    client: str
    by_client: Sequence[bool]

    @property
    def whole(self) -> Excerpt:
        return Excerpt(self.session, 0, len(self.by_client))

    def cut(self, span: range) -> Excerpt:
        return Excerpt(self.session, span.start, span.stop)


@dataclass(frozen=True)
class PartPlan:
    """Unsaved items, and for each rater of the plan a queue of indexes into `items`."""

    part: Part
    practice: list[Item]
    items: list[Item]
    per_item: int
    queues: list[list[Duty]]

    @property
    def load(self) -> tuple[int, int]:
        """The fewest and the most items that a rater gets."""
        loads = [len(queue) for queue in self.queues] or [0]
        return min(loads), max(loads)


@dataclass(frozen=True)
class StudyPlan:
    """What opening a study would draw. `problems` keep it from opening; `warnings` do not."""

    raters: list[Rater]
    sample: list[Candidate]
    parts: list[PartPlan] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def conditions(self) -> list[tuple[str, int]]:
        return sorted(Counter(candidate.condition for candidate in self.sample).items())


def plan_study(study: Study) -> StudyPlan:
    parts = list(study.parts.select_related("instrument"))
    raters = list(study.raters.select_related("member__user").order_by("member__joined_at"))
    _random(study, "raters").shuffle(raters)
    sample, spare = _sample(study, parts)
    plan = StudyPlan(raters, sample)
    plan.problems.extend(_problems(study, plan, parts))
    if plan.problems:
        return plan
    room = MAX_ASSIGNMENTS
    for part in parts:
        rng = _random(study, f"part {part.number}")
        items = _draw_items(part, sample, part.item_count, rng)
        per_item = min(part.raters_per_item or len(raters), len(raters))
        if (room := room - len(items) * per_item) < 0:
            plan.problems.append(f"A study holds {MAX_ASSIGNMENTS:,} assignments. Use a sample.")
            return plan
        if not items:
            plan.problems.append(
                f"Part {part.number} has no items: the sessions are too few or short."
            )
        practice = _draw_items(part, spare, None, rng)[: part.practice_count]
        for number, item in enumerate([*items, *practice], start=1):
            item.number, item.is_practice = number, number > len(items)
        conditions = [tuple(study.condition_of(e.session) for e in i.excerpts) for i in items]
        carried = [sum(len(p.queues[r]) for p in plan.parts) for r in range(len(raters))]
        queues = assign(conditions, carried, per_item, rng) if raters else []
        plan.parts.append(PartPlan(part, practice, items, per_item, queues))
        if part.show_context and (why := why_context_tells(_cases(study, items))):
            part.show_context = False
            plan.warnings.append(
                f"Part {part.number} will show no case context: {why}, which would unblind the "
                "raters. It is shown where each client has the same one in every condition."
            )
        plan.warnings.extend(plan_clips(part, [*items, *practice]))
    plan.warnings.extend(_design_warnings(study, plan))
    plan.warnings.extend(_blinding_warnings(study, plan))
    return plan


def _cases(study: Study, items: list[Item]) -> Iterator[Case]:
    for session in {excerpt.session for item in items for excerpt in item.excerpts}:
        yield Case(study.condition_of(session), session.source, session.context)


def _random(study: Study, purpose: str) -> Random:
    """A generator for each purpose, so that editing one part redraws no other's excerpts."""
    return Random(f"{study.seed} {purpose}")


def _candidates(study: Study) -> list[Candidate]:
    speakers = defaultdict(list)
    turns = Turn.objects.current().filter(session__studies=study)
    for session_id, role in turns.values_list("session_id", "role").iterator(10_000):
        speakers[session_id].append(role == Turn.Role.CLIENT)
    found = []
    for session in study.sessions.select_related("case").order_by("title", "created_at", "pk"):
        by_client = speakers[session.pk]
        # The last reply of a running chat can still be replaced, and raters must see one text.
        while session.in_progress and by_client and not by_client[-1]:
            by_client.pop()
        if by_client:
            found.append(
                Candidate(session, study.condition_of(session), client_of(session), by_client)
            )
    return found


def client_of(session: Session) -> str:
    """The label that matches sessions across conditions."""
    return session.client_label or session.case_label or named(session.fields, *PERSONAS)


def _sample(study: Study, parts: list[Part]) -> tuple[list[Candidate], list[Candidate]]:
    """The sessions to rate and, apart from those, the ones to practise on."""
    candidates, rng = _candidates(study), _random(study, "sample")
    if study.sampling == Study.Sampling.CLIENTS:
        groups = sampling.draw_clients(candidates, rng)
    else:
        groups = [[candidate] for candidate in sampling.draw_sessions(candidates, rng)]
    sides = {Part.Unit.COMPARISON.value: 2, Part.Unit.BACKGROUND.value: 0}
    needed = max((part.practice_count * sides.get(part.unit, 1) for part in parts), default=0)
    size = min(study.sample_size or len(groups), len(groups))
    while size > 1 and sum(map(len, groups[size:])) < needed:
        size -= 1
    sample, spare = (
        [c for group in some for c in group] for some in (groups[:size], groups[size:])
    )
    return sample, spare[:needed]


def _draw_items(
    part: Part, candidates: list[Candidate], count: int | None, rng: Random
) -> list[Item]:
    """Draws a part's items. A first from each session comes before a second, and is the default."""
    how = part.excerpt_turns, Position(part.excerpt_position), rng
    drawn: list[list[Excerpt]]
    match part.unit:
        case Part.Unit.BACKGROUND:
            drawn = [[]]
        case Part.Unit.SESSION:
            drawn = [[c.whole] for c in candidates]
        case Part.Unit.SEGMENT | Part.Unit.REPLY:
            draw = draw_segments if part.unit == Part.Unit.SEGMENT else draw_replies
            drawn = sampling.interleave(
                [[c.cut(span)] for span in draw(c.by_client, *how)] for c in candidates
            )
        case Part.Unit.PAIR:
            drawn = sampling.interleave(
                [[c.cut(a), c.cut(b)] for a, b in draw_pairs(c.by_client, *how)] for c in candidates
            )
        case _:
            by_seed = sorted(candidates, key=lambda c: c.session.seed or 0)  # so like meets like
            drawn = [[a.whole, b.whole] for a, b in sampling.draw_comparisons(by_seed)]
    if not count and part.unit in (Part.Unit.SEGMENT, Part.Unit.REPLY, Part.Unit.PAIR):
        count = len({excerpts[0].session for excerpts in drawn})
    return [Item(part=part, excerpts=excerpts) for excerpts in drawn[:count]]  # type: ignore[misc]


def _problems(study: Study, plan: StudyPlan, parts: list[Part]) -> Iterator[str]:
    if not plan.sample and study.sampling == Study.Sampling.CLIENTS:
        yield "No session has a client or case label. Sample sessions instead, under Settings."
    elif not plan.sample:
        yield "Choose at least one session."
    if barred := study.sessions.filter(case__consent__in=NO_RESEARCH).order_by("title").first():
        yield f"The client of “{barred}” does not consent to research. Leave their sessions out."
    if not plan.raters and study.preset != CHATBOTS:
        yield "Choose at least one rater."
    for rater in plan.raters:
        if rater.member and not rater.member.can(Permission.RATE):
            yield f"{rater.member} can no longer rate. Choose the raters again."
    for part in parts:
        if not part.instrument.definition.questions:
            yield f"The instrument of part {part.number} has no questions any more."
    if all(part.unit == Part.Unit.BACKGROUND for part in parts):
        yield "Add a part in which sessions are rated."


def _design_warnings(study: Study, plan: StudyPlan) -> Iterator[str]:
    preset, raters = PRESETS.get(study.preset), len(plan.raters)
    if preset and preset.raters and preset.raters != raters:
        yield f"{preset.name} has {preset.raters} raters, and this study has {raters}."
    if not raters:
        yield "With no raters, only a model can rate, and its verdicts will be unchecked."
    clients = Counter(candidate.client for candidate in plan.sample)
    by_clients = study.sampling == Study.Sampling.CLIENTS
    drawn = len(clients) if by_clients else len(plan.sample)
    if study.sample_size and drawn < study.sample_size:
        yield f"The sample has only {drawn} of the {study.sample_size} {study.sampling} asked for."
    if by_clients and min(clients.values()) < len(plan.conditions):
        yield "Some clients lack a condition, so the ANOVA will leave them out."
    if by_clients and len(plan.conditions) == 1:
        yield "The sessions are all in one condition, so there is nothing to compare."
    if unfinished := sum(candidate.session.in_progress for candidate in plan.sample):
        yield f"Sessions that are not over ({unfinished}) will be rated as far as they have got."
    for planned in plan.parts:
        part, name = planned.part, f"Part {planned.part.number}"
        if part.unit == Part.Unit.BACKGROUND:
            continue
        if part.unit == Part.Unit.COMPARISON and len(plan.conditions) == 1:
            yield f"{name}: both sides are of one condition, so a preference compares nothing."
        if planned.per_item == 1:
            yield f"{name}: no item is rated twice, and measuring agreement needs overlap."
        if 0 < planned.per_item < (part.raters_per_item or 0):
            yield f"{name} asks for {part.raters_per_item} raters per item, and gets {raters}."
        if len(planned.items) < (part.item_count or 0):
            yield f"{name}: the sessions hold {len(planned.items)} of the {part.item_count} items."
        if len(planned.practice) < part.practice_count:
            yield f"{name}: too few sessions are left over for the practice items."
        used = {excerpt.session for item in planned.items for excerpt in item.excerpts}
        if not part.item_count and len(used) < len(plan.sample):
            why = "have no partner" if part.unit == Part.Unit.COMPARISON else "lack client turns"
            yield f"{name} leaves out {len(plan.sample) - len(used)} of the sessions, which {why}."


def _blinding_warnings(study: Study, plan: StudyPlan) -> Iterator[str]:
    if insiders := [str(r.member) for r in plan.raters if has_access(study, r)]:
        yield (
            f"{', '.join(sorted(insiders))} can open these sessions in another role, and may "
            "know where they came from. The report will say how many raters could."
        )
    sessions = [candidate.session for candidate in plan.sample]
    names = {session.model.rpartition("/")[2] for session in sessions if session.model}
    if study.preset == CHATBOTS:  # a bot may introduce itself
        names |= {c.session.scheme for c in plan.sample if c.session.scheme[:1].isupper()}
    for name in sorted(names | {"DeepSAGE", "LLM4CBT", "ChatGPT"}):
        if Turn.objects.filter(session__studies=study, text__icontains=name).exists():
            yield f"A transcript says “{name}” in its text, which raters may read."
    if len(plan.conditions) > 1:
        conditions = {candidate.session.pk: candidate.condition for candidate in plan.sample}
        turns = Turn.objects.current().filter(session__in=conditions).order_by()
        rows = turns.values_list("session", "role", "text").iterator(10_000)
        for mark in one_sided_marks((conditions[pk], role, text) for pk, role, text in rows):
            yield f"{mark} Raters may notice."


def has_access(study: Study, rater: Rater) -> bool:
    """Whether another role opens any of the study's sessions to this rater."""
    return (
        rater.member is not None
        and study.sessions.visible_to(rater.member, despite_blinding=True).exists()
    )
