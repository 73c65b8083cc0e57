"""WPA handshakes and PMKIDs in a capture: for each access point, the best evidence of its passphrase.

Message 3 is sent only after a right message 2, so one such handshake is all that is needed. Without it, a
client may have mistyped and a PMKID may be noise, so each is kept. They share one key derivation.
"""

from __future__ import annotations

from collections import Counter, OrderedDict, deque
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import NamedTuple, TypeVar

from ...formats.files.wpa.handshakes import REPLAY_COUNT_UNCHECKED, read_handshake, without_mic
from ...formats.record import BadHash
from .capture_frames import Packet, frame_of, is_capture, packets
from .capture_messages import Announcement, Message, content, lacks_passphrase
from .lock import BadFile, Lock, Reader

K = TypeVar("K")
V = TypeVar("V")

# What is remembered: the latest stations and announcers, a station's latest messages, and a network's best evidence.
MOST_STATIONS, MOST_ANNOUNCERS, MOST_NETWORKS, MOST_MESSAGES, MOST_NAMES, MOST_EVIDENCE = 4096, 65536, 10_000, 16, 8, 8
SAME_ATTEMPT = 5.0  # seconds
# By the messages that give nonce and MIC: hashcat's number for the pair, and the first one's lead in counters.
PAIRS = {(1, 2): (0, 0), (1, 4): (1, -1), (3, 2): (2, 1), (3, 4): (5, 0)}
NO_PASSPHRASE = "its handshakes are of WPA3, 802.1X or 802.11r, which keysift lacks"


class Grade(IntEnum):
    """How surely a piece of evidence comes from the right passphrase, best first."""

    COMPLETE = 0  # messages 1, 2 and 3 agree
    ACCEPTED = 1  # by the access point
    LIKELY = 2  # a PMKID, or messages whose counters and times match
    GUESSED = 3


class Evidence(NamedTuple):
    """A PMKID, or a pair of handshake messages, that a passphrase can be tested against."""

    damaged: bool
    grade: Grade
    gap: float  # in seconds, between the two messages
    message: Message  # with the MIC or the PMKID
    nonce: bytes = b""  # the access point's, with a MIC
    pair: int = 0

    def rank(self) -> tuple[float, ...]:
        """Return a sort key, lowest for the best.

        A PMKID is never crowded out. Of accepted handshakes, the last is best: passphrases get changed.
        """
        message, gap = self.message, self.gap * (self.grade > Grade.COMPLETE)
        return self.damaged, self.grade, message.number, gap, -message.place

    @property
    def attempt(self) -> bytes:
        """The client's nonce, which tells its attempts to join apart. It is empty for a PMKID."""
        return self.message.nonce if self.nonce else b""

    def lock(self, essid: bytes) -> Lock:
        message = self.message
        common = message.access_point, message.client, essid
        if self.nonce:
            fields = b"\2", message.mic, *common, self.nonce, without_mic(message.eapol), bytes([self.pair])
        else:
            fields = b"\1", message.pmkid or b"", *common, b"", b"", b""
        read_handshake(line := "*".join(["WPA", *(each.hex() for each in fields)]).encode())
        name = f"{essid.decode(errors='replace')!r} ({message.access_point.hex(':')})"
        remark, hint = f"for the network {name}", ""
        if self.nonce and self.grade > Grade.ACCEPTED:
            remark += "; the capture doesn't show that the access point accepted it"
            hint = f"a handshake of {name} is incomplete, so its client's password may have been wrong"
        return Lock("wpa", line, remark=lambda _: remark, hint=hint)


@dataclass
class Announcer:
    """The names that an access point was heard under, each with its weight, and its suites of key management."""

    names: Counter[bytes] = field(default_factory=Counter)
    suites: frozenset[bytes] = frozenset()


@dataclass
class Station:
    """One client of one access point."""

    messages: deque[Message] = field(default_factory=lambda: deque(maxlen=MOST_MESSAGES))
    request: Announcement | None = None


@dataclass
class Network:
    """An access point that has evidence, and the best of that evidence."""

    announcer: Announcer
    evidence: dict[tuple[bytes, ...], Evidence] = field(default_factory=dict)
    requested: dict[bytes, bytes] = field(default_factory=dict)  # the name that a client asked for

    def add(self, new: Evidence, request: Announcement | None) -> None:
        key = new.message.client if new.nonce else b"", new.attempt, new.nonce
        self.evidence[key] = min(self.evidence.get(key, new), new, key=Evidence.rank)
        if request and request.essid:
            self.requested[new.message.client] = request.essid
        if len(self.evidence) > MOST_EVIDENCE:
            del self.evidence[max(self.evidence, key=lambda each: self.evidence[each].rank())]
            clients = {each.message.client for each in self.evidence.values()}
            self.requested = {client: name for client, name in self.requested.items() if client in clients}

    def essid(self, client: bytes) -> bytes | None:
        """Return the name that the client asked for, or else the one heard most.

        A name that is seldom heard may be noise.
        """
        names, requested = self.announcer.names, self.requested.get(client)
        return requested if requested and names[requested] > 2 else max(names, key=names.__getitem__, default=requested)

    def chosen(self) -> list[Evidence]:
        """Return the evidence to test: one accepted handshake, or else that of the best grade."""
        usable = (each for each in self.evidence.values() if each.nonce or not lacks_passphrase(self.announcer.suites))
        ranked = sorted(usable, key=Evidence.rank)
        if not ranked or ranked[0].grade <= Grade.ACCEPTED:
            return ranked[:1]
        equals = [each for each in ranked if each[:2] == ranked[0][:2]]
        least = {each.attempt: each.gap for each in reversed(equals)}
        return [each for each in equals if each.gap <= 4 * least[each.attempt]]


def _offered_nonce(answer: Message, others: deque[Message]) -> bytes | None:
    """Return the nonce of the message 1 that `answer` seems to answer, if there is one."""
    for each in reversed(others):
        earlier = each.place < answer.place and answer.time - each.time <= SAME_ATTEMPT
        if earlier and each.counter == answer.counter and not each.damaged and each.nonce != answer.nonce:
            return each.nonce if each.number == 1 else None
    return None


def _pair(offer: Message, answer: Message, others: deque[Message]) -> Evidence:
    """Grade two messages as evidence.

    `offer` is the access point's message, with the nonce that the MIC in `answer` may have been made from.
    """
    (pair, ahead), gap = PAIRS[offer.number, answer.number], abs(offer.time - answer.time)
    counted, grade = offer.counter == answer.counter + ahead, Grade.GUESSED
    near = gap <= SAME_ATTEMPT and (offer.place < answer.place) == (offer.number < answer.number)
    offered = _offered_nonce(answer, others)
    if near and counted and offer.number == 3:
        grade = Grade.ACCEPTED
    elif near and counted and offered in (None, offer.nonce):
        grade = Grade.LIKELY
    if near and (offer.number, answer.number) == (3, 2) and offer.counter > answer.counter:
        if offered == offer.nonce:
            grade = Grade.COMPLETE
        elif offered:
            grade = max(grade, Grade.LIKELY)
    pair |= 0 if counted else REPLAY_COUNT_UNCHECKED
    return Evidence(offer.damaged or answer.damaged, grade, gap, answer, offer.nonce, pair)


def _recent_entry(table: OrderedDict[K, V], key: K, make: type[V], most: int) -> V:
    """Return a table's entry, made if need be. Past `most` entries, the least recently used is dropped."""
    if key in table:
        table.move_to_end(key)
    else:
        table[key] = make()
        if len(table) > most:
            table.popitem(last=False)
    return table[key]


class CaptureState:
    """What a capture has shown so far, in bounded memory."""

    def __init__(self) -> None:
        self.announcers: OrderedDict[bytes, Announcer] = OrderedDict()
        self.stations: OrderedDict[bytes, Station] = OrderedDict()
        self.networks: dict[bytes, Network] = {}  # those with evidence
        self.lack = "it holds no handshake and no PMKID"  # what to say if there is no evidence

    def _announcer(self, address: bytes) -> Announcer:
        network = self.networks.get(address)
        return network.announcer if network else _recent_entry(self.announcers, address, Announcer, MOST_ANNOUNCERS)

    def _station(self, access_point: bytes, client: bytes) -> Station:
        return _recent_entry(self.stations, access_point + client, Station, MOST_STATIONS)

    def add_announcement(self, announcement: Announcement, damaged: bool) -> None:
        """Record a beacon, a probe response or a client's request to join."""
        announcer = self._announcer(announcement.access_point)
        if announcement.essid:
            weight = 1 if announcement.client is None else 2
            announcer.names[announcement.essid] += 0 if damaged else weight
            if len(announcer.names) > MOST_NAMES:
                del announcer.names[min(announcer.names, key=announcer.names.__getitem__)]
        if damaged:
            return
        if announcement.client is not None:
            self._station(announcement.access_point, announcement.client).request = announcement
        elif not announcer.suites or lacks_passphrase(announcer.suites):
            announcer.suites = announcement.suites

    def add_message(self, new: Message) -> None:
        """Record a handshake message, and the evidence that it makes with the station's earlier ones."""
        station = self._station(new.access_point, new.client)
        if new.version not in (1, 2, 3) or (new.number == 2 and lacks_passphrase(new.suites)):
            self.lack = NO_PASSPHRASE
            return
        if self.lack != NO_PASSPHRASE:
            self.lack = "it holds only parts of handshakes: keysift needs message 2 with message 1 or 3, or a PMKID"
        if not any(new.nonce):
            return
        if station.messages and (station.messages[-1].eapol, station.messages[-1].damaged) == (new.eapol, new.damaged):
            station.messages.pop()  # sent again
        found = [Evidence(new.damaged, Grade.LIKELY, 0, new)] if new.number == 1 and new.pmkid else []
        for old in station.messages:
            if (old.number + new.number) % 2:
                offer, answer = (old, new) if old.number % 2 else (new, old)
                found.append(_pair(offer, answer, station.messages))
        station.messages.append(new)
        if station.request and lacks_passphrase(station.request.suites):  # only a message 2 can say otherwise
            found, self.lack = [each for each in found if each.message.number == 2], NO_PASSPHRASE
        if found and new.access_point not in self.networks:
            if len(self.networks) == MOST_NETWORKS:
                raise OverflowError
            self.networks[new.access_point] = Network(self._announcer(new.access_point))
        for each in found:
            self.networks[new.access_point].add(each, station.request)

    def locks(self) -> tuple[list[Lock], list[str]]:
        """Return the locks, and a reason for each access point that has evidence but no lock."""
        locks: list[Lock] = []
        left_out = []
        for address, network in self.networks.items():
            before, why = len(locks), NO_PASSPHRASE
            for each in network.chosen():
                if (essid := network.essid(each.message.client)) is None:
                    why = f"no beacon, probe response or association gives the ESSID of {address.hex(':')}"
                    continue
                try:
                    locks.append(each.lock(essid))
                except BadHash as error:
                    why = f"its handshake can't be used: {error}"
            left_out += [why] * (len(locks) == before)
        return locks, left_out


def locks_in(captured: Iterable[Packet]) -> list[Lock]:
    """Return the locks that these packets give."""
    state, fault, wireless, other_link = CaptureState(), None, False, None
    try:
        for place, (link, time, data) in enumerate(captured):
            if (frame := frame_of(link, time, data)) is None:
                other_link = link
                continue
            wireless, found = True, content(frame)
            if isinstance(found, Message):
                state.add_message(found._replace(place=place))
            elif found:
                state.add_announcement(found, frame.damaged)
    except BadFile as error:  # a capture that was stopped abruptly is good as far as it goes
        fault = error
    except OverflowError:
        raise BadFile(f"it has handshakes of more than {MOST_NETWORKS:,} access points; split it") from None
    locks, left_out = state.locks()
    if locks:
        notes = [f"{fault}, so only what comes before is used"] * (fault is not None)
        notes += [f"{len(left_out):,} of its access points can't be tested ({why})" for why in left_out[-1:]]
        return [replace(locks[0], note="; ".join(notes)), *locks[1:]]
    lack = left_out[-1] if left_out else state.lack
    if other_link is not None and not wireless:
        raise BadFile(f"its link type is {other_link}, not 802.11: capture in monitor mode")
    raise BadFile(f"{fault}, and up to there {lack}" if fault else lack)


READER = Reader("a packet capture", is_capture, lambda file, _path, _job: locks_in(packets(file)))
