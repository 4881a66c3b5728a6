"""The way in: a file's name and bytes become transcripts, whatever its format."""

import io
import re
import sys
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from counseling.engine.dialogue import Dialogue, Omission
from counseling.textfiles import encoding_of
from review.transcripts import (
    captions,
    delimited,
    dialogue,
    inspect_logs,
    limits,
    rows,
    structured,
    talkbank,
    webpage,
    word,
    workbook,
)
from review.transcripts.errors import TranscriptError, within
from review.transcripts.finishing import finish
from review.transcripts.tables import Table
from review.transcripts.words import normalize, tidy

if sys.version_info >= (3, 14):  # Inspect compresses its logs with Zstandard
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

_UNREADABLE = {
    b"%PDF": "Sage cannot read PDF. Save the transcript as text or as a Word document.",
    b"\xd0\xcf\x11\xe0": "Save this file as .docx or .xlsx, without a password.",
    b"{\\rtf": "Sage cannot read RTF. Save the transcript as text or as a Word document.",
}
_UNPACK = "Unpack this archive, and choose the transcripts in it."
_CHATGPT = re.compile(r"(?:[^/]+/)?conversations(?:[-_]\d+)?\.json")
_WORKBOOK = re.compile(r"xl/(?:workbook|worksheets/\w+)\.xml")
_PARTS = re.compile(
    "|".join(p.pattern for p in (word.PARTS, _WORKBOOK, _CHATGPT, inspect_logs.PARTS))
)
_DAMAGED = (zipfile.BadZipFile, zlib.error, ZstdError, EOFError, RuntimeError, ValueError, OSError)
_PAGE = re.compile(r"\s*(?:<\?xml[^<>]*>\s*)?<(?:!doctype html|html)\b", re.IGNORECASE)
_XML = re.compile(r"\s*<\?xml\b")
_JSON = re.compile(r'\s*(?:\[\s*)*\{\s*"')
_Parsed = Dialogue | Table | Sequence[Dialogue | Table]


@dataclass(frozen=True, slots=True)
class Document:
    """A parsed file. Its tables become transcripts once their columns have meanings."""

    name: str
    parts: Sequence[Dialogue | Table]
    warnings: Sequence[str] = ()

    @property
    def table(self) -> Table | None:
        return next((part for part in self.parts if isinstance(part, Table)), None)

    def transcripts(self, **chosen: str | tuple[str, ...]) -> list[Dialogue]:
        """Its sessions. `chosen` names columns, by the fields of `Columns`, in place of guesses."""
        stem, found = tidy(PurePath(self.name).stem), []
        for part in self.parts:
            if isinstance(part, Table):
                columns = replace(part.guess_columns(), **chosen)  # type: ignore[arg-type]
                found += rows.read(replace(part, name=f"{stem} {part.name}".strip()), columns)
            else:
                found.append(part)
        first, *others = finish(found, stem)
        return [first.noting(warnings=self.warnings), *others]


def read(name: str, data: bytes) -> list[Dialogue]:
    """Reads a file's sessions. Raises TranscriptError, which names the line where it can."""
    return parse(name, data).transcripts()


def parse(name: str, data: bytes) -> Document:
    limits.check_size(len(data))
    for signature, advice in _UNREADABLE.items():
        if data.startswith(signature):
            raise TranscriptError(advice)
    warnings = []
    if data.startswith(b"PK\x03\x04"):
        found = _parse_archive(data)
    else:
        encoding = encoding_of(data)
        found = _parse_text(name, _decoded(data, encoding))
        if not (data.isascii() or encoding.lower().startswith("utf")):
            warnings.append(f"The text is read as {encoding}. If it looks wrong, save it as UTF-8.")
    return Document(name, found if isinstance(found, Sequence) else [found], warnings)


def _parse_archive(data: bytes) -> _Parsed:
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        entries = [entry for entry in archive.infolist() if not entry.is_dir()]
        wanted = [entry for entry in entries if _PARTS.fullmatch(entry.filename)]
        # zipfile never unpacks more than an entry declares.
        limits.check_unpacked(sum(entry.file_size for entry in wanted))
        parts = {entry.filename: archive.read(entry) for entry in wanted}
    except TranscriptError:
        raise
    except _DAMAGED as error:
        raise TranscriptError("The file is damaged or has a password. Save it again.") from error
    if any(map(word.BODY.fullmatch, parts)):
        return word.read({name: xml for name, xml in parts.items() if word.PARTS.fullmatch(name)})
    if "xl/workbook.xml" in parts:
        limits.check_unpacked(sum(entry.file_size for entry in entries))
        return workbook.read(data, parts)
    if parts.keys() & {"header.json", "_journal/start.json"}:
        return inspect_logs.read_archive({n: _decoded(part, "utf-8") for n, part in parts.items()})
    chats = [
        found
        for name in sorted(filter(_CHATGPT.fullmatch, parts))
        for found in _conversations(name, parts[name])
    ]
    if not chats:
        raise TranscriptError(_UNPACK)
    others = ", ".join(entry.filename for entry in entries if entry.filename not in parts)
    unread = [Omission("The archive’s other files", others)] if others else []
    return [chats[0].noting(left_out=unread), *chats[1:]]


def _conversations(name: str, data: bytes) -> list[Dialogue]:
    with within(name):
        found = structured.read(_decoded(data, "utf-8-sig"))
    if isinstance(found, Table):
        raise TranscriptError(_UNPACK)
    return found


def _decoded(data: bytes, encoding: str) -> str:
    try:
        text = data.decode(encoding)
    except ValueError as error:
        raise TranscriptError("This is not a text file. Save the transcript as UTF-8.") from error
    if not text.strip():
        raise TranscriptError("The file is empty.")
    return re.sub(r"\r\n?", "\n", text)


def _parse_text(name: str, text: str) -> _Parsed:
    suffix = PurePath(name).suffix.lower()
    if suffix in {".json", ".jsonl", ".ndjson"} or _JSON.match(text):
        return structured.read(text)
    limits.check_turns(text.count("-->") or text.count("\n"))
    if _PAGE.match(text):
        text = webpage.text_of(text)
    elif _XML.match(text):
        raise TranscriptError("Sage cannot read XML. Export the transcript as text or as a table.")
    text = normalize(text)
    if suffix in {".csv", ".tsv"} or (
        suffix not in {".vtt", ".srt"} and delimited.is_a_table(text)
    ):
        return delimited.read(text)
    if talkbank.SIGNATURE.search(text):
        return talkbank.read(text)
    lines = list(enumerate(text.split("\n"), start=1))
    if suffix in {".vtt", ".srt"} or captions.TIMING.search(text):
        return captions.read(lines)
    transcript = dialogue.read_text(lines)
    if [turn.label or turn.start is not None for turn in transcript.turns] == [False]:
        raise TranscriptError(
            "No speaker is named. Start each turn with a label, such as “Therapist:” or “Client:”.",
            line=next(number for number, line in lines if line.strip()),
        )
    return transcript
