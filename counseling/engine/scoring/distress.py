"""How much distress a client's turn expresses."""

from collections.abc import Sequence

import numpy as np

from counseling.engine.scoring.features import topic
from counseling.engine.scoring.heads import fingerprint, load_head
from counseling.engine.scoring.passages import passages, sentences


class DistressScorer:
    @property
    def version(self) -> str:
        return f"distress-{fingerprint('distress')}"

    def score(self, texts: Sequence[str]) -> list[float]:
        """Rates texts from 0 (at ease) to 1 (overwhelmed): their passages' mean, by length."""
        cut = [passages(sentences(text)) for text in texts]
        every = [passage for parts in cut for passage in parts]
        levels = load_head("distress")(topic(every))[:, 0].clip(0, 1) if every else ()
        level = dict(zip(every, levels, strict=True))
        return [
            float(np.average([level[p] for p in parts], weights=[len(p) for p in parts]))
            if parts
            else 0.0
            for parts in cut
        ]
