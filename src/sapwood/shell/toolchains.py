"""How each toolchain words its errors.

The first row that matches a line claims it, so specific rows come before general ones. A pattern is compiled only when
one of its cues (lower case, split by `|`) is in the output: compiling them all would double a cold hook's time.

The matched text identifies the error. A group named `message` narrows that, and groups named `any…` are particulars
that may differ between two sightings of one error. A group named `port` stands for a service that is down, whichever
client says so.
"""

from __future__ import annotations

from typing import NamedTuple

# The categories of errors, the most telling first.
USAGE = "usage"  # the command line was rejected, so the fix is another command line
SETUP = "setup"  # something is missing or misconfigured; any fix is a lesson
OTHER = "other"  # could be either; the fix decides
CODE = "code"  # a bug; editing the source is ordinary work
SYNTAX = "syntax"  # the code did not parse
ASSERTION = "assertion"  # the program ran and a check failed
SUMMARY = "summary"  # says only that something failed; used when nothing says more
CATEGORIES = (USAGE, SETUP, OTHER, CODE, SYNTAX, ASSERTION, SUMMARY)


class Rule(NamedTuple):
    toolchain: str
    category: str
    cues: str
    pattern: str
    sample: str


_THROWN = r"^[ \t]*(?:E +|Caused by: |Uncaught |Exception in thread \"[^\"\n]*\" |Unhandled exception\. )?"

# fmt: off
RULES = (
    Rule("any", SUMMARY, "exited|exit code|exit status|fail|error|did not|problem|abort|terminated|unexpected token",
         r"(?i)^(?!.* (?:code|status):? 0\b|.*\bfound 0 )"
         r"(?:.*\b(?:(?:script \S+|command|process|worker|job)\b.{0,200}? (?:exited|did not complete)"
         r"|(?:task|run|build|command|target|tests?|hook|checks?|recipe|step)\b(?: \S+)? failed"
         r"(?: (?:with|in|because of|due to) .*|\W*$)"
         r"|(?:failed|finished) with (?:exit (?:code|status)|errors?\b|an exception)|failed to (?:solve|push some)"
         r"|exited[- ]with[- ](?:error|code)|did not run successfully|(?:errors|warnings) were emitted"
         r"|(?:error|exception) (?:occurred|during|between)\b|encountered an (?:error|unexpected token)"
         r"|found \d+ (?:error|problem)|error originates from|exit (?:code|status):? \d+$|with --verbose\b"
         r"|failed to (?:parse a file|compile\.$)).*|\W*(?:\d+ )?errors?\W*$|_+ ERROR .*_$"
         r"|error: \[[\w-]+\]$|.* failed:? \(exit(?: status:)? \d+\).*|error: build did not complete.*"
         r"|error: failed to run custom build .*$(?=[\s\S]*panicked at .*:\n)"
         r"|failed: +\S+#\S+|(?-i:FAIL)(?:\t.*)?$)",
         'error: script "lint" exited with code 1'),
    Rule("any", SUMMARY, "zero exit|failed|provisioner|error running|an error|while running|total time",
         r"(?i)^(?:.*(?:non-?zero exit|\[failed\]|\*\*\*failed|\bjob \S+ failed$| \d+/\d+ failed$|failed out of \d"
         r"|provisioner error|error running command|backend returned an error|errors while running|total time: )"
         r"|\W*failed to build \S+(?: @ \S+)?$|(?-i:FAILED): \S+(?: /\S+)? ?$|the following tests failed).*",
         "subprocess.CalledProcessError: Command 'make' returned non-zero exit status 2."),
    Rule("any", ASSERTION, "(fail) |received: |expected: ", r"^(?:\(fail\)|\s*(?:Received|Expected):) .*",
         "(fail) rejects an invalid option [2.10ms]"),
    Rule("shell", USAGE, "sed: 1: ", r'^(?P<message>sed: 1): ".*', 'sed: 1: "cart.py": invalid command code c'),
    Rule("any", USAGE, "unknown|unrecogni|unexpected arg|illegal|invalid|such option|not defined|bad option|value is"
         "|such command|arg(s)|too many arg",
         r"(?i)(?:(?:unknown|unrecogni[sz]ed|illegal|invalid|no such|bad) (?:\w+ )?(?:flag|option|arguments?|switch"
         r"|(?:sub)?command|choice|json field|file type)|unexpected argument|flag provided but not defined"
         r"|a value is required for|accepts (?:at most )?\d+ arg\(s\)|too many arguments$|illegal [a-z ]+(?= -- ))"
         r"(?::| --)? ?\S*",
         "git: unrecognized argument: --no-stat"),
    Rule("any", USAGE, "invalid value|must come before",
         r"invalid value '(?P<any>[^'\n]*)' for '[^'\n]*'|option \S+ must come before .*",
         "error: invalid value 'logs' for '--time <FIELD>'"),
    Rule("any", USAGE, "not found|not be found|missing script|no task|recipe|build task|\" script|' script|` script"
         "|\" task|' task|` task",
         r"(?i)\b(?:(?:script|task) not found:? \S+|(?:script|command|task) [\"'`]\S+ (?:was |could )?not (?:be )?found"
         r"|no task \S+ found|(?:not contain recipe|know how to build task) \S+"
         r"|missing script: \S+|(?:no|none of) .{0,40}[\"'`]\S+ (?:script|task)\b)",
         'npm error Missing script: "test"'),
    Rule("any", USAGE, "matched|no test",
         r"(?i)^(?:no \w+ matched\b.*|.*\bmatched no \w+$|no test(?:s| files) found\b.*)",
         'No projects matched the filters in "/srv/shop"'),
    Rule("shell", USAGE, "no matches found: ", r"no matches found: (?P<any>.+)", "zsh: no matches found: api?page=2"),
    Rule("shell", USAGE, "= not found", r"^(?:zsh|\(eval\)):(?:\d+:)? (?P<any>=\S*) not found$", "zsh: == not found"),
    Rule("shell", USAGE, "cd:", r"\bcd:(?:\d+:)? (?:(?P<any>.+): )?(?i:no such file or directory)(?:: (?P<any2>.+))?",
         "bash: line 1: cd: web: No such file or directory"),
    Rule("shell", SETUP, "command not found: ", r"command not found: (?P<message>\S+)",
         "zsh: command not found: pnpm"),
    Rule("shell", SETUP, "not found", r"(?:^|: )(?P<message>[^\s:]+): (?:command )?not found$",
         "bash: line 1: pytest: command not found"),
    Rule("shell", SETUP, "sh:|env: |(eval):",
         r"^(?:\S*(?:sh|env)|\(eval\)):(?: line \d+:| ?\d+:)? (?P<message>.*(?:[Pp]ermission denied|bad interpreter"
         r"|[Nn]o such file).*)",
         "bash: ./gradlew: Permission denied"),
    Rule("shell", SYNTAX, "syntax error|unexpected eof|unterminated",
         r"^\S*(?:sh|sed|awk): .*(?i:syntax error|unexpected EOF|unterminated).*",
         "bash: -c: line 1: syntax error near unexpected token `('"),
    Rule("shell", ASSERTION, ": no such file|: is a directory|: directory not empty",
         r"^(?:ls|cat|grep|rg|find|head|tail|nl|wc|sed|diff|rm|rmdir): .*", "cat: a.txt: No such file or directory"),
    Rule("shell", SETUP, "shared libraries", r"error while loading shared libraries: [^\s:]+",
         "./app: error while loading shared libraries: libssl.so.1.1: cannot open shared object file"),

    Rule("network", SETUP, "refused", r"(?i)^(?=.*(?:ECONNREFUSED|connection[ _]refused)).*(?:[\d\]t]:|port[ =])"
         r"(?P<port>\d{2,5})\b", "Error: connect ECONNREFUSED 127.0.0.1:5432"),
    Rule("network", SETUP, "eaddrinuse", r"\bEADDRINUSE\b.*:\d+", "Error: listen EADDRINUSE: in use :::3000"),
    Rule("sql", SETUP, "no such table|no such column", r"no such (?:table|column): (?P<any>\S+)",
         "SqliteError: no such table: orders"),
    Rule("sql", SETUP, "does not exist", r"\b(?:relation|column) (?P<any>\S+) does not exist",
         'ERROR:  relation "orders" does not exist'),
    Rule("sql", SETUP, "sqlstate[hy", r"SQLSTATE\[HY000\][^(\n]*", "SQLSTATE[HY000] [1049] Unknown database 'shop'"),
    Rule("sql", SETUP, "doesn't exist", r"\bTable (?P<any>\S+) doesn't exist",
         "ERROR 1146 (42S02): Table 'shop.orders' doesn't exist"),

    Rule("git", SYNTAX, "not a git command", r"^git: .* is not a git command.*",
         "git: 'stauts' is not a git command. See 'git --help'."),
    Rule("git", ASSERTION, "nothing to commit|no changes added|nothing added|conflict|could not apply",
         r"^(?:nothing (?:added )?to commit|no changes added|CONFLICT \(|Automatic merge|error: could not apply).*",
         "CONFLICT (content): Merge conflict in app.py"),
    Rule("git", SETUP, "no upstream", r"The current branch (?P<any>\S+) has no upstream branch",
         "fatal: The current branch fix-cart has no upstream branch."),
    Rule("git", SETUP, "[rejected]|[remote rejected]",
         r"! \[(?:remote )?rejected\] +(?P<any>\S+ -> \S+) \((?P<any2>fetch first|non-fast-forward)?.*",
         " ! [rejected]        main -> main (fetch first)"),
    Rule("git", SETUP, "are ignored by", r"^The following paths are ignored by .*\n(?P<any>.*)",
         "The following paths are ignored by one of your .gitignore files:\ndist"),
    Rule("git", SUMMARY, "husky", r"^husky - .*", "husky - pre-commit script failed (code 1)"),
    Rule("git", OTHER, "✖   ", r"^✖   (?P<message>.+ \[[a-z-]+\])$", "✖   type may not be empty [type-empty]"),
    Rule("git", OTHER, "graphql: ", r"^GraphQL: .*", "GraphQL: Resource not accessible by integration (addComment)"),
    Rule("git", SETUP, "identity unknown", r"^(?:Author|Committer) identity unknown", "Author identity unknown"),

    Rule("formatters", SETUP, "...failed",
         r"^\w[^.\n]{0,70}(?=\.{3,}Failed$(?:\n- .*){0,2}\n- files were modified)|^[\w -]{0,40}format(?=\.{3,}Failed$)",
         "black.......................Failed\n- hook id: black\n- files were modified by this hook"),
    Rule("formatters", SETUP, "fixable with",  # where all of them are
         r"^(?:Found|✖ .*\()\s?(\d+) errors?\b.*\n\W*\1 [\w ]*?(?P<message>fixable with the `--fix` option)",
         "Found 2 errors.\n[*] 2 fixable with the `--fix` option."),
    Rule("formatters", SUMMARY, "...failed", r"^.*\.{3,}Failed$", "flake8......................Failed"),
    Rule("formatters", SETUP, "prettier/prettier", r"\bprettier/prettier$",
         "  41:17  error  Insert `;`  prettier/prettier"),
    Rule("formatters", SETUP, "reformat|formatt|format viol|code style|diff in|sorted",
         r"(?i)would reformat:? (?P<any>.*)|code style issues found(?P<any2>.*)|^Diff in (?P<any3>.*)"
         r"|(?:is|are) not (?:properly )?(?:formatted|sorted)|(?:incorrectly|could be|should be) sorted"
         r"|had format violations|formatter would have \w+|fix whitespace formatting",
         "[warn] Code style issues found in 2 files. Run Prettier with --write to fix."),

    Rule("python", SETUP, "no module named", r"No module named '?[\w.]+'?",
         "ModuleNotFoundError: No module named 'yaml'"),
    Rule("python", SETUP, "keyerror", r"\bKeyError: '[A-Z][A-Z0-9_]{2,}'", "KeyError: 'DATABASE_URL'"),
    Rule("python", SETUP, "fixture '", r"fixture '\w+' not found", "E       fixture 'mocker' not found"),
    Rule("node", SETUP, "syntaxerror",
         r"SyntaxError: (?:Cannot use .* outside a module|Unexpected token '?export|.* does not provide an export).*",
         "SyntaxError: Cannot use import statement outside a module"),
    Rule("python", SYNTAX, "syntaxerror|indentationerror|taberror", _THROWN + r"(?:Syntax|Indentation|Tab)Error\b.*",
         "IndentationError: unexpected indent"),
    Rule("python", ASSERTION, "assert", _THROWN + r"(?:[\w.]*Assertion(?:Failed)?Error\b.*)|^E +assert .*",
         "E       assert 3 == 4"),
    Rule("python", CODE, "error|warning",
         _THROWN + r"(?P<kind>(?:Type|Name|Attribute|Index|Key|ZeroDivision|UnboundLocal"
         r"|Recursion|NotImplemented|Overflow|Reference|Range)Error|\w+Warning(?=: .*\n?\Z)): (?P<message>.+)",
         "AttributeError: 'NoneType' object has no attribute 'total'"),
    Rule("python", SETUP, "cannot import name",
         r"cannot import name '\w+' from '[\w.]+'(?= \([^\n]{0,300}(?:-packages|/lib/python3))",
         "ImportError: cannot import name 'Mapping' from 'collections' (/usr/lib/python3.11/collections/__init__.py)"),
    Rule("python", CODE, "cannot import name", r"cannot import name '\w+'(?: from '[\w.]+')?",
         "ImportError: cannot import name 'Cart' from 'shop.models' (/srv/shop/models.py)"),
    Rule("python", CODE, ".py:", r"^\S+\.py:\d+:\d+: (?P<message>[A-Z]+\d+\b.*)", "cart.py:1:8: F401 `os` is unused"),
    Rule("python", CODE, ".py:", r"^[A-Z]{1,5}\d{3,4} .*(?=\n *--> \S+\.py:)",
         "F821 Undefined name `a`\n --> cart.py:1:8"),
    Rule("python", ASSERTION, "failed |error ", r"^(?:FAILED|ERROR) \S+(?:::|\.py).*|^(?:ERROR|FAIL): \w+ \([\w.]+\).*",
         "FAILED tests/test_cart.py::test_total - assert 3 == 4"),

    Rule("node", SETUP, "cannot find module|cannot find package|resolve",
         r"(?:Cannot find (?:module|package)|(?:Could not|Can't|[Ff]ailed to) resolve(?: import| entry for package)?)"
         r" (?:['\"][^'\"\n]+['\"]|@[\w/-]+)",
         "Error: Cannot find module 'express'"),
    Rule("node", SETUP, "eresolve", r"^npm (?:ERR!|error) (?P<message>ERESOLVE)(?: \w.*)",
         "npm error ERESOLVE unable to resolve dependency tree"),
    Rule("node", SETUP, "err_pnpm_", r"\bERR_PNPM_(?!RECURSIVE)\w+",
         ' ERR_PNPM_OUTDATED_LOCKFILE  Cannot install with "frozen-lockfile" because pnpm-lock.yaml is not up to date'),
    Rule("node", SETUP, "heap out of memory", r"JavaScript heap out of memory",
         "FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory"),
    Rule("node", SUMMARY, "npm err|elifecycle|command failed",
         r"^(?:npm (?:ERR!|error) (?:code|errno|path|command|Lifecycle|workspace|location|A complete log)\b"
         r"| ?ELIFECYCLE|(?:error|Error:) Command failed).*",
         "npm error code 1"),
    Rule("node", OTHER, "npm err", r"^npm (?:ERR!|error) (?P<message>\S.{15,})",
         "npm error `npm ci` can only install packages when your package.json and package-lock.json are in sync."),
    Rule("node", OTHER, "suite failed to run", r"● Test suite failed to run\n(?!.*Error\b)(?P<message>.+)",
         "  ● Test suite failed to run\n\n    Your test suite must contain at least one test."),
    Rule("node", OTHER, "oops!", r"^Oops! Something went wrong.*\nESLint: .*\n(?P<message>.+)",
         "Oops! Something went wrong! :(\nESLint: 9.18.0\nESLint couldn't find an eslint.config.js file."),
    Rule("node", ASSERTION, "expect", r"^[ \t]*(?:[Ee]rror: )?expect\(.*", "    expect(received).toBe(expected)"),
    Rule("node", CODE, "  error  ", r"^ +\d+:\d+ +error +(?P<message>.+)",
         "  12:7  error  'total' is assigned a value but never used  no-unused-vars"),
    Rule("typescript", SETUP, "not the tsc", r"This is not the tsc command you are looking for",
         "                This is not the tsc command you are looking for"),
    Rule("typescript", SYNTAX, "error ts1", r"error TS1[01]\d\d: .*", "src/cart.ts(4,9): error TS1005: ';' expected."),
    Rule("typescript", SETUP, "error ts", r"error TS(?:[56]\d{3}|7016|2688|258\d|259\d|18003): .*",
         "src/a.ts(1,20): error TS7016: Could not find a declaration file for module 'pg'."),
    Rule("typescript", CODE, "error ts", r"error TS\d+: .*",
         "src/cart.ts:8:3 - error TS2322: Type 'string' is not assignable to type 'number'."),

    Rule("go", SETUP, "go.sum|no required module|is not in ",
         r"missing go\.sum entry(?P<any>.*)|no required module provides package [^\s;:]+"
         r"|package \S+ is not in (?:std|GOROOT)",
         "main.go:6:2: no required module provides package github.com/google/uuid; to add it:"),
    Rule("go", SETUP, "go: ", r"^go: (?!downloading|finding|found|added|upgraded|extracting|creating|warning)\S.*",
         "go: updates to go.mod needed; to update it:"),
    Rule("go", SYNTAX, "syntax error", r"^\S+\.go:\d+:\d+: syntax error.*",
         "./cart.go:9:2: syntax error: unexpected newline"),
    Rule("go", CODE, ".go:", r"^(?:vet: )?\S+\.go:\d+:\d+: (?P<message>.+)", "./cart.go:14:9: undefined: pb.Order"),
    Rule("go", CODE, "runtime error", r"^panic: runtime error: .*",
         "panic: runtime error: index out of range [3] with length 3"),
    Rule("go", OTHER, "panic: ", r"^panic: (?P<message>.+?)(?: \[recovered.*)?$", "panic: no config file was given"),
    Rule("go", ASSERTION, "_test.go:", r"^[ \t]+\w+_test\.go:\d+: (?P<message>.+)",
         "    cart_test.go:21: got 3, want 4"),

    Rule("rust", SUMMARY, "could not compile|aborting due|test failed|target failed|targets failed",
         r"^error: (?:could not compile|aborting due|(?:doc)?test failed|\d+ targets? failed).*",
         'error: could not compile `shop` (bin "shop") due to 1 previous error'),
    Rule("rust", SETUP, "custom build command", r"failed to run custom build command for `[\w-]+",
         "error: failed to run custom build command for `openssl-sys v0.9.102`"),
    Rule("rust", SYNTAX, "delimiter|error: expected",
         r"^error: (?:.*(?:unclosed|closing) delimiter|expected .*, found).*",
         "error: expected `;`, found `}`"),
    Rule("rust", CODE, "error[e", r"^error\[E\d+\]: .*", "error[E0308]: mismatched types"),
    Rule("rust", ASSERTION, "panicked at", r"^thread .* panicked at .*\n(?P<message>assertion .*)",
         "thread 'total' panicked at src/lib.rs:9:5:\nassertion `left == right` failed"),
    Rule("rust", CODE, "panicked at",
         r"^thread .* panicked at .*\n(?P<message>(?:index out|attempt to|called `Option).*)",
         "thread 'main' panicked at src/main.rs:4:5:\nattempt to divide by zero"),
    Rule("rust", OTHER, "panicked at", r"^ *thread .* panicked at .*:\n(?P<message>.+)",
         "thread 'main' panicked at src/main.rs:4:5:\nSHOP_TOKEN must be set: NotPresent"),

    Rule("jvm", SETUP, "release|class file",
         r"(?:invalid (?:target|source) release: \S+|release version \S+ not supported"
         r"|Unsupported class file major version)",
         "[ERROR] Fatal error compiling: error: invalid target release: 21 -> [Help 1]"),
    Rule("jvm", SETUP, "does not exist", r"package [\w.]+ does not exist",
         "Cart.java:1: error: package org.junit does not exist"),
    Rule("jvm", SYNTAX, " expected", r"\.java:.* (?:'.'|<identifier>) expected", "Cart.java:3: error: ';' expected"),
    Rule("jvm", CODE, ".java:|.kt:", r"^(?:\[ERROR\] |e: )?\S+\.(?:java|kt):(?:\[\d+,\d+\]|\d+: error:|\d+:\d+) "
         r"(?P<message>.+(?:\n(?:.*\n){0,2}.* symbol: .+)?)",
         "[ERROR] /srv/shop/src/Cart.java:[12,9] cannot find symbol"),
    Rule("jvm", CODE, "exception",
         _THROWN + r"[\w.]*(?:NullPointer|NullReference|OutOfBounds|OutOfRange|ClassCast|Arithmetic)Exception\b.*",
         'Exception in thread "main" java.lang.NullPointerException'),
    Rule("jvm", ASSERTION, "test",
         r"^.*(?:Tests run: .*(?:Failures|Errors): [1-9]|There (?:are test failures|were failing tests)).*",
         "[ERROR] Tests run: 4, Failures: 1, Errors: 0, Skipped: 0"),
    Rule("jvm", SUMMARY, "compilation|execution failed",
         r"^.*(?:COMPILATION ERROR|Compilation fail|Execution failed for task).*",
         "Execution failed for task ':app:compileJava'."),
    Rule("jvm", OTHER, "failed to execute goal", r"^\[ERROR\] Failed to execute goal .*?on project \S+ (?P<message>.+)",
         "[ERROR] Failed to execute goal on project api: Could not resolve dependencies for project shop:api:jar:1.0"),
    Rule("jvm", OTHER, "what went wrong", r"^\* What went wrong:\n(?:.*\n *> )*(?P<message>.+)",
         "* What went wrong:\nSDK location not found. Define a valid SDK location with ANDROID_HOME."),

    Rule("ruby", SETUP, "cannot load such", r"cannot load such file -- \S+",
         "app.rb:1:in `require': cannot load such file -- sinatra (LoadError)"),
    Rule("ruby", SETUP, "could not find",
         r"Could not find (?P<any>.+) in (?:locally installed gems|any of the sources)",
         "Could not find rake-13.2.1 in locally installed gems"),
    Rule("ruby", SETUP, "migrations are pending|ruby version", r"Migrations are pending|Your Ruby version is .*",
         "Migrations are pending. To resolve this issue, run:"),
    Rule("ruby", CODE, "undefined ", r"undefined (?:local variable or )?method \S+",
         "cart.rb:4:in `total': undefined method `sum' for nil (NoMethodError)"),
    Rule("ruby", ASSERTION, "failure/error", r"^ *Failure/Error:.*", "     Failure/Error: expect(cart.total).to eq(4)"),
    Rule("ruby", OTHER, ".rb:", r"^\S+\.rb:\d+:in [`'][^'\n]*': (?P<message>.+)",
         "boot.rb:9:in `fetch': key not found: \"REDIS_URL\" (KeyError)"),
    Rule("ruby", OTHER, "::", r"^ *(?P<kind>[A-Z]\w*(?:::[A-Z]\w*)+):\s+(?P<message>.+)",
         "  PG::ConnectionBad:\n    could not connect to server: Connection refused"),

    Rule("elixir", SYNTAX, "** (", r"\*\* \((?:Syntax|TokenMissing|MismatchedDelimiter)Error\).*",
         "** (TokenMissingError) lib/cart.ex:9:1: missing terminator: end"),
    Rule("elixir", SUMMARY, "errors have been logged", r"\*\* \(CompileError\) .*errors have been logged.*",
         "** (CompileError) lib/cart.ex: cannot compile module Cart (errors have been logged)"),
    Rule("elixir", CODE, "** (",
         r"\*\* \((?:Compile|Match|FunctionClause|CaseClause|UndefinedFunction|Key|Arithmetic|BadMap)Error\).*",
         "** (MatchError) no match of right hand side value: :error"),
    Rule("elixir", OTHER, "** (", r"\*\* \((?P<kind>[\w.]+)\) (?P<message>.+)",
         "** (Mix) Can't continue due to errors on dependencies"),
    Rule("elixir", CODE, "error: ",
         r"^ +error: (?P<message>.+)(?=\n *│)", '    error: undefined variable "cart"\n    │'),
    Rule("elixir", ASSERTION, ") test ", r"^ +\d+\) test .*", "  1) test totals the cart (CartTest)"),

    Rule("c", SETUP, ".h", r"^\S+:\d+:\d+: [^:\n]{5,30}: '?(?P<message>[^\s:']+\.h\w*)(?:: |' file not found)",
         "main.c:1:10: fatal error: zlib.h: No such file or directory"),
    Rule("c", OTHER, "undefined reference|cannot find -l", r"undefined reference to \S+|cannot find -l[\w+-]+",
         "main.c:(.text+0x1f): undefined reference to `sqrt'"),
    Rule("c", SUMMARY, "ld returned|linker command", r"^.*error: (?:ld returned|linker command failed).*",
         "collect2: error: ld returned 1 exit status"),
    Rule("c", SYNTAX, "error: expected", r"^\S+:\d+:\d+: error: expected .*",
         "main.c:4:3: error: expected ';' before 'return'"),
    Rule("c", CODE, ": error: ", r"^\S+:\d+(?::\d+)?: error: (?P<message>.+)",
         "main.c:7:3: error: 'total' undeclared (first use in this function)"),
    Rule("make", SUMMARY, "*** [", r"^g?make(?:\[\d+\])?: \*\*\* \[.*", "make: *** [Makefile:4: all] Error 1"),
    Rule("make", USAGE, "make: *** no", r"^g?make: \*\*\* (?P<message>No (?:rule|targets) [^,\n]*)$",
         "make: *** No rule to make target 'test'.  Stop."),
    Rule("make", SETUP, "make",
         r"^g?make(?:\[\d+\])?: (?:\*\*\* )?(?P<message>No (?:rule|targets) [^,\n]*|\S+: No such file.*)",
         "make: *** No rule to make target 'gen.h', needed by 'a.o'.  Stop."),
    Rule("make", OTHER, ": *** ", r"^\S+:\d+: \*\*\* (?P<message>.+)", "Makefile:2: *** missing separator.  Stop."),
    Rule("cmake", OTHER, "cmake error", r"^CMake Error(?: at .*:\n|:) *(?P<message>.+)",
         "CMake Error at CMakeLists.txt:4 (message):\n  Could NOT find ZLIB (missing: ZLIB_LIBRARY)"),

    Rule(".net", SYNTAX, "error cs1", r"error CS(?:100[1-3]|1026|151[34]): .*",
         "Cart.cs(4,9): error CS1002: ; expected"),
    Rule(".net", CODE, "error cs", r"error CS\d+: [^\[\n]*",
         "Cart.cs(9,5): error CS0103: The name 'total' does not exist in the current context [/srv/Shop.csproj]"),
    Rule(".net", SETUP, "error netsdk|error nu|error msb", r"error (?:NETSDK|NU|MSB)\d+: [^\[\n]*",
         "error NETSDK1004: Assets file '/srv/obj/project.assets.json' not found. Run a NuGet package restore."),

    Rule("docker", SETUP, "docker daemon|docker api",
         r"(?:Cannot|failed to|permission denied while trying to) connect to the [Dd]ocker (?:daemon|API)",
         "Cannot connect to the Docker daemon at unix:///var/run/docker.sock. Is the docker daemon running?"),
    Rule("docker", SETUP, "from daemon", r"Error response from daemon: (?P<message>.+)",
         "docker: Error response from daemon: network shop not found."),
    Rule("docker", SETUP, "is not running", r"^service \S+ is not running", 'service "db" is not running'),
    Rule("php", OTHER, "fatal error", r"^(?:PHP )?Fatal error: +(?P<message>.+?)(?: in /.*)?$",
         "PHP Fatal error:  Uncaught Error: Failed opening required 'vendor/autoload.php' in /srv/index.php:3"),

    Rule("any", OTHER, "error|exception",
         _THROWN + r"(?P<kind>(?:[\w.$]|::)*(?:Error|Exception))(?: \[\w+\])? ?:\s+(?P<message>(?!\S+:$).+)",
         "RuntimeError: the cache was built by another version"),
    Rule("any", OTHER, "traceback|  file \"", _THROWN + r"(?P<kind>(?:[a-z_]\w*\.)+[A-Z][a-z]\w+): (?P<message>.+)",
         "Traceback (most recent call last):\nshop.errors.OutOfStock: nothing is left of this item"),
    Rule("any", OTHER, "error|fatal",
         r"(?i)^[ \t✘✖×✗]*(?:\S+ )?(?:(?:fatal )?error:|fatal:|\[(?:error|fatal)\] |(?-i:ERROR) )"
         r"\s*(?P<message>(?!\s*\S+:$).+)",
         "fatal: not a git repository (or any of the parent directories): .git"),
    Rule("any", CODE, ":", r"^[\w./-]+\.\w+:\d+:\d+: (?P<message>.+)", "main.c:7:3: Fehler: »summe« nicht deklariert"),
    Rule("any", OTHER, "×|⨯|✘|✗|  x ", r"^(?: {0,4}[×⨯✘✗]|  x(?= [A-Z])) (?!.* > |.*\dms$)(?P<message>\S+ \S+ .+)",
         " ⨯ The page has no default export."),
    Rule("any", ASSERTION, "fail",
         r"^(?:(?:--- )?FAIL(?:ED)?\b|.*\(fail\) ).*|^.*\b[1-9]\d* (?:fail(?:ed|ing|ures?)?)\b.*",
         "14 tests, 2 failures"),
)
# fmt: on
