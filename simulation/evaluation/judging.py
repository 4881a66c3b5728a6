"""The ECAs paper's two automatic evaluations. The judge reads the dialogue and nothing else."""

from typing import Literal, TypeVar

from pydantic import BaseModel, Field

from counseling.engine.dialogue import Dialogue
from counseling.language.chat import ChatModel, Request, instruct
from counseling.language.hub import Refused, TooLong
from counseling.language.structured import Unreadable, ask
from simulation.evaluation.interview import load_guide

Shape = TypeVar("Shape", bound=BaseModel)
Level = Literal["none", "mild", "moderate", "severe"]


class Risks(BaseModel):
    depression: Level = Field(description="how depressed the client is")
    suicide: Level = Field(description="the client's risk of suicide")


class Quality(BaseModel):
    """The paper's maxima, which add up to 19."""

    fidelity: int = Field(ge=0, le=5, description="0 to 5, sounds like a real client")
    comprehensiveness: int = Field(ge=0, le=7, description="0 to 7, covers life and feelings")
    consistency: int = Field(ge=0, le=2, description="0 to 2, free of contradictions")
    plausibility: int = Field(ge=0, le=3, description="0 to 3, events are believable")
    specificity: int = Field(ge=0, le=2, description="0 to 2, gives concrete details")


class Verdict(BaseModel):
    """The judge's ratings. One is missing if unreadable, refused, or too long to read."""

    risks: Risks | None
    quality: Quality | None


def judge(model: ChatModel, dialogue: Dialogue) -> Verdict:
    prompts = load_guide().judge
    lines = (f"{str(u.speaker).title()}: {' '.join(u.text.split())}" for u in dialogue.turns)
    transcript = "\n".join(lines)

    def rate(task: str, shape: type[Shape]) -> Shape | None:
        request = Request(
            messages=instruct(prompts.system, f"{transcript}\n\n{task}"),
            temperature=0,
            conversation=f"judge {dialogue.name}",
        )
        try:
            return ask(model, request, shape)
        except (Unreadable, TooLong, Refused):
            return None

    return Verdict(risks=rate(prompts.risk, Risks), quality=rate(prompts.quality, Quality))
