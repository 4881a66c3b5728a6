"""Prepares turns for a page. With hundreds, the template language would take most of its time."""

from collections.abc import Iterable, Iterator
from html import escape

from django import template
from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe

from counseling.markdown import to_html
from counseling.models import Turn
from counseling.templatetags.risk import risk_label
from review.annotating.lines import Line
from review.models.suggestions import Suggestion
from review.templatetags.playing import timing_attributes

BLOCK = 30  # turns that a browser lays out at a time; see `.turns.more`
UNREMARKABLE = {"Other", "Neutral talk"}  # suggestions that show only to someone checking them

register = template.Library()


@register.filter
def blocks(turns: list[object]) -> list[list[object]]:
    return [turns[start : start + BLOCK] for start in range(0, len(turns), BLOCK)]


@register.filter
def bare_items(turns: Iterable[tuple[str, str]]) -> list[SafeString]:
    """A rater's turns, from their roles and texts."""
    return [
        mark_safe(
            f'<li class="turn {escape(role)}"><div class="turn-head"><b>{escape(_seat(role))}</b>'
            f"{number}</div>{_text(role, text)}</li>"
        )
        for number, (role, text) in enumerate(turns, start=1)
    ]


def _text(role: str, text: str) -> str:
    if role == Turn.Role.COUNSELOR:
        return f'<div class="turn-text markdown">{to_html(text)}</div>'
    return f'<p class="turn-text">{escape(text)}</p>'


@register.simple_tag(takes_context=True)
def turn_items(context: template.Context, lines: Iterable[Line]) -> SafeString:
    """The transcript page's turns. Only one with marks or notes renders a template."""
    return mark_safe("\n".join(_item(context, line) for line in lines))


def _item(context: template.Context, line: Line) -> str:
    turn, coding = line.turn, context.get("coding")
    speaker = turn.speaker if turn.role == Turn.Role.OTHER else ""
    details = [
        f"#{turn.position}",
        line.clock,
        f"{line.silence:.0f} s of silence" if line.silence else "",
        "" if coding else turn.intention,
        "not screened" if line.unscreened else "",
    ]
    head = [
        f"<b>{escape(speaker or _seat(turn.role))}</b>",
        f"<span>{escape(' · '.join(filter(None, details)))}</span>",
        *(f'<span class="{classes}">{escape(label)}</span>' for classes, label in _badges(line)),
        *(_suggested(each) for each in line.suggestions if coding or each.code not in UNREMARKABLE),
    ]
    if turn.revision:
        history = f"{reverse('review:corrections', args=[turn.session_id])}?turn={turn.pk}"
        head.append(f'<a class="badge" tabindex="-1" href="{history}">Corrected</a>')
    flagged = " flagged" if line.has_open_flag else " flagged closed" if line.flags else ""
    times = timing_attributes(turn) if context.get("plays_words") else ""
    parts = {
        "marks": line.misses or (not coding and line.checks),
        "notes": line.threads or line.codes,
    }
    notes = "".join(_rendered(context, name, line) for name, is_there in parts.items() if is_there)
    return (
        f'<li id="turn-{turn.position}" class="turn {escape(turn.role)}{flagged}" tabindex="-1">\n'
        f'<div class="turn-head">{" ".join(head)}</div>\n'
        f'<p class="turn-text"{times}>{line.html}</p>\n<div class="notes">{notes}</div>\n</li>'
    )


def _rendered(context: template.Context, name: str, line: Line) -> str:
    part = template.Engine.get_default().get_template(f"review/annotating/{name}.html")
    with context.push(line=line, turn=line.turn):
        return part.render(context)


def _suggested(suggestion: Suggestion) -> str:
    code, sure = escape(suggestion.code), f"{suggestion.confidence:.3f}"
    attributes = f'class="badge suggested" data-label="{code}" data-sure="{sure}"'
    return f"<span {attributes}>Suggested: {code}</span>"


def _seat(role: str) -> str:
    return "Unknown speaker" if role == Turn.Role.UNKNOWN else role.title()


def _badges(line: Line) -> Iterator[tuple[str, str]]:
    turn = line.turn
    if turn.author == Turn.Author.SUPERVISOR and turn.written_by:
        yield "badge", f"{turn.get_author_display()}: {turn.written_by}"
    elif turn.author != Turn.Author.PERSON:
        yield "badge", turn.get_author_display()
    if line.goal_met:
        yield "badge accent", "Goal met"
    for flag in line.flags:
        if flag.decision:
            yield "badge", f"{flag.decision}: {risk_label(flag.risk)}"
        elif flag.by_screen:
            yield "badge risk", f"Risk: {risk_label(flag.risk)}"
