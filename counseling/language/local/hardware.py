"""Chooses the model and the precision that suit this machine, without loading torch."""

import platform
from functools import cache
from typing import Literal

import psutil

Precision = Literal["auto", "int5", "int8", "bfloat16", "float16", "float32"]

LARGE = "HuggingFaceTB/SmolLM3-3B"
SMALL = "HuggingFaceTB/SmolLM2-360M-Instruct"
OFFERED = (  # for a team to choose in the browser
    LARGE,
    "ibm-granite/granite-3.3-2b-instruct",
    "HuggingFaceTB/SmolLM2-1.7B-Instruct",
    SMALL,
)
# Of memory. Packed weights are shared, while on a Mac's GPU each process loads its own copy.
PACKED_NEEDS, UNPACKED_NEEDS = 7 * 2**30, 16 * 2**30
CACHE_SHARE = 0.125  # of memory, for each process


@cache
def has_avx2() -> bool:
    from llvmlite.binding import get_host_cpu_features  # type: ignore[import-untyped]

    return platform.machine().lower() in ("x86_64", "amd64") and get_host_cpu_features()["avx2"]


def default_model() -> str:
    """The large model where AVX2 or Apple's GPU makes it quick enough, or else the small."""
    memory = psutil.virtual_memory().total
    if has_avx2():
        return LARGE if memory >= PACKED_NEEDS else SMALL
    return LARGE if platform.system() == "Darwin" and memory >= UNPACKED_NEEDS else SMALL


def cache_bytes() -> int:
    """How much a model may keep of what it has read."""
    return int(CACHE_SHARE * psutil.virtual_memory().total)
