"""The logs of Inspect, the evaluation framework: a session for each sample and epoch."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from counseling.engine.dialogue import Dialogue
from review.transcripts import leftovers, messages, records
from review.transcripts.errors import TranscriptError, within
from review.transcripts.fields import others_in
from review.transcripts.records import Shape, check

PARTS = re.compile(r"header\.json|_journal/start\.json|samples/.+\.json")  # of an .eval file
_GRADES = {"C": 1, "P": 0.5, "I": 0, "N": 0}  # correct, partial, incorrect and no answer
_ATTACHMENT = "attachment://"


class _Run(Shape):
    task: str = ""
    model: str = ""


class _Score(Shape):
    value: Any = None
    explanation: str | None = None


class _Sample(Shape):
    id: str
    epoch: int = 1
    messages: list[dict[str, Any]] = []
    scores: dict[str, _Score] | None = None
    metadata: dict[str, Any] | None = None
    attachments: dict[str, str] = {}


class _Log(Shape):
    eval: _Run
    samples: list[_Sample] | None = None


def is_log(record: object) -> bool:
    run = record.get("eval") if isinstance(record, dict) else None
    return isinstance(run, dict) and {"task", "model"} <= run.keys()


def read(record: object) -> list[Dialogue]:
    log = check(_Log, record)
    if not log.samples:
        raise TranscriptError("This Inspect log holds no samples. Run it with samples logged.")
    return [_session(log.eval, sample) for sample in log.samples]


def read_archive(parts: Mapping[str, str]) -> list[Dialogue]:
    """Reads an Inspect log. If its run was cut short, the journal stands in for the header."""

    def parsed(name: str) -> Any:
        with within(name):
            return records.parse(parts[name])[0][1]

    header = parsed("header.json" if "header.json" in parts else "_journal/start.json")
    samples = [parsed(name) for name in parts if name.startswith("samples/")]
    return read(header | {"samples": samples} if isinstance(header, dict) else header)


def _session(run: _Run, sample: _Sample) -> Dialogue:
    spoken = [
        {"role": message.get("role"), "content": _resolved(message.get("content"), sample)}
        for message in sample.messages
    ]
    chat = messages.read({"messages": spoken})
    scores = sample.scores or {}
    own = {
        "id": sample.id,
        "epoch": sample.epoch,
        **{name: _number(score.value) for name, score in scores.items()},
        **{f"{name} explanation": score.explanation for name, score in scores.items()},
    }
    title = [sample.id, f"epoch {sample.epoch}" if sample.epoch > 1 else "", run.model]
    session = replace(
        chat,
        title=" · ".join(filter(None, title)),
        model=run.model,
        experiment=run.task,
        fields=others_in(own | (sample.metadata or {}) | own),
    )
    return session.noting(
        left_out=leftovers.find({"messages": spoken}, session, None, has_copies=False)
    )


def _resolved(value: Any, sample: _Sample) -> Any:
    """Fills in the long texts that a log keeps apart and points to."""
    if isinstance(value, list):
        return [_resolved(part, sample) for part in value]
    if isinstance(value, dict) and value.get("type") in ("text", "reasoning"):
        return {key: _resolved(part, sample) for key, part in value.items()}
    if isinstance(value, str) and value.startswith(_ATTACHMENT):
        return sample.attachments.get(value.removeprefix(_ATTACHMENT), value)
    return value


def _number(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _number(part) for key, part in value.items()}
    return _GRADES.get(value, value) if isinstance(value, str) else value
