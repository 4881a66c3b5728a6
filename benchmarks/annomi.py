"""Reads AnnoMI (Wu et al.), counseling transcripts whose turns experts have coded."""

from pathlib import Path

from counseling.engine.dialogue import Dialogue
from review.transcripts import files

THERAPIST, CLIENT = "main_therapist_behaviour", "client_talk_type"


def transcripts(data: Path, name: str = "transcripts.csv") -> dict[str, Dialogue]:
    """By their id."""
    found = files.read(name, (data / "annomi" / name).read_bytes())
    return {str(dialogue.fields["transcript_id"]): dialogue for dialogue in found}
