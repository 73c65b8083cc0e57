"""A format that isn't built in runs wherever the others do."""

import dataclasses
import importlib.util
import sys
import threading

import outside_format
import pytest
from clusters import need_dask
from outside_format import REGISTRY, TWICE, reference
from running import Result, write

from keysift.auditing.audit_job import audit
from keysift.auditing.request import Request
from keysift.cluster.format_transfer import format_recipe
from keysift.errors import ClusterError
from keysift.job import Job, Settings
from keysift.jobs.crack_job import crack


def cracked(registry, backend, cluster=None):
    hashes = write("hashes", [reference(word).hex() for word in (b"oak", b"not listed")])
    job = Job(hashes, (write("words", ["elm", "oak"]),), mode="twice", use_potfile=False)
    result = Result(list(crack(job, Settings(backend=backend), session=False, cluster=cluster, registry=registry)))
    return result.passwords, result.done.tested


def test_on_every_back_end(backend):
    assert cracked(REGISTRY, backend) == ([b"oak"], 2)


def test_in_an_audit():
    request = Request((write("hashes", [reference(b"password").hex()]),), mode="twice")
    *_, done, audited = audit(request, Settings(backend="cpu"), 400, session=False, registry=REGISTRY)
    assert (done.found, [each.scheme.format for each in audited.result.coverage]) == (1, ["twice"])


def test_on_a_worker_that_cannot_import_it(request, monkeypatch):
    need_dask(request.config)
    spec = importlib.util.spec_from_file_location("only_here", outside_format.__file__)
    monkeypatch.setitem(sys.modules, "only_here", module := importlib.util.module_from_spec(spec))
    spec.loader.exec_module(module)
    assert cracked(module.REGISTRY, "cpu", "local:1") == ([b"oak"], 2)


def test_one_that_cannot_travel_is_named(request):
    need_dask(request.config)
    lock = threading.Lock()
    with pytest.raises(ClusterError, match="twice can't be sent"):
        format_recipe(dataclasses.replace(TWICE, cost=lambda _: lock.locked()))
