"""A loaded language model: its tokens, and its next-token scores for many conversations."""

from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from llguidance import LLTokenizer, hf
from torch import Tensor
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.utils import logging as transformers_logging

from counseling.language import model_thread
from counseling.language.chat import Request
from counseling.language.hub import ModelError, TooLong, model_path
from counseling.language.local import attention, template
from counseling.language.local.attention import GROWTH, Context, Work
from counseling.language.local.hardware import Precision, has_avx2

FEW_BITS_FROM = 2e9  # parameters: a smaller model loses more to rounding, and is quick enough


class Network:
    """A loaded model. Raises `ModelError` for one that it would not run as transformers does."""

    def __init__(self, name: str, precision: Precision = "auto") -> None:
        path = model_path(name)
        transformers_logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        self.tokenizer: Any = AutoTokenizer.from_pretrained(
            path, trust_remote_code=False, clean_up_tokenization_spaces=False
        )
        model_thread.give_way()
        unsuited = ModelError(f"{name} is not a plain transformer. Serve it from an endpoint.")
        try:
            self._model: Any = AutoModelForCausalLM.from_pretrained(  # maps the weights, unread
                path,
                dtype="auto",
                attn_implementation=attention.NAME,
                use_safetensors=True,
                trust_remote_code=False,
            ).requires_grad_(False)
        except (KeyError, ValueError) as error:
            raise unsuited from error
        config = self._model.config
        other_layers = set(getattr(config, "layer_types", None) or []) - {"full_attention"}
        if other_layers or getattr(config, "alibi", False):
            raise unsuited
        self._limit = _longest_context(config)
        ends = self._model.generation_config.eos_token_id
        self.ends = {self.tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}
        self._set_precision(path, precision)
        trial = self.new_context()
        try:
            self.read([(trial, [0])])  # it also compiles the kernels
        except (NotImplementedError, AttributeError, TypeError) as error:
            raise unsuited from error
        if trial.depth != config.num_hidden_layers:
            raise unsuited
        self.token_bytes = trial.nbytes // GROWTH  # what each token of a context costs to keep

    def _set_precision(self, path: Path, precision: Precision) -> None:
        self._device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
        if precision == "auto" and self._device != "cpu":
            precision = "bfloat16"
        elif precision == "auto":
            packed_as: Precision = (
                "int5" if self._model.num_parameters() > FEW_BITS_FROM else "int8"
            )
            precision = packed_as if has_avx2() else "float32"
        if not precision.startswith("int"):
            self._stored_as = getattr(torch, precision)
            for parameter in self._model.parameters():  # buffers, such as positions', stay exact
                parameter.data = parameter.data.to(self._stored_as)
            self._model.to(self._device)
            return
        if not has_avx2():
            raise ModelError(f"{precision} needs an x86 processor with AVX2.")
        from counseling.language.local import fused, packed  # loads Numba

        self._device, self._stored_as = "cpu", torch.float16
        packed.pack(self._model, path, bits=int(precision.removeprefix("int")))
        fused.fuse(self._model)

    @cached_property
    def vocabulary(self) -> LLTokenizer:
        return hf.from_tokenizer(self.tokenizer, self._model.config.vocab_size)

    def new_context(self) -> Context:
        return Context(self._stored_as)

    def encode(self, request: Request) -> list[int]:
        text = template.render(self.tokenizer, request.messages)
        tokens: list[int] = self.tokenizer.encode(text, add_special_tokens=False, verbose=False)
        if len(tokens) + request.max_tokens > self._limit:
            raise TooLong(f"The prompt is longer than the {self._limit} tokens that fit.")
        return tokens

    def read(self, work: Work) -> Tensor:
        """Adds tokens to each context, and returns each one's scores for the token to follow."""
        ids = [token for _, tokens in work for token in tokens]
        positions = [len(c.tokens) + i for c, tokens in work for i in range(len(tokens))]
        lengths = torch.tensor([len(tokens) for _, tokens in work], device=self._device)
        began = attention.current_work.set(work)
        try:
            logits: Tensor = self._model(
                input_ids=torch.tensor([ids], device=self._device),
                position_ids=torch.tensor([positions], device=self._device),
                logits_to_keep=lengths.cumsum(0) - 1,
                use_cache=False,
            ).logits
        finally:
            attention.current_work.reset(began)
        for context, tokens in work:
            context.tokens += tokens
        return logits[0].float().cpu()


def _longest_context(config: Any) -> int:
    """The most tokens that fit. Past its short context, LongRoPE would turn each key anew."""
    rope = getattr(config, "rope_parameters", None) or {}
    short = rope.get("rope_type") == "longrope" and rope["original_max_position_embeddings"]
    limits = [getattr(config, name, None) for name in ("sliding_window", "max_position_embeddings")]
    return int(min(filter(None, [short, *limits]), default=2048))
