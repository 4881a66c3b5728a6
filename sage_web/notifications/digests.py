"""The daily mail that says how much is waiting. It gives headings and counts, and nothing else."""

import logging
from datetime import datetime, timedelta
from operator import attrgetter

from django.conf import settings
from django.db import transaction
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone

from sage_web.accounts.models import Membership, User
from sage_web.mail import absolute_url, mail_is_configured
from sage_web.notifications.models import Delivery, Digest
from sage_web.notifications.outbox import inbox_link, queue_mail
from sage_web.notifications.reads import kinds_for, subjects

logger = logging.getLogger(__name__)

REMINDER = timedelta(days=6, hours=12)  # so a week later, though nothing is new
WORTH_SENDING = timedelta(hours=12)


def queue_digests() -> None:
    """Considers each user once a day, from the digest's hour on."""
    now = timezone.localtime()
    if not mail_is_configured() or now.hour < settings.SAGE_DIGEST_HOUR:
        return
    due = User.objects.exclude(digest__is_wanted=False).exclude(digest__considered_on=now.date())
    for user in filter(attrgetter("mail_address"), due):
        try:
            _consider(user, now)
        except Exception:
            logger.exception("The digest of user %s failed, and will be tried again", user.pk)


def _consider(user: User, now: datetime) -> None:
    digest, _ = Digest.objects.get_or_create(user=user)
    members = user.memberships.active()
    teams = [(m.team, counts, inbox_link(m.team)) for m in members if (counts := _counts(m))]
    last = digest.sent_at
    is_worth_it = teams and (
        last is None or now - last > REMINDER or any(_has_news(m, last) for m in members)
    )
    row = Digest.objects.filter(user=user, is_wanted=True).exclude(considered_on=now.date())
    with transaction.atomic():
        if not (row.update(considered_on=now.date()) and is_worth_it):
            return
        Digest.objects.filter(user=user).update(sent_at=now)
        Delivery.objects.filter(user=user, purpose=Delivery.Purpose.DIGEST).delete()  # outdated
        total = sum(sum(counts.values()) for _, counts, _ in teams)
        preferences = absolute_url(reverse("notifications:preferences"))
        queue_mail(
            to=user.mail_address,
            subject=f"{total} {'thing is' if total == 1 else 'things are'} waiting for you in Sage",
            body=render_to_string(
                "notifications/mail/digest.txt", {"teams": teams, "preferences": preferences}
            ),
            purpose=Delivery.Purpose.DIGEST,
            expires_in=WORTH_SENDING,
            user=user,
        )


def _counts(member: Membership) -> dict[str, int]:
    counts = ((kind.heading, subjects(member, kind).count()) for kind in kinds_for(member))
    return {heading: count for heading, count in counts if count}


def _has_news(member: Membership, since: datetime) -> bool:
    told = member.notifications.filter(told_at__gte=since)
    return any(
        subjects(member, kind).filter(pk__in=told.filter(kind=kind.name).values("subject")).exists()
        for kind in kinds_for(member)
    )
