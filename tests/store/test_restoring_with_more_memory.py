import dataclasses
from pathlib import Path

from argon2.low_level import Type, hash_secret
from running import crack, restore, write

from keysift.store import checkpoint


def test_a_hash_that_was_left_out_is_searched_from_the_start():
    cases = ((b"00", 8), (b"00", 5000), (b"never found", 8))  # the last keeps the job from ending
    write("hashes", [hash_secret(password, b"saltsalt", 1, memory, 1, 16, Type.D) for password, memory in cases])
    options = {"attack": 3, "increment": True, "increment_min": 2, "device_memory": 4 << 20, "session": Path("s")}
    first = crack("hashes", "?d" * 12, until=lambda _: True, **options)
    assert list(first.skipped) == [2]
    saved = checkpoint.read(Path("s"))
    [(name, left)] = saved.left.items()
    done = dataclasses.replace(left, cursor=10**15, boxes=())  # however far that run had come
    session = checkpoint.Session.claim(Path("s"))
    session.save(dataclasses.replace(saved, left={name: done}))
    session.close()

    second = restore(Path("s"), until=lambda status: status.found == 2)
    assert second.passwords == [b"00", b"00"]
    assert "left out for lack of memory" in second.notices
