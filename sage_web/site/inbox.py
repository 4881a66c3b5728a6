"""Home: what is waiting for a member, from every app."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from counseling.downloads import current_download
from counseling.models import Chat, Session
from sage_web.accounts.access import requires
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.mail import mail_is_configured
from sage_web.notifications.reads import SHOWN, kinds_for, sections


@requires()
def home(request: HttpRequest, member: Membership) -> HttpResponse:
    sessions = Session.objects.visible_to(member)
    real = sessions.filter(is_example=False)
    is_new = not real.exists()
    recent = (sessions if is_new else real).filter(in_progress=False)
    context = {
        "main": _main_task(member),
        "sections": sections(member, kinds_for(member)),
        "held_chats": Chat.objects.held_by(member).filter(session__in=sessions),
        "lacks_address": mail_is_configured() and not member.user.mail_address,
        "download": current_download(),
        "open_chats": sessions.filter(owner=member, chat__isnull=False, in_progress=True)[:SHOWN],
        "is_new": is_new,
        "recent": recent.prefetch_related("therapist__user")[:SHOWN],
    }
    return render(request, "sage/home.html", context)


def _main_task(member: Membership) -> str:
    """What the main button is for. A role counts once there is someone to exercise it with."""
    if member.can(Permission.DIRECT) and member.team.members.supervised().exists():
        return "direct"
    if member.can(Permission.SUPERVISE) and member.trainees.active().exists():
        return "supervise"
    if member.can(Permission.CHAT):
        return "import" if member.supervisors.active().exists() else "chat"
    if member.can(Permission.RUN_STUDIES):
        return "study"
    if member.can(Permission.INVITE):
        return "invite"
    return "import" if member.can(Permission.IMPORT) else ""
