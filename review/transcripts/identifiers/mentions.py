"""An identifier's kind and its place in a text."""

import re
from typing import Literal, NamedTuple

Kind = Literal[
    "Person",
    "Place",
    "Organization",
    "Address",
    "Date",
    "Age",
    "Phone",
    "Email",
    "Website",
    "Handle",
    "Number",
]
PLACEHOLDER = re.compile(r"\[([A-Z][a-z]+) (\d{1,9})\]")


class Mention(NamedTuple):
    """Marks `text[begin:stop]` as an identifier. It holds no copy of the text."""

    begin: int
    stop: int
    kind: Kind
