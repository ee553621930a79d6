# Sourced by the scripts beside it: makes .venv on first use, and again when pyproject.toml changes.

root=$(CDPATH= cd -- "$(dirname -- "$0")/.." && pwd)
venv=$root/.venv

find_python() {
    for python in "${PYTHON:-python3}" python python3.14 python3.13 python3.12 python3.11; do
        "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && return
    done
    echo "fastastro needs Python 3.11 or later: put it on PATH, or name it in PYTHON" >&2
    exit 1
}

# install NAME PIP-ARGUMENTS...
install() {
    stamp=$venv/installed-$1
    shift
    wanted="$root $(cksum <"$root/pyproject.toml")"
    [ "$(cat "$stamp" 2>/dev/null)" = "$wanted" ] && return
    echo "Installing into $venv (first use only)" >&2
    if ! "$venv/bin/python" -m pip --version >/dev/null 2>&1; then
        find_python
        "$python" -m venv --clear "$venv"
    fi
    "$venv/bin/python" -m pip install --quiet "pip>=25.1" >&2 # the first with --group
    (cd "$root" && "$venv/bin/python" -m pip install --quiet "$@" >&2)
    echo "$wanted" >"$stamp"
}
