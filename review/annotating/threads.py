"""Gathers the notes that a viewer may read into threads."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from uuid import UUID

from review.models.annotations import Annotation


@dataclass(frozen=True)
class Thread:
    """A note and its replies.

    Where the note was removed, its text is empty. Where a reply was released and the note was
    not, the note is None.
    """

    id: UUID
    note: Annotation | None
    replies: list[Annotation]

    @property
    def first(self) -> Annotation:
        return self.note or self.replies[0]


def gather_threads(
    annotations: Iterable[Annotation], drafts_of: UUID | None = None
) -> list[Thread]:
    """Groups the notes in a viewer's reach into threads. Only `drafts_of` has drafts."""

    def readable(note: Annotation) -> bool:
        return bool(note.text or (note.draft and note.author_id == drafts_of))

    grouped: defaultdict[UUID, list[Annotation]] = defaultdict(list)
    for each in annotations:
        if each.kind != Annotation.Kind.CODE:
            grouped[each.parent_id or each.pk].append(each)
    return [
        Thread(
            pk,
            next((note for note in notes if note.pk == pk), None),
            [note for note in notes if note.parent_id and readable(note)],
        )
        for pk, notes in grouped.items()
        if any(map(readable, notes))
    ]
