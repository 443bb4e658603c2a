"""The recorded payloads and transcripts, and ways to damage them.

`fixtures/payloads` and `fixtures/transcripts` were recorded from real hosts against a scripted model.
`fixtures/documented` was written from the documentation of hosts that were not run.
"""

import copy
from pathlib import Path

from hypothesis import strategies as st

FIXTURES = Path(__file__).with_name("fixtures")

_TELLING = (
    "Exit code ",
    "Output: ",
    "\nExit Code: ",
    " with exit code ",
    "<hook_context>",
    "</",
    "*** Add File: ",
    "file://%",
    "\0",
    "\ud800",
    "²",
    "-",
)
_TEXT = st.lists(st.text(max_size=8) | st.sampled_from(_TELLING), max_size=4).map("".join)
_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | _TEXT,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["type", "text", "id"]) | _TEXT, inner, max_size=3)
    ),
    max_leaves=5,
)


@st.composite
def mutated(draw, original):
    """A copy of a JSON object or array with a few of its values, at any depth, replaced or removed."""
    damaged = copy.deepcopy(original)
    for _ in range(draw(st.integers(1, 3))):
        if slots := list(_slots(damaged)):
            holder, key = slots[draw(st.integers(0, len(slots) - 1))]
            if draw(st.integers(0, 3)):
                holder[key] = draw(_JSON)
            else:
                del holder[key]
    return damaged


def _slots(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _slots(value[key])


def well_formed(event):
    texts = (event.session, event.cwd, event.id, event.text, event.command, event.output, event.agent, event.branch)
    return (
        all(type(text) is str for text in (*texts, *(part for edit in event.edits for part in edit)))
        and type(event.exit_code) in (int, type(None))
        and type(event.interrupted) is bool
        and bool(event.session)
        and bool(event.command) == (event.type == "command")
    )
