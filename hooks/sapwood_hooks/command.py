"""The `sapwood` command's entry. A running worker answers a search sooner than the command line could load."""

import marshal
import os
import sys
import time

from sapwood_hooks import worker

SEARCHES = ("search", "history")
DEADLINE_SECONDS = 2.0


def main() -> None:
    arguments = sys.argv[1:]
    output = _from_worker(arguments[0], arguments[1:]) if arguments and arguments[0] in SEARCHES else None
    if output is None:
        from sapwood.cli.main import main as run

        run()
        return
    try:
        while output:
            output = output[os.write(1, output) :]
    except BrokenPipeError:  # the reader, such as `head`, has what it wanted
        pass
    except OSError as error:
        sys.exit(f"sapwood: The results could not be written: {error}")


def time_zone() -> str:
    return f"{time.tzname} {time.timezone}"


def _from_worker(name: str, arguments: list[str]) -> bytes | None:
    try:
        here = os.getcwd()
    except OSError:
        return None
    colour = os.isatty(1) and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    output = worker.ask(b"command", name, marshal.dumps((arguments, here, colour, time_zone())), DEADLINE_SECONDS)
    if os.getcwd() != here:
        os.chdir(here)
    return output
