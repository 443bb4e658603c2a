"""The English phrases that `cues` looks for. `|` stands where a clause opens or ends."""

from __future__ import annotations

from sapwood.text import phrases, word_set


def unspaced(listed: str) -> tuple[str, ...]:
    """For scripts that join words, and for stems."""
    return tuple(listed.split())


def pairs(first: str, second: str) -> tuple[str, ...]:
    return tuple(a + b[1:] for a in phrases(first) for b in phrases(second))


def _slips(word: str) -> list[str]:
    """The word with a letter left out or two swapped. The first is seldom wrong, and "refer" is a word."""
    left_out = [word[:at] + word[at + 1 :] for at in range(1, len(word))]
    return left_out + [word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(1, len(word) - 1)]


_CONTRACTIONS = "don't shouldn't didn't doesn't can't isn't aren't i've i'm you're we've let's that's there's"
JOINERS = word_set("but")
LEAD_INS = word_set(
    "and also so please pls plz ok okay oh just then actually now yes yeah yep hey well nope nah hmm wait ugh - •"
)
SPELLINGS = {
    **{slip: word for word in ("always", "never", "remember", "prefer", "instead", "should") for slip in _slips(word)},
    **{word.replace("'", ""): word for word in _CONTRACTIONS.split()},
    "rember": "remember",
    "allways": "always",
    "u": "you",
    "ur": "your",
    "fwd": "forward",
    "cannot": "can't",
}
QUESTION_OPENERS = pairs("do, should, did, are, have", "we, i") + phrases(
    "is, does, what, what's, where, which, how, why"
)
PLAIN_WORDS = word_set(
    "| to of in on at for with and or but so it its it's this these those me my us them as if then there have has can"
    " could let let's will all any some up out from by about into ok okay yes yeah good great thank again too"
)
# What is asked for in session after session, as `claim` spells it.
CHORES = word_set(
    "commit push pull merge rebase main master branch pr request review comment address fix run test lint build ci"
    " check create open make new update change continue go ahead plan draft implement following try look issue error"
    " conflict resolve failing failed fail still work working done next step phase code file add remove everything"
    " image source interrupted user tool use sure want need think like sound proceed start see"
)
# These hold a cue's word and mean something else.
IDIOMS = phrases(
    "never mind, don't worry, don't know, don't think, don't see, don't understand, don't remember, can't remember,"
    "don't believe, don't get, do you remember, i remember, remember me, remember when, not always, don't always,"
    "as always, i like it |, i like that, i like this, i like option, keep going, keep working, keep looking,"
    "keep trying, don't change anything, don't do anything, don't fix anything, don't implement anything,"
    "when you're done, when you are done, when you finish, when you click, so we don't, so you don't, should we,"
    "shouldn't we, should i, not sure, no idea, no problem, no worries, no thanks, no luck, not working, not yet,"
    "all good, all of these, all of this, at all, any other, anything else, if any, follow up,"
    "immer noch, noch immer, toujours pas, siempre falla, sempre falha"
)
WITHDRAWING = phrases(
    "what i said about, what i told you about, no longer applies, doesn't apply anymore, doesn't apply any more,"
    "forget the rule, forget that rule, forget my rule, scrap that rule, that rule is, i changed my mind about,"
    "the rule about, my rule about, my rule on, no longer holds, i take back, forget that, scrap the, | forget the"
) + pairs("is fine, is ok, is okay, is allowed, are allowed", "again, from now on, after all")

# Dictation spells them in its own ways.
MEMORY_FILES = phrases(
    "claude md, agents md, claudemd, cloud md, cloudmd, your instructions, agent instructions, claude file,"
    "agents file, agents doc, instructions file, project instructions, repo instructions, your rules, rules file"
) + unspaced(
    "claude.md claude.local.md agents.md agent.md gemini.md .cursorrules copilot-instructions memory.md .cursor/rules"
    " .claude/rules"
)
REMEMBERING = phrases(
    "| remember, remember that, remember |, remember to, remember this, remember we, remember i, remember for,"
    "please remember, remember also, you remember, don't forget, do not forget, never forget, make a note, take note,"
    "note for, note to self, your memory, to memory, a memory about, as a memory, in memory that, project memory,"
    "update memory, your memories, your notes, memorize, memorise, a rule |, a rule about, a rule that, a rule to,"
    "new rule, as a rule, rule of thumb, general rule, ground rules, the rule is, | rule |, | rules |, | reminder,"
    "note this, note that down, write that down, write this down, write down, document this, document that,"
    "a learning, as learning, learnings, lesson learned, lessons learned, save this somewhere, save that somewhere"
) + pairs("keep, bear, keep this, keep that", "in mind")
FROM_NOW_ON = phrases(
    "from now on, going forward, moving forward, from here on, henceforth, future reference, in future, any future,"
    "all future, | in the future, in the future |, | next time, for next time, next time you, future sessions,"
    "later sessions, other sessions, next session, every session, happen again, that again, do it again,"
    "do this again, a habit, all my projects, all my repos, all of my projects, any of my projects"
)
COMPLAINING = (
    pairs("i, i've, have, already, just, i already", "told you, said this, said that before, asked you not")
    + pairs("second, third, fourth, last", "time you, time you've, time i, time |")
    + phrases(
        "i already said, how many times, as i said, like i said, i said before, i said earlier, i said no,"
        "i said not, i said to, as i mentioned, like i mentioned, i keep telling, didn't i say, didn't i tell,"
        "you were told, you forgot, already discussed, you always, you never, did it again, so hard to, | again | no,"
        "| again | don't, again you, | again | you, wrong again, not how we, you're not allowed, you are not allowed,"
        "not supposed to, you should have, you should know"
    )
)
REPROACH = pairs("why did, why are, why do, why would, why didn't, why aren't, why don't, are", "you") + phrases(
    "you didn't, you did not, you missed, you skipped, you broke, you ignored, that's wrong, not correct"
)
STOP = phrases("| stop, please stop, you stop, | quit, you keep, you kept, to stop")

ALWAYS = phrases("always, never")
ALWAYS_AS_ORDER = pairs("|, and, please, we, i, you, should, must, to, we'll, will", "always, never") + phrases(
    "always |, always be, never be"
)
REPORTING = word_set("seen been had got get saw was were heard thought knew did ran the a true false null empty")
WHEN = phrases("when, before, after, while, prior to, when you, before you, after you, if you")
WORK_IN_PROGRESS = word_set(
    "committing commiting pushing merging writing adding making creating editing changing opening releasing touching"
    " modifying finishing implementing running installing working testing commit push merge write add create edit"
    " change open release touch modify"
)
OCCASION = phrases(
    "whenever, every time you, each time you, any time you, any time you're, anytime you, every time we, after every,"
    "before every, after each, before each, before any, after any, when you commit, before you commit, before you push,"
    "before you open, before commit, without asking, without my, unless i, unless asked, unless told, ask me before,"
    "ask before, ask me first, when in doubt, when i ask, when i say, if i say"
)
PREFERENCE = pairs(
    "i, i'd, i would, we, we'd, i really, i generally, i much, i personally", "prefer, preferred, rather, hate, dislike"
) + phrases(
    "my preference, i don't like, i do not like, we don't like, not a fan, i want all, we don't care, how i work,"
    "how we work, how we do, we normally, we usually, can't stand, like it when"
)
CUSTOM = (
    pairs(
        "| we, because we, since we, as we, that we, here we, repo we, project we, btw we, fyi we",
        "use, only, don't use, do not, don't support, don't do, don't allow, no longer, usually, normally, generally,"
        "typically, prefer, avoid, follow, switched, deploy, keep, go with, stay, stick, tend to,"
        "don't add, don't keep, don't commit, don't put, don't write, don't run",
    )
    + pairs("this repo, this project, this codebase, our team, the team", "uses, is, requires, follows, doesn't, has")
    + phrases("we only, our convention, by convention, the convention, our policy, | we're using, | we are using")
)
BAN = phrases(
    "under no circumstances, by no means, at no point, | only i, check with me, let me approve, don't ever,"
    "do not ever, you must not, you shouldn't, you should not, off limits, off-limits, forbidden, not allowed,"
    "allowed now"
)
PRINCIPLE = phrases(
    "| prefer, | favor, | favour, | generally, principle, directive, philosophy, guideline, terminology, our standard,"
    "the norm, non-negotiable, policy is, standardize on, standardise on, settled on, bad practice, anti-pattern"
)
PROHIBITION = phrases(
    "| don't, | do not, and don't, and do not, | avoid, | no more, please don't, please do not, let's not,"
    "let's avoid, must not, stay away, so don't, please not, try to avoid, try not to"
)
DENIAL = phrases("we don't, should not, shouldn't, no need, don't need, don't have to, there is no, there's no")
INTENT = phrases(
    "| by default, in general, in this project, in this repo, in this codebase, for this project, for this repo,"
    "on purpose, intentional, intentionally, by design, source of truth, convention, conventions, the pattern,"
    "backward compatibility, backwards compatibility, backward compat, backwards compat, we decided, we agreed,"
    "team agreed, deprecated, this machine, my machine, a must, the only dev, solo project, the only user, no users"
)
ASIDE = phrases(
    "fyi, fwiw, you know |, so you know, for reference, for the record, for context, heads up, | note that,"
    "| important |, it's important, be aware, be careful, btw, by the way"
)
LIKING = phrases("i like, prefer, preferred, i don't want, do not want, we don't want, the right way, the correct way")
UPKEEP = phrases(
    "| keep, let's keep, please keep, stick to, stick with, | follow, | only use, | only run, | leave, to stay"
)
TEACHING = phrases("you should, you must, you have to, you need to, you can't, supposed to, | no | we, usually")
SET_UP = phrases(
    "| i use, | i run, | i do, i usually, i normally, i only, i'm on, i'm using, myself, let me do, i'm not a,"
    "this box, | we run, we're on, we've moved, default branch, base branch, main branch is, you can actually,"
    "you can just, you can also, you can always, you can use, you can run, you have access, also have access,"
    "is installed, isn't installed, not installed, the project is, the repo is, handles it, handles that,"
    "takes care of, is called, is spelled, we call them, lives in, live in, is located, runs on, a monorepo,"
    "package manager, a script for, on port"
) + pairs(
    "is, are, get, gets",
    "run, generated, stored, kept, managed, handled, deployed, tracked, written, built, released, protected, named",
)
LEAVE = phrases("| you can, | you may, it's ok to, it's okay to, it's fine to, feel free")
CONDITION = phrases("when you, before you, after you, if you, when we, when something, if something")
DUTY = phrases("must, should, has to, have to, needs, required, make sure, ensure, need to be, | only, only |, be sure")
CHOICE = phrases(
    "| use, | indent, and use, please use, let's use, should use, be using, don't use, do not use, not use, to use,"
    "| write, | ask, | reply, | answer, | respond, | put"
)
CONTRAST = phrases("instead, rather than, | not, and not, otherwise, by hand, manually, directly")
REASON = phrases("because, since, so, that's why")
OURS = phrases("our, this repo, this project, the codebase, this codebase, the team")
A_WHOLE_CLASS = phrases(
    "| all, all new, for all, in all, every, each, any, anything, everything, everywhere, anywhere, wherever,"
    "throughout, where possible, when possible, as possible, consistent, consistently, across the, | new, ever"
)
# What rules are about.
PRACTICE = phrases(
    "commits, commit message, commit messages, amend, force push, squash, co-author, co-authored-by, comments,"
    "emojis, emoji, mocks, mock, imports, exports, naming, dependencies, deps, generated, autogenerated,"
    "auto-generated, prs, pr titles, branches, lockfile, branch names, variable names, changelog, changeset, english,"
    "spelling, subagents, migrations, releases, secrets, docstrings, type hints, tdd, descriptions, assertions,"
    "fallbacks, defensive, abstractions, hardcode, hardcoded, snake_case, camelcase, kebab-case, style, linter,"
    "formatter, dev server, venv, answers, responses, summaries, legacy"
)
TOOLS = phrases(
    "npm, npx, pnpm, yarn, bun, pip, uv, poetry, conda, pytest, tox, nox, jest, vitest, eslint, biome, prettier, ruff,"
    "mypy, cargo, gradle, maven, docker, podman, mise, nix, makefile, gh, python3, playwright, tailwind, typescript"
)
# With a plural before them, these say how things are done: "tests live in".
HABITUAL = word_set("are go live belong come follow use need start get stay run must should shouldn't have don't")
NOT_PLURAL = word_set("this yes is was has does as its us thanks perhaps always sometimes looks seems sounds")
WE = phrases("| we, so we, because we, since we, here we")
NOT_HABITUAL = word_set(
    "| … need want should shouldn't have had can can't could may might must will won't would are were did didn't do"
    " don't also just still already probably actually now get got see know think made said thought lost"
)
NO = phrases("| no, so no")  # as in "no emojis"
NOT_A_THING = word_set(
    "| i it that this you the we need more not just its it's that's don't i'm let's wait change error"
)

INSTRUCTING = pairs("update, improve, fix, in, to, into", "the skill, your skill, the skills") + unspaced(
    ".claude/skills .claude/commands skill.md"
)

# Each of these makes a sentence less likely to outlast its task.
FOR_NOW = phrases(
    "for now, right now, this time, this once, yet, for the moment, for this task, for this one, this pr, today,"
    "this session"
)
HEDGES = phrases("maybe, perhaps, probably, might, wonder, wondering, i guess, seems, thinking, could, would be, idk")
POINTING = phrases("these, those, this is, that is, of this, for this, do this, do that, above, below, the same, now")
PRODUCT = phrases(
    "button, buttons, page, modal, dialog, sidebar, header, footer, icon, icons, card, cards, screen, click, hover,"
    "dropdown, menu, title, row, tab, image, display, show, shows, the user, color, font, layout, section"
)
A_TASK = pairs("|, you, let's", "check, review, investigate, look, fix, implement, explain, find, see, try, create")
