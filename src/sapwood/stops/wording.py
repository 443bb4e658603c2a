"""Derives a rule's check from its English wording.

A clause counts only if every word of it is understood, since one more ("in CI", "pushed commits") can narrow a rule.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from sapwood.stops import names
from sapwood.stops.check import RuleCheck

LONGEST_RULE = 1000

_CODE = r"`([^`\n]+)`|\"([^\"\n]+)\"|“([^”\n]+)”|(?<!\w)'([^'\n]+)'(?!\w)"
_MARK = "\ue000"  # with a number, it stands for a quoted span
_REPOSITORY = r"(?:repo(?:sitory)?|project|codebase|monorepo|branch|workspace)"
_PADDING = (
    rf"\b(?:(?:anywhere )?(?:in|for|on|across) (?:this|our|the|every|any|all(?: of)?(?: my)?|any of my) {_REPOSITORY}s?"
    r"|(?:in|across) all(?: of)?(?: my)? repositories|from now on|going forward|in (?:the )?future|please|pls|ever|here"
    r"|again|any ?more|at all|under any circumstances|for any reason|no matter what|by hand|manually|directly|yourself"
    r"|instead(?! of)|strictly|absolutely)\b"
)
_EXCEPTION = (
    r"\b(?:unless|until|except\w*|but|though|although|however|for now|(?:is|are|it's|that's) (?:fine|ok|okay|allowed)"
    r"|no longer (?:applies|holds)|only (?:if|when|in|for|on)|applies (?:only|to)|at least)\b"
)
_LEAD_IN = (
    r"^(?:[-*+•] |\d+[.)] |(?:and|also|so|then|ok|oh|remember(?: that| to)?|(?:don't|do not|never) forget to"
    r"|important|critical|note|rule|reminder|warning|git(?=:))\b[,:!]? +|no, |[^\w\ue000./*~-]+)+"
)
_SENTENCE_END = r"(?<=[^\s.])(?:\.|!+)(?:\s+|$)|(?<=\?)\s+|\n+"
_CLAUSE_END = r"[,;:](?: |$)|[()]| [-–]{1,2} |—| (?:so|because|since) | and (?=never |don't |do not |always |use |not )"
_NARROWS = (
    r"(?:in|on|for|inside|within|under|at|with|during|when\w*|while|if|where|after|once|without|outside)\b"
    r"|only (?!\S+$)|.*\b(?:said|says|told|claims?|used to|was|were|wrote)$"
)
_SUBJECT = r"(?:(?:we|you|i|agents?|the agent|claude|codex|gemini) )?"
_NEVER = (
    rf"(?:{_SUBJECT}(?:never|do not|don'?t|(?:must|should|shall|may)(?: not| never|n't)|cannot|are not allowed to"
    r"|no longer|stop)|you can't|under no circumstances(?: should you)?|"
    r"(?:i|the user) (?:never wants?|do(?:es)?(?: not|n't) want) (?:you|agents?|the agent) to)"
)
_ALWAYS = rf"{_SUBJECT}(?:(?:always|must|should|need to|have to|only|first|(?:make|be) sure (?:to|you)) )*"
_OR = r",? (?:or|and|nor|and then|then) "
_USE = r"use|using|pass|passing|do|doing|call|calling|install(?:ing)? (?:\w+ )?with"
_RUN = r"run|running|execute|executing|invoke|invoking"
_EDIT = (
    r"(?:hand-)?edit(?:ing)?|modify(?:ing)?|chang(?:e|ing)|touch(?:ing)?|alter|update|overwrite|write (?:to|into|in)"
    r"|make (?:any )?(?:changes|edits) (?:to|in)"
)
_OTHER_CHANGE = r"delete|remove|rename|move|create|commit|read"
_FOR_PACKAGES = (
    r",? (?:(?:to|for) (?:install|add|manag)\w* (?:\w+ )?(?:packages|dependencies|deps|anything)"
    r"|for (?:\w+ ){0,2}(?:package|dependency) management|for (?:packages|dependencies|installs|anything|everything)"
    r"|as (?:a|the|your|our) package manager)(?: (?:and|or) (?:to )?(?:run(?:ning)? )?scripts)?"
)
# Each becomes a wording that the patterns below know.
_REWORDINGS = (
    (r"[ \u2600-\u27bf\ufe0f\U0001f300-\U0001faff]+$", ""),  # emoji
    (_FOR_PACKAGES, ""),
    (rf"\b(run) (?:the )?(?:\w+ ){{1,3}}\(({_MARK}\d+)\)", r"\1 \2"),
    (rf"^(?:\w+ ){{1,3}}\(({_MARK}\d+)\)(?= must)", r"\1"),
    (r"^(always )?(?:lint|test|format|build) with ", r"\1run "),
    (r"^(?:i|the user) wants? (.+?) (?:to be )?run before ", r"run \1 before "),
    (r",? and fix (?:any |all |the )*(?:errors|failures|issues|warnings)(?= before|$)", ""),
    (r"( before .+?) to (?:catch|avoid|ensure|make sure) [^,;]+", r"\1"),
    (r"^(?:leave (.+) alone|treat (.+) as read-only)", r"never edit \1\2"),
    (r"^(?:stay out of|no (?:edits|changes) to) ", "never edit "),
    (r"^no direct (?=commit|push)", "no "),
    (r"^(\S+) (?:is|are) (?:auto-?)?generated and (?=must|should)", r"\1 "),
)
_HABITS = (
    (
        r"amend(?:ing|s)?(?: (?:a |any |the |your |my )?(?:git |existing |previous |last )?commits?)?",
        "git commit --amend",
    ),
    (r"(?:force[- ]?push(?:ing|es)?|push --force)", "git push --force"),
    (r"(?:git )?(?:rebas(?:e|es|ing))", "git rebase"),
    (r"stash(?:ing)?(?: (?:my |your |any )?changes)?", "git stash"),
    (r"(?:a )?hard[- ]resets?|reset --hard", "git reset --hard"),
    (r"(?:skip|bypass)(?:p?ing)? (?:the |any )?(?:git |pre-commit |commit |pre-push )?hooks?", "--no-verify"),
    (r"push(?:ing|es)?(?: (?:any )?(?:commits|changes|code|anything))?", "git push"),
    (r"commit(?:ting|s)?(?: (?:any )?(?:changes|code|anything))?", "git commit"),
    (r"merg(?:e|ing) (?:a |any )?(?:prs?|pull requests?)", "gh pr merge"),
)
_TO_BRANCH = r"(?: straight)? (?:to|on|onto) (?:the )?(?P<branch>\S+?)(?P<noun> branch)?"
_GOES_TO_A_BRANCH = r"(?:force[- ]?)?(?:commit|push).*"
_TAKE_A_BRANCH = ("git commit", "git push")
_TRUNKS = ("main", "master", "trunk", "develop")
_ANY = r"(?:(?:every|each|any|all|an?|the|your|new|you|we|i|git|mak(?:e|ing)|do|doing|creat(?:e|ing)) )*"
_WORK = r"(?: (?:any |your |the )?(?:code|changes?|work|anything))?"
_GATES = (
    (rf"{_ANY}commit(?:s|t?ing)?{_WORK}", ("git commit",)),
    (rf"{_ANY}push(?:es|ing)?{_WORK}(?: to (?:the )?(?:remote|origin|github))?", ("git push",)),
    (
        rf"{_ANY}(?:(?:open|submit|rais|send)(?:e|t?ing)? {_ANY})?(?:prs?|(?:pull|merge)[ -]requests?)|gh pr create",
        ("gh pr create", "glab mr create"),
    ),
)
_PASSES = r"(?:pass(?:es|ing)?|succeeds?|(?:has|have) (?:passed|been run)|(?:is|are|be) (?:green|clean|run))"
_REQUIREMENTS = (
    rf"{_ALWAYS}(?:run|execute) (?:(?:the (?:\w+ ){{0,2}})?\w+ (?:with|via|using) )?(?P<require>.+?)"
    r"(?: first| successfully| locally)?"
    rf"(?: and (?:make sure|ensure) (?:that )?(?:it|they) {_PASSES})? (?:before|prior to) (?P<before>.+)",
    rf"(?P<require>.+?) (?:must|should|has to|have to|needs? to)(?: always)? {_PASSES} before (?P<before>.+)",
    rf"{_ALWAYS}(?:make sure|ensure|check|verify) (?:that )?(?P<require>.+?) {_PASSES} before (?P<before>.+)",
    rf"{_NEVER} (?P<before>.+?) (?:without|before) (?:first )?(?:running |a passing )?(?P<require>.+?)"
    rf"(?: {_PASSES})?(?: first)?",
    rf"{_NEVER} (?P<before>.+?) (?:unless|until) (?P<require>.+?) {_PASSES}",
    rf"(?P<before>.+?) only (?:after|once|when|if) (?:running )?(?P<require>.+?)(?: {_PASSES})?",
    rf"only (?P<before>.+?) (?:after|once|when|if) (?:running )?(?P<require>.+?)(?: {_PASSES})?",
)
_PASSIVE = (
    r"(?P<what>.+?) (?:(?:must|should|may|is|are)(?: not| never|n't)(?: to)? be (?P<done>\w+)"
    r"|(?:is|are) (?:(?:forbidden|banned|prohibited|not allowed|not permitted)|(?P<closed>off[- ]limits|read-only)))"
)
_DONE = {"used": "use", "run": "run", "amended": "amend", "edited": "edit", "modified": "edit", "changed": "edit"}
_PLACE = (
    r"(?:(?:any|the|all|our) )*(?:(?:auto-?)?generated |vendored )?"
    r"(?P<inside>(?:files?|anything|code|contents?) (?:in|under|inside|within|of|matching) (?:the )?)?"
    r"(?:(?P<kind>file|folder|directory) )?(?P<path>\S+)(?: (?P<noun>files?|folder|directory|dir))?"
)


class Reading(NamedTuple):
    check: RuleCheck
    instead: tuple[str, ...]  # the commands that the rule recommends


@lru_cache(maxsize=512)
def read(text: str) -> Reading:
    if len(text) > LONGEST_RULE or _MARK in text:
        return Reading(RuleCheck(), ())
    return _Reader(text).reading()


def _whole(pattern: str, text: str) -> re.Match[str] | None:
    return re.fullmatch(pattern, text, re.IGNORECASE)


class _Reader:
    def __init__(self, text: str) -> None:
        self._spans: list[str] = []
        self._text = re.sub(_CODE, self._set_aside, text.replace("’", "'"))
        self._instead: list[str] = []
        self._subject = ""  # what "it" stands for

    def reading(self) -> Reading:
        text = re.sub(r"(?<![\w/.*])(\*\*|__)(?=[\w\ue000])(.+?)\1", r"\2", self._text)
        checks = [check for sentence in re.split(_SENTENCE_END, text) for check in self._sentence(sentence)]
        exceptions = len(re.findall(_EXCEPTION, text, re.IGNORECASE))
        # "Never commit unless `make lint` passes" makes none.
        if exceptions > sum(bool(check.require) for check in checks) or (exceptions and "before" in text.lower()):
            checks = []
        return Reading(_joined(checks), tuple(dict.fromkeys(self._instead)))

    def _set_aside(self, span: re.Match[str]) -> str:
        self._spans.append(next(filter(None, span.groups())).strip())
        return f"{_MARK}{len(self._spans) - 1}"

    def _spelled(self, text: str) -> tuple[str, bool]:
        """The text with its quoted spans, and whether it is exactly one."""
        spelled = re.sub(rf"{_MARK}(\d+)", lambda mark: self._spans[int(mark[1])], text)
        return spelled, bool(_whole(rf"{_MARK}\d+", text))

    def _sentence(self, sentence: str) -> list[RuleCheck]:
        if sentence.rstrip().endswith(("?", ":")):
            return []
        sentence = " ".join(re.sub(_PADDING, " ", sentence, flags=re.IGNORECASE).split()).replace(" ,", ",")
        sentence = re.sub(_LEAD_IN, "", sentence, flags=re.IGNORECASE)
        for wording, plainer in _REWORDINGS:
            sentence = re.sub(wording, plainer, sentence, flags=re.IGNORECASE)
        sentence = re.sub(
            r", (?=(?:[^\s,]+, )*(?:[^\s,]+ )?(?:or|and|nor) (?!never|don|do |always|use ))", " , ", sentence
        )
        sentence = sentence.replace(" , or ", " or ").replace(" , and ", " and ").replace(" , ", " or ")
        if fronted := _whole(
            rf"((?:before|prior to) .+?)[,:]? ({_ALWAYS}(?:run|make sure|ensure) [^,;]+)(.*)", sentence
        ):
            sentence = f"{fronted[2]} {fronted[1]}{fronted[3]}"
        checks, may_contrast = [], False
        for place, clause in enumerate(filter(None, map(str.strip, re.split(_CLAUSE_END, sentence, flags=re.I)))):
            is_label = place == 0 and sentence.startswith(f"{clause}:")
            clause = re.sub(_LEAD_IN, "", clause, flags=re.IGNORECASE)
            check = self._requirement(clause) or self._prohibition(clause, may_contrast) or self._choice(clause)
            may_contrast = check is not None
            if check is not None:
                checks.append(check)
            elif subject := _whole(r"(.+?) (?:is|are|gets) .+", clause):
                self._subject = subject[1]
            elif is_label:
                return []
            if check is None and re.match(_NARROWS, clause, re.IGNORECASE):
                return []
        return checks

    def _requirement(self, clause: str) -> RuleCheck | None:
        for pattern in _REQUIREMENTS:
            if found := _whole(pattern, clause):
                required = [self._commands(item, is_run=True) for item in re.split(_OR, found["require"])]
                gates = [self._gates(item) for item in re.split(rf"{_OR}|/", found["before"])]
                is_either = " or " in found["require"] and " and " not in found["require"]
                if all(required) and all(gates) and not is_either:
                    return RuleCheck(before=_flat(gates), require=_flat(required))
        return None

    def _gates(self, words: str) -> list[str]:
        words = self._spelled(words.removeprefix("before ").removeprefix("running "))[0]
        for pattern, commands in _GATES:
            if _whole(pattern, words):
                return list(commands)
        branch = _whole(rf"{_ANY}push(?:es|ing)?{_TO_BRANCH}", words)
        return [f"git push {branch['branch']}"] if branch and branch["branch"] in _TRUNKS else []

    def _prohibition(self, clause: str, may_contrast: bool) -> RuleCheck | None:
        if found := _whole(rf"{_NEVER} (?:try to |attempt to )?(.+)", clause):
            return self._actions(found[1], "") or (self._actions(found[1], "use") if may_contrast else None)
        if found := _whole(r"(no|not) (.+)", clause):
            is_plain = found[1].lower() == "no" or may_contrast
            verb = "run" if may_contrast and self._instead and names.is_program(found[2]) else "use"
            return self._actions(found[2].removeprefix("with "), verb) if is_plain else None
        if found := _whole(_PASSIVE, clause):
            verb = "edit" if found["closed"] else _DONE.get((found["done"] or "used").lower(), "")
            return self._actions(found["what"], verb) or self._actions(f"{verb} {found['what']}", "") if verb else None
        return None

    def _choice(self, clause: str) -> RuleCheck | None:
        """ "Use pnpm" forbids nothing, and "use pnpm instead of npm" does."""
        verb = rf"(?:{_ALWAYS}(?:(?:run|install|format|lint|build) (?:\w+ ){{0,2}}(?:with|using|via)|use|run)"
        verb += rf"|(?:this|the|our) {_REPOSITORY} uses|only)(?: only)?"
        found = _whole(rf"{verb} (.+?)(?: (?:instead of|rather than|not|never) (?:with |using )?(.+))?", clause)
        if not found:
            return None
        items = re.split(_OR, found[1])
        chosen = [self._commands(item, is_run=names.is_program(item)) or self._flag(item) for item in items]
        if not all(chosen) and " " in found[1]:
            return None
        self._instead += _flat(chosen)
        if not found[2]:
            return RuleCheck()
        return self._actions(found[2], "run" if all(chosen) and names.is_program(found[2]) else "use")

    def _actions(self, words: str, verb: str) -> RuleCheck | None:
        """What a prohibition lists. A verb holds until the next one."""
        words = re.sub(rf"^(?:(?:{_OTHER_CHANGE}|{_EDIT}) or )+(?={_EDIT})", "", words, flags=re.IGNORECASE)
        words = re.sub(rf"^({_EDIT})(?: or (?:{_OTHER_CHANGE}|{_EDIT}))+ ", r"\1 ", words, flags=re.IGNORECASE)
        commands: list[str] = []
        paths: list[str] = []
        for item in _sharing_an_ending(re.split(_OR, words)):
            if found := _whole(rf"({_USE}|{_RUN}|{_EDIT}) (.+)", item):
                verb, item = found[1].lower(), found[2]
            if _whole(_EDIT, verb) and (path := self._path(item)):
                paths.append(path)
            elif forbidden := self._forbidden(item, verb, commands):
                commands += forbidden
            else:
                return None
        return RuleCheck(tuple(commands), tuple(paths))

    def _forbidden(self, item: str, verb: str, earlier: list[str]) -> list[str]:
        other = self._spelled(item)[0]
        if other in _TRUNKS and earlier and earlier[-1].startswith(_TAKE_A_BRANCH):  # "… to main or master"
            branch = earlier[-1].rpartition(" ")[2]
            return [f"{each.removesuffix(branch)}{other}" for each in earlier if each.endswith(f" {branch}")]
        if habit := self._habit(item):
            # In "site/ is built, do not commit" the verb's object is in the clause before.
            may_lack_object = habit[0] in _TAKE_A_BRANCH and not re.match(_NEVER, self._text, re.IGNORECASE)
            return [] if may_lack_object else habit
        if found := _whole(r"(.+?) (?:with|to|on|when) (.+)", item):
            for flag, command in ((found[1], found[2]), (found[2], found[1])):
                if flags := self._flag(flag):
                    commands = self._habit(command) or self._commands(command, is_run=True)
                    return [each if each == flags[0] else f"{each} {flags[0]}" for each in commands]
        if not _whole(f"{_USE}|{_RUN}", verb):
            return []
        if flags := self._flag(item):
            return flags if flags[0].startswith("--") else []
        commands = self._commands(item, is_run=bool(_whole(_RUN, verb)))
        return commands if len(commands) == 1 else []

    def _habit(self, words: str) -> list[str]:
        """The commands that git's users name in plain words."""
        for pattern, command in _HABITS:
            found = _whole(rf"(?:{pattern})(?:{_TO_BRANCH})?", words)
            if not found:
                continue
            forms = [command]
            if command.endswith("--force") and "force-with-lease" not in self._spelled(self._text)[0]:
                forms.append(f"{command}-with-lease")
            if not found["branch"]:
                return forms
            branch, is_code = self._spelled(found["branch"])
            if found["noun"]:
                is_branch = is_code or branch in (*_TRUNKS, "production", "release", "dev")
            else:
                is_branch = branch in _TRUNKS or (is_code and "." not in branch)
            if command.startswith(_TAKE_A_BRANCH) and is_branch and " " not in branch:
                return [f"{form} {branch}" for form in forms]
        return []

    def _flag(self, words: str) -> list[str]:
        flag = self._spelled(re.sub(r"(?i)^the | (?:flag|option)$", "", words))[0]
        return [flag] if names.is_flag(flag) else []

    def _commands(self, words: str, is_run: bool) -> list[str]:
        bare = re.sub(r"(?i)^(?:(?:the|a|any|both|plain|bare|raw) )+| (?:commands?|cli|script)$", "", words)
        text, is_code = self._spelled(bare)
        return names.commands_in(text, is_code=is_code, is_run=is_run or words.endswith(("command", "commands")))

    def _path(self, words: str) -> str:
        found = _whole(_PLACE, self._subject if _whole(r"it|them|(?:that|this|those|these) files?", words) else words)
        if not found:
            return ""
        noun = (found["noun"] or found["kind"] or "").lower()
        text, is_code = self._spelled(found["path"])
        holds_files = (found["inside"] or "").lower().startswith("file") and (is_code or "/" in text)
        if noun in ("directory", "dir") or (holds_files and not noun):
            noun = "folder"
        return names.path_in(text, is_code=is_code, noun=noun)


def _sharing_an_ending(items: list[str]) -> list[str]:
    """In "commit or push to main" the ending may belong to both, so only that much is certain."""
    for at, item in enumerate(items):
        if ending := re.search(r"(?i) (?:(to|onto)|on|with|when) .+", item):
            sharing = _GOES_TO_A_BRANCH if ending[1] else ".+"
            return [each + ending[0] if _whole(sharing, each) else each for each in items[:at]] + items[at:]
    return items


def _flat(lists: list[list[str]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(item for items in lists for item in items))


def _joined(checks: list[RuleCheck]) -> RuleCheck:
    """One check holds one requirement, so a second counts only if it guards the same commands."""
    before = next((check.before for check in checks if check.before), ())
    return RuleCheck(
        _flat([list(check.forbid_command) for check in checks]),
        _flat([list(check.forbid_path) for check in checks]),
        before,
        _flat([list(check.require) for check in checks if check.before == before]),
    )
