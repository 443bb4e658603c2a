"""The checks of `sapwood doctor`. Each problem comes with its remedy."""

from __future__ import annotations

import os
import shutil
import sqlite3
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path

from sapwood import config, git, paths, projects
from sapwood.embed import model
from sapwood.errors import SapwoodError, StoreDamaged
from sapwood.files import write_atomic
from sapwood.health import activity, filesystem, repair
from sapwood.health.silent_hosts import check_silent_hosts
from sapwood.health.status import RECENT_SECONDS
from sapwood.health.stored_secrets import check_secrets
from sapwood.install.checks import check_hosts
from sapwood.model import Check
from sapwood.runtime import client, environment, error_log, outage, queue
from sapwood.store.database import connect
from sapwood.text import age, plural

LOW_DISK_BYTES = 50 << 20
_TRACES_SHOWN = 5
_CATCH_UP_SECONDS = 3.0


def examine(folder: Path) -> list[Check]:
    """Run every check. One that cannot run is itself a fault, and the others go on."""
    steps: dict[str, Callable[[Path], Iterator[Check]]] = {
        "data folder": _data_folder,
        "config": _config,
        "git": _git,
        "database": _database,
        "global memory": _global_memory,
        "secrets": _secrets,
        "worker": _worker,
        "hosts": lambda here: iter(check_hosts(here)),
        "host events": check_silent_hosts,
        "events": _events,
        "queue": _queue,
        "model": _model,
        "index": _index,
        "failures": _failures,
    }
    with projects.on_trial(folder):
        return _run(steps, folder)


def _run(steps: dict[str, Callable[[Path], Iterator[Check]]], folder: Path) -> list[Check]:
    checks: list[Check] = []
    for name, step in steps.items():
        try:
            checks.extend(step(folder))
        except SapwoodError as error:
            checks.append(Check(name, "fault", str(error)))
        except Exception as error:
            checks.append(
                Check(name, "fault", error_log.describe(error), "Fix the faults above, then run `doctor` again.")
            )
    return checks


def _data_folder(_: Path) -> Iterator[Check]:
    folder = paths.data_dir()
    try:
        for probe in (paths.run_dir() / "probe", paths.queue_dir() / ".probe"):
            write_atomic(probe, b"probe")
            probe.unlink(missing_ok=True)
    except OSError as error:
        remedy = "Make it writable or free some space. Until then, events are lost."
        yield Check("data folder", "fault", f"{folder} cannot be written: {error.strerror}", remedy)
        return
    if (free := shutil.disk_usage(folder).free) < LOW_DISK_BYTES:
        yield Check("data folder", "note", f"{folder} has only {free >> 20} MB free", "Free some space.")
    else:
        yield Check("data folder", "ok", str(folder))
    if kind := filesystem.network_type(folder):
        detail = f"{folder} is on a network file system ({kind}), where use from two machines can damage a database"
        yield Check("data folder", "note", detail, "Set SAPWOOD_HOME to a folder on a local disk.")


def _config(folder: Path) -> Iterator[Check]:
    place = projects.locate(folder)
    settings, problems = config.load(place.root)
    for name, file in environment.ignored.items():
        remedy = "If it is yours, set it in your shell's profile and take it out of that file."
        yield Check("environment", "note", f"{name} is ignored, because {file} sets it", remedy)
    yield from (
        Check("config", "fault", problem, "Correct it. Hooks use the default meanwhile.") for problem in problems
    )
    if not problems:
        yield Check("config", "ok", str(paths.config_file()) if paths.config_file().exists() else "defaults")
    if place.project.is_off or not settings.enabled:
        remedy = "Run `sapwood on`." if settings.enabled else "Remove `enabled = false` from the config."
        yield Check("project", "note", f"Sapwood is switched off for {place.project.name}", remedy)


def _git(folder: Path) -> Iterator[Check]:
    """Branches are followed only if git will read the repository."""
    if checkout := projects.locate(folder).checkout:
        git.run(checkout.root, "rev-parse", "--git-dir")
        yield Check("git", "ok", str(checkout.root))


def _database(folder: Path) -> Iterator[Check]:
    return _check_database("database", projects.locate(folder).project.database)


def _global_memory(_: Path) -> Iterator[Check]:
    if repair.has_memory(projects.personal()):
        yield from _check_database("global memory", projects.personal().database)


def _check_database(name: str, path: Path) -> Iterator[Check]:
    try:
        repair.check(path)
    except StoreDamaged as error:
        yield Check(name, "fault", str(error), "The damaged file is kept aside, unchanged.")
        return
    yield Check(name, "ok", str(path))


def _secrets(folder: Path) -> Iterator[Check]:
    """A database that cannot be read has its own fault above."""
    with suppress(SapwoodError, sqlite3.Error), closing(connect(projects.locate(folder).project.database)) as db:
        yield from check_secrets(db)


def _worker(_: Path) -> Iterator[Check]:
    client.ensure_worker()
    yield Check("worker", "ok", f"running (process {client.worker_pid()}); its log is in {paths.logs_dir()}")


def _events(_: Path) -> Iterator[Check]:
    last = ", ".join(f"{host} {age(at, time.time())}" for host, at in activity.last_events().items())
    yield Check("last events", "ok", last or "none yet")


def _queue(_: Path) -> Iterator[Check]:
    yield _waiting()
    if count := len(queue.aside()):
        detail = f"{plural(count, 'event')} kept failing; see {paths.set_aside_dir()}"
        yield Check("set aside", "note", detail, "`sapwood worker retry` queues them again.")
    count, at = queue.dropped()
    if count and time.time() - at < RECENT_SECONDS:
        detail = f"{plural(count, 'event')} dropped for want of room, the last {age(at, time.time())}"
        yield Check("dropped", "note", detail, "They are not in memory. `sapwood backfill` reads missed sessions.")


def _waiting() -> Check:
    """Old events are a fault only if they do not move, so a worker that has just started gets a moment."""
    deadline, first = time.monotonic() + _CATCH_UP_SECONDS, queue.waiting()[:1]
    while first and os.path.exists(first[0]) and client.worker_pid() and time.monotonic() < deadline:
        time.sleep(0.05)
    oldest = outage.oldest_waiting()
    if oldest is None:
        return Check("queue", "ok", "empty")
    detail = f"{plural(len(queue.waiting()), 'event')} waiting, the oldest from {age(oldest, time.time())}"
    if first and os.path.exists(first[0]) and time.time() - oldest > outage.STUCK_SECONDS:
        return Check("queue", "fault", detail, "`sapwood worker drain` says what holds them up.")
    return Check("queue", "ok", detail)


def _model(_: Path) -> Iterator[Check]:
    settings = config.load().config
    if problem := model.problem(settings):
        yield Check("model", "note", problem, "Search and recall work on keywords meanwhile.")
    else:
        yield Check("model", "ok", model.name(settings))


def _index(folder: Path) -> Iterator[Check]:
    if client.worker_pid():
        yield Check(*client.call("check_index", root=os.path.realpath(folder)))


def _failures(_: Path) -> Iterator[Check]:
    """These were survived, so they are notes. One that lasts shows up in its own check."""
    failures = error_log.since(time.time() - RECENT_SECONDS)
    times = Counter((entry.where, entry.what) for entry in failures)
    latest = {(entry.where, entry.what): entry for entry in failures}
    for entry in sorted(latest.values())[-_TRACES_SHOWN:]:
        detail = f"{entry.where}: {entry.what} ({plural(times[entry.where, entry.what], 'time')}"
        yield Check("failure", "note", f"{detail}, last {age(entry.at, time.time())})")
    if not failures:
        yield Check("failures", "ok", "none in the last week")
