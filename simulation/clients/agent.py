"""A chat model in the seat of one of DeepSAGE's two clients."""

from dataclasses import dataclass

from counseling.engine.dialogue import Dialogue
from counseling.engine.utterances import Speaker, Utterance
from counseling.language.chat import ChatModel
from simulation.clients.profiles import load_cast
from simulation.clients.speech import speak


@dataclass(frozen=True)
class SimulatedClient:
    profile: str
    model: ChatModel

    @property
    def key(self) -> str:
        return self.profile

    @property
    def label(self) -> str:
        return self.profile

    def case(self, seed: int) -> str:
        return f"{load_cast().profiles[self.profile].traits} {self._circumstances(seed)}"

    def _circumstances(self, seed: int) -> str:
        """The circumstances, by the seed alone so that every scheme meets the same person."""
        choices = load_cast().profiles[self.profile].circumstances
        return choices[seed % len(choices)]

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
