"""A team's own thresholds for a goal scorer."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Thresholds:
    """A calibration's threshold for each stage. With none, the scorer's own holds everywhere."""

    version: str = ""
    by_stage: Mapping[int, float] = field(default_factory=dict, hash=False)
