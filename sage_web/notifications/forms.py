"""The forms for mailed invitations and for a team's alerts."""

from typing import Any

import httpx2
from django import forms
from django.conf import settings
from django.utils.text import Truncator

from counseling.language.addresses import GuardedTransport, web_address
from counseling.language.hub import NotAllowed
from sage_web.accounts.forms import InvitationForm
from sage_web.notifications.pasted import Pasted, read_addresses

MAX_INVITATIONS = 200  # at a time
FAULTS_NAMED = 10


class MailedInvitationsForm(InvitationForm):
    note = None  # type: ignore[assignment]
    addresses = forms.CharField(
        label="Email addresses",
        help_text="Paste them from a mail, a spreadsheet or a list. Names beside them are fine.",
        max_length=50_000,
        widget=forms.Textarea({"rows": 8, "spellcheck": "false", "autocapitalize": "off"}),
    )
    field_order = ["addresses", "roles"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        del self.fields["addresses"].widget.attrs["maxlength"]  # a browser would cut a paste short

    def clean_addresses(self) -> Pasted:
        pasted = read_addresses(self.cleaned_data["addresses"])
        if faulty := pasted.faulty[:FAULTS_NAMED]:
            named = ", ".join(f"“{Truncator(word).chars(60)}”" for word in faulty)
            raise forms.ValidationError(f"Correct or remove what is not a whole address: {named}")
        if not pasted.addresses:
            raise forms.ValidationError("There is no email address in this.")
        if len(pasted.addresses) > MAX_INVITATIONS:
            raise forms.ValidationError(f"Invite at most {MAX_INVITATIONS} people at a time.")
        return pasted


class WaitForm(forms.Form):
    minutes = forms.IntegerField(
        label="Minutes before everyone is told", min_value=1, max_value=120
    )


class WebhookForm(forms.Form):
    url = forms.CharField(
        label="Webhook address",
        help_text="It is stored encrypted, and never shown again.",
        max_length=2000,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )

    def clean_url(self) -> str:
        """Asks the address guard now, for a clear refusal. It is asked again at every call."""
        if (url := web_address(self.cleaned_data["url"].strip("<>\"'“”"))) is None:
            raise forms.ValidationError("Enter an address that starts with https://.")
        try:
            with GuardedTransport(settings.SAGE_PRIVATE_ENDPOINTS) as guard:
                guard.checked_addresses(url)
        except (NotAllowed, httpx2.ConnectError) as refusal:
            raise forms.ValidationError(str(refusal)) from None
        return str(url)


class ReadForm(forms.Form):
    up_to = forms.DateTimeField()
