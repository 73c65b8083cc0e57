#!/usr/bin/env bash
# Runs this checkout under Wine, in a virtual environment of conda-forge's Windows Python.
#
#     tools/on_wine.sh                           an audit, restores, a locked file, and the tests of tests/system
#     tools/on_wine.sh -m pytest tests/store     any other arguments for Python
#
# It needs micromamba, uv, and Debian's wine, wine64 and binutils-mingw-w64-x86-64. PLACE keeps what it installs.
set -euo pipefail
cd "$(dirname "$0")/.."
mkdir -p "${PLACE:=build/wine}"
place=$(realpath "$PLACE")
packages=$place/venv/Lib/site-packages
windows_path() { echo "Z:${1//\//\\}"; }

export WINEPREFIX=$place/prefix WINEDEBUG=-all LC_ALL=C.UTF-8
export WINEDLLOVERRIDES="ucrtbase=n,b;mscoree,mshtml="  # NumPy needs functions that Wine's own C library lacks
WINEPATH="$(windows_path "$place/python");$(windows_path "$place/python/Library/bin")"
KEYSIFT_CACHE=$(windows_path "$place/cache")
export WINEPATH KEYSIFT_CACHE
unset PYTHONPATH

[ -d "$place/python" ] || micromamba create -qy -p "$place/python" --platform win-64 -c conda-forge python=3.12 libarchive
[ -d "$WINEPREFIX" ] || wineboot --init
wineserver -p10 || true  # it outlasts the pause between two commands, unless one is running already
if [ ! -d "$packages" ]; then
    # Wine 8 lacks the library from which cryptography and bcrypt get random bytes. RtlGenRandom does the same.
    printf 'EXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$place/bcryptprimitives.def"
    x86_64-w64-mingw32-ld --shared -e 0 -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll" \
        "$place/bcryptprimitives.def"
    wine "$place/python/python.exe" -m venv --without-pip "$(windows_path "$place/venv")" </dev/null 2>&1 | cat
fi
uv pip install -q --python-platform windows --python-version 3.12 --target "$packages" -r pyproject.toml --extra test
# Python's `platform` asks WMI, which Wine 8 answers only in part.
printf '%s\nimport sys; sys.modules["_wmi"] = None\n' "$(windows_path "$PWD/src")" >"$packages/keysift.pth"

python=$place/venv/Scripts/python.exe
if [ $# = 0 ]; then
    python3 tools/platform_check.py wine "$python" -m keysift
    set -- -m pytest -q tests/system
fi
: | wine "$python" "$@" 2>&1 | cat  # Python under Wine needs pipes or a terminal
