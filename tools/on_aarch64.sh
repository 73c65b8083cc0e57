#!/usr/bin/env bash
# Runs this checkout on an emulated 64-bit ARM processor: an audit, restores and a locked file.
#
# It needs micromamba, uv, and Debian's qemu-user. PLACE keeps what it installs.
set -euo pipefail
cd "$(dirname "$0")/.."
mkdir -p "${PLACE:=build/aarch64}"
place=$(realpath "$PLACE")

[ -d "$place/python" ] || micromamba create -qy -p "$place/python" --platform linux-aarch64 -c conda-forge \
    python=3.12 sysroot_linux-aarch64=2.28 libstdcxx
uv pip install -q --python-platform aarch64-manylinux_2_28 --python-version 3.12 --target "$place/packages" \
    -r pyproject.toml

KEYSIFT_CACHE=$place/cache python3 tools/platform_check.py \
    qemu-aarch64 -cpu neoverse-n1 -L "$place/python/aarch64-conda-linux-gnu/sysroot" \
    -E "LD_LIBRARY_PATH=$place/python/lib" -E "PYTHONPATH=$PWD/src:$place/packages" \
    "$place/python/bin/python3" -m keysift
