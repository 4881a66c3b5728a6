"""The rest of the inbox, mailed invitations, and the settings of digests and alerts."""

from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.utils import timezone
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from sage_web.accounts.access import requires
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.forms import refusal_shown
from sage_web.mail import mail_is_configured
from sage_web.notifications import actions, reads
from sage_web.notifications.forms import MailedInvitationsForm, ReadForm, WaitForm, WebhookForm
from sage_web.notifications.inviting import invite_by_mail, passed_over
from sage_web.notifications.kinds import KINDS
from sage_web.notifications.models import AlertSettings, Delivery, Digest

PAGE_SIZE = 30
RECENT = 10  # alerts and tests on the team's page


@requires()
def all_of_kind(request: HttpRequest, member: Membership, name: str) -> HttpResponse:
    if not (kind := KINDS.get(name)):
        raise Http404
    if (form := ReadForm(request.POST or None)).is_valid():
        actions.mark_all_read(actor=member, kind=kind, **form.cleaned_data)
        return redirect("home")
    now = timezone.now()
    page = Paginator(reads.subjects(member, kind), PAGE_SIZE).get_page(request.GET.get("page"))
    context = {"kind": kind, "page": page, "items": reads.items(member, kind, page), "now": now}
    return render(request, "notifications/kind.html", context)


@requires()
def preferences(request: HttpRequest, member: Membership) -> HttpResponse:
    if choice := request.POST.get("digest"):
        actions.set_digest(actor=member, is_wanted=choice == "on")
        return redirect("notifications:preferences")
    context = {
        "address": member.user.mail_address,
        "wants_digest": not Digest.objects.filter(user=member.user, is_wanted=False).exists(),
        "hour": settings.SAGE_DIGEST_HOUR,
    }
    return render(request, "notifications/preferences.html", context)


@requires(Permission.INVITE)
def invite(request: HttpRequest, member: Membership) -> HttpResponse:
    """Shows whom a pasted list names, and invites them once that same list is confirmed."""
    form = MailedInvitationsForm(request.POST or None, inviter=member)
    if not (mail_is_configured() and form.is_valid()):
        return render(request, "notifications/invite.html", {"form": form})
    pasted, roles = form.cleaned_data["addresses"], form.cleaned_data["roles"]
    listed = " ".join(pasted.addresses)
    if request.POST.get("confirmed") == listed:
        count = len(invite_by_mail(actor=member, addresses=pasted.addresses, roles=roles))
        told = f"Sending {count} invitation{pluralize(count)}."
        messages.success(request, told if count else "They have all been invited already.")
        return redirect("accounts:team")
    known = passed_over(member.team)
    context = {
        "form": form,
        "listed": listed,
        "has_changed": "confirmed" in request.POST,
        "new": [address for address in pasted.addresses if address not in known],
        "known": {address: known[address] for address in pasted.addresses if address in known},
        "left_out": pasted.left_out,
    }
    return render(request, "notifications/invite.html", context)


@sensitive_post_parameters()
@requires(Permission.MANAGE_TEAM)
def alerts(request: HttpRequest, member: Membership) -> HttpResponse:
    stored, action = AlertSettings.of(member.team), request.POST.get("action")
    wait = WaitForm(
        request.POST if action == "wait" else None, initial={"minutes": stored.wait_minutes}
    )
    webhook = WebhookForm(request.POST if action == "webhook" else None)
    if wait.is_valid():
        actions.set_wait(actor=member, **wait.cleaned_data)
        messages.success(request, "Saved the time to wait.")
    elif webhook.is_valid():
        actions.set_webhook(actor=member, **webhook.cleaned_data)
        messages.success(request, "Saved the webhook. Send a test to see that it works.")
    elif action == "remove":
        actions.set_webhook(actor=member, url="")
        messages.success(request, "Removed the webhook.")
    elif action == "test":
        actions.send_test(actor=member)
    else:
        purposes = [Delivery.Purpose.ALERT, Delivery.Purpose.TEST]
        recent = member.team.deliveries.filter(purpose__in=purposes)[:RECENT]
        context = {
            "stored": stored,
            "wait": wait,
            "webhook": webhook,
            "supervisors": member.team.members.who_can(Permission.SUPERVISE),
            "can_test": stored.sealed_webhook
            or (mail_is_configured() and member.user.mail_address),
            "recent": recent,
            "is_sending": any(each.state in Delivery.UNFINISHED for each in recent),
        }
        return render(request, "notifications/alerts.html", context)
    return redirect("notifications:alerts")


@require_POST
@requires()
def resend(request: HttpRequest, member: Membership, delivery_id: UUID) -> HttpResponse:
    delivery = get_object_or_404(Delivery.objects.visible_to(member), pk=delivery_id)
    with refusal_shown(request):
        actions.resend(actor=member, delivery=delivery)
        messages.success(request, "Sending it again.")
    return redirect("home")


@require_POST
@requires()
def dismiss(request: HttpRequest, member: Membership, delivery_id: UUID) -> HttpResponse:
    delivery = get_object_or_404(Delivery.objects.visible_to(member), pk=delivery_id)
    actions.dismiss(actor=member, delivery=delivery)
    return redirect("home")
