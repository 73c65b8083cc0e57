"""Wi-Fi captures. tshark or aircrack-ng opened the stored files; the rest are written here."""

import contextlib
import hashlib
import hmac
import random
import struct
import zlib
from pathlib import Path

import pytest
from running import crack, write

from keysift.errors import InputError
from keysift.formats.registry import built_in
from keysift.inputs.locked import capture, locks_of
from keysift.job import Job

FILES = Path(__file__).parent / "files"
STORED_FILES = {
    "wpa1.pcap": b"Rufirizu28",
    "wpa2-m1m2.pcap": b"Pomelevu95",
    "wpa2.pcapng": b"Vorobago67",
    "wpa2-sha256.pcapng": b"Pagufemu46",
    "wpa2-pmkid.pcapng": b"Botofofo44",
}
ROUTER, LAPTOP, ESSID, PASSWORD = b"\2route", b"\2lapto", b"home", b"open sesame"


def security(suite=2):
    return bytes.fromhex("30140100000fac040100000fac040100000fac") + bytes([suite, 0, 0])


def announcement(kind=0x80, essid=ESSID, suite=2, router=ROUTER):
    addresses = router + LAPTOP if kind < 0x50 else b"\xff" * 6 + router
    fixed = bytes({0: 4, 0x20: 10}.get(kind, 12))
    return (
        bytes([kind, 0, 0, 0])
        + addresses
        + router
        + bytes(2)
        + fixed
        + bytes([0, len(essid)])
        + essid
        + security(suite)
    )


def handshake(seed=0, password=PASSWORD, *, counter=1, pmkid=False, extra=b"", suite=2, version=2, router=ROUTER):
    """Its four frames. `extra` is a QoS field, with whatever follows it in the header."""
    rng, master = random.Random(seed), hashlib.pbkdf2_hmac("sha1", password, ESSID, 4096, 32)
    ours, theirs = rng.randbytes(32), rng.randbytes(32)
    context = b"".join(sorted([router, LAPTOP]) + sorted([ours, theirs]))
    key = hmac.digest(master, b"Pairwise key expansion\0" + context + b"\0", "sha1")[:16]
    name = bytes.fromhex("dd14000fac04") + hmac.digest(master, b"PMK Name" + router + LAPTOP, "sha1")[:16]
    messages = [
        (0x88, 0, ours, name * pmkid),
        (0x108, 0, theirs, security(suite)),
        (0x13C8, 1, ours, bytes(56)),
        (0x308, 1, bytes(32), b""),
    ]
    frames = []
    for bits, later, nonce, data in messages:
        eapol = struct.pack(
            ">BBHBHHQ32s48xH", 2, 3, 95 + len(data), 2, bits | version, 16, counter + later, nonce, len(data)
        )
        mic = hmac.digest(key, eapol + data, "sha1")[:16] if bits & 0x100 else bytes(16)
        direction, addresses = (2, LAPTOP + router) if bits & 0x80 else (1, router + LAPTOP)
        header = (
            bytes([0x88 if extra else 8, direction | 0x80 * (len(extra) == 6), 0, 0]) + addresses + router + bytes(2)
        )
        frames.append(header + extra + bytes.fromhex("aaaa03000000888e") + eapol[:81] + mic + eapol[97:] + data)
    return frames


def checked(frame):
    return frame + struct.pack("<I", zlib.crc32(frame))


def radiotap(frame):
    """Two words of presence bits, a time stamp, and flags that promise a checksum."""
    return struct.pack("<HHII4x8xB", 0, 25, 0x80000003, 0, 0x10) + checked(frame)


LINKS = {
    "plain": (105, lambda frame: frame),
    "plain, with FCS": (105, checked),
    "radiotap": (127, radiotap),
    "PPI": (192, lambda frame: struct.pack("<HHIHH8xH10x", 0, 32, 105, 2, 20, 1) + checked(frame)),
    "Prism": (119, lambda frame: struct.pack("<II136x", 0x44, 144) + frame),
    "big-endian Prism": (119, lambda frame: struct.pack(">II136x", 0x44, 144) + frame),
    "AVS": (163, lambda frame: struct.pack(">II56x", 0x80211001, 64) + frame),
    "AVS as Prism": (119, lambda frame: struct.pack(">II56x", 0x80211001, 64) + frame),
}


def pcap(packets, link=105, order="<", step=1000):
    records = (struct.pack(order + "4I", *divmod(n * step, 10**6), len(p), len(p)) + p for n, p in enumerate(packets))
    return struct.pack(order + "IHH8xII", 0xA1B2C3D4, 2, 4, 65535, link) + b"".join(records)


def pcapng(packets, link=105, order="<"):
    """On the second interface, in nanoseconds."""

    def block(kind, layout, *fields, data=b""):
        body = struct.pack(order + layout, *fields) + data + bytes(-len(data) % 4)
        return struct.pack(order + "II", kind, len(body) + 12) + body + struct.pack(order + "I", len(body) + 12)

    blocks = [block(0x0A0D0D0A, "IHHq", 0x1A2B3C4D, 1, 0, -1), block(1, "H6x", 1), block(1, "H6xHHB7x", link, 9, 1, 9)]
    blocks += [block(6, "5I", 1, 0, n * 10**7, len(p), len(p), data=p) for n, p in enumerate(packets)]
    return b"".join([*blocks, block(5, "12x")])


def lines_of(data):
    Path("air.cap").write_bytes(data)
    return [lock.line for lock in locks_of("air.cap", Job("air.cap", ()))]


def verdicts(data):
    """For each lock, its message pair, and whether the password opens it."""
    return [
        (line.rpartition(b"*")[2].decode(), built_in().get("wpa").confirm(PASSWORD, line)) for line in lines_of(data)
    ]


def test_the_stored_files_are_cracked():
    lines = [line for name in STORED_FILES for line in lines_of((FILES / name).read_bytes())]
    words = write("words", STORED_FILES.values())
    assert crack(write("hashes", lines), words, specialise="never").passwords == sorted(STORED_FILES.values())
    assert crack(str(FILES / "wpa2.pcapng"), words, specialise="never").passwords == [STORED_FILES["wpa2.pcapng"]]


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("container", [pcap, pcapng])
@pytest.mark.parametrize("link", LINKS)
def test_every_container_and_link(link, container, order):
    number, wrap = LINKS[link]
    assert verdicts(container(map(wrap, [announcement(), *handshake()]), number, order)) == [("02", True)]


@pytest.mark.parametrize("size", [2, 4, 6], ids=["QoS", "padded", "HT control"])
def test_longer_headers(size):
    assert verdicts(pcap([announcement(), *handshake(extra=bytes(size))])) == [("02", True)]


@pytest.mark.parametrize("kind", [0x00, 0x20, 0x50])
def test_a_hidden_name_comes_from_other_frames(kind):
    hidden = [announcement(essid=b""), announcement(essid=bytes(4))] * 3
    assert verdicts(pcap([*hidden, *handshake(), announcement(kind)])) == [("02", True)]


GOOD, OTHER, MISTYPED, LATER = (
    handshake(pmkid=True),
    handshake(1),
    handshake(2, b"open sesami"),
    handshake(1, counter=9),
)
STORIES = {
    "1 and 2": (OTHER[:2], [("00", True)]),
    "2 and 3": (OTHER[1:3], [("02", True)]),
    "a PMKID": (GOOD[:1] * 3, [("", True)]),
    "a PMKID, 1 and 2": (GOOD[:2], [("", True), ("00", True)]),
    "all sent thrice": ([frame for frame in GOOD for _ in range(3)], [("02", True)]),
    "two handshakes": (GOOD + OTHER, [("02", True)]),
    "a typo first": (MISTYPED[:2] + OTHER, [("02", True)]),
    "a typo last": (OTHER + MISTYPED[:2], [("02", True)]),
    "a typo, and no 3": (MISTYPED[:2] + OTHER[:2], [("00", True), ("00", False)]),
    "a typo, and a stray 3": (MISTYPED[:2] + OTHER[1:], [("02", True)]),
    "a stale 1": (MISTYPED[:1] + OTHER[:2], [("00", True)]),
    "a stray 3": (OTHER[:2] + GOOD[2:], [("00", True), ("02", False)]),
    "counters that differ": ([LATER[0], OTHER[1]], [("80", True)]),
    "3 sent again": ([*OTHER[:2], LATER[2]], [("82", True)]),
    "two routers": ([*GOOD, announcement(router=b"\2other"), *handshake(router=b"\2other")], [("02", True)] * 2),
}


@pytest.mark.parametrize("step", [0, 1000])
@pytest.mark.parametrize("story", STORIES)
def test_the_best_evidence_is_chosen(story, step):
    frames, expected = STORIES[story]
    assert sorted(verdicts(pcap([announcement(), *frames], step=step))) == sorted(expected)


def test_damaged_frames_lose_to_sound_ones():
    def damaged(frame, place):
        packet = bytearray(radiotap(frame))
        packet[place] ^= 1
        return bytes(packet)

    noise = [damaged(announcement(), 64)] * 3 + [damaged(OTHER[1], 140)]
    sound = [radiotap(frame) for frame in (announcement(), *OTHER)]
    assert verdicts(pcap([*sound[:3], *noise, *sound[3:]], 127)) == [("02", True)]


def test_a_flood_does_not_push_out_a_handshake(monkeypatch):
    monkeypatch.setattr(capture, "MOST_ANNOUNCERS", 10)
    flood = [announcement(router=n.to_bytes(6)) for n in range(100)]
    assert verdicts(pcap([announcement(), *GOOD, *flood])) == [("02", True)]


@pytest.mark.parametrize("container", [pcap, pcapng])
def test_a_cut_capture_is_good_as_far_as_it_goes(container):
    assert verdicts(container([announcement(), *OTHER])[:-50]) == [("02", True)]
    assert "cut short, so only what comes before" in locks_of("air.cap", Job())[0].note


def test_an_access_point_that_is_left_out_is_named():
    assert len(lines_of(pcap([announcement(), *GOOD, *handshake(router=bytes(6))]))) == 1
    assert "ESSID of 00:00:00:00:00:00" in locks_of("air.cap", Job())[0].note


@pytest.mark.parametrize(
    ("data", "why"),
    [
        (pcap([announcement()]), "no handshake and no PMKID"),
        (pcap([announcement(), OTHER[0], OTHER[2]]), "only parts of handshakes"),
        (pcap([announcement(), *OTHER[:2]])[:-9], "cut short"),
        (pcap([])[:10], "cut short"),
        (pcap(GOOD), "ESSID of 02:72:6f:75:74:65"),
        (pcap([announcement(suite=8), *handshake(pmkid=True, suite=8, version=0)]), "WPA3"),
        (pcap([announcement(suite=1), *handshake(pmkid=True, suite=1)]), "802.1X"),
        (pcap([bytes(60)], 1), "link type is 1"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_says_why(data, why):
    with pytest.raises(InputError, match=f"air.cap: a packet capture, but .*{why}"):
        lines_of(data)


def test_a_mutated_capture_is_read_or_refused():
    rng, read = random.Random(6), 0
    frames = [announcement(), announcement(0), *GOOD]
    originals = [container(map(wrap, frames), link) for link, wrap in LINKS.values() for container in (pcap, pcapng)]
    for _ in range(600):
        data = bytearray(rng.choice(originals))
        for _ in range(rng.randint(1, 20)):
            place = rng.randrange(12, len(data))
            data[place : place + 1] = rng.choice([rng.randbytes(1), b"\0", b"\xff"])
        with contextlib.suppress(InputError):
            read += all(built_in().get("wpa").first_spelling.parse(line) for line in lines_of(data))
    assert 0 < read < 600
