"""The player, and the times with which a page's turns and buttons drive it."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from django import template
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from counseling.models import Session, Turn
from review.models.recordings import Recording
from review.models.studies import Assignment
from review.playing import timing
from review.playing.strip import draw_strip
from review.studies.sound import clip_for

register = template.Library()
register.filter(timing.clock)


@register.inclusion_tag("review/playing/session_player.html")
def player(session: Session, turns: Sequence[Turn] | None = None) -> dict[str, object]:
    """The session's recording, if it has one. Pass `turns` where the page has loaded them."""
    recording = Recording.objects.filter(session=session).first()
    if recording is None or not recording.is_kept:
        return {"recording": recording}
    turns = list(session.turns.current()) if turns is None else turns
    return {"recording": recording, "strip": draw_strip(turns)}


@register.inclusion_tag("review/playing/player.html")
def excerpt_player(assignment: Assignment, side: int, heading: str) -> dict[str, object]:
    """A rater's player. It tells them nothing of the recording but the excerpt's length."""
    clip = clip_for(assignment, side)
    return {
        "src": reverse("review:rate_sound", args=[assignment.pk, side]),
        "seconds": clip and clip.stretch.seconds,
        "label": f"{heading}: sound",
    }


@register.simple_tag
def play_button(turn: Turn, span: tuple[int, int] | None = None) -> str:
    """Plays from the span to the end of its turn. It is hidden on a page with no player."""
    start = timing.time_at(turn, span[0] if span else 0)
    if start is None:
        return ""
    return format_html(
        '<button type="button" class="small quiet moment"{} aria-label="Play from {}">{}</button>',
        _attributes(_bounds(start, turn.end)),
        timing.clock(start),
        timing.clock(start),
    )


@register.filter
def timing_attributes(turn: Turn) -> str:
    """The times of a turn's words, as attributes that static/review/word-times.js reads."""
    if turn.start is None:
        return ""
    found = _bounds(turn.start, turn.end)
    if turn.words:
        found["offsets"] = _steps(offset for word in turn.words for offset in word[:2])
        found["times"] = _steps(round(100 * time) for word in turn.words for time in word[2:4])
    return _attributes(found)


def _bounds(start: float, end: float | None) -> dict[str, str]:
    return {"from": f"{start:.2f}"} | ({} if end is None else {"to": f"{end:.2f}"})


def _steps(values: Iterable[int]) -> str:
    """Each value less the one before, which takes a third of the room."""
    return " ".join([str(value - before) for before, value in pairwise([0, *values])])


def _attributes(values: dict[str, str]) -> SafeString:
    return format_html_join("", ' data-{}="{}"', values.items())
