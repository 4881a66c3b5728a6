"""Runs a pretrained text encoder, or its first layers, on batches of texts."""

import copy
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification, AutoTokenizer

from counseling.language.hub import model_path

MAX_TOKENS = 512
BATCH_TOKENS = 512  # with padding; a processor gains nothing from more

Model = TypeVar("Model", bound=nn.Module)
Input = str | tuple[str, str]
Tokens = dict[str, Tensor]

HAS_AVX512 = torch.backends.cpu.get_cpu_capability() == "AVX512"


@cache
def load_encoder(name: str) -> tuple[Any, Any]:
    """The tokenizer and the model, with its classifier if it has one. The process shares them."""
    path = model_path(name)
    classifies = "ForSequenceClassification" in str(AutoConfig.from_pretrained(path).architectures)
    kind: Any = AutoModelForSequenceClassification if classifies else AutoModel
    model = kind.from_pretrained(path, dtype=torch.float32).requires_grad_(False)
    for module in model.modules():
        if hasattr(module, "pos_ebd_size"):
            module.register_forward_pre_hook(_near_positions_only, with_kwargs=True)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    return AutoTokenizer.from_pretrained(path), speed_up(model.to(device))


def wide_linear(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """Multiplies through oneDNN. torch's usual MKL leaves AVX-512 unused on AMD's processors."""
    return nn.functional.linear(inputs.to_mkldnn(), weight, bias).to_dense()


class _WideLinear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        if not (input.is_cpu and torch.is_inference_mode_enabled()):
            return super().forward(input)
        return wide_linear(input, self.weight, self.bias)


def speed_up(model: Model) -> Model:
    """Has a model multiply by `wide_linear`, with the same results in half the time."""
    if HAS_AVX512:
        for module in model.modules():
            if type(module) is nn.Linear:
                module.__class__ = _WideLinear
    return model


def _near_positions_only(attention: Any, args: tuple[Any, ...], named: dict[str, Any]) -> Any:
    """Gives DeBERTa only the distances that this batch can hold. The result is the same.

    It would project all 512 at each layer, which for one sentence is most of its work.
    """
    middle = len(named["rel_embeddings"]) // 2
    attention.pos_ebd_size = reach = min(args[0].shape[1], middle)
    return args, named | {
        "rel_embeddings": named["rel_embeddings"][middle - reach : middle + reach]
    }


def first_layers(name: str, count: int) -> Any:
    """A model of the encoder's lower layers, which uses the same weights in memory."""
    whole = load_encoder(name)[1].base_model
    part = copy.deepcopy(whole, {id(weight): weight for weight in whole.parameters()})
    part.encoder.layer = part.encoder.layer[:count]
    return part


shared_layers = cache(first_layers)  # for callers that leave it as it is


def mean_state(model: nn.Module, tokens: Tokens) -> Tensor:
    """A row for each text: the mean over its tokens of the last layer."""
    mask = tokens["attention_mask"][..., None]
    mean: Tensor = (model(**tokens).last_hidden_state * mask).sum(1) / mask.sum(1)
    return mean


def tokenize(name: str, inputs: Sequence[Input]) -> Tokens:
    tokenizer, model = load_encoder(name)
    options = {"padding": True, "truncation": True, "max_length": MAX_TOKENS}
    return dict(tokenizer(list(inputs), **options, return_tensors="pt").to(model.device))


def run(
    name: str, inputs: Sequence[Input], read: Callable[[Tokens], Tensor]
) -> NDArray[np.float32]:
    """Encodes inputs, a row for each. Those of like length are read together, to spare padding."""
    lengths = list(map(len, load_encoder(name)[0](list(inputs), verbose=False)["input_ids"]))
    waiting = sorted(range(len(inputs)), key=lengths.__getitem__, reverse=True)
    rows: dict[int, NDArray[np.float32]] = {}
    while waiting:
        size = max(BATCH_TOKENS // lengths[waiting[0]], 1)
        batch, waiting = waiting[:size], waiting[size:]
        with torch.inference_mode():
            result = read(tokenize(name, [inputs[index] for index in batch]))
        rows.update(zip(batch, result.cpu().numpy(), strict=True))
    return np.array([rows[index] for index in range(len(inputs))], dtype=np.float32)
