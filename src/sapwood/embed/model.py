"""Whether the embedding model can be used, and fetching it when it is missing."""

from __future__ import annotations

from collections.abc import Callable

from sapwood.config import Config
from sapwood.embed import failures
from sapwood.embed.files import TOKENIZER, ModelFiles, hub_cache, hub_model, locate, named_folder
from sapwood.errors import ModelUnavailable

Progress = Callable[[int, int], None]  # bytes so far, and bytes in all


def name(config: Config) -> str:
    return str(named_folder(config)) if config.model_path else hub_model(config).name


def problem(config: Config) -> str | None:
    """Why search has only keywords, or None if the model is ready. It loads nothing and asks no server."""
    if not config.model_enabled:
        return "The model is switched off by `model.enabled = false`."
    files = locate(config)
    if failure := failures.last(subject(config, files)):
        return failure.reason
    if files:
        return None
    if config.model_path:
        return f"{name(config)} holds no {TOKENIZER} with an .onnx file. Point `model.path` at a folder that does."
    return f"{name(config)} is not downloaded yet. `sapwood import` and the worker fetch it when they first need it."


def ensure(config: Config, progress: Progress | None = None) -> ModelFiles:
    """The model's files, downloaded if need be. Raises ModelUnavailable, at once if an attempt has just failed."""
    files = locate(config)
    if not config.model_enabled or is_backing_off(config, files) or (config.model_path and not files):
        raise ModelUnavailable(problem(config))
    return files or _download(config, progress)


def is_backing_off(config: Config, files: ModelFiles | None) -> bool:
    failure = failures.last(subject(config, files))
    return failure is not None and failure.is_recent()


def subject(config: Config, files: ModelFiles | None) -> str:
    """What a failure is about. Changing a setting or replacing a file changes it, which ends the back-off."""
    settings = [value for field, value in config._asdict().items() if field.startswith("model_")]
    if files is None:
        return repr((settings, str(hub_cache())))
    statuses = [file.stat() for file in (files.weights, files.folder / TOKENIZER)]
    return repr((settings, str(files.weights), [(status.st_size, status.st_mtime_ns) for status in statuses]))


def _download(config: Config, progress: Progress | None) -> ModelFiles:
    from sapwood.embed.download import download, sole_downloader  # most calls find the model, and start no process

    about = subject(config, None)
    with sole_downloader(progress):
        if files := locate(config):
            return files
        if is_backing_off(config, None):
            raise ModelUnavailable(problem(config))
        cause = download(hub_model(config), progress)
        if files := locate(config):
            failures.clear(about)
            return files
        remedy = "Sapwood tries again later; without a network, set `model.path` to a folder that holds the model."
        raise ModelUnavailable(
            failures.note(about, f"{name(config)} could not be downloaded: {cause}. {remedy}").reason
        )
