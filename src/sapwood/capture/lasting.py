"""The hook's part in hearing rules: the request to the agent to save one, and the notice to the user."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sapwood.config import Config
from sapwood.learn import allowance, cues
from sapwood.learn.asking import unsettled_words
from sapwood.model import Event
from sapwood.projects import Project
from sapwood.runtime import asked_turns
from sapwood.workspace import Workspace

if TYPE_CHECKING:
    from sapwood.learn.hearing import Heard

REQUEST = (
    "Sapwood: if this message states a rule, preference or project fact that should still hold in later sessions, save"
    " it with the `remember` tool as one sentence that stands alone. If it is only about the task at hand, as most"
    " are, save nothing and do not mention this."
)
IF_WITHDRAWN = " If it takes back a saved rule, use the `forget` tool on that rule."
_QUOTED_CHARS = 80


def respond(ws: Workspace | None, project: Project, settings: Config, prompt: Event) -> tuple[str, str]:
    """The line for the agent and the line for the user. Either may be empty."""
    saved, notice, is_settled = [], "", False
    # Patterns are slow to compile, and whatever they would take has a cue.
    if len(prompt.text) > cues.LONGEST_PROMPT or cues.score(cues.own_words(prompt.text)) >= cues.ANY_CUE:
        from sapwood.learn.hearing import hear

        heard = hear(ws, prompt)
        saved, notice = [statement.fact.text for statement in heard.statements], _notice(heard)
        is_settled = bool(heard.withdrawn) and len(cues.sentences(prompt.text)) <= len(saved) + len(heard.withdrawn)
    if is_settled or not settings.rules_ask:
        return "", notice
    balance = allowance.read(project)
    words = unsettled_words(ws.db if ws else None, prompt, saved, allowance.points_needed(balance))
    allowance.write(project, allowance.after_prompt(balance, is_asked=bool(words)))
    if not words:
        return "", notice
    asked_turns.begin(prompt._replace(text=cues.own_words(prompt.text)))
    return REQUEST + (IF_WITHDRAWN if cues.is_withdrawal(words) else ""), notice


def _notice(heard: Heard) -> str:
    new = [statement for statement in heard.statements if statement.is_new and not statement.is_barred]
    if not new and not heard.withdrawn:
        return ""
    from sapwood.recall.quote import SHORT_ID, escape

    parts = []
    if heard.withdrawn:
        quoted = ", ".join(f"“{escape(fact.text, _QUOTED_CHARS)}”" for fact in heard.withdrawn)
        parts.append(f"Sapwood withdrew {quoted}. To undo that, say it again.")
    if new:
        quoted = ", ".join(
            f"“{escape(each.fact.text, _QUOTED_CHARS)}”" + (" for all projects" if each.scope == "global" else "")
            for each in new
        )
        ids = " ".join(each.fact.id[:SHORT_ID] for each in new)
        parts.append(f"Sapwood saved {quoted}. To undo that: sapwood forget {ids}")
    return " ".join(parts)
