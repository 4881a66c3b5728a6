"""Notes and replies in the inbox: who is told of one, and for how long it is new."""

from django.db.models import F, Func, IntegerField, OuterRef, Q, QuerySet, Subquery

from counseling.models import Session
from review.models.annotations import POSTED, Annotation
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.notifications.kinds import news
from sage_web.notifications.telling import notify

NAME = "notes"


@news(NAME, "New notes and replies", row="review/annotating/inbox_row.html", rank=40)
def new_notes(member: Membership) -> QuerySet[Session]:
    """The sessions with notes that are new to the member, their number, and the first's turn."""
    told = member.notifications.filter(kind=NAME, subject=OuterRef("pk"))
    notes = (
        Annotation.objects.visible_to(member)
        .filter(turn__session=OuterRef("pk"), code="", created_at__gte=OuterRef("unread_since"))
        .exclude(author=member)
    )
    earliest = notes.order_by("created_at")[:1]
    return (
        Session.objects.visible_to(member)
        .annotate(unread_since=Subquery(told.values("unread_since")))
        .annotate(
            new_notes=Subquery(
                notes.values(count=Func(F("pk"), function="COUNT", output_field=IntegerField()))
            ),
            first_position=Subquery(earliest.values("turn__position")),
            first_author=Subquery(earliest.values("author__user__name")),
            first_at=Subquery(earliest.values("created_at")),
        )
        .filter(first_at__isnull=False)
        .order_by("first_at")
    )


def tell_of_note(note: Annotation) -> None:
    """Tells those whom it concerns and who may read it. Its release tells the others."""
    session = note.turn.session
    its_people = {session.owner_id, session.therapist_id}
    concerned = Q(pk__in=its_people)
    if note.parent_id:
        thread = Annotation.objects.filter(POSTED, Q(pk=note.parent_id) | Q(parent=note.parent_id))
        concerned |= Q(pk__in=thread.values("author"))
    if note.author and note.author_id in its_people:
        concerned |= Q(pk__in=note.author.supervisors.who_can(Permission.SUPERVISE))
    readers = [
        member
        for member in Membership.objects.active().filter(concerned).exclude(annotations=note)
        if Annotation.objects.within_reach_of(member, despite_blinding=True).contains(note)
    ]
    notify(new_notes, to=readers, about=session, sender=note.author, since=note.created_at)
