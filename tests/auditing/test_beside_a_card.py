"""What an audit does so that a card needn't wait: it learns in a child process, and compiles ahead."""

import dataclasses
from concurrent.futures import CancelledError, ThreadPoolExecutor

import psutil
import pytest
from auditing_support import YEAR
from running import md5, write

from keysift import background_threads
from keysift.attacks.grammar.kernel import GrammarGenerator
from keysift.attacks.words import Words
from keysift.auditing import audit_job
from keysift.auditing.hash_groups import hash_groups_of
from keysift.auditing.plan import steps
from keysift.auditing.plan.cracked_passwords import CrackedPasswords
from keysift.auditing.plan.inputs import PlanInputs
from keysift.auditing.plan.learnt.attacks import Examples
from keysift.auditing.plan.learnt.steps import make_attack
from keysift.auditing.request import Request
from keysift.auditing.scheduling import learning_process
from keysift.auditing.scheduling.learning_process import LearningProcess
from keysift.auditing.scheduling.policy import TaskGroup
from keysift.auditing.scheduling.precompiler import Precompiler
from keysift.auditing.scheduling.tasks import Task
from keysift.backends import build
from keysift.backends.device import DeviceInfo
from keysift.engine.devices.kernel_set import KernelBuilder, KernelSet
from keysift.engine.devices.pool import DevicePool
from keysift.events import Found
from keysift.job import Job, Settings
from keysift.jobs.targets import Targets
from keysift.kernels.search import SearchSpec

EXAMPLES = Examples([b"Zorblat1!", b"Quaxwell22", "Grün2020".encode(), b"\xffvrenmik"], [["acme"]], "utf-8", 1 << 10)
CARD = DeviceInfo("cuda", 0, "made up", "gpu", "", ("sm_90",), 132, 1 << 32, 1 << 32, 48 << 10, 1024)


@pytest.fixture(scope="module")
def process():
    yield (process := LearningProcess())
    process.close()


def beginning(attack):
    window = next(attack.windows(0))
    items, turns = range(window.start, window.stop)[:20], range(window.steps)[:20]
    return attack.order, attack.estimate(0, None), [list(some) for some in window.candidates(items, turns)]


@pytest.mark.parametrize("maker", ["fragments", "grammar", "markov", "rules", "masks"])
def test_the_process_learns_what_a_thread_does(process, maker, monkeypatch):
    monkeypatch.delattr(learning_process, "make_attack")
    assert beginning(process.make_attack(maker, EXAMPLES)) == beginning(make_attack(maker, EXAMPLES))


def test_learning_goes_on_if_the_process_is_killed():
    before, process = set(psutil.Process().children()), LearningProcess()
    first = process.make_attack("rules", EXAMPLES)
    (child,) = set(psutil.Process().children()) - before
    for each in (*child.children(), child):  # on Windows it may be a launcher
        each.kill()
    assert [beginning(process.make_attack("rules", EXAMPLES)) for _ in range(2)] == [beginning(first)] * 2
    process.close()


def test_closing_ends_the_learning_and_the_process(monkeypatch):
    monkeypatch.setattr(learning_process, "ATTACKS_MODULE", "time")
    before, process = set(psutil.Process().children()), LearningProcess()
    process.make_attack("sleep", 0)
    with ThreadPoolExecutor() as pool:
        endless = pool.submit(process.make_attack, "sleep", 600)
        process.close()
        assert isinstance(endless.exception(120), CancelledError)
    background_threads.wait()
    assert set(psutil.Process().children()) <= before


def test_the_kernels_that_are_compiled_ahead_are_the_ones_that_the_card_will_ask_for(monkeypatch, tmp_path):
    @dataclasses.dataclass
    class Session:
        builder: KernelBuilder

    monkeypatch.setenv("KEYSIFT_CACHE", str(tmp_path / "empty"))
    (hash_group,) = hash_groups_of(Targets(Job(write("hashes", [md5(b"oak")]), mode="md5", use_potfile=False), print))
    plan = steps.Plan([], PlanInputs([], [], None, []), CrackedPasswords([], [hash_group]), YEAR)
    group = TaskGroup(hash_group, [Task(step, hash_group) for step in plan.steps(hash_group)])
    built, pool = {}, DevicePool(None)
    builder = KernelBuilder(CARD, Settings(), lambda: open("hashes"), print)  # noqa: SIM115 (it only gets closed)
    builder.build = lambda spec, variant, _: built.setdefault(spec, variant)
    pool.at_work = [Session(builder)]

    Precompiler(pool, [group]).is_ready(hash_group)
    background_threads.wait()
    assert built == {spec: KernelSet(builder, None)._choices(spec)[0] for spec in built}
    assert {spec.generator.capacity for spec in built if isinstance(spec.generator, GrammarGenerator)} == {32, 55}


@pytest.mark.parametrize("backend", [None, "cpu"])
def test_the_cpus_first_kernel_is_compiled_before_the_search(monkeypatch, tmp_path, backend):
    happened, emit, search = [], build.emit, audit_job.search

    def noting_emit(recipe, *rest):
        if isinstance(spec := getattr(recipe, "__self__", None), SearchSpec) and isinstance(spec.generator, Words):
            happened.append("compiled")
        return emit(recipe, *rest)

    def late_search(*arguments, **options):
        background_threads.wait()
        happened.append("searched")
        return search(*arguments, **options)

    monkeypatch.setenv("KEYSIFT_CACHE", str(tmp_path / "empty"))
    monkeypatch.setattr(build, "emit", noting_emit)
    monkeypatch.setattr(audit_job, "search", late_search)
    request = Request((write("hashes", [md5(b"password")]),), mode="md5", use_potfile=False)
    events = audit_job.audit(request, Settings(backend=backend, ignored_backends=("cuda", "opencl")), session=False)
    assert [event.password for event in events if isinstance(event, Found)] == [b"password"]
    assert happened == ["compiled", "searched"]
