"""Runs the release's command line, and interrupts it at a chosen point: stopping.py KIND AMOUNTS ARGUMENTS...

Only the size of the tiles and the moment of the Ctrl-C are changed, so that a small job stops half done, with boxes cut
along every axis. The release's own code writes the files. The names here are those of commit 53223e7.
"""

import dataclasses
import functools
import importlib
import os
import signal
import sys
import time

FINISHED_STEPS = ("empty", "name", "seasons", "words", "words-usual", "workplace", "reuse", "namesake")


def interrupt():
    os.kill(os.getpid(), signal.SIGINT)


def small(appetite, format_, targets, pairs):
    return dataclasses.replace(appetite, work=pairs * format_.cost(targets.numbers[0]), fill=1)


def stop_job(pairs, tiles):
    """Stop after so many tiles, each of about so many pairs of a candidate and a salt."""
    scheduler = importlib.import_module("keysift.engine.scheduler")
    scheduler.FEW_ITEMS, scheduler.WARP = max(pairs // 4, 1), 1
    original = dict(vars(scheduler.Scheduler))
    done, interrupt_once = [], functools.cache(interrupt)

    def carve(self, part, appetite):
        return original["_carve"](self, part, small(appetite, part.format, part.remaining.targets, pairs))

    def settle(self, tile, **how):
        with self._changed:
            done.append(how["done"])
            original["settle"](self, tile, **how)

    def take(self, appetite, *, wait):
        with self._changed:
            while not self._closed:
                if sum(done) + sum(len(part.ledger.issued) for part in self.parts) < tiles:
                    if (tile := original["take"](self, appetite, wait=False)) is not None:
                        return tile
                elif sum(done) == tiles:
                    interrupt_once()
                if not wait:
                    break
                self._changed.wait(0.1)
            return None

    scheduler.Scheduler._carve, scheduler.Scheduler.settle, scheduler.Scheduler.take = carve, settle, take


def stop_audit(pairs, words):
    """Stop once a few steps are finished, and every hash has met about so many words of the wordlist."""
    task = importlib.import_module("keysift.auditing.tasks").Task
    take, is_open = task.take, task.is_open.fget

    def is_allowed(self):
        return self.step.key in FINISHED_STEPS or (self.step.key == "wordlist1" and self.dealt < words)

    def take_small(self, appetite, found_count):
        if self.step.key == "wordlist1":
            appetite = small(appetite, self.lane.format, self.lane.targets, pairs)
        return take(self, appetite, found_count)

    task.take, task.is_open = take_small, property(lambda self: is_allowed(self) and is_open(self))


def stop_build(chains, batches):
    """Stop after about so many batches, each of so many chains."""
    importlib.import_module("keysift.tables.walker").MOST_CHAINS = chains
    workplace = importlib.import_module("keysift.tables.workplace").Workplace
    add, saved = workplace.add, []

    def add_some(*arguments):
        saved.append(add(*arguments))
        if len(saved) == batches:
            interrupt()
            time.sleep(0.5)

    workplace.add = add_some


if __name__ == "__main__":
    kind, amounts = sys.argv.pop(1), sys.argv.pop(1)
    {"job": stop_job, "audit": stop_audit, "build": stop_build}[kind](*map(int, amounts.split(",")))
    importlib.import_module("keysift.cli.main").run()
