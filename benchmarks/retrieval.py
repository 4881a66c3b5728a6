"""How often a question brings up the memory that it is about: `python -m benchmarks.retrieval`.

Each question in heldout/memories.jsonl goes to an example client with no talk before it. The chat
model picks the memory type, as it does in a session.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

from pydantic import BaseModel

from benchmarks.replies import share
from counseling.engine.sentences import words
from counseling.language.chat import at_once
from counseling.language.local.hardware import default_model
from counseling.language.local.model import LocalModel
from simulation.clients.files.reading import load_examples
from simulation.clients.retrieval import MemoryType, Recalled, retrieve
from simulation.clients.role import choose_type, coming_to_mind
from simulation.clients.vectors import Vectors, embedder_for

QUESTIONS = Path(__file__).with_name("heldout") / "memories.jsonl"
QUOTE = 3  # words in a row


class Question(BaseModel):
    client: str
    memory: str
    type: MemoryType
    text: str


def runs(text: str) -> set[tuple[str, ...]]:
    said = words(text)
    return {tuple(said[start : start + QUOTE]) for start in range(len(said) - QUOTE + 1)}


def _minded(found: list[Recalled]) -> list[str]:
    return [memory.key for memory in coming_to_mind(found)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=default_model())
    model, people = LocalModel(parser.parse_args().model), load_examples()
    questions = [Question.model_validate_json(line) for line in QUESTIONS.read_bytes().splitlines()]
    for question in questions:
        if runs(question.text) & runs(people[question.client].nodes[question.memory].memory.story):
            raise SystemExit(f"This quotes its memory: {question.text}")
    kinds = at_once(lambda question: choose_type(model, question.text), questions)
    vectors, results = Vectors(embedder_for("English")), defaultdict(list)
    for question, kind in zip(questions, kinds, strict=True):
        person = people[question.client]
        keys = _minded(retrieve(person, vectors, kind, question.text))
        events = [person.nodes[key].memory.event for key in keys]
        results["in_top_3"].append(question.memory in keys)
        results[f"in_top_3_{person.recipe.size}"].append(question.memory in keys)
        results["first"].append(keys[:1] == [question.memory])
        results["its_event_in_top_3"].append(person.nodes[question.memory].memory.event in events)
        by_the_paper = retrieve(person, vectors, kind, question.text, keyword_margin=2)
        results["in_top_3_by_the_papers_rule"].append(question.memory in _minded(by_the_paper))
        results["type_as_meant"].append(kind is question.type)
    figures = {name: share(sum(hits), len(hits)) for name, hits in results.items()}
    print(json.dumps({"model": model.name, "questions": len(questions), **figures}))


if __name__ == "__main__":
    main()
