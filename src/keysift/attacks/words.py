"""Ready-made candidates: the wordlist attack, and the exact path that any other attack can fall back on."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from ..compiler import Buffer, Bytes, Word
from ..errors import InputError
from ..events import Origin
from ..native.packing import LONGEST_PASSWORD, REFUSED, PasswordRules, encode, pack_by_length, pack_rows
from ..native.strings import Strings, stacked
from .space import Axis, Batch, BatchLimits, Flags, Indices, Item, Window, fingerprint, overlap, pieces

MOST_EXPANDED = 1 << 20  # candidates that the host makes at a time


class WordSource(Protocol):
    """A stream of words, such as a wordlist."""

    @property
    def repeatable(self) -> bool:
        """Return whether `chunks` can be called again."""

    def chunks(self) -> Iterator[Strings]:
        """Yield the words from the first on, many at a time."""

    def estimate(self) -> int | None:
        """Return roughly how many words there are, or None if that is unknown."""


def gathered(chunks: Iterator[Strings], smallest: int) -> Iterator[Strings]:
    """Yield the same words, with the chunks of fewer than `smallest` bytes joined.

    The words before an error come out before it.
    """
    held: list[Strings] = []
    size, failure = 0, None
    try:
        for words in chunks:
            is_small = len(words.text) < smallest
            if is_small:  # a copy, so that its file's buffer is freed
                held.append(replace(words, text=words.text.copy()))
                size += len(words.text)
            if held and (size >= smallest or not is_small):
                yield stacked(held)
                held, size = [], 0
            if not is_small:
                yield words
    except InputError as error:
        failure = error
    if held:
        yield stacked(held)
    if failure is not None:
        raise failure


@dataclass(frozen=True)
class Words:
    """The generator that reads ready-made words from a buffer."""

    capacity: int
    length: int | None = None
    ragged: bool = False  # one bucket, of rows that each begin with their length

    def start(self, item: Item) -> Callable[[Word], Bytes]:
        words = Buffer("words")
        length = item.length if self.length is None else self.length
        first = item.offset + item.index * ((length + 3 >> 2) + self.ragged)
        if self.ragged:
            first, length = first + 1, words[first]
        password = Bytes.view(words, first, length, self.capacity)
        return lambda _: password

    def self_test_batch(self, count: int, password_rules: PasswordRules) -> Batch:
        if self.length is not None:
            lengths, password_rules = [self.length // (1 + password_rules.utf16)], any_length(password_rules)
        else:
            lengths = sorted({min(max(length, password_rules.shortest), password_rules.longest) for length in (6, 67)})
        words = [sample_text(length, n % 2) for length in lengths for n in range(count)]
        return words_batch(Strings.of(words), password_rules)


def sample_text(length: int, variant: int) -> bytes:
    """Return ASCII text of this length for a self-test. Variants differ in their first byte."""
    return (b"%dKeysift-self-test" % variant * 16)[:length]


def any_length(password_rules: PasswordRules) -> PasswordRules:
    """Return the rules for a part of a candidate, which has no length limits. Whoever joins the parts checks them."""
    return replace(password_rules, shortest=0, longest=LONGEST_PASSWORD)


def words_batch(words: Strings, password_rules: PasswordRules) -> Batch:
    """Pack ready-made words into a batch. Those that the format can't take count as rejected."""
    encoded = encode(words, password_rules)
    if password_rules.by_length:
        packed, buckets, order = pack_by_length(encoded)
        general = Words(password_rules.capacity)
        special = Words(password_rules.capacity, int(buckets[0, 0])) if len(buckets) == 1 else general
    else:
        order = np.flatnonzero(encoded.lengths != REFUSED).astype(np.int32)
        packed = pack_rows(taken := encoded[order])
        buckets = np.array([[taken.longest, len(order), 0]], np.int64)
        general = special = Words(password_rules.capacity, ragged=True)
    return Batch(
        general,
        special,
        buckets,
        {"words": packed},
        lambda items, _: words[order[items]],
        rejected=len(words) - len(order),
        order=order,
    )


def by_lengths(batch: Batch, apart: Flags) -> Iterator[Batch]:
    """Give each of these buckets of ready-made words a batch, for a kernel of its length. The rest share one."""
    if not isinstance(words := batch.general, Words) or len(apart) < 2 or not apart.any():
        yield batch
        return
    if not apart.all():
        yield batch.only(np.flatnonzero(~apart))
    for bucket in np.flatnonzero(apart):
        special = replace(words, length=int(batch.buckets[bucket, 0]))
        yield replace(batch.only(np.array([bucket])), special=special)


def rejected_batch(count: int, password_rules: PasswordRules) -> Iterator[Batch]:
    """Yield an empty batch that counts candidates that the format can't take, if there are any."""
    if count:
        yield replace(words_batch(Strings.of([]), password_rules), rejected=count)


def words_that_fit(longest: int, password_rules: PasswordRules, room: int) -> int:
    """Return how many words of this length fit in `room` bytes of a batch."""
    return room // (min(longest, password_rules.longest) * (1 + password_rules.utf16) + 8)


def expand(window: Window, items: Axis, steps: Axis, limits: BatchLimits) -> Iterator[Batch]:
    """Make every candidate on the host. Slower than generating them in a kernel, but right for any of them."""

    def batch(part: range) -> Batch:
        item, step = np.divmod(np.arange(part.start, part.stop), steps.count)
        ready = words_batch(window.candidates_at(items.take(item), steps.take(step)), limits.password_rules)

        def explain(lanes: Indices, _: Indices) -> list[Origin]:
            assert ready.order is not None
            places = ready.order[lanes]
            return window.origins(items.take(item[places]), steps.take(step[places]))

        return replace(ready, explain=explain)

    fitting = words_that_fit(limits.password_rules.longest, limits.password_rules, limits.room)
    size = min(fitting, MOST_EXPANDED, limits.most_items)
    return map(batch, pieces(range(items.count * steps.count), size))


class WordWindow(Window):
    """A window of words, each tried as it is. A subclass adds steps."""

    def __init__(self, start: int, words: Strings, steps: int = 1) -> None:
        super().__init__(start, start + len(words), steps)
        self.words = words

    def words_at(self, items: Axis) -> Strings:
        return items.pick(self.words, self.start)

    def slices(self, items: range, password_rules: PasswordRules, room: int) -> Iterator[Axis]:
        """Split the items into runs whose words fit in `room` bytes."""
        return map(Axis.of, pieces(items, words_that_fit(self.words_at(Axis.of(items)).longest, password_rules, room)))

    def candidates_at(self, items: Axis, steps: Axis) -> Strings:
        return self.words_at(items)

    def rules_at(self, steps: Axis) -> list[bytes]:
        """Return the text of each step's rule."""
        return [b""] * steps.count

    def origins(self, items: Axis, steps: Axis) -> list[Origin]:
        rows = zip(items.numbers(), steps.numbers(), self.words_at(items), self.rules_at(steps), strict=True)
        return [Origin(item * self.steps + step, word, rule) for item, step, word, rule in rows]

    def make_batches(self, items: range, steps: range, limits: BatchLimits) -> Iterator[Batch]:
        for some in self.slices(items, limits.password_rules, limits.room):
            yield self.with_origins(words_batch(self.words_at(some), limits.password_rules), some, Axis.of(steps))


class WordPass(Protocol):
    """What an attack does to every word in one pass over the wordlist, such as applying rules."""

    @property
    def order(self) -> str:
        """Return this pass's part of the attack's `order`."""

    @property
    def steps(self) -> int:
        """Return how many candidates each word gives."""

    def window(self, start: int, words: Strings) -> Window:
        """Return the window of these words, whose first is item `start`."""


class PlainPass:
    """The pass that tries each word as it is."""

    order = ""
    steps = 1

    def window(self, start: int, words: Strings) -> Window:
        return WordWindow(start, words)


class WordAttack:
    """The attack that goes through the words once for each pass. Items are numbered on from one pass to the next."""

    def __init__(
        self,
        source: WordSource,
        passes: Sequence[WordPass] = (PlainPass(),),
        *,
        check: Callable[[], None] | None = None,
        variant: str = "",
    ) -> None:
        """Make the attack. `check` raises after a pass if the files have changed.

        `variant` is whatever else the `order` depends on.
        """
        self.source, self.passes, self._check, self._variant = source, passes, check, variant
        self._count: int | None = None

    @property
    def order(self) -> str:
        passes = ", ".join(each.order for each in self.passes) + self._variant
        return f"words {fingerprint(passes.encode())}" if passes else "words"

    @property
    def repeatable(self) -> bool:
        return self.source.repeatable

    def over(self, source: WordSource) -> WordAttack:
        """Return the same attack on other words."""
        return WordAttack(source, self.passes)

    def windows(self, start: int) -> Iterator[Window]:
        position, whole = 0, None  # a list that is one chunk is read once
        for each in self.passes:
            if self._count is not None and len(self.passes) > 1 and position + self._count <= start:
                position += self._count
                continue
            first = position
            for number, words in enumerate(whole or self.source.chunks()):
                if position + len(words) > max(start, position):
                    window = each.window(position, words)
                    window.alike_until = max(window.stop, first + (self.source.estimate() or 0))
                    yield window
                position, whole = position + len(words), None if number else [words]
            self._count = position - first
            if self._check is not None:
                self._check()

    def keyspace(self) -> int:
        return sum(map(len, self.source.chunks())) * len(self.passes)

    def estimate(self, start: int, stop: int | None) -> int | None:
        if (count := self.source.estimate()) is None:
            return None if stop is None else max(stop - start, 0) * self.passes[0].steps
        end = count * len(self.passes) if stop is None else stop
        return sum(overlap(n * count, (n + 1) * count, start, end) * each.steps for n, each in enumerate(self.passes))
