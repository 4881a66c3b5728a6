"""Linear layers of a few bits a weight, converted once and then mapped from a file.

Every process maps the same file, so a machine holds one copy, and a later start reads nothing
until it is used.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import numba
import numpy as np
import torch
from filelock import FileLock, Timeout
from huggingface_hub import cached_assets_path
from numpy.typing import NDArray
from torch import Tensor, nn

from counseling.language import model_thread
from counseling.language.local import kernels
from counseling.language.local.simd import BLOCK, ROWS, tile_bytes

FORMAT = 1  # change it with the layout or the rotation, so that older files are made again
ROWS_AT_ONCE = 2048  # of a matrix in float32, while converting


class PackedLinear(nn.Module):
    def __init__(self, linear: nn.Linear, tiles: NDArray[np.uint8]) -> None:
        super().__init__()
        self.tiles, self.width = tiles, linear.out_features
        self.bias = None if linear.bias is None else linear.bias.detach().float()

    def forward(self, inputs: Tensor) -> Tensor:
        rows = np.ascontiguousarray(inputs.numpy()).reshape(-1, inputs.shape[-1])
        product = kernels.multiply(rows, self.tiles)[:, : self.width]
        outputs = torch.from_numpy(product.reshape(*inputs.shape[:-1], -1))
        return outputs if self.bias is None else outputs + self.bias


def pack(model: nn.Module, source: Path, bits: int) -> None:
    """Puts packed layers in the place of a model's linear ones, and makes the rest float32."""
    _share_threads()
    linears = {name: m for name, m in model.named_modules() if isinstance(m, nn.Linear)}
    stored = np.asarray(np.memmap(_converted(list(linears.values()), source, bits), mode="r"))
    for name, linear in linears.items():
        strips, blocks = -(-linear.out_features // ROWS), -(-linear.in_features // BLOCK)
        tiles, stored = np.split(stored, [strips * blocks * tile_bytes(bits)])
        model.set_submodule(name, PackedLinear(linear, tiles.reshape(strips, blocks, -1)))
    for module in model.modules():
        if isinstance(module, nn.Embedding):  # stays in its own file, as few rows are ever read
            module.register_forward_hook(lambda module, args, rows: rows.float())
        else:
            for parameter in module.parameters(recurse=False):
                parameter.data = parameter.data.float()


def _share_threads() -> None:
    """Gives Numba torch's number of threads. On Linux they share them, and Numba resets it."""
    count = torch.get_num_threads()
    numba.set_num_threads(min(count, numba.get_num_threads()))
    torch.set_num_threads(count)


def _converted(linears: list[nn.Linear], source: Path, bits: int) -> Path:
    """The file of tiles for this model, made first if need be. It replaces an older model's."""
    files = [(f.name, f.stat().st_size, f.stat().st_mtime) for f in source.glob("*.safetensors")]
    version = _digest(FORMAT, sorted(files), [tuple(linear.weight.shape) for linear in linears])
    folder = cached_assets_path("sage", _digest(source.resolve()), f"int{bits}")
    path = folder / f"{version}.tiles"
    if path.exists():
        return path
    lock = FileLock(folder / "lock")
    while not lock.is_locked:  # another process may be converting
        with suppress(Timeout):
            lock.acquire(timeout=0.1)
        model_thread.give_way()
    try:
        if not path.exists():
            for older in folder.glob("*.tiles"):
                older.unlink()
            _write(linears, bits, folder / "unfinished")
            (folder / "unfinished").replace(path)
    finally:
        lock.release()
    return path


def _write(linears: list[nn.Linear], bits: int, path: Path) -> None:
    with path.open("wb") as file:
        for linear in linears:
            for rows in torch.split(linear.weight, ROWS_AT_ONCE):
                model_thread.give_way()
                padding = (0, -rows.shape[1] % BLOCK, 0, -len(rows) % ROWS)
                file.write(
                    kernels.pack(nn.functional.pad(rows.float(), padding).numpy(), bits).data
                )
        file.flush()
        os.fsync(file.fileno())


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
