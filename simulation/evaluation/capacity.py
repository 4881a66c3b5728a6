"""How many sessions to play at once."""

from counseling.language.hub import model_path

SESSION_TOKENS = 900  # of the counselor's context and the client's together, late in a session
LEAST, MOST = 4, 32


def endpoint_capacity(in_flight: int) -> int:
    """Twice the requests in flight, so that there are enough while some are being scored."""
    return 2 * in_flight


def local_capacity(name: str) -> int:
    """What its cache holds. With more, every sentence would read its whole prompt again."""
    from transformers import AutoConfig

    from counseling.language.local.batching import CACHE_BYTES

    config = AutoConfig.from_pretrained(model_path(name))
    heads = getattr(config, "num_key_value_heads", config.num_attention_heads)
    width = heads * config.hidden_size // config.num_attention_heads
    token_bytes = 2 * config.num_hidden_layers * width * 4  # keys and values, in float32 at most
    return int(min(max(CACHE_BYTES // (token_bytes * SESSION_TOKENS), LEAST), MOST))
