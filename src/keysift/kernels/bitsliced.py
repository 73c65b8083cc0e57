"""The search kernel for bitsliced DES. A lane has 32 *slots*, each with its own pair of item and salt.

Keys are made one slot at a time and transposed into planes. The results are transposed back for the filter.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..attacks.affixes import AffixGenerator
from ..compiler import Array, Bytes, Value, Var, Word, any_bits, hot, lane, loop, maximum, select, trace, when, word
from ..compiler.ir import Program
from ..compiler.stages import split
from ..formats.bitsliced import Bitsliced
from ..primitives.des import Keys
from .compare import Comparison
from .filter import past_filter
from .grid import Place
from .search_shape import SearchShape

SLOTS = 32
KEY_WORDS = 2
COMPARED_FIRST = 20  # of a lone target's 64 planes. About one warp in a thousand has a candidate that passes them


def recipe(spec: SearchShape, format_: Bitsliced, lanes: int) -> tuple[list[Program], dict[str, int]]:
    stages = split(trace("search", lambda: _Search(spec, format_, lanes).run(), lanes))
    return stages.programs, {"lanes": SLOTS * lanes, "key": 0, "state_bytes": stages.state_bytes}


def transposed(words: Sequence[Word]) -> list[Word]:
    """Transpose a square of bits. Bit i of word j becomes bit j of word i."""
    rows = list(words)
    for size in (16, 8, 4, 2, 1):
        low = 0xFFFFFFFF // ((1 << size) + 1)
        for i in (i for i in range(SLOTS) if not i & size):
            a, b = rows[i], rows[i + size]
            rows[i], rows[i + size] = a & low | b << size & ~low, a >> size & low | b & ~low
    return rows


class _Search:
    """The tracing of one bitsliced search kernel."""

    def __init__(self, spec: SearchShape, format_: Bitsliced, lanes: int) -> None:
        self.spec, self.format, self.lanes = spec, format_, lanes
        self.first = spec.locate(SLOTS * lanes, word(0))
        self.salt = spec.salt_at(self.first)
        self.most_parts = format_.parts.count if format_.parts else 1
        self.indices, salts, wanted = Array(SLOTS), Array.of([0] * SLOTS), Array(2 * SLOTS)
        for slot in loop(SLOTS):
            place = self._place(slot)
            self.indices[slot] = place.item.index
            bits = format_.salt_bits(spec.salt_at(place))
            for i, bit in enumerate(bits):
                salts[i] |= bit << slot
            if digest := Comparison(format_, place, spec.lone).wanted:
                wanted[slot], wanted[SLOTS + slot] = digest
        self.salt_planes = salts.read(len(bits))
        self.wanted_planes = transposed(wanted.read(SLOTS)) + transposed(wanted.read(SLOTS, SLOTS)) if spec.lone else []

    def _place(self, slot: Word) -> Place:
        return self.spec.locate(SLOTS * self.lanes, slot * self.lanes + lane())

    def run(self) -> None:
        generator = self.spec.generator
        if self.format.slow:  # a chunk is one step
            words, _ = self._gather(self.first.first_step)
            self._test(self._keys(words, 0), self.first.first_step)
            return
        with hot():
            if isinstance(generator, AffixGenerator) and generator.length is not None:
                self._run_affixed(generator.length if generator.before else 4 * KEY_WORDS)
                return
            for step in loop(self.first.first_step, self.first.end_step):
                words, longest = self._gather(step)
                for part in self._parts(longest):
                    self._test(self._keys(words, part), step)

    def _run_affixed(self, reach: int) -> None:
        """Search words with affixes.

        A step changes the same bits of every key, all in the first `reach` bytes. So the planes are made once.
        """
        first = self.first
        words, _ = self._gather(first.first_step)
        candidate = self.spec.generator.start(first.item)
        opening = candidate(first.first_step)
        for part in self._parts(opening.length):
            keys, before = self._keys(words, part), Array.of(self._key(opening, part))
            for step in loop(first.first_step, first.end_step):
                key = self._key(candidate(step), part)
                changes = Bytes.of_words([old ^ new for old, new in zip(before.all(), key, strict=True)])
                before.write(key)
                for number, (byte, bit) in enumerate(self.format.key_bits):
                    if byte < reach:
                        keys[number] ^= 0 - (changes.byte(byte) >> bit & 1)
                self._test(keys, step)

    def _parts(self, length: Value) -> Iterable[Value]:
        size = self.format.parts.size if self.format.parts else None
        if size is None or (isinstance(length, int) and length <= size):
            return [0]
        return loop(maximum(word(length + size - 1) // size, 1))

    def _key(self, password: Bytes, part: Value) -> list[Word]:
        words = self.format.compute(password, self.salt).words()
        key = words[:KEY_WORDS]
        for other in range(1, self.most_parts):
            key = [select(word(part) == other, words[KEY_WORDS * other + i], key[i]) for i in range(KEY_WORDS)]
        return key

    def _gather(self, step: Word) -> tuple[Array, Word]:
        """Return each word of the keys, slot by slot, and the length of the longest candidate."""
        words, longest = Array(self.most_parts * KEY_WORDS * SLOTS), Var(0)
        for slot in loop(SLOTS):
            password = self.spec.generator.start(replace(self.first.item, index=self.indices[slot]))(step)
            for i, value in enumerate(self.format.compute(password, self.salt).words()):
                words[i * SLOTS + slot] = value
            longest.value = maximum(longest.value, password.length)
        return words, longest.value

    def _keys(self, words: Array, part: Value) -> Keys:
        keys, first = Keys(), part * KEY_WORDS * SLOTS
        for start in loop(first, first + KEY_WORDS * SLOTS, SLOTS):
            words.write(transposed(words.read(SLOTS, start)), start)
        for number, (byte, bit) in enumerate(self.format.key_bits):
            keys[number] = words[first + 8 * byte + bit]
        return keys

    def _test(self, keys: Keys, step: Word) -> None:
        block = self.format.cipher(keys, self.salt_planes, self.salt.numbers)
        planes = [block[bit ^ 7] for bit in range(64)]  # as the bits of little-endian words
        if not self.spec.lone:
            self._look_up(planes, step)
            return
        earliest = sorted(range(64), key=lambda bit: planes[bit].node.serial)[:COMPARED_FIRST]
        misses = any_bits(planes[bit] ^ self.wanted_planes[bit] for bit in earliest)
        with when(~misses != 0, rare=True):
            self._look_up(planes, step)

    def _look_up(self, planes: list[Word], step: Word) -> None:
        firsts, other_planes = Array.of(transposed(planes[:32])), Array.of(planes[32:])
        for slot in loop(SLOTS):
            with past_filter(first := firsts[slot]):
                second = Var(0)
                for bit in loop(32):
                    second.value |= (other_planes[bit] >> slot & 1) << bit
                result = Bytes.of_words([first, second.value])
                Comparison(self.format, self._place(slot), lone=False).apply(result, step)
