"""The forms of the upload page and the preview."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, get_args

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.core.validators import MaxLengthValidator
from django.http import QueryDict
from django.utils.html import escape

from counseling.engine.utterances import Speaker, Utterance
from counseling.models import Turn
from review.importing.drafts import Details, Options, SessionDraft
from review.importing.planning import FilePlan, ImportPlan, SessionPlan, Voice
from review.importing.storing import possible_therapists
from review.recordings.limits import STATED
from review.transcripts import limits
from review.transcripts.casting import Part
from review.transcripts.columns import Columns
from review.transcripts.identifiers import Kind
from review.transcripts.placeholders import Proposal, propose
from review.transcripts.speakers import is_unnamed
from review.transcripts.tables import Table
from review.transcripts.words import tidy
from sage_web.accounts.models import Membership
from sage_web.drafts import Value

COLUMN_LABELS = {
    "text": "What was said",
    "speaker": "Speaker",
    "session": "Session",
    "title": "Title",
    "case_label": "Case",
    "date": "Date",
    "context": "Context",
    "position": "Turn number",
    "start": "Start time",
    "end": "End time",
    "coder": "Coder",
}
_UPLOAD_SIZE = f"{limits.UPLOAD_FILES} files and {limits.FILE_BYTES // limits.MEGABYTE} MB"
_TOO_MANY = f"An upload can hold {_UPLOAD_SIZE}. Send less at once."
_TOO_LONG = (
    f"A pasted transcript can have {limits.PASTED_CHARACTERS:,} characters. "
    "Save this one as a text file, and choose the file."
)
_UNKNOWN = (Turn.Role.UNKNOWN.value, "Unknown")
_KNOWN_ROLES = [choice for choice in Turn.Role.choices if choice[0] != Turn.Role.UNKNOWN]
_Data = Mapping[str, Any] | None


class _ManyFilesInput(forms.FileInput):
    """A file input with no name. sending.js names it, so no recording is sent if that fails."""

    allow_multiple_selected = True

    def get_context(self, name: str, value: Any, attrs: dict[str, Any] | None) -> dict[str, Any]:
        return super().get_context("", value, {**(attrs or {}), "data-name": name})


class _ManyFilesField(forms.Field):
    widget = _ManyFilesInput

    def validate(self, value: list["UploadedFile[bytes]"]) -> None:
        size = sum(file.size or 0 for file in value)
        if len(value) > limits.UPLOAD_FILES or size > limits.FILE_BYTES:
            raise forms.ValidationError(_TOO_MANY)


class UploadForm(forms.Form):
    """The files or text to import. sending.js checks the `data-` limits before anything is sent."""

    chosen = _ManyFilesField(
        label="Files",
        required=False,
        help_text=f"Recordings of up to {STATED} each. Transcripts: up to {_UPLOAD_SIZE} at once.",
        widget=_ManyFilesInput(
            {
                "data-most": limits.UPLOAD_FILES,
                "data-bytes": limits.FILE_BYTES,
                "data-refusal": _TOO_MANY,
            }
        ),
    )
    # A `maxlength` would make the browser cut a long paste without a word.
    pasted = forms.CharField(
        label="Or paste a transcript",
        required=False,
        validators=[MaxLengthValidator(limits.PASTED_CHARACTERS)],
        error_messages={"max_length": _TOO_LONG},
        widget=forms.Textarea(
            {
                "rows": 6,
                "placeholder": "Therapist: …\nClient: …",
                "data-most": limits.PASTED_CHARACTERS,
                "data-refusal": _TOO_LONG,
            }
        ),
    )

    def clean(self) -> None:
        if not (self.errors or self.cleaned_data["chosen"] or self.cleaned_data["pasted"]):
            raise forms.ValidationError("Choose a file, or paste a transcript.")

    def named_files(self) -> list[tuple[str, bytes]]:
        named = [(file.name, file.read()) for file in self.cleaned_data["chosen"]]
        if pasted := self.cleaned_data["pasted"]:
            named.append(("Pasted transcript.txt", pasted.encode("utf-8-sig")))
        return named


def _role_field(initial: Part | None, *more: tuple[str, str]) -> forms.ChoiceField:
    choices = [*_KNOWN_ROLES, *more]
    return forms.ChoiceField(
        choices=choices, initial=initial or "", required=False, widget=forms.RadioSelect
    )


def shown_in(form: forms.Form) -> dict[str, Value]:
    """What a form that is not bound shows, as the page reads it from the controls."""
    return {
        field.name: ["on"] * bool(field.value())
        if isinstance(field.field, forms.BooleanField)
        else str(field.value() or "")
        for field in form
    }


class _SessionFields(forms.Form):
    date = forms.DateField(
        label="Session date", required=False, widget=forms.DateInput({"type": "date"}, "%Y-%m-%d")
    )
    case_label = forms.CharField(
        required=False,
        max_length=200,
        widget=forms.TextInput({"list": "case-labels", "autocomplete": "off"}),
    )
    therapist = forms.TypedChoiceField(required=False, empty_value=None)

    def offer_therapists(self, member: Membership, nobody: str) -> None:
        people = [(str(person.pk), str(person)) for person in possible_therapists(member)]
        self.fields["therapist"].choices = [("", nobody), *people]  # type: ignore[attr-defined]


class PreviewForm(_SessionFields):
    """The options for the whole upload, and a role for each speaker of each file."""

    codes = forms.BooleanField(label="Bring in the files’ codes as annotations", required=False)
    other_fields = forms.BooleanField(label="Keep the files’ other fields", required=False)
    duplicates = forms.BooleanField(label="Import duplicates too", required=False)
    deidentify = forms.BooleanField(
        label="De-identify before storing",
        required=False,
        help_text="Sage proposes names, places, dates, phone numbers and addresses. You confirm.",
    )

    def __init__(self, data: _Data, *, member: Membership, plan: ImportPlan) -> None:
        super().__init__(data, initial=dict(plan.draft.options))
        self.plan = plan
        self.offer_therapists(member, "Not a member of this team")
        self.fields["therapist"].help_text = (
            "Only you, the therapist, and your or their supervisors can read these sessions "
            "until one of you shares them. The clinic’s director reads a trainee’s too."
        )
        self.fields["date"].help_text = "Where the file gives none. If empty, today."
        self.fields["other_fields"].help_text = escape(", ".join(plan.field_names)[:400])
        if sound := plan.draft.sound:
            caveat = "The recording is not changed: its sound and picture still identify people."
            self.fields["deidentify"].help_text += f" {caveat}"
        for file in plan.files:
            chosen = plan.draft.files[file.key].roles
            for name, speaker in self._speakers(file):
                part = chosen.get(speaker.label, speaker.stated)
                if speaker.is_unnamed or speaker.stated == "unknown":
                    self.fields[name] = _role_field(part or Speaker.UNKNOWN, _UNKNOWN)
                elif speaker.stated or file.table or (sound and sound.to_transcribe):
                    self.fields[name] = _role_field(part)
                else:
                    self.fields[name] = _role_field(part, ("words", "Not a speaker"))

    @staticmethod
    def _speakers(file: FilePlan) -> Iterator[tuple[str, Voice]]:
        return ((f"role-{file.key}-{n}", speaker) for n, speaker in enumerate(file.speakers))

    def file_rows(self) -> list[tuple[FilePlan, list[tuple[Voice, forms.BoundField]]]]:
        return [
            (file, [(speaker, self[name]) for name, speaker in self._speakers(file)])
            for file in self.plan.files
        ]

    def options(self) -> Options:
        return Options.model_validate(self.cleaned_data)

    def roles(self) -> dict[int, dict[str, Part]]:
        return {
            file.key: {
                speaker.label: role if role == "words" else Speaker(role)
                for name, speaker in self._speakers(file)
                if (role := self.cleaned_data[name]) and role != speaker.stated
            }
            for file in self.plan.files
        }


class SessionForm(_SessionFields):
    """One session's details, and a role for each turn on one page of it."""

    title = forms.CharField(required=False, max_length=300)
    skip = forms.BooleanField(label="Leave this session out", required=False)
    field_order = ["title"]

    def __init__(
        self,
        data: _Data,
        *,
        member: Membership,
        session: SessionPlan,
        chosen: SessionDraft,
        turns: Sequence[int],
    ) -> None:
        from_file = {
            name: getattr(session.original, name) for name in ("title", "date", "case_label")
        }
        super().__init__(data, initial=from_file | chosen.details.model_dump(exclude_defaults=True))
        self.offer_therapists(member, "As for the whole upload")
        self.turns, self.utterances = turns, session.transcript.turns
        original = session.original.turns
        for index in turns:
            nameless = (is_unnamed(original[i].label) for i in (index - 1, index))
            if index and all(nameless) and not original[index].speaker:
                field = _role_field(chosen.roles.get(index), _UNKNOWN, ("", "Same as above"))
            else:
                field = _role_field(
                    chosen.roles.get(index, self.utterances[index].speaker), _UNKNOWN
                )
            self.fields[f"turn-{index}"] = field

    def detail_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in Details.model_fields]

    def turn_rows(self) -> list[tuple[int, Utterance, forms.BoundField]]:
        return [(index + 1, self.utterances[index], self[f"turn-{index}"]) for index in self.turns]

    def details(self) -> Details:
        return Details.model_validate(self.cleaned_data)

    def roles(self, changed: Container[str]) -> dict[int, Speaker | None]:
        """The roles that the user changed, so that the other turns still follow their label."""
        return {
            index: self.cleaned_data[name] or None
            for index in self.turns
            if (name := f"turn-{index}") in changed
        }


class ColumnsForm(forms.Form):
    def __init__(self, data: QueryDict | None, *, table: Table, columns: Columns) -> None:
        super().__init__(data)
        # By number, since a browser changes the line breaks in a value that it sends back.
        self.names = {str(number): name for number, name in enumerate(table.header.cells)}
        numbers = {name: number for number, name in self.names.items()}
        self.initial = {
            meaning: numbers.get(getattr(columns, meaning)) for meaning in COLUMN_LABELS
        }
        self.initial["codes"] = [numbers[name] for name in columns.codes]
        for meaning, label in COLUMN_LABELS.items():
            self.fields[meaning] = forms.ChoiceField(
                label=label, choices=[("", "None"), *self.names.items()], required=meaning == "text"
            )
        self.fields["codes"] = forms.MultipleChoiceField(
            label="Codes to bring in as annotations",
            choices=list(self.names.items()),
            required=False,
            widget=forms.CheckboxSelectMultiple,
        )

    def columns(self) -> Columns:
        chosen = self.cleaned_data
        named = {meaning: self.names.get(chosen[meaning], "") for meaning in COLUMN_LABELS}
        return Columns(**named, codes=tuple(self.names[number] for number in chosen["codes"]))


class ProposalsForm(forms.Form):
    """One page of proposals."""

    def __init__(self, data: _Data, *, proposals: Sequence[Proposal]) -> None:
        super().__init__(data)
        self.proposals = proposals
        for number, proposal in enumerate(proposals):
            self.fields[f"accept-{number}"] = forms.BooleanField(
                initial=proposal.accepted, required=False
            )
            self.fields[f"placeholder-{number}"] = forms.CharField(
                initial=proposal.placeholder,
                max_length=60,
                required=False,
                widget=forms.TextInput({"aria-label": f"Placeholder for {proposal.key}"}),
            )

    def rows(self) -> list[tuple[Proposal, forms.BoundField, forms.BoundField]]:
        return [
            (proposal, self[f"accept-{number}"], self[f"placeholder-{number}"])
            for number, proposal in enumerate(self.proposals)
        ]

    def corrected(self) -> list[Proposal]:
        return [
            replace(
                proposal,
                accepted=self.cleaned_data[accept.name],
                placeholder=self.cleaned_data[placeholder.name] or "[Removed]",
            )
            for proposal, accept, placeholder in self.rows()
        ]


class MissedForm(forms.Form):
    words = forms.CharField(label="Words that were missed", max_length=200)
    kind = forms.ChoiceField(choices=[(kind, kind) for kind in get_args(Kind)])

    def __init__(self, data: QueryDict | None, *, corpus: Sequence[str]) -> None:
        super().__init__(data)
        self.corpus = corpus

    def clean_words(self) -> str:
        words = tidy(self.cleaned_data["words"])
        if not propose({words: "Person"}, self.corpus):
            raise forms.ValidationError("These words are not in the upload.")
        return words
