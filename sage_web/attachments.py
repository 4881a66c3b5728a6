"""Answers a request with a file to save."""

import mimetypes
from pathlib import PurePath

from django.http import HttpResponse
from django.utils.http import content_disposition_header

# The system's own table lacks some of these, and on Windows calls a CSV file Excel's.
_TEXTS = {".csv": "text/csv", ".jsonl": "application/jsonl", ".yaml": "application/yaml"}


def attachment(content: str | bytes, name: str) -> HttpResponse:
    """A download whose type follows from the name's ending. Text is sent as UTF-8."""
    text = _TEXTS.get(PurePath(name).suffix)
    kind = f"{text}; charset=utf-8" if text else mimetypes.guess_type(name)[0]
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(content, kind or "application/octet-stream", headers=headers)
