"""The hook's way when no worker answers: redact, queue, answer from SQLite, and start the worker."""

import _socket
import gc
import os

from sapwood_hooks.worker import folder

SESSION_START = ("SessionStart", "sessionStart", "session.created")


def run(host: str, event_name: str, call_id: str, payload: bytes) -> None:
    gc.disable()  # the process is about to exit
    _find_library()
    from sapwood import paths
    from sapwood.capture import prepared
    from sapwood.runtime import environment

    environment.drop_project_settings()  # first, since they could move the folders
    if os.environ.get("HOME"):
        data_dir, config_dir = folder(), folder(b"XDG_CONFIG_HOME", b"/.config")
        paths.known_folders.update(user_data_dir=os.fsdecode(data_dir), user_config_dir=os.fsdecode(config_dir))
    stdout = prepared.answer(host, event_name, call_id, payload) if event_name in SESSION_START else None
    if stdout is not None:
        os.write(1, stdout.encode("utf-8", "replace"))
        _start_worker(prepare=False)
        return
    from sapwood.capture import hook
    from sapwood.workspace import Connections

    connections = Connections(readonly=True)
    answer = hook.answer_or_nothing(hook.Call(host, event_name, call_id, payload), connections)
    os.write(1, answer.stdout.encode("utf-8", "replace"))
    if event_name in SESSION_START:
        connections.close()  # a child must not inherit an open database
    if answer.event:
        _start_worker(prepare=event_name in SESSION_START)


def _start_worker(*, prepare: bool) -> None:
    from sapwood.runtime import launch

    try:
        if not _wake_worker():
            launch.spawn_with_backoff(lambda: _spawn_in_a_child(prepare))
    except OSError as error:
        _record_failed_start(error)


def _spawn_in_a_child(prepare: bool) -> None:
    """So that the host does not wait for it. The child leaves the hook's session before it lets go of the pipes."""
    if os.fork():
        return
    from sapwood.runtime import launch

    try:
        os.setsid()
        nothing = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1, 2):
            os.dup2(nothing, stream)
        launch.spawn()
        if prepare:  # a worker does so as it leaves, but this one may not come up
            from sapwood.capture import preparing

            preparing.renew_all()
    except OSError as error:
        _record_failed_start(error)
    finally:
        os._exit(0)


def _record_failed_start(error: OSError) -> None:
    from sapwood.runtime import error_log

    error_log.record("worker start", error)


def _find_library() -> None:
    """`-S` leaves site-packages off the path. In an installed wheel the library lies beside this package."""
    if not os.path.isdir(os.path.join(os.path.dirname(os.path.dirname(__file__)), "sapwood")):
        import site

        site.main()


def _wake_worker() -> bool:
    """A worker that was only slow looks at the queue when it gets an empty request."""
    from sapwood import paths

    connection = _socket.socket(_socket.AF_UNIX)
    connection.setblocking(False)
    address = paths.socket_file()
    if os.environ.get(paths.HOME_VARIABLE):  # it may be relative, and the folder is about to change
        os.environ[paths.HOME_VARIABLE] = str(paths.data_dir())
    try:
        os.chdir(address.parent)
        connection.connect(address.name)
    except OSError:
        return False
    finally:
        connection.close()
    return True
