"""The formats of PDF's revisions 2 to 6: one for the user's password of each, and one for the owner's."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable

from ....backends.variants import KernelHints
from ....native.packing import PasswordRules
from ....primitives import rc4
from ....primitives.sha2 import sha256
from ...definition import Confirmed, Filter, Format, first_of
from ...either import matches_either
from ...record import BadHash, Record
from ...spellings import Tagged
from ...strength import ADEQUATE, OUTDATED_LOCK
from . import rc4_checks, rc4_owner, sha_checks
from .encryption import LONGEST_ID, OLD_ENTRY_SIZE, Encryption, rc4_digests, read_line


def _syntax(revision: int, record: Callable[[Encryption], Record] = Encryption.record) -> Tagged:
    def parse(text: bytes) -> Record:
        if (encryption := read_line(text)).revision != revision:
            raise BadHash(f"the revision is not written as {revision}")
        return record(encryption)

    # The last revision takes all other lines, to say what is wrong with them.
    return Tagged(rb"\$pdf\$" + (rb"\d+\*%d\*" % revision if revision < 6 else rb"(?!\d+\*[2-5]\*)"), parse)


_AS_THE_LINE_SAYS = Confirmed(lambda password, text: read_line(text).accepts(password))


def _with_rc4(revision: int, mode: int, title: str, example: bytes) -> Format:
    numbers, samples = (5 if revision == 2 else 16,), functools.partial(rc4_digests, revision)
    return Format(
        name=f"pdf-r{revision}",
        mode=mode,
        aliases=(10510,) if revision == 3 else (),
        shares_mode=revision == 4,
        title=title,
        spellings=[_syntax(revision)],
        strength=OUTDATED_LOCK,
        cost_names=("key_size",),
        compute=functools.partial(rc4_checks.compute, revision),
        digest_size=rc4_checks.DIGEST_SIZE,
        reference=first_of(samples),
        matches=matches_either,
        samples=samples,
        check=_AS_THE_LINE_SAYS,
        kernel_hints=rc4.KERNEL_HINTS,
        longest_salt=OLD_ENTRY_SIZE + 4 + LONGEST_ID + 4,
        cost=lambda _: 2 + (rc4.COST if revision == 2 else rc4_checks.REHASHES + rc4_checks.PASSES * rc4.COST),
        sample_salt=b"salt" * 13,
        cheapest=numbers,
        usual=numbers,
        example=example,
        limits=f"keys of 40 to 128 bits; ID up to {LONGEST_ID} bytes; the first {rc4_checks.KEPT} characters count, "
        "as they are and in PDFDocEncoding",
    )


_with_sha = functools.partial(
    Format,
    digest_size=sha_checks.DIGEST_SIZE,
    longest_salt=sha_checks.SALT_SIZE + sha_checks.ENTRY_SIZE,
    sample_salt=b"saltsalt",
    truncates=sha_checks.KEPT,
)
_FOR_USERS = [
    _with_rc4(
        2,
        10400,
        "PDF revision 2 (Acrobat 2 to 4)",
        b"$pdf$1*2*40*-12*1*16*faac85057dc88c8b727ade9525266df3*32*fef09b6e7dc1516f5ac291e717d3a0a1e5f9e7f2cd0"
        b"f9fef12eb0110a1a5ce34*32*9b7228025278fd80abc9376eb653ec89d27d5423ca8d51d4f1debd3b05f55e8f",
    ),
    _with_rc4(
        3,
        10500,
        "PDF revision 3 (Acrobat 5)",
        b"$pdf$2*3*128*-1028*1*16*faac85057dc88c8b727ade9525266df3*32*099384df56e7f31e21252767e9ea486900214469"
        b"90b9e4114071a4d9104984c1*32*3462cc24a7312ddb789c7eadd5b38338448b5cdfea6ab47192842582eb29e3f5",
    ),
    _with_rc4(
        4,
        10500,
        "PDF revision 4 (Acrobat 6 to 8)",
        b"$pdf$4*4*128*-1028*1*16*faac85057dc88c8b727ade9525266df3*32*099384df56e7f31e21252767e9ea486900214469"
        b"90b9e4114071a4d9104984c1*32*3462cc24a7312ddb789c7eadd5b38338448b5cdfea6ab47192842582eb29e3f5",
    ),
    _with_sha(
        name="pdf-r5",
        mode=10600,
        title="PDF revision 5 (Acrobat 9)",
        spellings=[_syntax(5)],
        strength=OUTDATED_LOCK,
        compute=sha_checks.compute_5,
        reference=sha_checks.reference_5,
        kernel_hints=sha256.kernel_hints,
        cost=lambda _: sha256.cost,
        limits="SASLprep is not applied: give words in Unicode form NFKC",
        example=b"$pdf$5*5*256*-1028*1*16*faac85057dc88c8b727ade9525266df3*48*bc5dbf3064f2182c9afd3944b3a5b081c5e14954"
        b"daf213082be0f7a2805b7863f0f581ba1e48cb14897de9bea872d405*48*81edf91aa881379a2e41f02efaab54071c82ba99"
        b"ab735ed35688e0d9cb86408c2ad1c4d078b48f6d875399cf996195b5" + (b"*32*" + b"0" * 64) * 2,
    ),
    _with_sha(
        name="pdf-r6",
        mode=10700,
        title="PDF revision 6 (Acrobat X and later)",
        spellings=[_syntax(6)],
        strength=ADEQUATE,
        compute=sha_checks.compute_6,
        reference=first_of(sha_checks.samples_6),
        matches=matches_either,
        samples=sha_checks.samples_6,
        check=_AS_THE_LINE_SAYS,
        identity=lambda text: b"".join(read_line(text).record()[:2]),
        password_rules=PasswordRules(by_length=False, normalise=sha_checks.as_pair),
        limits="each word is tried as it is and after SASLprep",
        kernel_hints=KernelHints(resident=1024, banked=True),  # or else 8 warps take all the registers
        slow=True,
        cost=lambda _: 100_000,
        example=b"$pdf$5*6*256*-1028*1*16*faac85057dc88c8b727ade9525266df3*48*f50be75a6c0c25c6504f57c9863010128e284f89"
        b"0d5e414f939ffccfc2559ef089621f4d5519ae3d1642c23aea18d871*48*ed5e118d4c79f6d7da1e2e63e2fe81f1435dc936"
        b"4650886427345f3f8767e02c1c56cc3bd508b7b829f125b179904cb1" + (b"*32*" + b"0" * 64) * 2,
    ),
]


def _for_owner(revision: int, of_user: Format, example: bytes) -> Format:
    """Return the format that reads the same lines for their owner's password. Only -m or a file chooses it."""
    spelling = dataclasses.replace(_syntax(revision, Encryption.owners_record), by_default=False)
    common = dataclasses.replace(
        of_user,
        name=f"{of_user.name}-owner",
        mode=25400 if revision in (3, 4) else None,
        aliases=(),
        title=f"PDF revision {revision}, owner password",
        spellings=[spelling],
        check=Confirmed(_is_owners),
        identity=None,
        example=example,
    )
    if revision >= 5:
        return common
    samples = functools.partial(rc4_owner.samples, revision)
    return dataclasses.replace(
        common,
        compute=functools.partial(rc4_owner.compute, revision),
        digest_size=OLD_ENTRY_SIZE,
        reference=first_of(samples),
        matches=rc4_owner.matches,
        samples=samples,
        check=Filter(_is_owners),
        longest_salt=0,
        sample_salt=b"",
        limits=f"a user password over 29 bytes must be UTF-8, or have at most {rc4_owner.MOST_ACCENTS} beyond ASCII",
    )


def _is_owners(password: bytes, text: bytes) -> bool:
    return read_line(text).is_owners(password)


_OWNERS_EXAMPLES = [
    b"$pdf$1*2*40*-4*1*16*3d7415b2a6cb5abee7acdb001f2c1db9*32*796517caada8a48e3aa67bc567287a0e3b9504e391eccc77"
    b"71a9a0c30b3e01c2*32*3d2b4fadbaa04f7e8e82eca5dc2bbc1fcefa9845a4197ca5cf047cbd9bc5ace2",
    b"$pdf$2*3*128*-4*1*16*3d7415b2a6cb5abee7acdb001f2c1db9*32*6194169e6791196c68452d5b5492cc080122456a91bae51"
    b"34273a6db134c87c4*32*908fa9d62d18bcde80794ef64aa8d0e0917e705a006d59b487a793827133e7d6",
    b"$pdf$4*4*128*-4*1*16*3d7415b2a6cb5abee7acdb001f2c1db9*32*6194169e6791196c68452d5b5492cc080122456a91bae51"
    b"34273a6db134c87c4*32*908fa9d62d18bcde80794ef64aa8d0e0917e705a006d59b487a793827133e7d6",
    b"$pdf$5*5*256*-4*1*16*3d7415b2a6cb5abee7acdb001f2c1db9*48*db966ad83663db754e4c9eb77faa5660d022c35fae25fe4"
    b"d020189e160dcdb32ea386eb3fcfe09b49adc28d014063053*48*b50aab9e8c4bbcef151a96cdfca4f635226f8cfcad30d06d3d6"
    b"9a8088e64c8f02b4a7d55e79f7e59093826fc127d0ea2",
    b"$pdf$5*6*256*-4*1*16*3d7415b2a6cb5abee7acdb001f2c1db9*48*f38ea42f22e23a4b3f805f27d87b92d72ea3d10c69c8e28"
    b"d09e00544e2f41555de44ae65ac747e36a7d8f69e3396c656*48*a703398e950c8b4c953445c158e7bdc95df48aedc3df9e98648"
    b"bcb7c5e17ae4ff1b1d80fa332877cfb740b9f86c9b9b9",
]
FORMATS = [*_FOR_USERS, *map(_for_owner, range(2, 7), _FOR_USERS, _OWNERS_EXAMPLES)]
