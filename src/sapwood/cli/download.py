"""Fetching the embedding model from a command, where the user can see it happen."""

from __future__ import annotations

from contextlib import ExitStack
from functools import cache

from sapwood.cli.output import console, warn
from sapwood.config import Config
from sapwood.embed import model
from sapwood.errors import ModelUnavailable


def fetch_model(config: Config) -> None:
    """Download the model, with a progress bar, unless it is here or switched off. A failure is only a warning."""
    if not config.model_enabled:
        return
    with ExitStack() as shown:

        @cache
        def bar() -> model.Progress:
            from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn

            columns = TextColumn("{task.description}", markup=False), BarColumn(), DownloadColumn()
            progress = shown.enter_context(Progress(*columns, console=console(stderr=True)))
            task = progress.add_task(f"Downloading {model.name(config)}")
            return lambda done, total: progress.update(task, completed=done, total=total or None)

        try:
            model.ensure(config, lambda done, total: bar()(done, total))
        except ModelUnavailable as error:
            shown.close()
            warn(f"Search uses keywords alone for now. {error}")
