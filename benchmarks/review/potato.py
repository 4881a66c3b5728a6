"""Potato, on its own server and with its default storage: a JSON file for each rater."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import yaml

from benchmarks.processes import HOST
from benchmarks.review.corpus import QUESTIONS, dialogue
from benchmarks.review.environments import program
from benchmarks.review.tools import PASSWORD, Answers, Rater, Ratings, Site, Tool, server
from counseling.engine.dialogue import Dialogue

VERSION = "2.12.1"
ITEM = re.compile(r'<input[^>]* id="instance_id"[^>]* value="([^"]+)"')

CONFIG = {
    "annotation_task_name": "Benchmark",
    "task_dir": ".",
    "output_annotation_dir": "ratings/",
    "data_files": ["transcripts.jsonl"],
    "item_properties": {"id_key": "id", "text_key": "title"},
    "user_config": {"allow_all_users": True, "users": []},
    "instance_display": {"fields": [{"key": "turns", "type": "dialogue", "label": "Conversation"}]},
    "annotation_schemes": [
        {
            "annotation_type": "likert",
            "name": question.key,
            "description": question.text,
            "size": len(question.scale),
            "min_label": question.scale[0].label,
            "max_label": question.scale[-1].label,
        }
        for question in QUESTIONS
    ],
}


class PotatoRater(Rater):
    def __init__(self, address: str, name: str) -> None:
        super().__init__(address, name)
        self.client.post("/register", data={"email": name, "pass": PASSWORD, "action": "signup"})
        self._load()

    def rate(self, answers: Answers) -> None:
        chosen = {f"{key}:{value}": str(value) for key, value in answers.items()}
        about = {"instance_id": self.item}
        self.client.post(
            "/updateinstance", json=about | {"annotations": chosen, "span_annotations": []}
        )
        self.client.post(
            "/annotate",
            json=about | {"action": "next_instance"},
            headers={"X-Potato-Navigation": "1"},
        )
        self._load()

    def _load(self) -> None:
        shown = ITEM.search(self.client.get("/annotate", follow_redirects=True).text)
        self.item = shown[1] if shown else None


@contextmanager
def serve(folder: Path, transcripts: Sequence[Dialogue], names: Sequence[str]) -> Iterator[Site]:
    items = (
        {"id": f"t{number}", "title": transcript.title, "turns": dialogue(transcript)}
        for number, transcript in enumerate(transcripts)
    )
    (folder / "transcripts.jsonl").write_text("".join(json.dumps(item) + "\n" for item in items))
    (folder / "config.yaml").write_text(yaml.safe_dump(CONFIG))
    potato = program("potato", "potato-annotation", VERSION)
    with server([potato, "start", "config.yaml", "--host", HOST], folder, {}) as address:
        yield Site([PotatoRater(address, name) for name in names], {"rating": "/annotate"})


def stored(folder: Path) -> Ratings:
    states = (json.loads(path.read_bytes()) for path in folder.glob("ratings/*/user_state.json"))
    return {
        (state["user_id"], item): {label["schema"]: int(value) for label, value in labels}
        for state in states
        for item, labels in state["instance_id_to_label_to_value"].items()
    }


POTATO = Tool("potato", serve, stored, ".dialogue-text")
