"""Reads AnnoMI (Wu et al.), counseling transcripts whose turns experts have coded."""

from benchmarks import public_data
from counseling.engine.dialogue import Dialogue
from review.transcripts import files

THERAPIST, CLIENT = "main_therapist_behaviour", "client_talk_type"
SUBTYPES = ("question_subtype", "reflection_subtype")  # in ten-raters.csv


def transcripts(name: str = "transcripts.csv") -> dict[str, Dialogue]:
    """By their id."""
    file = files.parse(name, public_data.find(f"annomi/{name}").read_bytes())
    found = file.transcripts(codes=(THERAPIST, CLIENT) if name == "transcripts.csv" else SUBTYPES)
    return {str(dialogue.fields["transcript_id"]): dialogue for dialogue in found}
