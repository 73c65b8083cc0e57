"""The hashes of databases, mail servers, network devices and Unix systems. `make_server_hashes.py` writes the lines."""

import random
from pathlib import Path

import pytest
from compiling import interpreted
from Cryptodome.Cipher import DES
from passlib.hash import bigcrypt, cisco_asa, cisco_pix, crypt16, oracle10
from running import crack, write, write_words

from keysift.compiler import Buffer, Bytes, bswap
from keysift.events import Found, Loaded
from keysift.formats.registry import built_in
from keysift.inputs.accounts.hashlist import load_hashes
from keysift.inputs.accounts.recogniser import HashRecogniser
from keysift.job import Job
from keysift.primitives.des_tables import Des

ROWS = [row.split("\t") for row in Path(__file__).with_name("server_hashes.tsv").read_text("utf-8").splitlines()]
ONE_OF_EACH = [row for row in ROWS if row[3] == "maple7"]
NEEDS_A_NAME = {"postgres-md5", "oracle-xdb", "dovecot-digest-md5"}
RECOGNISER = HashRecogniser(built_in())


def load(lines, mode=None):
    hashes = load_hashes(Job(write("hashes", lines), mode=mode))
    assert [each.reason for each in hashes.skipped] == []
    return hashes


def formats_that_take(hashes, password):
    """The formats as which a lone hash fits this password."""
    records = {each.format: each.record(0) for each in hashes.sets}
    return [f.name for f, it in records.items() if f.reference(password.encode(), it.salt, it.numbers) == it.digest]


@pytest.mark.parametrize(("maker", "format_", "line", "password"), ROWS, ids=[f"{row[0]}-{row[1]}" for row in ROWS])
def test_a_line_is_recognised_and_takes_only_its_password(maker, format_, line, password):
    hashes = load([f"ann:{line}"])
    assert [each.format.name for each in hashes.sets] == [format_]
    assert formats_that_take(hashes, password) == [format_]
    assert formats_that_take(hashes, password[:-1] + "2") == []


@pytest.mark.parametrize(
    ("header", "layout"),
    [
        ([], "{}"),
        ([], "ann:{}"),
        ([], "ann:{}:5000:5000::/var/mail::"),
        (["username\tpassword"], "ann\t{}"),
        (["id,username,password"], '7,ann,"{}"'),
    ],
)
def test_lines_load_in_the_usual_layouts(header, layout):
    for _, format_, line, password in ONE_OF_EACH:
        if "ann" in layout or format_ not in NEEDS_A_NAME:
            hashes = load([*header, layout.format(line)])
            assert formats_that_take(hashes, password) == [format_], line
            assert hashes.accounts(0) == [b"ann"] * ("ann" in layout), line


@pytest.mark.matrix
@pytest.mark.parametrize("format_", sorted({row[1] for row in ROWS}))
def test_kernels_crack_the_lines(backend, format_):
    rows = [row for row in ROWS if row[1] == format_]
    words = write_words("words", list({row[3].encode() for row in rows}))
    result = crack(write("hashes", [f"ann:{row[2]}" for row in rows]), words, backend=backend)
    assert {found.password.decode() for found in result.of(Found)} == {row[3] for row in rows}
    assert len(result.of(Found)) == len(load([f"ann:{row[2]}" for row in rows]))


def test_des_with_tables_agrees_with_a_library():
    def encrypt():
        key, block = ([bswap(item) for item in Buffer(name).read(2)] for name in ("key", "block"))
        return Bytes.of_words(Des(key).encrypt(block), big_endian=True)

    rng = random.Random(1)
    for _ in range(5):
        key, block = rng.randbytes(8), rng.randbytes(8)
        assert interpreted(encrypt, 8, key=key, block=block) == DES.new(key, DES.MODE_ECB).encrypt(block)


@pytest.mark.parametrize("layout", ["{hash}:{name}", "{name}:{hash}"])
def test_oracles_oldest_hash_ignores_the_case_of_name_and_password(layout):
    line = layout.format(hash=oracle10.hash("Žluť7", user="JÜRGEN"), name="jürgen")
    assert formats_that_take(load([line], "3100"), "žLUŤ7") == ["oracle7"]


@pytest.mark.parametrize("name", ["S", "T", "H"])
def test_an_account_may_be_named_as_one_of_oracles_verifiers(name):
    hashes = load([f"{name}:{'a' * digits}" for digits in (32, 40, 64, 128)])
    assert [hashes.accounts(target) for target in range(len(hashes))] == [[name.encode()]] * 4


@pytest.mark.parametrize("user", ["bob", "anna", "administrator"])
@pytest.mark.parametrize("firewall", [cisco_pix, cisco_asa])
def test_a_firewalls_password_is_found_at_every_length(firewall, user):
    for length in range(firewall.truncate_size + 1):
        password = ("maple7-" * 5)[:length]
        salted, plain = firewall.hash(password, user=user), firewall.hash(password)
        assert formats_that_take(load([f"{salted}:{user}"], "2410"), password), length
        assert formats_that_take(load([f"{user}:{salted}"], "2410"), password), length
        assert formats_that_take(load([f"$dynamic_20${salted}${user}"]), password), length
        assert formats_that_take(load([plain], "2400"), password), length


def test_a_computers_kerberos_key_has_active_directorys_salt():
    (record,) = RECOGNISER.read(b"$krb5db$17$PC1$$Example.org$*cifs/pc1*$" + b"0" * 32).records
    assert record.salt == b"EXAMPLE.ORGhostpc1.example.org"


def test_screenos_takes_its_salt_from_the_accounts_name():
    digest, name = built_in().get("netscreen").example.split(b":")
    assert formats_that_take(load([name + b":" + digest]), "keysift1") == ["netscreen"]


def test_digest_md5_takes_its_realm_from_the_accounts_name():
    digest, name = built_in().get("dovecot-digest-md5").example.split(b":")
    assert formats_that_take(load([name + b":" + digest + b"::::::"]), "keysift1") == ["dovecot-digest-md5"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"S:" + b"0" * 60 + b";T:" + b"0" * 160, "the account has no password"),
        (b"S:" + b"1" * 59, "the verifier has 59 characters; it should have 60"),
        (b"H:" + b"1" * 32, "its salt is the account's name, which is missing"),
        (b"_....saltabcdefghij.", "the round count is 0"),
        (b"_installcoordination", "read as a name"),
        (b"$krb5db$18$ann$" + b"0" * 64, "it needs a user and a realm"),
        (b"{OTP}sha1 1024 3f2dd92126289ba6 331e95f93e499bd4", "the scheme {OTP} is not supported"),
        (b"$14$salt$saltsaltsaltsa$" + b"a" * 43, "the scheme $14$ is not supported"),
        (b"{sblowfish}08$" + b"a" * 53, "the scheme {sblowfish} is not supported"),
        (b"{GOST_YESCRYPT}$gy$j9T$salt$" + b"a" * 43, "is not supported"),
    ],
)
def test_a_bad_or_unknown_hash_is_refused_with_its_cause(text, cause):
    assert cause in RECOGNISER.read(text)


def test_ciscos_untagged_hashes_are_read_only_on_request():
    for name in ("cisco4", "cisco-pix", "cisco-asa"):
        example = built_in().get(name).example
        assert isinstance(RECOGNISER.read(example.partition(b":")[0], account=b"admin"), str)
        assert name in formats_that_take(load([example], name), "keysift1")


@pytest.mark.parametrize("layout", ["ann:{{CRYPT}}{}", "ann:{}:20000:0:99999:7:::"])
@pytest.mark.parametrize("scheme", [bigcrypt, crypt16])
def test_a_long_des_hash_is_read_where_a_hash_must_stand(scheme, layout):
    line = scheme.using(salt="k5").hash("maple syrup 7")
    assert formats_that_take(load([layout.format(line)]), "maple syrup 7") == [scheme.name]
    assert "give -m bigcrypt" in RECOGNISER.read(line.encode())
    confirm = built_in().get(scheme.name).confirm
    assert confirm(b"maple syrup 7", line.encode()) and not confirm(b"maple syrup 8", line.encode())


@pytest.mark.matrix
def test_all_pieces_of_a_long_des_hash_must_match(backend):
    passwords = [b"maple syrup 0417", b"maple syrup 9000"]
    hashes = [
        b"{CRYPT}" + scheme.hash(each).encode() for scheme, each in zip((bigcrypt, crypt16), passwords, strict=True)
    ]
    result = crack(write("hashes", hashes), "maple syrup ?d?d?1?2", attack=3, charsets=("01", "07"), backend=backend)
    assert result.passwords == passwords


@pytest.mark.matrix
def test_a_hash_that_is_tried_in_two_ways_counts_once():
    line = cisco_asa.hash("maple7", user="anna") + ":anna"
    result = crack(write("hashes", [line]), write_words("words", [b"maple7"]), mode="2410")
    assert [each.formats for each in result.of(Loaded)] == [{"cisco-asa": 1}]
    assert result.passwords == [b"maple7"]
