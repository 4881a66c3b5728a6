"""The AVX2 and AVX-512 code under the kernels, which Numba would not produce from Python.

A row of weights is cut into blocks, each with its own scale. A *tile* holds one block of eight
rows: their scales, then steps of 32 columns. A step is `bits` vectors of 32 bytes, and each lane's
bytes, read as one number, hold eight weights of a row. A *strip* is the tiles of eight rows.
With AVX-512 VNNI a vector spans two strips. The sums are the same, at twice the speed or more.

Numba's cache watches kernels.py alone, so touch that file after changing this one.
"""

# mypy: disable-error-code="no-untyped-call"

from functools import reduce
from itertools import product
from random import Random
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from llvmlite.binding import get_host_cpu_features  # type: ignore[import-untyped]
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

BLOCK, ROWS, STEP = 256, 8, 32
SCALE_BYTES = 4 * ROWS
BITS = (5, 8)
ABREAST = 2 if get_host_cpu_features().get("avx512vnni") else 1  # strips in a vector
TOGETHER = (16, 8, 3, 1)[2 - ABREAST :]  # tokens that share one unpacking of the weights
SHORT_MAX = 32767
PREFETCH_BYTES = 2048  # the processor's own prefetcher stops at the end of each page
_SIGNS = [2.0 * int(bit) - 1 for bit in f"{Random(0).getrandbits(BLOCK):0{BLOCK}b}"]

I8, I32, I64, F32 = ir.IntType(8), ir.IntType(32), ir.IntType(64), ir.FloatType()
BYTES, SHORTS = ir.VectorType(I8, 32 * ABREAST), ir.VectorType(ir.IntType(16), 16)
INTS, FLOATS = ir.VectorType(I32, ROWS * ABREAST), ir.VectorType(F32, ROWS * ABREAST)


def tile_bytes(bits: int) -> int:
    return SCALE_BYTES + ROWS * BLOCK * bits // 8


def activation_levels(bits: int) -> int:
    """The largest rounded activation. AVX2 adds pairs of products in 16 bits, which must hold."""
    return min(127, SHORT_MAX // (2 * (2**bits - 1)))


class _Vectors:
    """The few vector instructions that the kernels need, over an LLVM builder."""

    def __init__(self, builder: Any) -> None:
        self.builder = builder

    def at(self, address: Any, offset: Any) -> Any:
        return self.builder.add(address, I64(offset) if isinstance(offset, int) else offset)

    def load(self, kind: Any, address: Any, offset: int = 0) -> Any:
        pointer = self.builder.inttoptr(self.at(address, offset), kind.as_pointer())
        return self.builder.load(pointer, align=1)

    def store(self, value: Any, address: Any) -> None:
        self.builder.store(value, self.builder.inttoptr(address, value.type.as_pointer()), align=1)

    def lanes(self, first: Any, second: Any, start: int, count: int) -> Any:
        """A run of the lanes of two vectors, laid end to end."""
        chosen = ir.VectorType(I32, count)(list(range(start, start + count)))
        return self.builder.shuffle_vector(first, second, chosen)

    def load_abreast(self, kind: Any, addresses: list[Any], offset: int = 0) -> Any:
        """One vector, with a part from each strip."""
        part = ir.VectorType(kind.element, kind.count // ABREAST)
        parts = [self.load(part, address, offset) for address in addresses]
        return self.lanes(parts[0], parts[-1], 0, kind.count)

    def spread(self, value: Any) -> Any:
        """A copy of one number for each row."""
        empty = ir.VectorType(value.type, INTS.count)(None)
        first = self.builder.insert_element(empty, value, I32(0))
        return self.builder.shuffle_vector(first, first, INTS(None))

    def call(self, name: str, result: Any, *args: Any) -> Any:
        signature = ir.FunctionType(result, [arg.type for arg in args])
        function = cgutils.get_or_insert_function(self.builder.module, signature, name)
        return self.builder.call(function, args)

    def prefetch(self, address: Any) -> None:
        pointer = self.builder.inttoptr(address, I8.as_pointer())
        self.call("llvm.prefetch.p0", ir.VoidType(), pointer, I32(0), I32(3), I32(1))

    def unpack(self, steps: list[Any], bits: int, index: int) -> Any:
        """One of the eight weights in each lane of a step."""
        builder, (byte, shift), size = self.builder, divmod(index * bits, 8), BYTES.count
        value = builder.lshr(self.load_abreast(BYTES, steps, 32 * byte), BYTES([shift] * size))
        if shift + bits > 8:
            rest = self.load_abreast(BYTES, steps, 32 * byte + 32)
            value = builder.or_(value, builder.shl(rest, BYTES([8 - shift] * size)))
        return builder.and_(value, BYTES([2**bits - 1] * size))

    def add_products(self, sums: Any, weights: list[Any], address: Any) -> Any:
        """Adds to each row's sum four columns of each vector, each times its activation."""
        builder, total = self.builder, SHORTS(None)
        for index, vector in enumerate(weights):
            four = self.spread(self.load(I32, address, 4 * index))
            if ABREAST > 1:
                unsigned = builder.bitcast(vector, INTS)
                return self.call("llvm.x86.avx512.vpdpbusd.512", INTS, sums, unsigned, four)
            four = builder.bitcast(four, BYTES)
            total = builder.add(total, self.call("llvm.x86.avx2.pmadd.ub.sw", SHORTS, vector, four))
        return builder.add(sums, self.call("llvm.x86.avx2.pmadd.wd", INTS, total, SHORTS([1] * 16)))


@intrinsic
def rotate(typing: Any, source: Any, target: Any) -> Any:
    """Turns the block of floats at one address by a Hadamard matrix, and stores it at another."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        vectors, block = _Vectors(builder), ir.VectorType(F32, BLOCK)
        signs = block([sign / BLOCK**0.5 for sign in _SIGNS])
        values = builder.fmul(vectors.load(block, args[0]), signs)
        for bit in (2**power for power in range(BLOCK.bit_length() - 1)):
            partners = ir.VectorType(I32, BLOCK)([i ^ bit for i in range(BLOCK)])
            own = builder.fmul(values, block([-1.0 if i & bit else 1.0 for i in range(BLOCK)]))
            values = builder.fadd(builder.shuffle_vector(values, values, partners), own)
        vectors.store(values, args[1])

    return types.void(types.uintp, types.uintp), generate


@intrinsic
def multiply_strip(typing: Any, bits: Any, together: Any, where: Any) -> Any:
    """Multiplies strips by several tokens, with code of its own for each width and number."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        for case in product(BITS, TOGETHER):
            tests = (builder.icmp_signed("==", args[i], I64(case[i])) for i in range(2))
            with builder.if_then(builder.and_(*tests)):
                _multiply_strip(builder, *case, cgutils.unpack_tuple(builder, args[2]))

    return types.void(types.int64, types.int64, types.UniTuple(types.int64, 8)), generate


def _multiply_strip(builder: Any, bits: int, count: int, where: list[Any]) -> None:
    tiles, rounded, scales, out, blocks, tokens, width, apart = where
    vectors = _Vectors(builder)
    at = vectors.at
    strips = [I64(0), apart][:ABREAST]  # counted from the first
    # As many vectors of products as can be added in 16 bits, before the sum must be widened.
    run = 1 if ABREAST > 1 else SHORT_MAX // (2 * (2**bits - 1) * activation_levels(bits))
    chains = 4 if ABREAST > 1 and count < 8 else 1  # so that an addition need not wait for the last
    totals = [_zeroed(builder, FLOATS) for _ in range(count)]
    with cgutils.for_range(builder, blocks) as block:
        places = [builder.add(builder.mul(strip, blocks), block.index) for strip in strips]
        abreast = [at(tiles, builder.mul(place, I64(tile_bytes(bits)))) for place in places]
        first = builder.mul(block.index, tokens)
        sums = [[_zeroed(builder, INTS) for _ in range(chains)] for _ in range(count)]
        with cgutils.for_range(builder, I64(BLOCK // STEP)) as step:
            within = at(builder.mul(step.index, I64(32 * bits)), SCALE_BYTES)
            steps = [at(tile, within) for tile in abreast]
            inputs = at(rounded, builder.mul(first, I64(BLOCK)))
            inputs = at(inputs, builder.mul(step.index, I64(STEP)))
            for packed, line in product(steps, range(0, 32 * bits, 64)):
                vectors.prefetch(at(packed, PREFETCH_BYTES + line))
            for start in range(0, 8, run):
                weights = [vectors.unpack(steps, bits, start + i) for i in range(run)]
                for token, parts in enumerate(sums):
                    held, columns = parts[start % chains], at(inputs, token * BLOCK + 4 * start)
                    builder.store(vectors.add_products(builder.load(held), weights, columns), held)
        pairs = at(scales, builder.mul(first, I64(8)))
        row_scales = vectors.load_abreast(FLOATS, abreast)
        for token, (parts, total) in enumerate(zip(sums, totals, strict=True)):
            scale = vectors.spread(vectors.load(F32, pairs, 8 * token))
            offset = vectors.spread(vectors.load(F32, pairs, 8 * token + 4))
            whole = reduce(builder.add, map(builder.load, parts))
            value = builder.fsub(builder.sitofp(whole, FLOATS), offset)
            value = builder.fmul(value, builder.fmul(scale, row_scales))
            builder.store(builder.fadd(builder.load(total), value), total)
    for (token, total), (place, strip) in product(enumerate(totals), enumerate(strips)):
        row, value = at(out, builder.mul(width, I64(4 * token))), builder.load(total)
        rows = vectors.lanes(value, value, place * ROWS, ROWS)
        vectors.store(rows, at(row, builder.mul(strip, I64(4 * ROWS))))


def _zeroed(builder: Any, kind: Any) -> Any:
    return cgutils.alloca_once_value(builder, kind(None))


@intrinsic
def widen(typing: Any, pattern: Any) -> Any:
    """The float16 that has these bits. Numba has no such type."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.fpext(builder.bitcast(args[0], ir.HalfType()), F32)

    return types.float32(types.int16), generate
