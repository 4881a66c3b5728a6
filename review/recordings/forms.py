"""The forms that begin a recording's upload, and set the team's schedule."""

import pydantic
from django import forms

from review.importing.drafts import Track
from review.importing.forms import UploadForm
from review.speech.languages import LANGUAGES
from review.speech.transcribing import MAX_SPEAKERS

_TRACKS = pydantic.TypeAdapter(list[Track])
_COUNTS = [(count, count) for count in range(1, MAX_SPEAKERS + 1)]


class VoicesForm(forms.Form):
    speakers = forms.TypedChoiceField(
        label="People who speak",
        choices=_COUNTS,
        coerce=int,
        initial=2,
        empty_value=2,  # type: ignore[arg-type]
        required=False,
    )


class SoundForm(VoicesForm):
    language = forms.ChoiceField(
        choices=[("", "Detect it"), *sorted(LANGUAGES.items(), key=lambda item: item[1])],
        required=False,
    )
    consent = forms.BooleanField(
        label="The client has consented to this recording, and to its review here",
        error_messages={"required": "Confirm that the client has consented."},
    )


class BeginForm(SoundForm, UploadForm):
    """What uploading.js sends: the recording's files by name and size, and any transcript whole."""

    tracks = forms.CharField()
    session = forms.UUIDField(required=False)  # a stored one, that is to get the recording

    def clean(self) -> None:
        """A transcript is optional here."""

    def clean_tracks(self) -> list[Track]:
        try:
            if tracks := _TRACKS.validate_json(self.cleaned_data["tracks"]):
                return [Track(name=track.name, size=track.size) for track in tracks]
        except pydantic.ValidationError:
            pass
        raise forms.ValidationError("The page sent something unreadable. Reload it.")


class RetentionForm(forms.Form):
    days = forms.IntegerField(
        label="Days for which a recording is kept",
        min_value=1,
        max_value=3650,
        help_text="Counted from its upload. The transcript and the feedback stay.",
    )
