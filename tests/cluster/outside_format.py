"""A format as an outside package would define it."""

import dataclasses
import hashlib

from keysift.formats.registry import Registry, built_in
from keysift.primitives.md5 import md5


def compute(password, _):
    return md5(md5(password))


def reference(password, *_):
    return hashlib.md5(hashlib.md5(password).digest()).digest()


TWICE = dataclasses.replace(built_in().get("md5"), name="twice", mode=None, compute=compute, reference=reference)
REGISTRY = Registry([*built_in().formats, TWICE])
