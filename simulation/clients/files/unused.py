"""What the published files hold that the client who was read from them does not."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

from simulation.clients.person import Person

# Links and the state of the authors' own simulation, which say nothing of the person.
_BOOKKEEPING = re.compile(r"(?:\w+_)?id|stage|stage_key|node_type|created_at|sim_start_time")


def find(documents: Mapping[Path, object], person: Person) -> str:
    """How many texts of each field are missing, as `3 of “impact” in past_experiences.json`."""
    kept = {text for _, text in _texts(person.model_dump(mode="json"))}
    joined = "\n".join(kept)
    missing = Counter(
        (path.name, field)
        for path, document in documents.items()
        for field, text in _texts(document)
        if not (_BOOKKEEPING.fullmatch(field) or text in kept or _is_part(text, joined))
    )
    return "; ".join(f"{count} of “{field}” in {name}" for (name, field), count in missing.items())


def _is_part(text: str, joined: str) -> bool:
    """Whether a text was kept within a joined list. A field's bare name is there by chance."""
    return text.strip() in joined and not re.fullmatch("[a-z_]+", text)


def _texts(value: object, field: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield field, value
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item, field)
    elif isinstance(value, dict):
        for name, item in value.items():
            yield from _texts(item, name)
