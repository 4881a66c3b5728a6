"""Sage, as `sage up` serves it."""

import json
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from django.urls import resolve, reverse

import sage_web
from benchmarks.review import seeding
from benchmarks.review.homes import database_of
from benchmarks.review.tools import (
    PASSWORD,
    Answers,
    Rater,
    Ratings,
    Site,
    Tool,
    ToolError,
    server,
)
from counseling.engine.dialogue import Dialogue
from review.importing.storing import store_transcripts
from review.models.studies import Rating

RESUME = re.compile(r"/studies/mine/[\w-]+/next/")


def sage_up(home: Path) -> AbstractContextManager[str]:
    variables = {
        "SAGE_HOME": str(home),
        "PYTHONPATH": str(Path(sage_web.__file__).parents[1]),
        "HF_HUB_OFFLINE": "1",  # or a first start would download models during the timing
    }
    return server([sys.executable, "-m", "sage_web", "up"], home, variables)


def form_fields(answers: Answers) -> dict[str, str]:
    """What Submit sends for a blank item that has been given these answers."""
    changes = {
        f"answer-{key}": {"kind": "choice", "was": "", "value": str(value)}
        for key, value in answers.items()
    }
    return {"action": "submit", "changes": json.dumps(changes)}


class SageRater(Rater):
    def __init__(self, address: str, name: str) -> None:
        super().__init__(address, name)
        login = reverse("accounts:login")
        self.client.get(login)
        token = self.client.cookies["csrftoken"]
        fields = {"username": name, "password": PASSWORD, "csrfmiddlewaretoken": token}
        self.client.post(login, data=fields)
        if not (link := RESUME.search(self.client.get("/").text)):
            raise ToolError(f"The home page of {name} offers nothing to rate.")
        self._arrive(self.client.get(link[0], follow_redirects=True).url.path)

    def rate(self, answers: Answers) -> None:
        """As static/sage/drafts.js and static/review/rating.js do."""
        token = {"X-CSRFToken": self.client.cookies["csrftoken"]}
        sent = self.client.post(f"{self.page}draft/", data=form_fields(answers), headers=token)
        shown = sent.json()
        if "html" not in shown:
            self.client.get(shown["url"])
        self._arrive(shown["url"])

    def _arrive(self, page: str) -> None:
        item = resolve(page).kwargs.get("assignment_id")
        self.page, self.item = page, item and str(item)


@contextmanager
def serve(home: Path, transcripts: Sequence[Dialogue], names: Sequence[str]) -> Iterator[Site]:
    with database_of(home):
        lead, *_ = members = seeding.install(names)
        sessions = store_transcripts(actor=lead, transcripts=transcripts)
        seeding.stand_in_for_models(lead)
        study = seeding.open_study(lead, sessions, members)
        study.hide_sessions = False  # the first rater also reads it on the transcript page
        study.save()
    with sage_up(home) as address:
        raters = [SageRater(address, name) for name in names]
        yield Site(raters, {"rating": raters[0].page, "transcript": sessions[0].get_absolute_url()})


def stored(home: Path) -> Ratings:
    with database_of(home):
        rows = Rating.objects.values_list(
            "assignment__rater__member__user__username", "pk", "answers"
        )
        return {(name, str(item)): answers for name, item, answers in rows}


SAGE = Tool("sage", serve, stored, ".turn-text")
