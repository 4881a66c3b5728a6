"""Finds a model's files: in a folder, in the Hugging Face cache, or by downloading them."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

# Weights as safetensors only, since the other formats can run code when loaded.
WANTED = ["*.json", "*.txt", "*.model", "*.jinja", "*.safetensors"]
UNWANTED = ["onnx/*", "openvino/*", "runs/*", "original/*"]


class ModelError(Exception):
    """A model could not be loaded or did not answer. The message is safe to show and to log."""


class TooLong(ModelError):
    """The prompt does not fit the model, so trying again cannot help."""


class Refused(ModelError):
    """The model or its provider's filter declined this request. Another may be answered."""


class NotAllowed(ModelError):
    """The team or the operator has not allowed this server, so nothing was sent."""


class Unreachable(ModelError):
    """The model's server is down or overloaded, so the same request may work later."""


def local_path(name: str) -> Path | None:
    """The model's folder if all of it is on this machine. Never uses the network."""
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import HFValidationError, LocalEntryNotFoundError

    if Path(name).is_dir():
        return Path(name)
    try:
        folder = snapshot_download(
            name, allow_patterns=WANTED, ignore_patterns=UNWANTED, local_files_only=True
        )
    except (LocalEntryNotFoundError, HFValidationError):
        return None
    return Path(folder) if _is_whole(Path(folder)) else None


def model_path(name: str) -> Path:
    """The model's folder, downloaded first if need be."""
    return local_path(name) or Path(_download(name))


def local_file(name: str, file: str) -> Path | None:
    """One file of a model, if it is on this machine. Never uses the network."""
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    if Path(name).is_dir():
        return Path(name, file) if Path(name, file).is_file() else None
    with suppress(HFValidationError):
        if isinstance(cached := try_to_load_from_cache(name, file), str):
            return Path(cached)
    return None


def model_file(name: str, file: str) -> Path:
    """One file of a model, downloaded first if need be."""
    from huggingface_hub import hf_hub_download

    try:
        return local_file(name, file) or Path(hf_hub_download(name, file))
    except Exception as error:
        raise ModelError(f"{name} could not be downloaded. {error}") from error


def download_size(name: str) -> int:
    return sum(file.file_size or 0 for file in _download(name, dry_run=True))


def bytes_on_disk(name: str) -> int:
    """How much of a model is in the cache, unfinished files included."""
    from huggingface_hub import constants
    from huggingface_hub.file_download import repo_folder_name

    folder = Path(constants.HF_HUB_CACHE) / repo_folder_name(repo_id=name, repo_type="model")
    total = 0
    for blob in folder.glob("blobs/*"):
        with suppress(FileNotFoundError):  # it was renamed on finishing
            total += blob.stat().st_size
    return total


def _download(name: str, **options: Any) -> Any:
    from huggingface_hub import snapshot_download

    try:
        return snapshot_download(name, allow_patterns=WANTED, ignore_patterns=UNWANTED, **options)
    except Exception as error:
        raise ModelError(f"{name} could not be downloaded. {error}") from error


def _is_whole(folder: Path) -> bool:
    """Whether all the weights are there. An interrupted download leaves only the small files."""
    index = folder / "model.safetensors.index.json"
    shards = (
        json.loads(index.read_bytes())["weight_map"].values()
        if index.exists()
        else ["model.safetensors"]
    )
    return all((folder / file).exists() for file in ["config.json", *shards])
