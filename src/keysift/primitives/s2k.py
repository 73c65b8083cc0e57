"""OpenPGP's string-to-key function, after section 3.7.1 of RFC 9580."""

from __future__ import annotations

from ..compiler import Array, Bytes, Var, Word, funnel, join, long_stage, loop, maximum, select, word
from .merkle import Hash


def s2k(hash_: Hash, password: Bytes, salt: Bytes, count: Word, key_size: Word) -> Bytes:
    """Return up to 32 bytes, of which the first `key_size` are meant.

    The salt and the password are repeated to `count` bytes, which is below 2**29 - 1, but are hashed at least once.
    """
    unit, size = join(salt, password, b"\0").in_array(), hash_.block_size
    length = maximum(word(unit.length) - 1, 1)
    total = select(word(unit.length) == 1, 0, maximum(count, length))

    # Every block of the message is found in this stretch of it, which has the hash's own order of bytes.
    stretch, at, item = Array((unit.capacity + size) // 4 + 3), Var(0), Var(0)
    for i in loop(length + size + 7 & ~3):
        byte = unit.byte(at.value)
        item.value = item.value << 8 | byte if hash_.big_endian else item.value >> 8 | byte << 24
        stretch[i >> 2] = item.value
        at.value = select(at.value + 1 == length, 0, at.value + 1)

    def block(offset: Word, starts_with_zero: Word | None) -> list[Word]:
        words, shift = stretch.read(size // 4 + 1, offset >> 2), (offset & 3) * 8
        pairs = zip(words, words[1:], strict=False)  # noqa: RUF007
        if hash_.big_endian:
            words = [funnel(first, second, shift) for first, second in pairs]
        else:
            words = [first >> shift | second << 1 << 31 - shift for first, second in pairs]
        if starts_with_zero is not None:
            words[0] &= select(starts_with_zero, 0x00FFFFFF if hash_.big_endian else 0xFFFFFF00, 0xFFFFFFFF)
        return Bytes.of_words(words, big_endian=hash_.big_endian).words()

    def digest(zeros: int, message_size: Word) -> Bytes:
        """Hash the message after a zero byte, or after none."""
        state, whole, stride = Array.of(hash_.start()), message_size // size, size % length

        def offset_of(number: Word) -> Word:
            return (number * size + length - zeros) % length

        with long_stage(whole) as (first, end):
            offset = Var(offset_of(first))
            for number in loop(first, end):
                state.write(hash_.absorb(state.all(), block(offset.value, number == 0 if zeros else None)))
                further = offset.value + stride
                offset.value = select(further < length, further, further - length)
        rest = Bytes.of_words(block(offset_of(whole), whole == 0 if zeros else None)).prefix(message_size % size)
        return hash_(rest, state=state.all(), before=whole * size)

    key = digest(0, total)
    if hash_.size < 32:
        key = join(key, digest(1, select(key_size > hash_.size, total + 1, 0)))
    return key.prefix(32)
