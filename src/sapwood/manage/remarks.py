"""What whoever saved or corrected a memory should know about the result."""

from __future__ import annotations

from sapwood.facts.standing import is_rule, is_users
from sapwood.manage.conflicts import conflicts, disputes
from sapwood.model import Memory
from sapwood.redact.patterns import REDACTED
from sapwood.stops.checked import check_of
from sapwood.team.folder import FOLDER
from sapwood.team.outdated import replaced_by
from sapwood.workspace import GLOBAL, Workspace, personal_facts


def remarks(ws: Workspace, saved: Memory, given: str) -> list[str]:
    """`given` is the text as it was passed."""
    notes = []
    if REDACTED in saved.text and REDACTED not in given:
        notes.append("What looked like a secret was left out.")
    is_elsewhere = saved.branch == GLOBAL and not ws.project.is_personal
    found = disputes(personal_facts(ws)) if is_elsewhere else conflicts(ws)
    if any(side.id == saved.id for dispute in found for side in dispute.sides):
        command = "sapwood conflicts --global" if saved.branch == GLOBAL else "sapwood conflicts"
        notes.append(f"It disagrees with something said earlier. `{command}` shows both.")
    notes += outdated_files(ws, saved)
    if is_rule(saved) and not is_users(saved):
        notes.append(f"It is a record, not the user's rule, until they run `sapwood rules accept {saved.id[:8]}`.")
    elif is_rule(saved) and ws.config.rules_stop and not (check := check_of(saved)).is_empty:
        notes.append(f"Its check {check.describe()}.")
    return notes


def outdated_files(ws: Workspace, memory: Memory) -> list[str]:
    return [f"Teammates still get the old text, from {FOLDER}/{file.name}." for file in replaced_by(ws, memory)]
