"""The two ways out of Sage: the mail server, and a team's webhook.

Each is a context that connects, and gives the function that hands the message over. A failure is
in Sage's own words, since a server's can quote an address that is a secret.
"""

import smtplib
import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from email.utils import parseaddr
from functools import partial
from http import HTTPStatus

import httpx2
from django.conf import settings
from django.core.mail import EmailMessage, get_connection

from counseling.language.addresses import GuardedTransport
from counseling.language.hub import NotAllowed
from sage_web.mail import mail_is_configured
from sage_web.notifications.models import AlertSettings, Delivery

WEBHOOK_SECONDS = 10
PASSING = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)

HandOver = Callable[[str], object]  # takes the body


class Undelivered(Exception):
    """A delivery failed, and another attempt may succeed."""


class Refused(Undelivered):
    """A delivery failed, and another attempt would end in the same way."""


@contextmanager
def by_mail(delivery: Delivery) -> Iterator[HandOver]:
    if not mail_is_configured():
        raise Refused("Sage no longer has a mail server.")
    server = get_connection()
    domain = parseaddr(settings.DEFAULT_FROM_EMAIL)[1].rpartition("@")[2].encode("idna").decode()
    headers = {
        "Message-ID": f"<{delivery.pk}@{domain}>",  # by which a mailbox can tell a repeat
        "Auto-Submitted": "auto-generated",
    }

    def hand_over(body: str) -> None:
        to = [delivery.address]
        EmailMessage(delivery.subject, body, to=to, headers=headers, connection=server).send()

    try:
        server.open()
        yield hand_over
    except OSError as error:  # as smtplib's own errors are
        raise _mail_failure(error) from None
    except ValueError:
        raise Refused("Mail cannot be sent to this address.") from None
    finally:
        with suppress(OSError):
            server.close()


def _mail_failure(error: OSError) -> Undelivered:
    match error:
        case smtplib.SMTPRecipientsRefused():
            [(code, _)] = error.recipients.values()
            failure = Refused if code >= 500 else Undelivered
            return failure(f"The mail server refused the address (code {code}).")
        case smtplib.SMTPAuthenticationError():
            return Undelivered("The mail server refused Sage’s user name or password.")
        case smtplib.SMTPResponseException(smtp_code=code):
            is_final = code >= 500 and isinstance(error, smtplib.SMTPDataError)
            failure = Refused if is_final else Undelivered
            return failure(f"The mail server refused the message (code {code}).")
        case smtplib.SMTPNotSupportedError():
            return Undelivered("The mail server lacks the encryption or sign-in set for it.")
        case ssl.SSLError():
            return Undelivered("The mail server’s certificate or encryption was not accepted.")
    return Undelivered("The mail server did not answer.")


@contextmanager
def by_webhook(delivery: Delivery) -> Iterator[HandOver]:
    url = AlertSettings.of(delivery.team).webhook if delivery.team else ""
    if url is None:
        raise Refused("The webhook’s address was stored on another machine. Enter it again.")
    if not url:
        raise Refused("The webhook has been removed.")
    transport = GuardedTransport(settings.SAGE_PRIVATE_ENDPOINTS)
    try:
        with httpx2.Client(transport=transport, timeout=WEBHOOK_SECONDS) as client:
            yield partial(_post, client, url, str(delivery.pk))
    except NotAllowed as error:
        raise Refused(str(error)) from None
    except httpx2.HTTPError:
        raise Undelivered("The webhook did not answer.") from None


def _post(client: httpx2.Client, url: str, key: str, body: str) -> None:
    """Posts the message. It follows no redirect, and leaves the answer's body unread."""
    with client.stream("POST", url, json={"text": body}, headers={"Idempotency-Key": key}) as reply:
        if not reply.is_success:
            may_pass = reply.is_server_error or reply.status_code in PASSING
            failure = Undelivered if may_pass else Refused
            raise failure(f"The webhook answered with status {reply.status_code}.")


CHANNELS = {Delivery.Channel.MAIL: by_mail, Delivery.Channel.WEBHOOK: by_webhook}
