"""A user's recipe travels to a cluster's workers."""

from clusters import need_dask
from running import md5

import keysift


def test_a_worker_computes_the_recipe(request):
    need_dask(request.config)
    hashes = [md5(md5(b"NaCl").encode() + word) + "*NaCl" for word in (b"oak", b"not listed")]
    result = keysift.crack(hashes, ["elm", "oak"], recipe="md5(md5(salt) . pass)", backend="cpu", cluster="local:1")
    assert [each.password for each in result.found] == [b"oak"]
