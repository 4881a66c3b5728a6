"""Arithmetic on weights of five or eight bits. Numba compiles it on first use, and caches it.

A few activations are thousands of times the rest, which would then round to zero, so a rotation
first spreads them over their block. The weights are turned alike, so the product does not change.
simd.py describes the layout.
"""

# Numba calls an intrinsic without its first argument.
# mypy: disable-error-code="call-arg"

from typing import Any

import numpy as np
from numba import njit, prange
from numba.extending import register_jitable

from counseling.language.local import simd
from counseling.language.local.simd import (
    ABREAST,
    BLOCK,
    ROWS,
    SCALE_BYTES,
    STEP,
    TOGETHER,
    multiply_strip,
    rotate,
    widen,
)

_compiled = njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
_on_all_cores = njit(cache=True, nogil=True, fastmath=True, error_model="numpy", parallel=True)
_tile_bytes = register_jitable(simd.tile_bytes)
_activation_levels = register_jitable(simd.activation_levels)


@_compiled
def _largest(values: Any) -> Any:
    """The largest size among floats, found among their bits, which vectorises."""
    top = np.int32(0)
    for pattern in values.view(np.int32):
        top = max(top, np.int32(pattern & 0x7FFFFFFF))
    return max(np.int32(top).view(np.float32), np.float32(1e-20))


@_compiled
def pack(weight: Any, bits: int) -> Any:
    """The tiles of a float32 matrix whose sides are multiples of `ROWS` and `BLOCK`."""
    strips, blocks = weight.shape[0] // ROWS, weight.shape[1] // BLOCK
    tiles = np.empty((strips, blocks, _tile_bytes(bits)), np.uint8)
    turned, levels = np.empty(BLOCK, np.float32), np.empty((ROWS, BLOCK), np.uint8)
    for strip in range(strips):
        for block in range(blocks):
            tile = tiles[strip, block]
            for row in range(ROWS):
                rotate(weight[strip * ROWS + row, block * BLOCK :].ctypes.data, turned.ctypes.data)
                tile[:SCALE_BYTES].view(np.float32)[row] = _round(turned, bits, levels[row])
            for step in range(BLOCK // STEP):
                for lane in range(32):
                    stream, column = np.int64(0), step * STEP + lane % 4
                    for index in range(8):
                        stream |= np.int64(levels[lane // 4, column + 4 * index]) << index * bits
                    for byte in range(bits):
                        tile[SCALE_BYTES + 32 * (step * bits + byte) + lane] = stream >> 8 * byte
    return tiles


@_compiled
def _round(values: Any, bits: int, levels: Any) -> Any:
    """Fills in each value's level, and returns the scale that loses least. It may clip a few."""
    top, zero = np.float32(2**bits - 1), np.float32(0)
    middle, widest = np.float32(top / 2), np.float32(2 * _largest(values) / top)
    best, least = widest, np.float32(3e38)
    for share in (1.0, 0.96, 0.92, 0.88, 0.84, 0.8, 0.75, 0.7):
        scale, loss = np.float32(widest * share), zero
        for i in range(BLOCK):
            exact = values[i] / scale + middle
            miss = exact - min(max(np.rint(exact), zero), top)
            loss += miss * miss
        if loss * share * share < least:
            best, least = scale, np.float32(loss * share * share)
    for i in range(BLOCK):
        levels[i] = min(max(np.rint(values[i] / best + middle), zero), top)
    return best


@_on_all_cores
def multiply(inputs: Any, tiles: Any) -> Any:
    """The product of float32 inputs, a row for each token, and a matrix's tiles."""
    tokens, (strips, blocks, size) = len(inputs), tiles.shape
    bits, width = (size - SCALE_BYTES) * 8 // (ROWS * BLOCK), strips * ROWS
    rounded = np.empty((blocks, tokens, BLOCK), np.int8)
    scales = np.empty((blocks, tokens, 2), np.float32)
    for token in prange(tokens):
        _round_inputs(inputs[token], bits, rounded, scales, np.int64(token))
    out = np.empty((tokens, width), np.float32)
    half = -(-strips // ABREAST)  # strips this far apart are paired, so both are read in order
    for index in prange(half):
        strip, done = np.int64(index), 0
        for together in TOGETHER:
            while tokens - done >= together:
                where = (
                    np.int64(tiles.ctypes.data) + strip * blocks * size,
                    np.int64(rounded.ctypes.data) + done * BLOCK,
                    np.int64(scales.ctypes.data) + done * 8,
                    np.int64(out.ctypes.data) + 4 * (done * width + strip * ROWS),
                    blocks,
                    tokens,
                    width,
                    half * (strip + half < strips),  # an odd one out is paired with itself
                )
                multiply_strip(bits, together, where)
                done += together
    return out


@_compiled
def _round_inputs(row: Any, bits: int, rounded: Any, scales: Any, token: Any) -> None:
    """Rounds a token's inputs. Beside each scale goes the offset for weights stored above zero."""
    turned = np.zeros(len(rounded) * BLOCK, np.float32)
    for i in range(len(row)):
        turned[i] = row[i]
    for block in range(len(rounded)):
        values, levels = turned[block * BLOCK : (block + 1) * BLOCK], rounded[block, token]
        rotate(values.ctypes.data, values.ctypes.data)
        scale, total = np.float32(_largest(values) / _activation_levels(bits)), np.int32(0)
        for i in range(BLOCK):
            levels[i] = level = np.int32(np.rint(values[i] / scale))
            total = np.int32(total + level)
        scales[block, token, 0], scales[block, token, 1] = scale, total * (2**bits - 1) / 2


@_on_all_cores
def attend(queries: Any, stored: Any, length: int, scale: float) -> Any:
    """One token's attention over the first `length` of its context's float16 keys and values.

    `queries` is heads × queries for each × size, and `stored` is 2 × heads × room × size.
    """
    heads, group, size = queries.shape
    out = np.empty_like(queries)
    for head in prange(heads):
        keys, values, asked, mixed = stored[0, head], stored[1, head], queries[head], out[head]
        mixed[:] = 0
        weights = np.empty((group, length), np.float32)
        for at in range(length):
            for query in range(group):
                score = np.float32(0)
                for i in range(size):
                    score += asked[query, i] * widen(keys[at, i])
                weights[query, at] = score * scale
        for query in range(group):
            _softmax(weights[query])
        for at in range(length):
            for query in range(group):
                weight = weights[query, at]
                for i in range(size):
                    mixed[query, i] += weight * widen(values[at, i])
    return out


@_compiled
def _softmax(scores: Any) -> None:
    top, total = scores.max(), np.float32(0)
    for i in range(len(scores)):
        scores[i] = _exp(scores[i] - top)
        total += scores[i]
    scores /= total


@_compiled
def _exp(x: Any) -> Any:
    """The exponential, as a short series to the 64th power, which vectorises."""
    small = min(max(x, np.float32(-40)), np.float32(40)) / np.float32(64)
    power = one = np.float32(1)
    for term in range(7, 0, -1):
        power = one + power * small / np.float32(term)
    for _ in range(6):
        power *= power
    return power


@_compiled
def normalise(hidden: Any, weight: Any, epsilon: float) -> Any:
    """Scales each row to a root mean square of one, and then by `weight`."""
    out = np.empty_like(hidden)
    for token in range(len(hidden)):
        row, squares = hidden[token], np.float32(0)
        for i in range(len(row)):
            squares += row[i] * row[i]
        scale = np.float32(1 / np.sqrt(squares / len(row) + epsilon))
        for i in range(len(row)):
            out[token, i] = row[i] * scale * weight[i]
    return out


@_compiled
def turn_by_position(rows: Any, cos: Any, sin: Any) -> None:
    """Rotary position embedding, in place. Each row holds a token's heads, end to end."""
    half = cos.shape[1] // 2
    for token in range(len(rows)):
        for head in rows[token].reshape(-1, 2, half):
            for i in range(half):
                x, y, c, s = head[0, i], head[1, i], cos[token, i], sin[token, i]
                head[0, i], head[1, i] = x * c - y * s, y * c + x * s


@_compiled
def gate(gates: Any, values: Any) -> Any:
    """Multiplies the values, in place, by the SiLU of their gates."""
    for token in range(len(gates)):
        for i in range(gates.shape[1]):
            values[token, i] *= gates[token, i] / (np.float32(1) + _exp(-gates[token, i]))
    return values
