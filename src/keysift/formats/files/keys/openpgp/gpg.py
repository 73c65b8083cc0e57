"""OpenPGP's secret keys and messages, after RFC 9580, with a format for each hash function of S2K."""

from __future__ import annotations

from .....primitives.merkle import Hash
from .....primitives.s2k import s2k
from ....definition import Filter, Format, first_of
from ....record import Numbers, Record
from ....spellings import Tagged
from ....strength import of_cost
from ..examples import EXAMPLES
from . import filters, proofs
from .lines import HASHES, HIGHEST_COUNT, SALT, Message, derived, read_line

MODES = {"sha1": (17010, 17040), "sha512": (17020,), "sha256": (17030,)}
LEAST_COUNT = 16 << 20
AGENTS = rb"(?:[^*]*+\*){5}(?:0\*|(?:[^*]*+\*){3}12\*)"  # the fields of a key in gpg-agent's own protection


def _parse(text: bytes) -> Record:
    target = read_line(text)
    return Record(filters.packed(target), target.s2k.salt, target.s2k.numbers)


def _confirm(password: bytes, text: bytes) -> bool:
    target = read_line(text)
    return proofs.message_opens(target, password) if isinstance(target, Message) else proofs.key_opens(target, password)


def _format(number: int, hash_: Hash) -> Format:
    def samples(password: bytes, salt: bytes, numbers: Numbers) -> list[bytes]:
        return filters.samples(derived(hash_, password, salt, numbers))

    name, (mode, *aliases) = f"gpg-{hash_.name}", MODES.get(hash_.name, [None])
    message, key = rb"0\*(?:[^*]*+\*){4}", rb"(?!0\*|%b)(?:[^*]*+\*){6}" % AGENTS
    return Format(
        name=name,
        family="gpg",
        mode=mode,
        aliases=tuple(filter(None, aliases)),
        title=f"OpenPGP secret key or message, with {hash_.title}",
        spellings=[Tagged(rb"\$gpg\$\*(?:%b|%b)%d\*" % (message, key, number), _parse)],
        strength=lambda costs: of_cost(
            f"{costs['count']:,} bytes", f"{LEAST_COUNT:,} bytes", enough=costs["count"] >= LEAST_COUNT
        ),
        cost_names=("count", "key_size"),
        compute=lambda password, salt: s2k(hash_, password, salt.data, *salt.numbers),
        digest_size=filters.DIGEST_SIZE,
        reference=first_of(samples),
        matches=filters.matches,
        samples=samples,
        check=Filter(_confirm),
        kernel_hints=hash_.kernel_hints,
        longest_salt=SALT,
        slow=True,
        cost=lambda numbers: hash_.cost * (numbers[0] // hash_.block_size + 2) * -(-numbers[1] // hash_.size) + 200,
        loop_costs=(lambda numbers: (1, numbers[1] > hash_.size)) if hash_.size < 32 else None,
        sample_salt=b"saltsalt",
        cheapest=(411, 32),
        usual=(65_536, 16),
        example=EXAMPLES[name],
        limits=f"count up to {HIGHEST_COUNT:,} bytes",
    )


BY_HASH = {hash_.name: _format(number, hash_) for number, hash_ in HASHES.items()}
FORMATS = list(BY_HASH.values())
