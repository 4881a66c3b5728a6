"""What the model is told of a client. The diagnosis is for the recent stage (Algorithm 1)."""

from simulation.clients.generation.prompts import load_prompts
from simulation.clients.intake import Intake
from simulation.clients.parts import Chapter
from simulation.clients.person import Person
from simulation.clients.stages import LifeStage

CONSULTATION_CHARACTERS = 1200


def diagnosis(intake: Intake) -> str:
    prompts, depression, suicide = load_prompts(), intake.depression_risk, intake.suicide_risk
    return lines(
        Trouble=intake.reason,
        Symptoms=intake.symptoms,
        Assessment=intake.status,
        Mood="" if depression is None else prompts.depression[depression],
        Risk="" if suicide is None else prompts.suicide[suicide],
    )


def consultation(intake: Intake) -> str:
    """The client's own words at the start of the dialogue that came with the record."""
    said = " ".join(line.text for line in intake.dialogue if line.speaker == "client")
    return lines(Said=said[:CONSULTATION_CHARACTERS])


def life(person: Person, stage: LifeStage, *, with_chapter: bool = True) -> str:
    """The life so far, the same for every step of a stage so that a local model reads it once."""
    intake, traits = person.intake, person.traits
    chapter = person.find(Chapter, f"chapter-{stage}") if with_chapter else None
    is_recent = stage is LifeStage.RECENT
    is_adult = stage not in (LifeStage.CHILDHOOD, LifeStage.ADOLESCENCE)
    facts = lines(
        Person=intake.identity if is_recent else intake.gender,
        Character=", ".join(traits.character),
        Upbringing=traits.growth_environment,
        Today=intake.occupation if is_adult and not is_recent else "",
        **{stage.label: chapter.experience if chapter else ""},
    )
    return f"{facts}\n{diagnosis(intake)}".strip() if is_recent else facts


def lines(**facts: str) -> str:
    """Writes each fact on one line, so that nothing in a record can pass for an instruction."""
    return "\n".join(f"{name}: {' '.join(text.split())}" for name, text in facts.items() if text)
