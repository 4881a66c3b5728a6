"""Refits every head on the examples: `python -m counseling.engine.scoring.fit`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.multiclass import OneVsRestClassifier

from counseling.engine.scoring.corpus import read_examples
from counseling.engine.scoring.features import Rows, stance, topic
from counseling.engine.scoring.heads import FOLDER, Head
from counseling.engine.scoring.risk import Risk

TOP_DISTRESS = 4
# What each kind of reply needs of the counselor, where that is anything. Asides are of every sort.
NEEDS = {"confused": "question", "disputes": "correction", "refuses": "refusal"}


@dataclass(frozen=True)
class Table:
    """Encoded examples, and the scaling that a head fitted on them applies to its input."""

    rows: Rows
    labels: NDArray[np.str_]
    center: Rows
    scale: Rows

    @property
    def inputs(self) -> Rows:
        return (self.rows - self.center) * self.scale

    def head(self, labels: Sequence[str], *models: Any) -> Head:
        weight = np.vstack([model.coef_ for model in models], dtype=np.float32)
        bias = np.hstack([model.intercept_ for model in models], dtype=np.float32)
        return Head(tuple(labels), self.center, self.scale, weight, bias)


def encode(examples: Sequence[tuple[str, str]], stance_weight: float = 0) -> Table:
    """Encodes the examples: the topic at unit length, and the standardized stance at this one."""
    texts, labels = zip(*examples, strict=True)
    rows = topic(texts)
    scale = np.ones(rows.shape[1], dtype=np.float32)
    if stance_weight:
        states = stance(texts)
        rows = np.hstack([rows, states])
        scale = np.hstack([scale, stance_weight / (states.std(axis=0) * states.shape[1] ** 0.5)])
    return Table(rows, np.array(labels), rows.mean(axis=0), scale)


def fit_kinds(table: Table, freedom: float = 100) -> Head:
    model = LogisticRegression(C=freedom, class_weight="balanced", max_iter=1000)
    model.fit(table.inputs, table.labels)
    return table.head(model.classes_.tolist(), model)


def fit_distress(table: Table) -> Head:
    levels = table.labels.astype(float) / TOP_DISTRESS
    return table.head(["distress"], Ridge(alpha=0.5).fit(table.inputs, levels))


def fit_risk_topics(table: Table) -> Head:
    """Fits a head for each risk by itself, since a message can hold several."""
    model = OneVsRestClassifier(LogisticRegression(C=30, class_weight={0: 1, 1: 2}, max_iter=1000))
    model.fit(table.inputs, [[risk in label.split("+") for risk in Risk] for label in table.labels])
    return table.head(list(Risk), *model.estimators_)


def need_examples() -> list[tuple[str, str]]:
    replies = [(text, kind) for text, kind in read_examples("replies") if kind != "aside"]
    return read_examples("needs") + [(text, NEEDS.get(kind, "none")) for text, kind in replies]


def main() -> None:
    replies = read_examples("replies") + read_examples("homework")
    heads = {
        "replies": fit_kinds(encode(replies, stance_weight=1.25)),
        "needs": fit_kinds(encode(need_examples(), stance_weight=1.6), freedom=4),
        "prompts": fit_kinds(encode(read_examples("prompts"))),
        "risk-topic": fit_risk_topics(encode(read_examples("risk"))),
        "distress": fit_distress(encode(read_examples("distress"))),
    }
    for name, head in heads.items():
        head.save(FOLDER / f"{name}.safetensors")


if __name__ == "__main__":
    main()
