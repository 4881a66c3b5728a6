"""Risk alerts in the inbox."""

from django.db.models import QuerySet

from counseling.models import Alert
from sage_web.accounts.models import Membership
from sage_web.notifications.kinds import duty


@duty("alerts", "Risk alerts", row="counseling/safety/inbox_row.html", rank=0)
def open_alerts(member: Membership) -> QuerySet[Alert]:
    """The open alerts, newest first, so that old ones cannot push a new one out of sight."""
    alerts = Alert.objects.visible_to(member).open().order_by("-created_at")
    return alerts.select_related(
        "turn__session__owner__user", "turn__session__chat__supervisor__user"
    )
