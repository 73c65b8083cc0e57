"""An audit follows what it finds, and its restores stay exact."""

import dataclasses
import json
import shutil
from pathlib import Path

import pytest
from auditing_support import STRONG, YEAR, Run, pwdump
from running import md5, write

from keysift.auditing import state
from keysift.auditing.hash_groups import hash_groups_of
from keysift.auditing.plan import steps
from keysift.auditing.plan.cracked_passwords import CrackedPasswords
from keysift.auditing.plan.inputs import PlanInputs
from keysift.auditing.plan.learnt.steps import learning_steps
from keysift.auditing.scheduling import learner
from keysift.auditing.scheduling.policy import TaskGroup, choose
from keysift.auditing.scheduling.scheduler import AuditScheduler
from keysift.auditing.scheduling.tasks import Pace, Task
from keysift.auditing.scheduling.yields import Yield
from keysift.engine.work.tiles import TileSize
from keysift.errors import StorageError
from keysift.job import Job
from keysift.jobs.targets import Targets

STORED = Path(__file__).with_name("stored")
SESSION, RULES = Path("one.audit"), "ntlm 0 learnt-rules"
SEEN = [f"~{word}^Q{number}" for number, word in enumerate(["zorblat", "quaxwell", "vrenmik"])]
# Only the rules that SEEN shows reach these.
UNSEEN = ["~dragon^Q1", "~monkey^Q2", "~harbour^Q0"]


@pytest.fixture
def tiles(monkeypatch):
    """Leaves one learning step in the plan, lets it learn at once, and gathers its finished tiles."""
    done, settle = [], AuditScheduler.settle

    def spy(scheduler, tile, **options):
        settle(scheduler, tile, **options)
        if options["done"] and scheduler.tasks[tile.part].key == RULES:
            done.append(tile)

    def only_rules(sources):
        return [dataclasses.replace(each, chance=0.9) for each in learning_steps(sources) if each.key == "learnt-rules"]

    monkeypatch.setattr(AuditScheduler, "settle", spy)
    monkeypatch.setattr(steps, "learning_steps", only_rules)
    monkeypatch.setattr(learner, "WAIT", 0)
    write("dump", [pwdump(f"u{number}", each) for number, each in enumerate([*SEEN, *UNSEEN, STRONG])])
    write("list", SEEN)
    return done


def first_round(tiles, monkeypatch):
    """Stop in the middle of the first round, which gets only small tiles."""
    take = Task.take

    def one_small_tile(task, size, count):
        if task.key != RULES:
            return take(task, size, count)
        tile = take(task, TileSize(1, 3000, size.table_room), count)
        task._drained = True
        return tile

    with monkeypatch.context() as patch:
        patch.setattr(Task, "take", one_small_tile)
        patch.setattr(Task, "finished", False)
        patch.setattr(learner, "GROWTH", 100)
        patch.setattr(learner, "SLOW_GROWTH", 100)
        return Run("dump", wordlists=("list",), session=SESSION, until=lambda _: tiles)


@pytest.mark.parametrize("on_cpu", [True, False])
def test_a_habit_is_learnt_in_rounds_and_no_password_is_stored(tiles, tmp_path, monkeypatch, on_cpu):
    monkeypatch.setattr("keysift.auditing.audit_job.runs_on_cpu", lambda _: on_cpu)
    if not on_cpu:
        monkeypatch.delattr("keysift.auditing.plan.learnt.attacks.rules")  # so only a child process can learn

    def in_second_round(_):
        return len({tile.part for tile in tiles}) == 2

    run = Run("dump", wordlists=("list",), session=SESSION, store=False, until=in_second_round)
    assert {run.entries[name].crack.step for name in ("u3", "u4", "u5")} == {"learnt-rules"}
    line, round_ = run.steps("ntlm")["learnt-rules"], state.read(SESSION).rounds[RULES]
    assert (round_.finds, line.cracked, line.recipe) == (6, 3, "")
    assert line.candidates * line.share == pytest.approx(sum(tile.box.candidates for tile in tiles))
    files = (path for path in tmp_path.rglob("*") if path.is_file() and path.name not in ("dump", "list"))
    written = b"".join(map(Path.read_bytes, files))
    assert b"zorblat" not in written and tiles[0].window.rules.order.split()[-1].encode() not in written


def test_a_restore_goes_on_in_the_same_round(tiles, monkeypatch):
    first = first_round(tiles, monkeypatch).steps("ntlm")["learnt-rules"]
    assert 0 < first.share < 1
    monkeypatch.setattr(learner, "GROWTH", 100)
    monkeypatch.setattr(learner, "SLOW_GROWTH", 100)
    with monkeypatch.context() as patch:  # a run that ends before it has made the attack again loses nothing
        patch.setattr(learner, "PAYBACK", 1e9)
        idle = Run.restore(SESSION, until=lambda _: True).steps("ntlm")["learnt-rules"]
    assert (idle.candidates, idle.share, idle.cracked) == (first.candidates, first.share, first.cracked)
    Run.restore(SESSION, until=lambda _: sum(tile.box.candidates for tile in tiles) >= first.candidates)
    tried = [each for tile in tiles for some in tile.window.candidates(tile.box.items, tile.box.steps) for each in some]
    assert len(tried) == len(set(tried)) == first.candidates


def test_a_round_that_comes_out_differently_is_begun_again(tiles, monkeypatch):
    first_round(tiles, monkeypatch)
    monkeypatch.setattr("keysift.auditing.plan.learnt.steps.VERSION", 0)
    tiles.clear()
    Run.restore(SESSION, until=lambda _: tiles)
    assert min(tile.box.items.start for tile in tiles) == 0


def test_a_stored_round_opens_and_an_impossible_one_is_refused():
    shutil.copy(STORED / "version-1-rounds.audit", SESSION)
    assert state.read(SESSION).rounds[RULES].finds == 3
    for change in ({"size": 1 << 40}, {"languages": ["xx"]}):
        content = json.loads((STORED / "version-1-rounds.audit").read_text())
        content["rounds"][RULES] |= change
        SESSION.write_text(json.dumps(content))
        with pytest.raises(StorageError, match="impossible round"):
            state.read(SESSION)


def task_groups(mode, keys):
    write("hashes", [md5(b"%d" % number) for number in range(5000)])
    hash_groups = hash_groups_of(Targets(Job("hashes", mode=mode, use_potfile=False), print))
    plan = steps.Plan([], PlanInputs([], [], None, []), CrackedPasswords([], hash_groups), YEAR)
    return [TaskGroup(each, [Task(s, each) for s in plan.steps(each) if s.key in keys]) for each in hash_groups]


def share_of_time(groups, finds_a_second):
    """Simulate 60 s, in which each task finds what it is told to. Return each one's seconds."""
    for left in range(600, 0, -1):
        proposal = choose(groups, 60, left / 10)
        task, group = proposal.task, proposal.group
        task.dealt, task.pace = task.dealt + 1e7, Pace(task.pace.pairs + 1e7, task.pace.seconds + 0.1)
        task.cracked += (found := finds_a_second.get(task.key, 0) // 10)
        task.yield_.add(task.cracked, task.chance(task.dealt, 1e7) * group.left, group.pace.seconds)
        for each in groups:
            each.left -= found
    return {task.key: task.pace.seconds for group in groups for task in group.tasks}


def test_time_goes_to_the_step_that_pays_though_the_plan_thought_little_of_it():
    seconds = share_of_time(task_groups("md5", ("letters", "any6")), {"md5 0 any6": 20})
    assert seconds["md5 0 any6"] > 45 and seconds["md5 0 letters"] > 0


def test_a_bare_digest_is_soon_tried_mostly_as_the_format_that_matches():
    seconds = share_of_time(task_groups(None, ("letters",)), {"md5 0 letters": 60})
    assert len(seconds) > 2 and min(seconds.values()) > 0 and seconds["md5 0 letters"] > 57


def test_a_yield_follows_the_latest_finds_and_a_bad_one_is_doubted_in_time():
    measured = Yield()
    assert measured.luck(0.5, 1) == 0.5
    measured.add(10_000, 100, 1)
    assert measured.luck(1, 1) > 50
    measured.add(10_000, 100, 2)
    assert measured.luck(1, 2) < 0.25
    barren = Yield()
    barren.add(0, 100, 1)
    assert barren.luck(1, 60) > 2 * barren.luck(1, 1)
