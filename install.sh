#!/bin/sh
# Installs Sapwood in an environment of its own and registers it with the coding agents it finds.
set -eu

usage() {
    cat <<'USAGE'
Usage: ./install.sh [--demo] [--no-register] [--from SOURCE]

  --demo          run `sapwood demo` afterwards
  --no-register   do not register with any coding agent
  --from SOURCE   a wheel, a folder or a git+https:// URL, instead of this checkout

Set PYTHON to choose the interpreter (3.10 or newer). Run it again to upgrade.
USAGE
}

fail() {
    printf 'install.sh: %s\n' "$1" >&2
    exit "${2:-1}"
}

find_python() {
    for name in ${PYTHON:+"$PYTHON"} python3 python3.13 python3.12 python3.11 python3.10 python; do
        if "$name" -I -c 'import sys; sys.exit(sys.version_info < (3, 10))' 2>/dev/null; then
            # Neither a version manager's shim nor another environment, which may be gone tomorrow.
            "$name" -I -c 'import sys; print(sys._base_executable)'
            return
        fi
        [ -z "${PYTHON:-}" ] || fail "PYTHON=$PYTHON is not Python 3.10 or newer."
    done
    fail "Python 3.10 or newer was not found. Install it, or set PYTHON to its path."
}

install_with_uv() {
    [ -n "$reuse" ] || uv venv --quiet --clear --no-project --python "$python" "$environment"
    uv pip install --quiet --compile-bytecode --reinstall-package sapwood --python "$environment/bin/python" "$source"
}

install_with_pip() {
    [ -n "$reuse" ] || "$python" -I -m venv --clear --without-pip "$environment"
    if "$environment/bin/python" -I -m ensurepip >/dev/null 2>&1; then
        set -- "$environment/bin/python" -I -m pip
    elif "$python" -m pip --version >/dev/null 2>&1; then
        set -- "$python" -m pip --python "$environment/bin/python"
    else
        fail "This Python has neither ensurepip nor pip. Install uv, or your system's python3-venv package."
    fi
    # For a wheel or a URL, pip would keep an installed copy with the same version number.
    [ -z "$reuse" ] || [ -d "$source" ] || "$@" install --quiet --force-reinstall --no-deps "$source"
    "$@" install --quiet --disable-pip-version-check "$source"
}

demo='' register=yes source=''
while [ $# -gt 0 ]; do
    case $1 in
        --demo) demo=yes ;;
        --no-register) register='' ;;
        --from)
            [ $# -gt 1 ] || fail "--from needs a wheel, a folder or a URL." 2
            source=$2
            shift
            ;;
        -h | --help) usage && exit ;;
        *) usage >&2 && fail "$1 is not an option." 2 ;;
    esac
    shift
done

if [ -z "$source" ]; then
    source=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
    [ -f "$source/src/sapwood/version.py" ] || fail "Run it from a checkout of Sapwood, or give --from." 2
fi
command -v git >/dev/null || fail "git was not found. Install it first."
python=$(find_python)
environment=$HOME/.local/lib/sapwood
link=$HOME/.local/bin/sapwood
if [ -e "$link" ] && [ ! -L "$link" ]; then
    fail "$link is another program's file. Move it away and run this again."
fi

# An environment that works is kept, so that hook commands stay the same and hosts keep trusting them.
reuse=''
if "$environment/bin/python" -I -c pass 2>/dev/null; then
    current=$("$environment/bin/python" -I -c 'import os, sys; print(os.path.realpath(sys.executable))')
    wanted=$("$python" -I -c 'import os, sys; print(os.path.realpath(sys.executable))')
    if [ -z "${PYTHON:-}" ] || [ "$current" = "$wanted" ]; then reuse=yes; fi
fi

echo "Installing Sapwood in $environment (the first time takes a minute or two)"
mkdir -p "$HOME/.local/lib" "$HOME/.local/bin"
if command -v uv >/dev/null; then install_with_uv; else install_with_pip; fi
ln -sf "$environment/bin/sapwood" "$link"
echo "Installed $("$link" --version), linked as $link"
case ":$PATH:" in
    *":$HOME/.local/bin:"*) ;;
    *) echo "Add $HOME/.local/bin to your PATH to run \`sapwood\` by name." ;;
esac

"$link" worker stop >/dev/null
[ -z "$register" ] || "$link" install
[ -z "$demo" ] || "$link" demo
