"""Attention over several conversations that are laid end to end in one row of tokens.

The linear layers, which are most of the work, then serve all conversations at once with no
padding, and one conversation can be reading its prompt while another writes its answer.
"""

from collections.abc import Sequence
from contextvars import ContextVar
from functools import partial
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AttentionInterface

from counseling.language import model_thread
from counseling.language.encoders import HAS_AVX512, wide_linear

NAME = "sage_conversations"
GROWTH = 128  # tokens of room added at a time
UNSUPPORTED = ("softcap", "s_aux", "position_bias")


class Context:
    """The tokens that a conversation has read so far, with their keys and values."""

    def __init__(self, dtype: torch.dtype) -> None:
        self.tokens: list[int] = []
        self._dtype = dtype
        self._layers: dict[int, Tensor] = {}  # keys and values × heads × room × head size

    @property
    def nbytes(self) -> int:
        return sum(layer.nbytes for layer in self._layers.values())

    @property
    def depth(self) -> int:
        return len(self._layers)

    def shared_with(self, prompt: Sequence[int]) -> int:
        """How much of the prompt's start is read already. Its last token is always read afresh."""
        pairs = enumerate(zip(self.tokens, prompt[:-1], strict=False))
        most = min(len(self.tokens), len(prompt) - 1)
        return next((i for i, (old, new) in pairs if old != new), most)

    def keep_start_of(self, prompt: Sequence[int]) -> None:
        del self.tokens[self.shared_with(prompt) :]

    def copy_from(self, other: "Context", end: int) -> None:
        """Takes over the reading of tokens that both start with: far cheaper than reading them."""
        start = len(self.tokens)
        for layer, stored in other._layers.items():
            self.extend(layer, stored[..., start:end, :])
        self.tokens = other.tokens[:end]

    def extend(self, layer: int, new: Tensor) -> Tensor:
        """Stores one layer's new keys and values, and returns its store, spare room included."""
        start = len(self.tokens)
        end = start + new.shape[-2]
        stored = self._layers.get(layer)
        if stored is None or stored.shape[-2] < end:
            shape = (*new.shape[:-2], (end // GROWTH + 1) * GROWTH, new.shape[-1])
            grown = new.new_empty(shape, dtype=self._dtype)
            if stored is not None:
                grown[..., :start, :] = stored[..., :start, :]
            stored = self._layers[layer] = grown
        stored[..., start:end, :] = new
        return stored


Work = Sequence[tuple[Context, Sequence[int]]]  # each context, with the tokens that it is to read
# Not an argument, since some architectures pass none on to their attention.
current_work: ContextVar[Work] = ContextVar("current_work")


def _attend(
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    *,
    scaling: float | None = None,
    **kwargs: Any,
) -> tuple[Tensor, None]:
    if attention_mask is not None or any(kwargs.get(extra) is not None for extra in UNSUPPORTED):
        raise NotImplementedError("This attention has more to it than queries, keys and values.")
    layer, scale = cast("int", module.layer_idx), scaling or query.shape[-1] ** -0.5
    fresh = torch.stack([key[0], value[0]]).permute(2, 0, 1, 3)
    return attend(layer, query[0].transpose(0, 1), fresh, scale)[None], None


def attend(layer: int, queries: Tensor, fresh: Tensor, scale: float) -> Tensor:
    """Stores a layer's `fresh` keys and values, and gives each query its mixture of values.

    `queries` and the result are tokens × heads × size. `fresh` is tokens × 2 × heads × size.
    """
    model_thread.give_way()
    outputs, start = [], 0
    for context, tokens in current_work.get():
        own, start = slice(start, start + len(tokens)), start + len(tokens)
        stored = context.extend(layer, fresh[own].permute(1, 2, 0, 3))
        outputs.append(_attend_within(stored, len(context.tokens), queries[own], scale))
    return torch.cat(outputs)


def _attend_within(stored: Tensor, start: int, asked: Tensor, scale: float) -> Tensor:
    """Attends for one conversation's new tokens, of which the first is at `start`."""
    (length, _, size), heads = asked.shape, stored.shape[1]
    if length == 1 and stored.dtype != asked.dtype:  # spares widening all that is stored
        from counseling.language.local import kernels

        grouped = np.ascontiguousarray(asked.numpy()).reshape(heads, -1, size)
        mixed = kernels.attend(grouped, stored.numpy().view(np.int16), start + 1, scale)
        return torch.from_numpy(mixed.reshape(1, -1, size))
    keys, values = stored[:, None, :, : start + length].to(asked.dtype)
    visible = torch.ones(length, start + length, dtype=torch.bool, device=asked.device).tril_(start)
    if asked.is_cpu and asked.dtype == torch.float32 and HAS_AVX512:
        groups = (asked * scale).reshape(length, heads, -1, size).unbind(1)
        return torch.cat([*map(partial(_mix, visible), groups, keys[0], values[0])], 1)
    return nn.functional.scaled_dot_product_attention(
        asked.transpose(0, 1)[None], keys, values, visible, scale=scale, enable_gqa=True
    )[0].transpose(0, 1)


def _mix(visible: Tensor, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    """Attention for the queries that share a head's keys, at twice the speed of torch's own."""
    scores = wide_linear(queries, keys)
    new = slice(-len(visible), None)  # all that came earlier is visible
    scores[..., new].masked_fill_(~visible[:, None, new], -torch.inf)
    return wide_linear(scores.softmax(-1), values.T)


AttentionInterface.register(NAME, _attend)
