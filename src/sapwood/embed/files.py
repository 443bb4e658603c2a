"""Finding a model's files, in a folder or in the Hugging Face cache, without touching the network."""

from __future__ import annotations

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sapwood import paths
from sapwood.config import Config

DEFAULT_NAME = "Xenova/all-MiniLM-L6-v2"
DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
TOKENIZER = "tokenizer.json"
SETTINGS_FILES = ("config.json", "tokenizer_config.json", "1_Pooling/config.json", "config_sentence_transformers.json")
_PREFERRED_WEIGHTS = ("model_quantized.onnx", "model_quint8_avx2.onnx", "model.onnx")


class HubModel(NamedTuple):
    name: str
    revision: str


class ModelFiles(NamedTuple):
    """A model that is on this machine."""

    folder: Path
    weights: Path


def hub_model(config: Config) -> HubModel:
    name = config.model_name or DEFAULT_NAME
    return HubModel(name, config.model_revision or (DEFAULT_REVISION if name == DEFAULT_NAME else "main"))


def named_folder(config: Config) -> Path:
    """A relative `model.path` starts at the config file, since commands and the worker stand in different folders."""
    return paths.config_file().parent / os.path.expanduser(config.model_path)


def locate(config: Config) -> ModelFiles | None:
    """The files of the configured model, if they are all here."""
    folder = named_folder(config) if config.model_path else _cached_snapshot(hub_model(config))
    with suppress(OSError, ValueError):
        present = [*folder.glob("*.onnx"), *folder.glob("onnx/*.onnx")]
        weights = choose_weights([file.relative_to(folder).as_posix() for file in present if file.is_file()])
        if weights and (folder / TOKENIZER).is_file():
            return ModelFiles(folder, folder / weights)
    return None


def choose_weights(names: Collection[str]) -> str | None:
    """Which of a model's ONNX files to run: a quantised one if there is one, since it is faster."""
    preferred = (folder + name for name in _PREFERRED_WEIGHTS for folder in ("onnx/", ""))
    others = sorted(name for name in names if name.endswith(".onnx"))
    return next((name for name in (*preferred, *others) if name in names), None)


def hub_cache() -> Path:
    """Where huggingface_hub keeps models. Asking it would load its HTTP stack into every command."""
    home = os.environ.get("HF_HOME") or os.path.join(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    cache = os.environ.get("HF_HUB_CACHE") or os.environ.get("HUGGINGFACE_HUB_CACHE") or os.path.join(home, "hub")
    return Path(os.path.expandvars(os.path.expanduser(cache))).absolute()


def _cached_snapshot(model: HubModel) -> Path:
    repository = hub_cache() / f"models--{model.name.replace('/', '--')}"
    commit = model.revision
    with suppress(OSError, ValueError):
        commit = (repository / "refs" / model.revision).read_text(encoding="utf-8").strip()
    return repository / "snapshots" / commit
