"""Tells from its wording how far a statement reaches. It uses no patterns, since a session start would compile them."""

from __future__ import annotations

from functools import lru_cache

from sapwood.facts.claims import is_choice
from sapwood.text import phrases, word_set


def _items(listed: str) -> tuple[str, ...]:
    return tuple(phrase.strip() for phrase in listed.split(","))


_COURTESIES = phrases("please, pls, also, and, but, so, remember to")
_SUBJECTS = phrases("we, you, i, agents, the user, user, the agent")
# An order, wherever the sentence opens with one.
_ORDERS = phrases(
    "always, never, don't, dont, do not, no, avoid, prefer, stop, only, ask, run, write, keep, reply, answer, respond,"
    "speak, follow, make sure, ensure, be, when, whenever, before, after, every time, each time, under no, indent,"
    "squash, rebase, put, leave, skip, tell, explain, treat, must, should, want, wants, like, likes,"
    "dislikes, hates, favor, favour, stick to, stay, refrain, all new, new code"
)
# These open an order, unless they are a noun: "Commit hashes can change".
_VERBS = word_set(
    "use add update create include make pin commit push pull merge open name wrap prefix sign check format lint test"
    " build import bump document mock target install mention reference link tag release deploy verify fix log call"
    " place store delete remove regenerate generate pass set read review work branch give show split return raise"
)
_OBJECTS = word_set("a an the all any every each only with after before to")
_FINITE = word_set("of is are was were has have can may will live lives go goes run runs fail fails take takes uses")
_SETTINGS = ("in ", "for ", "if ", "on ", "while ", "once ")  # as in "For Python, use type hints"
_DUTIES = phrases(
    "always, never, must, mustn't, should, shouldn't, prefer, prefers, preferred, from now on, going forward,"
    "from here on, in future, in the future, instead of, rather than, don't, do not, forbidden, not allowed,"
    "off limits, off-limits, banned, prohibited, not permitted,"
    "convention, conventions, commit message, commit messages, commits, pull request, pull requests, pr, prs,"
    "before committing, before pushing, every commit, every edit, every change, each commit, whenever, have to, has to,"
    "you can't, only after,"
    "immer, nie, niemals, ab jetzt, siempre, nunca, sempre, toujours, jamais, altijd, nooit, zawsze, nigdy, asla,"
    "her zaman, selalu, jangan, luôn, всегда, никогда, завжди, ніколи, हमेशा, دائما"
)
_UNSPACED_DUTIES = _items(
    "总是, 總是, 始终, 永远, 一律, 不要, 必须, 必須, 禁止, 以后, 以後, 今后, 今後,"
    "必ず, 常に, ないで, ください, 항상, 절대, 반드시, 앞으로"
)
_THIS_BRANCH = phrases("this branch, this feature branch, this worktree, current branch")
_EVERYWHERE = _items(
    "all my projects, all of my projects, all my repos, all of my repos, all my repositories, all projects, all repos,"
    "all repositories, every project, every repo, every repository, any project, any repo, any repository,"
    "any of my projects, any of my repos, across projects, across repos, across my projects, whatever the project,"
    "regardless of the project, no matter the project, no matter which project, allen meinen projekten,"
    "allen projekten, todos mis proyectos, todos los proyectos, todos os meus projetos, todos os projetos,"
    "tous mes projets, tous les projets, tutti i miei progetti, всех моих проектах, всех проектах"
)
_PLACES = _items("in, for, on, across, to, into, dans, pour, en, em, para, во, для")
_UNSPACED_EVERYWHERE = _items("所有项目, 所有專案, 所有的项目, すべてのプロジェクト, 全てのプロジェクト, 모든 프로젝트")
_PARTS_OF_ONE = _items("in this, in the, of this, of the, under, inside")  # "every project in this monorepo"
_PUNCTUATION = str.maketrans(',;:!?()"“”*', " " * 11)


@lru_cache(maxsize=2048)
def is_about_work(text: str) -> bool:
    """ "Never push to main" and "Use pnpm" are. "Prices are stored in cents" is about the code."""
    words = _spaced(text)
    if _holds(words, _DUTIES) or _holds(text, _UNSPACED_DUTIES):
        return True
    has_setting = words.lstrip().startswith(_SETTINGS)
    return _is_order(words) or (has_setting and _is_order(_spaced(text.partition(",")[2]))) or is_choice(text)


def _is_order(words: str) -> bool:
    verb, *rest = _without(words, _COURTESIES).split()[:4] or [""]
    if verb in _VERBS and rest and (rest[0] in _OBJECTS or _FINITE.isdisjoint(rest)):
        return True
    return _without(words, (*_COURTESIES, *_SUBJECTS)).startswith(_ORDERS)


def _without(words: str, openers: tuple[str, ...]) -> str:
    for opener in openers:
        if words.startswith(opener):
            words = " " + words.removeprefix(opener)
    return words


def is_for_this_branch(text: str) -> bool:
    return _holds(_spaced(text), _THIS_BRANCH)


def is_for_all_projects(text: str) -> bool:
    """ "In all my projects" is. "List all projects" and "in every project in this monorepo" are not."""
    words = _spaced(text)
    for phrase in _EVERYWHERE:
        before, found, after = words.partition(f" {phrase} ")
        is_placed = before.rpartition(" ")[2] in _PLACES or phrase.startswith(("across", "whatever", "regard", "no "))
        if found and is_placed and not f"{after} ".startswith(tuple(f"{part} " for part in _PARTS_OF_ONE)):
            return True
    return any(phrase in text for phrase in _UNSPACED_EVERYWHERE)


def _spaced(text: str) -> str:
    """Lower-case words with a space on both sides of each."""
    words = text.casefold().replace("’", "'").translate(_PUNCTUATION).split()
    return f" {' '.join(word.rstrip('.') for word in words)} "


def _holds(words: str, phrases: tuple[str, ...]) -> bool:
    return any(map(words.__contains__, phrases))
