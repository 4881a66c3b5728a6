"""A chat model in the seat of one of DeepSAGE's two clients."""

from dataclasses import dataclass

from counseling.engine.dialogue import Dialogue
from counseling.engine.utterances import Speaker, Utterance
from counseling.language.chat import ChatModel
from simulation.clients.profiles import load_cast
from simulation.clients.speech import speak


@dataclass(frozen=True)
class SimulatedClient:
    key: str  # its profile's name
    model: ChatModel

    @property
    def label(self) -> str:
        return self.key

    def case(self, seed: int) -> str:
        """The traits, and circumstances by the seed alone, so each scheme meets the same person."""
        profile = load_cast().profiles[self.key]
        return f"{profile.traits} {profile.circumstances[seed % len(profile.circumstances)]}"

    def answer(self, dialogue: Dialogue, variation: int = 0) -> Utterance:
        cast, draws = load_cast(), dialogue.generator(f"client, variation {variation}")
        manner = dialogue.stage.client_hint
        if draws.random() < cast.guarded_share:
            manner = draws.choice(cast.guarded)
        text = speak(
            self.model,
            dialogue,
            system=f"{cast.system} {self.case(dialogue.seed or 0)}",
            note=f"{manner} {cast.instruction}",
            seed=draws.getrandbits(30),
        )
        return Utterance(Speaker.CLIENT, text, author="model")
