"""Label Studio, on its own server and with its default storage, SQLite."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from uuid import uuid4
from xml.etree.ElementTree import Element, SubElement, tostring

from benchmarks.processes import HOST
from benchmarks.review.corpus import QUESTIONS, dialogue
from benchmarks.review.environments import program
from benchmarks.review.tools import PASSWORD, Answers, Rater, Ratings, Site, Tool, server
from counseling.engine.dialogue import Dialogue

VERSION = "1.23.2"
NO_TELEMETRY = {
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
}


class LabelStudioRater(Rater):
    def __init__(self, address: str, name: str) -> None:
        super().__init__(address, name)
        self.client.get("/user/signup/")
        account = {"email": f"{name}@example.org", "password": PASSWORD}
        token = {"csrfmiddlewaretoken": self.client.cookies["csrftoken"]}
        self.client.post("/user/signup/", data=account | token)

    def join(self, project: int, tasks: int) -> None:
        self.project, self.left = project, tasks
        self._next()

    def rate(self, answers: Answers) -> None:
        result = [
            {
                "from_name": key,
                "to_name": "turns",
                "type": "choices",
                "value": {"choices": [str(n)]},
            }
            for key, n in answers.items()
        ]
        self.client.post(
            f"/api/tasks/{self.item}/annotations",
            params={"project": self.project},
            json={"result": result, "unique_id": str(uuid4()), "project": self.project},
        )
        self.left -= 1
        self._next()

    def _next(self) -> None:
        """The queue's own route. The page reaches the same code through its data manager."""
        path = f"/api/projects/{self.project}/next/"
        self.item = str(self.client.get(path).json()["id"]) if self.left else None


def _layout() -> str:
    view = Element("View")
    turns = {"name": "turns", "value": "$turns", "layout": "dialogue", "nameKey": "speaker"}
    SubElement(view, "Paragraphs", turns)
    for question in QUESTIONS:
        SubElement(view, "Header", value=question.text)
        choices = SubElement(view, "Choices", name=question.key, toName="turns", showInline="true")
        for point in question.scale:
            SubElement(choices, "Choice", value=point.label, alias=str(point.value))
    return tostring(view, encoding="unicode")


@contextmanager
def serve(folder: Path, transcripts: Sequence[Dialogue], names: Sequence[str]) -> Iterator[Site]:
    start = [str(program("label-studio", "label-studio", VERSION)), "start", "--no-browser"]
    variables = NO_TELEMETRY | {"LABEL_STUDIO_BASE_DATA_DIR": str(folder)}
    with server([*start, "--internal-host", HOST], folder, variables) as address:
        raters = [LabelStudioRater(address, name) for name in names]
        lead = raters[0].client
        design = {
            "title": "Benchmark",
            "label_config": _layout(),
            "maximum_annotations": len(names),
        }
        project = lead.post("/api/projects/", json=design).json()["id"]
        tasks = [{"turns": dialogue(transcript)} for transcript in transcripts]
        lead.post(f"/api/projects/{project}/import", json=tasks)
        for rater in raters:
            rater.join(project, len(tasks))
        yield Site(raters, {"rating": f"/projects/{project}/data?labeling=1"})


def stored(folder: Path) -> Ratings:
    with closing(sqlite3.connect(folder / "label_studio.sqlite3")) as database:
        rows = database.execute(
            "SELECT email, task_id, result FROM task_completion"
            " JOIN htx_user ON htx_user.id = completed_by_id"
        )
        return {
            (email.partition("@")[0], str(task)): {
                answer["from_name"]: int(answer["value"]["choices"][0])
                for answer in json.loads(result)
            }
            for email, task, result in rows
        }


LABEL_STUDIO = Tool("label_studio", serve, stored, "[class*=dialoguetext]")
