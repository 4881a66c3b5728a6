"""What a session's page may offer its viewer."""

from django import template

from counseling.models import Session
from counseling.models.cases import in_care_of
from sage_web.accounts.models import Membership

register = template.Library()


@register.filter
def is_shareable_by(session: Session, member: Membership) -> bool:
    """Whether to offer sharing, on the page of a session that the member can read."""
    return session.is_upload and Session.objects.filter(in_care_of(member)).contains(session)
