"""NVRTC needs no card, so every machine with the extra can check that the CUDA kernels compile."""

import pytest
from compiling import is_compiled

from keysift.attacks.charsets import parse_mask
from keysift.attacks.grammar.kernel import GrammarGenerator
from keysift.attacks.mask import MaskAttack
from keysift.attacks.rules.kernel import RuleGenerator
from keysift.attacks.sorted_affixes import LongAffixGenerator, SortedAffixGenerator
from keysift.attacks.words import Words, words_batch
from keysift.backends import build, variants
from keysift.backends.device import DeviceInfo
from keysift.engine.doctor import typical_formats
from keysift.errors import BuildError
from keysift.formats.registry import built_in
from keysift.kernels.search import SearchSpec
from keysift.native.strings import Strings
from keysift.rainbow.keyspace import Keyspace


@pytest.fixture(scope="module")
def cuda(request):
    try:
        from keysift.backends import cuda

        cuda.architectures()
    except Exception as error:
        (pytest.fail if "nvrtc" in request.config.getoption("--require") else pytest.skip)(f"no NVRTC: {error}")
    return cuda


def compile_for(cuda, spec, architecture):
    info = DeviceInfo("cuda", 0, "", "gpu", "", (f"sm_{architecture}",), 1, 1 << 30, 1 << 30, 48 << 10, 1024)
    info.details["compute capability"] = str(architecture / 10)
    variant = variants.default_variant(info, spec.kernel_hints, variants.Overrides())
    source, _, _ = build.emit(spec.recipe, spec.kernel_hints, info, variant)
    assert cuda.compile_source(source, variant.target).startswith(b"\x7fELF")


def general(format_):
    return SearchSpec(format_, words_batch(Strings.of([]), format_.password_rules).general)


@pytest.mark.parametrize(
    "format_",
    [pytest.param(f, id=f.name, marks=() if is_compiled(f) else pytest.mark.matrix) for f in built_in().formats],
)
def test_every_format_for_the_oldest_target(cuda, format_):
    compile_for(cuda, general(format_), cuda.architectures()[0])


@pytest.mark.parametrize("format_", typical_formats(), ids=lambda format_: format_.name)
def test_each_kind_of_kernel_for_the_newest_target(cuda, format_):
    compile_for(cuda, general(format_), cuda.architectures()[-1])


@pytest.mark.parametrize("which", [0, -1])
def test_mask_kernels(cuda, which):
    ntlm, window = built_in().get("ntlm"), next(MaskAttack([parse_mask("?a" * 8)]).windows(0))
    batch = next(window.batches(range(10), range(window.steps), ntlm.password_rules, 1 << 20))
    for spec in (
        SearchSpec(ntlm, batch.general),
        SearchSpec(ntlm, batch.special, 0),
        SearchSpec(ntlm, batch.special, 0, lone=True),
    ):
        compile_for(cuda, spec, cuda.architectures()[which])


@pytest.mark.parametrize(("size", "uneven", "decodes"), [(16, False, False), (55, False, True), (256, True, False)])
def test_rule_kernels(cuda, size, uneven, decodes):
    generator = RuleGenerator(size, uneven, utf16=True, decodes=decodes)
    compile_for(cuda, SearchSpec(built_in().get("ntlm"), generator), cuda.architectures()[-1])


@pytest.mark.parametrize(
    "generator",
    [SortedAffixGenerator(Words(256), 31, before=True, sizes=(19, 31)), LongAffixGenerator(Words(256), 256, False)],
    ids=["short", "long"],
)
def test_the_kernels_of_joins(cuda, generator):
    compile_for(cuda, SearchSpec(built_in().get("md5-pass-salt"), generator, 8), cuda.architectures()[0])


@pytest.mark.parametrize("size", [32, 55])
def test_grammar_kernels(cuda, size):
    compile_for(cuda, SearchSpec(built_in().get("ntlm"), GrammarGenerator(size), 0), cuda.architectures()[-1])


@pytest.mark.parametrize("ragged", [False, True])
def test_chain_kernels(cuda, ragged):
    compile_for(cuda, Keyspace.of("ntlm", parse_mask("?a?h?s?d?l?l?l")).spec(ragged=ragged), cuda.architectures()[0])


def test_the_target_is_the_card_or_the_nearest_known(cuda):
    known = [75, 80, 86, 90]
    assert cuda.targets_for(86, known) == ("sm_86", "compute_86", "compute_75")
    assert cuda.targets_for(89, known) == ("sm_86", "compute_86", "compute_75")
    assert cuda.targets_for(120, known) == ("compute_90", "compute_75")
    assert cuda.targets_for(61, known) == ()


def test_a_failure_keeps_the_log(cuda):
    with pytest.raises(BuildError) as failure:
        cuda.compile_source("oops;", f"sm_{cuda.architectures()[0]}")
    assert "kernel.cu(1): error" in failure.value.log
