"""Which table a card keeps in shared memory. `test_backends_agree.py` runs such a kernel."""

from programs import looking_up

from keysift.compiler import Array, Buffer, Table, cast, lane, trace
from keysift.compiler.banked import banked_table

ROOM = 48 << 10


def reading(*tables):
    return trace("reading", lambda: Buffer("output").write([cast(table[lane()], 32) for table in tables]), 32)


def test_it_is_the_most_read_of_those_that_fit():
    rare, common, long, wide = Table(range(256)), Table(range(64)), Table(range(257)), Table(range(64), 64)
    assert banked_table([reading(rare, common), reading(common, *[long, wide] * 3)], ROOM) is common.memory
    assert banked_table([reading(long, wide)], ROOM) is None


def test_a_card_with_little_room_gets_a_smaller_one():
    assert [banked_table([looking_up(32)], room).size for room in (ROOM, 16 << 10)] == [256, 16]


def test_shared_arrays_come_first():
    assert banked_table([looking_up(32), trace("boxes", lambda: Array(256, shared=True), 32)], ROOM) is None
