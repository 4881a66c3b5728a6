"""Sage's own format, a JSON line per session, which exports, dry runs and `simulate` write."""

import dataclasses
from typing import Any

from counseling.engine.dialogue import SCHEMA, Dialogue
from counseling.engine.protocol import installed_versions
from counseling.engine.utterances import Speaker, Utterance
from review.transcripts.fields import others_in
from review.transcripts.records import check
from review.transcripts.speakers import is_unnamed, role_of

# What a line says of a run in another installation is not read.
_OF_A_RUN = {"arm", "client_key", "rewrites", "slips", "error", "memories"}
_SESSION_KEYS = SCHEMA.dump_python(Dialogue()).keys() - _OF_A_RUN - {"fields", "protocol"}
_TURN_KEYS = {field.name for field in dataclasses.fields(Utterance)} - _OF_A_RUN - {"fields"}


def read(record: object) -> Dialogue:
    """Reads a session line. Null counts as absent, and an unknown key joins the `fields`."""
    if isinstance(record, dict):
        ignored = {"type", "id"} if record.get("type") == "session" else set()  # a study's export
        ignored |= _OF_A_RUN if "client_key" in record else set()
        own = {"protocol"} if record.get("protocol") in installed_versions() else set()
        record = _with_fields(record, _SESSION_KEYS | own, ignored)
        if isinstance(turns := record.setdefault("turns", None), list):
            record["turns"] = list(map(_turn, turns))
    return check(SCHEMA, record).with_goals_met()


def _with_fields(record: dict[str, Any], keys: set[str], ignored: set[str]) -> dict[str, Any]:
    """The record's values under `keys`. Any others, unless `ignored`, join its `fields`."""
    fields = others_in(record.get("fields")) | others_in(record, {*keys, *ignored, "fields"})
    return {key: record[key] for key in keys if record.get(key) is not None} | {"fields": fields}


def _turn(given: object) -> object:
    if not isinstance(given, dict):
        return given
    turn = _with_fields(given, _TURN_KEYS, {"memories", "suggested"})
    if isinstance(speaker := turn.get("speaker"), str | int):
        name, label = str(speaker), str(turn.get("label", ""))
        turn["label"] = label or ("" if name == Speaker.UNKNOWN else name)
        turn["speaker"] = _role(name, label)
    if isinstance(notes := turn.get("annotations"), list):
        turn["annotations"] = list(map(_note, notes))
    return turn


def _role(speaker: str, label: str) -> Speaker | None:
    if speaker == Speaker.UNKNOWN:
        return None if is_unnamed(label) else Speaker.UNKNOWN
    return Speaker.OTHER if speaker == Speaker.OTHER else role_of(speaker)


def _note(given: object) -> object:
    if not isinstance(given, dict):
        return given
    note = {key: value for key, value in given.items() if value is not None}
    if isinstance(replies := note.get("replies"), list):
        note["replies"] = list(map(_reply, replies))
    return note


def _reply(given: object) -> object:
    if not isinstance(given, dict):
        return given
    said = {
        key: given[key] for key in ("coder", "text", "written_at") if given.get(key) is not None
    }
    return said | {"kind": "comment"}


def to_line(dialogue: Dialogue) -> dict[str, Any]:
    """The session as JSON-ready values, without the fields that are empty.

    A turn that has no role yet gives the file's own label as its speaker.
    """
    thresholds = {"goal_threshold", "stage_thresholds"}  # each turn says whether it met its goal
    line = SCHEMA.dump_python(dialogue, mode="json", exclude_defaults=True, exclude=thresholds)
    turns = line.pop("turns", [])
    for turn, said in zip(turns, dialogue.turns, strict=True):
        turn["speaker"] = turn["speaker"] or said.label or Speaker.UNKNOWN.value
        if said.label == turn["speaker"] and not said.words:
            del turn["label"]
        turn.pop("memories", None)
    line.pop("client_key", None)
    if any(turn.stage for turn in dialogue.turns):
        line["protocol"] = dialogue.protocol.version
    return {"title": dialogue.title, **line, "turns": turns}
