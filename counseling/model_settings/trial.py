"""Tries a model on a made-up question, and says in plain words how it went."""

import time
from dataclasses import dataclass

from pydantic import BaseModel

from counseling.backends import open_model
from counseling.language.chat import Request, instruct
from counseling.language.hub import ModelError, local_path
from counseling.language.structured import Unreadable, ask
from counseling.model_settings.sources import Source

QUESTION = Request(messages=instruct("Be brief.", "Name a fruit."), max_tokens=30, temperature=0.5)


class Fruit(BaseModel):
    fruit: str


@dataclass(frozen=True)
class Outcome:
    works: bool
    text: str


def try_model(source: Source) -> Outcome:
    """Asks a model a made-up question. Nothing of the team's is sent, so it needs no consent."""
    if not (source.url or source.problem or local_path(source.name)):
        return Outcome(False, "It is not on this machine yet. It downloads once it has a role.")
    model = open_model(source.with_options(retries=0))
    start = time.monotonic()
    try:
        if not "".join(model.stream(QUESTION)).strip():
            return Outcome(False, "The model’s answer was empty.")
        answered = f"It works, and answered in {time.monotonic() - start:.1f} seconds."
        if not source.options.untouched:  # a bot is never asked for JSON
            ask(model, QUESTION, Fruit)
    except Unreadable:
        return Outcome(True, f"{answered} It gave no JSON, which judges and generators need.")
    except ModelError as error:
        return Outcome(False, str(error))
    return Outcome(True, answered)
