#!/usr/bin/env python3
"""Writes the source of every format's kernels to FOLDER/format/kernel.device.suffix. It needs no GPU or compiler.

`compare_kernels.py` runs each tree's own copy of this file. So a change that moves or renames something updates the
imports here, and keeps the options and the names of the files that it writes.
"""

from __future__ import annotations

import argparse
import functools
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from fnmatch import fnmatchcase
from pathlib import Path

from keysift.attacks.charsets import parse_mask
from keysift.attacks.hybrid import JoinPass
from keysift.attacks.mask import Mask, MaskAttack
from keysift.attacks.rules.kernel import RuleGenerator
from keysift.attacks.space import Batch, Window
from keysift.attacks.words import words_batch
from keysift.backends import build, variants
from keysift.backends.device import DeviceInfo
from keysift.formats.definition import Format
from keysift.formats.registry import built_in
from keysift.kernels.search import SearchSpec
from keysift.kernels.spec import KernelSpec
from keysift.native.strings import Strings
from keysift.rainbow.keyspace import FORMATS as TABLE_FORMATS
from keysift.rainbow.keyspace import Keyspace

# Generators and dialects know little of formats, so only these get all of them: one or two of each kind of kernel.
ALL_GENERATORS = ("md5", "ntlm", "sha512-pass-salt", "descrypt", "lm")
ALL_DEVICES = ("md5", "sha512", "descrypt", "bcrypt", "pbkdf2-sha256", "argon2", "keepass-kdbx3")


def _device(backend: str, kind: str, target: str, details: dict[str, str], vector_bits: int = 0) -> DeviceInfo:
    sizes = {"memory": 1 << 32, "largest_buffer": 1 << 30, "shared_memory": 48 << 10, "largest_work_group": 1024}
    return DeviceInfo(backend, 0, "", kind, "", (target,), 1, vector_bits=vector_bits, details=details, **sizes)


# Made up, so that the result doesn't depend on the machine. They are named as their files end.
DEVICES = {
    "avx512.ll": _device("cpu", "cpu", "icelake-server", {"features": "aes avx2 avx512f sse2 vaes"}, 512),
    "sm90.cu": _device("cuda", "gpu", "sm_90", {"compute capability": "9.0"}),
    "gpu.cl": _device("opencl", "gpu", "optimised", {}),
}
MORE_DEVICES = {
    "avx2.ll": _device("cpu", "cpu", "haswell", {"features": "aes avx2 sse2"}, 256),
    "neon.ll": _device("cpu", "cpu", "neoverse-n1", {"features": "neon"}, 128),
    "nvidia.cl": _device("opencl", "gpu", "optimised", {"compute capability": "9.0"}),
    "cpu.cl": _device("opencl", "cpu", "optimised", {}),
}


def _first_batch(window: Window, format_: Format) -> Batch:
    items, steps = range(window.start, window.stop)[:200], range(window.steps)[:100]
    return next(batch for batch in window.batches(items, steps, format_.password_rules, 1 << 20) if batch.items)


def kernels_of(format_: Format) -> Iterator[tuple[str, KernelSpec]]:
    """Yield the kernels that jobs would ask for, each with a name."""
    length, salt_length = (
        min(max(7, format_.password_rules.shortest), format_.password_rules.longest),
        len(format_.sample_salt),
    )
    words = words_batch(Strings.of([b"w" * length]), format_.password_rules)
    mask = _first_batch(next(MaskAttack([parse_mask("?a" * length)]).windows(0)), format_)
    can_be_lone = not format_.slow and not format_.matches

    yield "words", SearchSpec(format_, words.general)
    if format_.password_rules.by_length:
        yield "mask-special" + "-lone" * can_be_lone, SearchSpec(format_, mask.special, salt_length, can_be_lone)
    if format_.name in ALL_GENERATORS:
        yield "words-special", SearchSpec(format_, words.special, salt_length)
        yield "mask", SearchSpec(format_, mask.general)
        yield "mask-special", SearchSpec(format_, mask.special, salt_length)
        stems = Strings.of(b"w" * (3 + n % 2) for n in range(200))
        for name, before in (("suffix", False), ("prefix", True)):
            joined = _first_batch(JoinPass(Mask(parse_mask("?d?d")), before).window(0, stems), format_)
            yield name, SearchSpec(format_, joined.general)
            yield f"{name}-special", SearchSpec(format_, joined.special, salt_length)
    if format_.name in ALL_GENERATORS and format_.password_rules.longest == 256:
        for size, uneven in ((16, False), (32, True), (256, False), (256, True)):
            rules = RuleGenerator(size, uneven, format_.password_rules.utf16)
            yield f"rules-{size}" + "-uneven" * uneven, SearchSpec(format_, rules, None if size == 256 else salt_length)
    if format_.name in TABLE_FORMATS:
        keyspace = Keyspace.of(format_.name, parse_mask("?a?h?s?d?l?l?l"))
        yield "chains", keyspace.spec(ragged=False)
        yield "chains-ragged", keyspace.spec(ragged=True)


def emit_format(folder: Path, name: str) -> int:
    """Write one format's kernels, and return how many files they are."""
    format_ = next(format_ for format_ in built_in().formats if format_.name == name)
    (folder / name).mkdir(parents=True, exist_ok=True)
    count = 0
    for kernel, spec in kernels_of(format_):
        thorough = name in ALL_DEVICES and kernel == "words"
        for device, info in (DEVICES | MORE_DEVICES if thorough else DEVICES).items():
            choices = {kernel: variants.default_variant(info, spec.kernel_hints, variants.Overrides())}
            if thorough and device in DEVICES:
                choices[f"{kernel}-plainest"] = variants.fallback_variants(info, variants.Overrides())[0]
            for label, variant in choices.items():
                source = build.emit(spec.recipe, spec.kernel_hints, info, variant)[0]
                (folder / name / f"{label}.{device}").write_text(source, encoding="utf-8")
                count += 1
    return count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--formats", default="*", help="names or patterns, separated by commas: md5,'sha*'")
    parser.add_argument("--jobs", type=int, help="processes (default: one for each core)")
    options = parser.parse_args()
    patterns = options.formats.split(",")
    names = [each.name for each in built_in().formats if any(fnmatchcase(each.name, pattern) for pattern in patterns)]
    options.folder.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(options.jobs) as pool:
        count = sum(pool.map(functools.partial(emit_format, options.folder), names))
    print(f"{count} kernels of {len(names)} formats are in {options.folder}")


if __name__ == "__main__":
    main()
