"""Completes a simulated session's record with what generated it, and with its metrics."""

from dataclasses import asdict, replace

from counseling.engine.dialogue import Dialogue
from simulation.evaluation.design import Arm
from simulation.evaluation.metrics import measure
from simulation.evaluation.rollout import Rollout
from simulation.evaluation.slips import find_slips


def to_record(rollout: Rollout, arm: Arm) -> Dialogue:
    """A rollout's session record. It has metrics once the session is over, unless it failed."""
    counselor, client, dialogue = rollout.counselor, rollout.client, rollout.dialogue
    name = client.label[:1].upper() + client.label[1:]
    return replace(
        counselor.described(dialogue),
        title=f"{name} client, {arm.label}, seed {dialogue.seed}"[:300],
        scheme=arm.scheme,
        arm=arm.label,
        client=client.label,
        client_key=client.key,
        context=f"The simulated client was told: {client.case(dialogue.seed or 0)}",
        rewrites=rollout.faults,
        metrics=asdict(measure(dialogue)) if dialogue.is_over and not rollout.error else None,
        slips=find_slips(dialogue),
        error=rollout.error,
    )
