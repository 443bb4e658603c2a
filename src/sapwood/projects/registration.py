"""Recording a project that is new or has changed."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from sapwood import paths
from sapwood.errors import StoreError
from sapwood.files import locked, private_dir, write_atomic
from sapwood.projects import recognition, registry
from sapwood.projects.recognition import Sighting
from sapwood.projects.registry import Project, Record
from sapwood.projects.sites import Site
from sapwood.store import copying
from sapwood.store.copying import Kinship

_MOST_PATHS = 4
_KINSHIPS = {
    "copy": "of which this is a copy",
    "clone": "another clone of the same remote",
    "replaced": "where this repository was before",
}


def has_past(site: Site) -> bool:
    """Whether it is a known project, or would start with the memory of one."""
    seen, known = recognition.observe(site), list(registry.records())
    if earlier := recognition.same_project(seen, known):
        return earlier.stamp != registry.TRIAL_STAMP
    return recognition.source_for(seen, known) is not None


def register(site: Site) -> Project:
    seen = recognition.observe(site)
    try:
        with locked(paths.run_dir() / "projects.lock"):
            record = _record(seen)
    except OSError:  # on a full or read-only disk, a known project can still be read
        earlier = recognition.same_project(seen, list(registry.records()))
        if earlier is None:
            raise
        record = earlier
    return Project(record.id, seen.path, record.source)


def _record(seen: Sighting) -> Record:
    known = list(registry.records())
    earlier = recognition.same_project(seen, known)
    if earlier is None:
        return _create(seen, recognition.source_for(seen, known))
    record = _updated(earlier, seen)
    if record != earlier:
        registry.save(record, paths.projects_dir() / record.id)
    return record


def _updated(earlier: Record, seen: Sighting) -> Record:
    record = seen.record._replace(id=earlier.id, source=earlier.source, replaced=earlier.replaced)
    if earlier.git_dir_id not in ("", record.git_dir_id):
        record = record._replace(replaced=(earlier.git_dir_id, *earlier.replaced)[:_MOST_PATHS])
    if seen.site.git_dir is None:  # what it was under git still keeps another repository from taking its memory
        record = earlier._replace(folder_id=record.folder_id, stamp=record.stamp)
    # While an earlier path still leads here, the new one is only a second way to it.
    ordered = (*earlier.paths, seen.path) if earlier.site() else (seen.path, *earlier.paths)
    others = [path for path in dict.fromkeys(ordered) if path != seen.path][: _MOST_PATHS - 1]
    return record._replace(paths=tuple(path for path in dict.fromkeys(ordered) if path in (seen.path, *others)))


def _create(seen: Sighting, source: Record | None) -> Record:
    """The folder is built aside, so that no event finds the project before its memory is there."""
    record = seen.record._replace(id=os.urandom(6).hex(), source=source.id if source else "")
    folder = paths.projects_dir() / ".new"
    with suppress(FileNotFoundError):
        shutil.rmtree(folder)
    private_dir(folder)
    if source:
        notice = _start_from(source.project(), folder, _kinship(source, seen))
        write_atomic(folder / "notice", os.fsencode(notice))
    registry.save(record, folder)
    folder.rename(paths.projects_dir() / record.id)
    return record


def _kinship(source: Record, seen: Sighting) -> Kinship:
    if recognition.was_replaced(source, seen):
        return "replaced"
    return "copy" if recognition.is_copy(source, seen) else "clone"


def _start_from(source: Project, folder: Path, kinship: Kinship) -> str:
    """Copy the source's memory and switch. Returns what to tell the user."""
    which = f"{source.path}, {_KINSHIPS[kinship]}"
    sentences = []
    if source.database.exists():
        try:
            copying.copy(source.database, folder / source.database.name, kinship)
            sentences.append(f"Sapwood started here with the memory of {which}. From now on each keeps its own.")
        except StoreError as error:
            sentences.append(f"Sapwood starts empty here. It could not copy the memory of {which}: {error}")
    if source.is_off:
        write_atomic(folder / "off", b"")
        sentences.append(f"Sapwood is off here, as it is in {source.path}. `sapwood on` switches it on.")
    return " ".join(sentences)
