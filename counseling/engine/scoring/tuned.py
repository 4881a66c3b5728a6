"""An encoder that is fine-tuned as a classifier, through low-rank adapters (Hu et al., 2021).

Only the adapters and the last layer are trained and shipped, about a megabyte in all.
"""

import copy
import random
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from counseling.engine.scoring.features import Rows
from counseling.language import encoders

RANK, GAIN = 8, 2
BATCH, SORTED_TOGETHER = 24, 8  # examples, and batches that are drawn together and sorted by length
RATE, HEAD_RATE, WARM_UP = 1.5e-3, 6e-3, 0.08
PRIOR = -2.5  # the logit of each label before training

Example = tuple[str, Sequence[bool]]  # a text, and whether it has each label


class Adapted(nn.Module):
    def __init__(self, frozen: nn.Linear) -> None:
        super().__init__()
        self.frozen = frozen
        self.down = nn.Linear(frozen.in_features, RANK, bias=False)
        self.up = nn.Linear(RANK, frozen.out_features, bias=False)
        nn.init.zeros_(self.up.weight)

    def forward(self, inputs: Tensor) -> Tensor:
        outputs: Tensor = self.frozen(inputs) + self.up(GAIN * self.down(inputs))
        return outputs

    def merged(self) -> nn.Linear:
        """One layer that gives the same. The frozen one, which others share, stays as it is."""
        layer = copy.deepcopy(self.frozen)
        layer.weight.data += GAIN * self.up.weight.data @ self.down.weight.data
        return layer


class Classifier(nn.Module):
    """The first `layers` of a model, of which the top `tuned` have adapters."""

    def __init__(self, model: str, layers: int, tuned: int, labels: int) -> None:
        super().__init__()
        self.model, self.encoder = model, encoders.first_layers(model, layers)
        for layer in self.encoder.encoder.layer[-tuned:]:
            for name, module in list(layer.named_modules()):
                if isinstance(module, nn.Linear):
                    layer.set_submodule(name, Adapted(module))
        self.head = nn.Linear(self.encoder.config.hidden_size, labels)
        nn.init.zeros_(self.head.weight)
        nn.init.constant_(self.head.bias, PRIOR)
        self.to(self.encoder.device).eval()

    def forward(self, tokens: encoders.Tokens) -> Tensor:
        logits: Tensor = self.head(encoders.mean_state(self.encoder, tokens))
        return logits

    def logits(self, texts: Sequence[str]) -> Rows:
        return encoders.run(self.model, texts, self)

    @property
    def trained(self) -> dict[str, Tensor]:
        return {name: weight for name, weight in self.named_parameters() if weight.requires_grad}

    def save(self, file: Path) -> None:
        save_file({name: weight.detach().half() for name, weight in self.trained.items()}, file)

    def load(self, file: Path) -> None:
        """Loads trained adapters, for use alone: the classifier can no longer be trained."""
        stored = load_file(file)
        for name, weight in self.trained.items():
            weight.data.copy_(stored[name])
        for name, module in list(self.named_modules()):
            if isinstance(module, Adapted):
                self.set_submodule(name, module.merged())

    def fit(
        self, epochs: Sequence[Sequence[Example]], emphasis: float, report: Callable[[str], None]
    ) -> None:
        """Trains on each epoch's examples. A missed label costs `emphasis` times a false one."""
        draws = random.Random(0)
        batches = [batch for examples in epochs for batch in _batches(examples, draws)]
        adapters = [weight for name, weight in self.trained.items() if not name.startswith("head")]
        groups = [{"params": adapters}, {"params": list[Tensor](self.head.parameters())}]
        optimizer = torch.optim.AdamW(groups)
        schedule = torch.optim.lr_scheduler.OneCycleLR(
            optimizer,
            [RATE, HEAD_RATE],
            len(batches),
            pct_start=WARM_UP,
            anneal_strategy="linear",
            cycle_momentum=False,
        )
        losses, halved = [], bool(torch.cpu.get_capabilities().get("avx512_bf16"))
        for step, batch in enumerate(batches, 1):
            texts, labels = zip(*batch, strict=True)
            with torch.autocast(self.encoder.device.type, torch.bfloat16, enabled=halved):
                logits = self(encoders.tokenize(self.model, texts)).float()
            loss = nn.functional.binary_cross_entropy_with_logits(
                logits, logits.new_tensor(labels), pos_weight=logits.new_tensor(emphasis)
            )
            torch.autograd.backward(loss)
            nn.utils.clip_grad_norm_(self.trained.values(), 1)
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
            losses.append(loss.item())
            if step % 50 == 0:
                report(f"step {step} of {len(batches)}, loss {np.mean(losses[-50:]):.3f}")


def _batches(examples: Sequence[Example], draws: random.Random) -> Iterator[list[Example]]:
    shuffled, size = draws.sample(examples, len(examples)), BATCH * SORTED_TOGETHER
    for start in range(0, len(shuffled), size):
        alike = sorted(shuffled[start : start + size], key=lambda each: len(each[0].encode()))
        batches = [alike[first : first + BATCH] for first in range(0, len(alike), BATCH)]
        yield from draws.sample(batches, len(batches))
