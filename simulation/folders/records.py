"""What each kind of run keeps in its folder's record.json."""

from counseling.engine.datafiles import Record
from counseling.engine.scoring.models import ScorerName
from simulation.evaluation.conditions import Conditions
from simulation.evaluation.design import Design
from simulation.training.prefixes import Prefix
from simulation.training.settings import Settings

POLICY = "policy.safetensors"
POINT = "points/{:03}.json"  # of a probe, by its prefix's place in the record


class EvaluationRecord(Record):
    design: Design
    conditions: Conditions


class TrainingRecord(Record):
    label: str
    settings: Settings
    conditions: Conditions


class ProbeRecord(Record):
    scorer: ScorerName
    conditions: Conditions
    prefixes: list[Prefix]  # shuffled; a probe of N points tries the first N
