"""Reads a user's file as text, and writes tables that a spreadsheet opens safely."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

import chardet

ENCODINGS = [
    *("utf-8", "utf-8-sig", "utf-16", "mac-roman", "gb18030", "big5", "cp932", "cp949"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"),
]
_NUL_ESCAPE = re.compile(r"(?<!\\)((?:\\\\)*)\\u0000")
_FORMULA_STARTS = tuple("=+-@\t\r\n＝＋－＠")


def encoding_of(data: bytes) -> str:
    guess = chardet.detect(data, include_encodings=ENCODINGS, max_bytes=len(data) or 1)
    return guess["encoding"] or "utf-8"


def decode(data: bytes) -> str:
    """Turns a file's bytes into text. Raises `UnicodeDecodeError` where they are not text."""
    return data.decode(encoding_of(data))


def without_nul(json_text: str) -> str:
    """Replaces each NUL, which PostgreSQL cannot store, with a zero-width space."""
    return _NUL_ESCAPE.sub(r"\1\\ufeff", json_text) if "\\u0000" in json_text else json_text


def csv_text(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Writes CSV with a byte-order mark, without which Excel garbles Chinese and accents."""
    out = io.StringIO()
    out.write("\ufeff")
    writer = csv.writer(out)
    writer.writerow(header)
    writer.writerows(map(_inert, row) for row in rows)
    return out.getvalue()


def _inert(cell: object) -> object:
    runs = isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA_STARTS)
    return f"'{cell}" if runs else cell
