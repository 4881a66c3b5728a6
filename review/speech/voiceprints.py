"""Describes the voice of a phrase in 256 numbers, with Resemblyzer's GE2E encoder."""

from pathlib import Path

import numpy as np
import torch
from faster_whisper.feature_extractor import FeatureExtractor
from torch import nn

from review.speech.media import RATE, Sound

BANDS, WIDTH, LAYERS = 40, 256, 3
FFT, HOP = 400, 160
LEVEL = 10 ** (-30 / 20)  # of the speech that it was trained on


class Encoder(nn.Module):
    def __init__(self, weights: Path) -> None:
        super().__init__()
        self.lstm = nn.LSTM(BANDS, WIDTH, LAYERS, batch_first=True)
        self.linear = nn.Linear(WIDTH, WIDTH)
        stored = torch.load(weights, map_location="cpu", weights_only=True)["model_state"]
        self.load_state_dict({name: stored[name] for name in self.state_dict()})
        self._filters = torch.tensor(FeatureExtractor.get_mel_filters(RATE, FFT, BANDS)).float()

    @torch.inference_mode()
    def voiceprints(self, sounds: list[Sound]) -> list[bytes]:
        """A voiceprint of each sound, with a byte for each number."""
        spectra = [self._spectrum(sound) for sound in sounds]
        prints = [b""] * len(sounds)
        order = np.argsort([len(spectrum) for spectrum in spectra])
        for batch in np.array_split(order, len(order) // 16 + 1):
            padded = nn.utils.rnn.pad_sequence([spectra[i] for i in batch], batch_first=True)
            for index, states in zip(batch, self.lstm(padded)[0], strict=True):
                length = len(spectra[index])
                row = self.linear(states[length // 2 : length]).relu().mean(dim=0)
                prints[index] = (255 * row / row.max().clip(1e-9)).round().byte().numpy().tobytes()
        return prints

    def _spectrum(self, sound: Sound) -> torch.Tensor:
        wave = torch.tensor(np.pad(sound, (0, max(FFT - len(sound), 0))))
        wave *= LEVEL / wave.std().clip(1e-6)
        power = torch.stft(wave, FFT, HOP, window=torch.hann_window(FFT), return_complex=True)
        return (self._filters @ power.abs().square()).T
