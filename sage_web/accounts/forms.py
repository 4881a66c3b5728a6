"""Forms for signing in, joining a team and managing its people."""

from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm, BaseUserCreationForm
from django.db.models import Q

from sage_web.accounts.actions import invitable_roles
from sage_web.accounts.models import Membership, User
from sage_web.accounts.roles import Role

ROLE_LABELS = {
    Role.COUNSELOR: "Trainee: brings sessions, practises and chats, and sees only their own",
    Role.EXPERT: "Expert: rates what is assigned to them, and sees nothing else",
    Role.SUPERVISOR: "Supervisor: reviews their trainees’ sessions and answers risk alerts",
    Role.DIRECTOR: "Director: runs terms, and reads all trainees’ sessions and released scores",
    Role.RESEARCHER: "Researcher: reads chats and simulations, runs studies and manages the team",
}


class SignInForm(AuthenticationForm):
    def clean_username(self) -> str:
        """Normalises the name, by which the lockout counts, so a respelling earns no guesses."""
        return User.stored_name(self.cleaned_data["username"])


class NameForm(forms.ModelForm[User]):
    """A new account with no password, for single sign-on."""

    class Meta:
        model = User
        fields = ["name", "username"]
        help_texts = {"username": "What tells you from others. An email address will do."}

    def clean_username(self) -> str:
        typed: str = self.cleaned_data["username"]
        if User.objects.filter(username=User.stored_name(typed)).exists():
            raise self.instance.unique_error_message(User, ["username"])
        return typed


class AccountForm(NameForm, BaseUserCreationForm[User]):
    class Meta(NameForm.Meta):
        help_texts = {"username": "What you sign in with. An email address will do."}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].widget.attrs["autofocus"] = False
        self.fields["password1"].help_text = "At least 8 characters, and not a common password."
        self.fields["password2"].help_text = ""


class InvitationForm(forms.Form):
    note = forms.CharField(label="Who is it for?", max_length=150, required=False)
    roles = forms.MultipleChoiceField(widget=forms.CheckboxSelectMultiple)

    def __init__(self, *args: Any, inviter: Membership, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        choices = [(role, ROLE_LABELS[role]) for role in invitable_roles(inviter)]
        self.fields["roles"].choices = choices  # type: ignore[attr-defined]


class TraineesField(forms.ModelMultipleChoiceField[Membership]):
    def label_from_instance(self, obj: Membership) -> str:
        return str(obj) if obj.is_active else f"{obj} (removed)"


class MemberForm(forms.Form):
    roles = forms.MultipleChoiceField(choices=ROLE_LABELS, widget=forms.CheckboxSelectMultiple)
    trainees = TraineesField(
        Membership.objects.none(),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="A supervisor sees the sessions of these trainees.",
    )

    def __init__(self, *args: Any, member: Membership, **kwargs: Any) -> None:
        initial = {"roles": member.roles, "trainees": member.trainees.all()}
        super().__init__(*args, initial=initial, **kwargs)  # type: ignore[misc]
        # A removed member needs a supervisor too, or nobody could read their uploads.
        supervised = Membership.objects.filter(supervisors__is_supervisor=True)
        offered = member.team.members.filter(
            Q(is_counselor=True)
            | Q(pk__in=member.trainees.all())
            | (Q(is_active=False) & ~Q(pk__in=supervised))
        )
        self.fields["trainees"].queryset = offered.exclude(pk=member.pk).select_related("user")  # type: ignore[attr-defined]
