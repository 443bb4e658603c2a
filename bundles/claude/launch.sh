#!/bin/sh
# Finds Sapwood for a plugin that came from this repository's marketplace.
# `sapwood install` and `sapwood bundle` write the paths into the commands and leave this file out.
#   launch.sh mcp | launch.sh claude EVENT

advice="Sapwood is not installed, so its plugin remembers nothing. Run ./install.sh in a clone of its repository."
sapwood=$(command -v sapwood) || sapwood="$HOME/.local/bin/sapwood"

# A relative entry in PATH would find a file of the repository that the agent works in.
case $sapwood in /*) ;; *) sapwood="$HOME/.local/bin/sapwood" ;; esac

if [ ! -x "$sapwood" ]; then
    if [ "$1" = mcp ]; then
        echo "$advice" >&2
        exit 1
    fi
    data=${CLAUDE_PLUGIN_DATA:-$HOME/.cache/sapwood}
    if [ "$2" = SessionStart ] && mkdir -p "$data" && mkdir "$data/told-how-to-install"; then
        printf '{"systemMessage": "%s"}' "$advice"
    fi
    cat >/dev/null
    exit 0
fi

[ "$1" = mcp ] && exec "$sapwood" mcp

# The command's interpreter lies beside it in a virtual environment, and is on its first line anywhere else.
python="$(dirname "$(readlink -f "$sapwood")")/python"
[ -x "$python" ] || python=$(sed -n '1s/^#!//p' "$sapwood")
# `-m` imports from the current folder, which must not be the user's repository.
cd / && exec "$python" -E -m sapwood_hooks.relay "$@"
