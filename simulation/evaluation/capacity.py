"""How many sessions to play at once."""

from counseling.language.chat import ChatModel
from counseling.language.hub import model_path
from counseling.language.local.hardware import has_avx2
from counseling.language.local.model import LocalModel

SESSION_TOKENS = 4000  # of the counselor's context and the client's together, late in a session
LEAST, MOST = 2, 32
IN_FLIGHT = 8  # requests, for a model that does not say how many it takes


def capacity(model: ChatModel) -> int:
    if isinstance(model, LocalModel):
        return local_capacity(model.name)
    return endpoint_capacity(getattr(model, "in_flight", IN_FLIGHT))


def endpoint_capacity(in_flight: int) -> int:
    """Enough sessions to keep its requests in flight while others are with a client or scorer."""
    return 6 * in_flight


def local_capacity(name: str) -> int:
    """The sessions that its cache holds. With more, every reply would read its session again."""
    from transformers import AutoConfig

    from counseling.language.local.batching import CACHE_BYTES

    config = AutoConfig.from_pretrained(model_path(name))
    heads = getattr(config, "num_key_value_heads", config.num_attention_heads)
    width = heads * config.hidden_size // config.num_attention_heads
    token_bytes = 2 * config.num_hidden_layers * width * (2 if has_avx2() else 4)  # keys and values
    return int(min(max(CACHE_BYTES // (token_bytes * SESSION_TOKENS), LEAST), MOST))
