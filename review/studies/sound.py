"""What raters may hear: only their own excerpts, and only in a part that asks for it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from uuid import UUID

from django.utils.dateformat import format as format_date

from counseling.models import Turn
from review.models.recordings import Recording
from review.models.studies import Assignment, Item, Part
from review.playing.timing import Stretch

Times = tuple[float | None, float | None]


class Clip(NamedTuple):
    """The sound of one excerpt. It names the recording, since another could take its place."""

    recording: str
    start: float
    end: float

    @property
    def stretch(self) -> Stretch:
        return Stretch(self.start, self.end)


def plan_clips(part: Part, items: Sequence[Item]) -> Iterator[str]:
    """Gives all of a part's unsaved items their clips, or none. Yields warnings for its lead."""
    sessions = {excerpt.session.pk for item in items for excerpt in item.excerpts}
    if not (part.play_sound and sessions):
        part.play_sound = False
        return
    kept = {each.session_id: each for each in Recording.objects.kept().filter(session__in=sessions)}
    times: defaultdict[UUID, list[Times]] = defaultdict(list)
    turns = Turn.objects.current().filter(session__in=kept)
    for session_id, start, end in turns.values_list("session", "start", "end").iterator(10_000):
        times[session_id].append((start, end))
    clips, lacking = defaultdict(list), set()
    for index, item in enumerate(items):
        for session, start, stop in item.excerpts:
            recording = kept.get(session.pk)
            if recording and (clip := _clip(recording, times[session.pk], start, stop)):
                clips[index].append(clip)
            else:
                lacking.add(session.pk)
    if lacking:
        part.play_sound = False
        yield (
            f"Part {part.number} will have no sound: {len(lacking)} of its {len(sessions)} "
            "sessions lack a recording or times, and sound on only some items would unblind the "
            "raters."
        )
        return
    for index, item in enumerate(items):
        item.clips = clips[index]
    erased = format_date(min(each.erase_on for each in kept.values()), "j F Y")
    yield (
        f"In part {part.number}, raters will hear the sessions. Voices identify people, and the "
        "sound holds every name that was taken out of the text. Check that the clients' consent "
        f"covers these raters. The first of the recordings is erased on {erased}."
    )


def _clip(recording: Recording, times: Sequence[Times], first: int, stop: int) -> Clip | None:
    """From the first word of the turns to their last, with nothing before or after."""
    (start, _), (_, end) = times[first], times[stop - 1]
    if end is None:  # the transcript gave only starts
        end = times[stop][0] if stop < len(times) else recording.seconds
    if start is None or end is None:
        return None
    end = min(max(end, *(later or 0 for _, later in times[first:stop])), recording.seconds)
    return Clip(str(recording.pk), start, end) if start < end else None


def clip_for(assignment: Assignment, side: int) -> Clip | None:
    """The clip of the passage that the rater's page shows first (1) or second (2)."""
    clips = [Clip(*stored) for stored in assignment.item.clips]
    if assignment.swapped and assignment.item.part.unit == Part.Unit.COMPARISON:
        clips.reverse()
    return clips[side - 1] if 1 <= side <= len(clips) else None
