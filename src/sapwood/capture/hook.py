"""Answering one hook call. The worker runs this, and so does the hook itself when no worker answers."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from sapwood import config, git, projects
from sapwood.capture import prepared, tasks
from sapwood.capture.injected import Told
from sapwood.capture.reply import (
    SemanticSource,
    after_compaction,
    is_possible,
    needs_memory,
    once,
    without_request,
    workspace,
)
from sapwood.errors import BadPayload, SapwoodError
from sapwood.hosts import before_tool, compactions
from sapwood.hosts.registry import adapter
from sapwood.model import PROBE_SESSION, Event, Reply
from sapwood.redact.events import sanitize
from sapwood.runtime import active_worktree, asked_turns, error_log, outage, queue
from sapwood.workspace import Connections, git_branch

MAX_PAYLOAD_BYTES = 48 * 1024 * 1024
# Each array or object costs about a hundred bytes once parsed, however short it is on the wire.
MAX_PAYLOAD_CONTAINERS = 1_000_000


class Call(NamedTuple):
    """One run of a hook. Its id is the same whether the worker or the hook itself ends up answering."""

    host: str
    event_name: str
    id: str
    payload: bytes


class Answer(NamedTuple):
    stdout: str
    event: Event | None = None  # what was queued
    is_declined: bool = False  # the worker cannot see the folder, so the hook must answer for itself


def answer_or_nothing(
    call: Call, connections: Connections, semantic: SemanticSource | None = None, *, in_worker: bool = False
) -> Answer:
    """The hook's boundary: whatever goes wrong leaves a trace, and the host gets a valid "nothing to say"."""
    try:
        return _answer(call, connections, semantic, in_worker)
    except Exception as error:
        error_log.record(f"{call.host} {call.event_name}"[:80], error)
    try:
        return Answer(adapter(call.host).render(call.event_name, ""))
    except SapwoodError:
        return Answer("")


def _answer(call: Call, connections: Connections, semantic: SemanticSource | None, in_worker: bool) -> Answer:
    """Queue what the payload reports, and say what the agent should know. One failing does not stop the other."""
    host, payload = adapter(call.host), parse_payload(call.payload)
    if not before_tool.is_before_tool(call.host, call.event_name):
        own, updates = host.parse(call.event_name, payload), host.task_updates(call.event_name, payload)
    elif (own := before_tool.planned(call.host, payload)) is None:
        return Answer(before_tool.no_objection(payload))
    elif own.session.startswith(PROBE_SESSION):  # it is queued, to show that this hook works
        updates = []
    else:
        return _before_tool(call, own, connections, in_worker)
    first = updates[0].base if updates and not own else own
    if first and in_worker and _is_out_of_sight(first):
        return Answer("", is_declined=True)
    place = _place_of(first) if first else None
    if place is None:
        return Answer(host.render(call.event_name, ""))
    settings = config.load(place.root).config
    prepare = partial(_prepare, call=call, place=place, settings=settings)
    events = tasks.endings(updates, place.project.id, call.id, prepare)
    if own and (own := prepare(own)):
        events.append(own)
    texts, notices = [], []
    for event in events:
        is_answered = call.event_name in host.ANSWERED and is_possible(event)
        ws, reply, request = None, Reply(), ""
        with _traced(call, "reply"):
            may_be_compacted = is_answered and event.type != "start" and not event.agent
            compaction = compactions.latest(call.host, payload) if may_be_compacted else ""
            if is_answered and (compaction or needs_memory(event)):
                ws = workspace(place, settings, connections, event)
            if ws:
                told = Told(event, call.id)
                texts.append(without_request(after_compaction(ws, event, told, compaction).text))
                reply = once(ws, event, told, semantic)
        with _traced(call, "rules"):
            if event.type in ("prompt", "stop") and not event.agent:
                asked_turns.end(event)
            if event.type == "prompt" and not event.agent:
                asked_turns.share_worktree(event)
            if is_answered and event.type == "prompt" and not event.agent:  # a subagent may lack the tool
                from sapwood.capture import lasting

                request, saved = lasting.respond(ws, place.project, settings, event)
                notices.append(saved)
        texts.append("\n".join(filter(None, (without_request(reply.text), request))))
        with _traced(call, "runs"):
            if event.type in ("command", "edit") and settings.rules_stop:
                from sapwood.stops import runs

                runs.note(place, event, call.id)
        with _traced(call, "queue"):
            notices.append(_notice(event, place.project))
            queue.put(event._replace(told=reply.told))
            if event.type in ("start", "prompt") and not event.session.startswith(PROBE_SESSION):
                active_worktree.note(place.root)
                prepared.ask_for(event)
    text = "\n\n".join(filter(None, dict.fromkeys(texts)))
    notice = without_request(" ".join(filter(None, notices)))
    return Answer(host.render(call.event_name, text, notice), events[-1] if events else None)


def _before_tool(call: Call, planned: Event, connections: Connections, in_worker: bool) -> Answer:
    from sapwood.capture.before_tool import objection

    if in_worker and _is_out_of_sight(planned):
        return Answer("", is_declined=True)
    place = _place_of(planned)
    reason = objection(place, planned, call.id, connections) if place else ""
    return Answer(before_tool.refusal(call.host, without_request(reason)) if reason else "")


def _is_out_of_sight(event: Event) -> bool:
    return os.path.isabs(event.cwd) and not os.path.isdir(event.cwd)


@contextmanager
def _traced(call: Call, step: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        error_log.record(f"{call.host} {call.event_name} {step}", error)


def parse_payload(payload: bytes) -> dict[str, Any]:
    if len(payload) > MAX_PAYLOAD_BYTES:
        raise BadPayload(f"The payload is over the limit of {MAX_PAYLOAD_BYTES >> 20} MB.")
    if payload.count(b"[") + payload.count(b"{") > MAX_PAYLOAD_CONTAINERS:
        raise BadPayload(f"The payload holds over {MAX_PAYLOAD_CONTAINERS:,} brackets.")
    try:
        fields = json.loads(payload.decode("utf-8", "replace").removeprefix("\ufeff"), strict=False)
    except RecursionError:
        raise BadPayload("The payload is nested too deeply.") from None
    except ValueError:
        raise BadPayload("The payload is not JSON.") from None
    if not isinstance(fields, dict):
        raise BadPayload("The payload is not a JSON object.")
    return fields


def _place_of(event: Event) -> projects.Place | None:
    """None for a folder that is gone, unless it was inside a repository, and where `enabled = false` bars a record."""
    folder = Path(event.cwd)
    if not folder.is_absolute() or not (os.path.isdir(folder) or git.find_checkout(folder)):
        return None
    if place := projects.unchanged(folder):
        return place
    if event.session.startswith(PROBE_SESSION) or config.load(projects.root_of(folder)).config.enabled:
        return projects.locate(folder)
    return None


def _prepare(event: Event, call: Call, place: projects.Place, settings: config.Config) -> Event | None:
    """The event as it will be queued, or None if the user wants it left alone."""
    if (place.project.is_off or not settings.enabled) and not event.session.startswith(PROBE_SESSION):
        return None
    stamped = event._replace(
        id=event.id or call.id,
        at=time.time(),
        project=place.project.id,
        root=str(place.root),
        branch=git_branch(place),
    )
    return sanitize(stamped, settings)


def _notice(event: Event, project: projects.Project) -> str:
    if event.type != "start" or event.agent or event.session.startswith(PROBE_SESSION):
        return ""
    return " ".join(filter(None, (projects.take_notice(project), outage.notice_once(event.at))))
