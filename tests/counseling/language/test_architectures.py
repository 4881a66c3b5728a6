"""The local back end on other families and templates, with tiny models of random weights."""

import threading
from functools import partial

import numpy as np
import pytest
import torch
from huggingface_hub import cached_assets_path
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedTokenizerFast

from counseling.language import model_thread
from counseling.language.chat import Request, instruct
from counseling.language.hub import ModelError, TooLong
from counseling.language.local import fused, kernels, packed, template
from counseling.language.local.hardware import has_avx2
from counseling.language.local.network import Network

SIZES = {
    "vocab_size": 61,
    "hidden_size": 64,
    "intermediate_size": 96,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "max_position_embeddings": 128,
    "initializer_range": 0.05,
    **dict.fromkeys(["pad_token_id", "bos_token_id", "eos_token_id"], 0),
}
LONGROPE = {
    "original_max_position_embeddings": 32,
    "rope_parameters": {
        "rope_type": "longrope",
        "rope_theta": 10000.0,
        "short_factor": [1.0] * 8,
        "long_factor": [4.0] * 8,
    },
}
PARTICULAR = {
    "phi3": LONGROPE,
    "granite": {"residual_multiplier": 0.3, "attention_multiplier": 0.5},
    "smollm3": {"no_rope_layers": [1, 0]},
}
FAMILIES = [
    "llama",
    "qwen2",
    "qwen3",
    "granite",
    "smollm3",
    "mixtral",
    "stablelm",
    "falcon",
    "phi3",
]
TEXTS = [list(range(1, 30)), list(range(40, 45))]
needs_avx2 = pytest.mark.skipif(not has_avx2(), reason="packed weights need AVX2")


def tokenizer(chat_template="{% for m in messages %}{{ m.content }} {% endfor %}"):
    words = Tokenizer(models.WordLevel({"?": 0}, unk_token="?"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    return PreTrainedTokenizerFast(tokenizer_object=words, chat_template=chat_template)


@pytest.fixture
def saved(tmp_path, monkeypatch):
    """Saves a tiny model of a family, and gives it with its folder."""
    monkeypatch.setattr(
        packed, "cached_assets_path", partial(cached_assets_path, assets_dir=tmp_path / "assets")
    )
    monkeypatch.setattr("transformers.AutoTokenizer.from_pretrained", lambda *a, **k: tokenizer())

    def save(family, seed=0, **more):
        torch.manual_seed(seed)
        model = AutoModelForCausalLM.from_config(AutoConfig.for_model(family, **SIZES | more))
        model.save_pretrained(tmp_path / "model")
        return model.eval().requires_grad_(False), str(tmp_path / "model")

    return save


def scores(network):
    """After each of the texts, which are read together, in two steps."""
    work = [(network.new_context(), ids) for ids in TEXTS]
    network.read([(context, ids[:-1]) for context, ids in work])
    return network.read([(context, ids[-1:]) for context, ids in work])


def distance(network, model):
    exact = torch.cat([model(torch.tensor([ids])).logits[:, -1] for ids in TEXTS])
    return float((scores(network) - exact).norm() / exact.norm())


@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_scores_as_in_transformers(saved, family):
    model, folder = saved(family, **PARTICULAR.get(family, {}))
    assert distance(Network(folder, "float32"), model) < 1e-4
    if has_avx2():
        assert distance(Network(folder, "int8"), model) < 0.1


@needs_avx2
@pytest.mark.parametrize("family", fused.FAMILIES)
def test_fused_layers_score_as_the_layers_that_they_replace(saved, family, monkeypatch):
    _, folder = saved(family, initializer_range=0.1, **PARTICULAR.get(family, {}))
    quick = Network(folder, "int8")
    assert isinstance(quick._model.model.layers[0], fused.FusedLayer)
    monkeypatch.setattr(fused, "FAMILIES", ())
    exact = scores(Network(folder, "int8"))
    assert (scores(quick) - exact).norm() < 0.03 * exact.norm()  # a rounding may fall otherwise


@pytest.mark.parametrize(
    ("family", "more"),
    [
        ("falcon", {"alibi": True}),
        ("gemma2", {"layer_types": ["full_attention"] * 2}),
        ("bloom", {}),
    ],
)
def test_another_kind_of_attention_is_refused(saved, family, more):
    with pytest.raises(ModelError, match="Serve it from an endpoint"):
        Network(saved(family, **more)[1], "float32")


def test_longrope_is_held_to_its_short_context(saved):
    network = Network(saved("phi3", **LONGROPE)[1], "float32")
    with pytest.raises(TooLong, match="32 tokens"):
        network.encode(Request(instruct("", "word " * 30), max_tokens=5))


@needs_avx2
def test_weights_are_converted_once_and_again_when_they_change(saved, monkeypatch, tmp_path):
    write, writes = packed._write, []
    monkeypatch.setattr(packed, "_write", lambda *args: writes.append(write(*args)))
    _, folder = saved("llama")
    Network(folder, "int8")
    Network(folder, "int8")
    assert len(writes) == 1
    model, _ = saved("llama", seed=1)
    assert distance(Network(folder, "int8"), model) < 0.1
    assert len(list(tmp_path.glob("assets/**/*.tiles"))) == 1


@needs_avx2
@pytest.mark.parametrize(("bits", "most"), [(5, 0.07), (8, 0.02)])
def test_a_packed_product_is_near_the_true_one_whatever_shares_its_batch(bits, most):
    draws = np.random.default_rng(0)
    weight = draws.standard_normal((24, 512), np.float32)
    inputs = draws.standard_normal((28, 512), np.float32)
    inputs[0, 7], inputs[1], weight[3] = 5000, 0, 0
    multiply, tiles = kernels.multiply, kernels.pack(weight, bits)
    found, exact = multiply(inputs, tiles), inputs @ weight.T
    for rows in (slice(0, 1), slice(1, None)):
        assert np.linalg.norm((found - exact)[rows]) < most * np.linalg.norm(exact[rows])
    assert np.array_equal(multiply(inputs[2:3], tiles), found[2:3])


def test_a_waiting_call_runs_before_the_next_layer(saved):
    network, order = Network(saved("llama")[1], "float32"), []
    screen = threading.Thread(target=model_thread.call, args=[order.append, "screen"])

    def message_arrives(*args):
        screen.start()
        while not model_thread._waiting:
            screen.join(0.001)

    first, second = network._model.model.layers
    first.register_forward_hook(message_arrives)
    second.register_forward_hook(lambda *args: order.append("layer"))
    model_thread.submit(network.read, [(network.new_context(), [1, 2])]).result()
    screen.join()
    assert order == ["screen", "layer"]


def test_a_template_that_opens_its_reasoning_has_it_closed():
    text = template.render(tokenizer("{{ messages[1].content }} <think>\n\n"), instruct("", "Hi"))
    assert text.split() == ["Hi", "<think>", "</think>"]


def test_a_template_is_told_the_same_date_every_day():
    dated = tokenizer("{{ strftime_now('%Y-%m-%d') }}")
    assert template.render(dated, instruct("", "Hi")) == template.TODAY.isoformat()


@pytest.mark.parametrize("text", [None, "{{ raise_exception('No system role') }}"])
def test_a_model_with_no_usable_template_is_refused(text):
    with pytest.raises(ModelError, match="no chat template"):
        template.render(tokenizer(text), instruct("", "Hi"))
