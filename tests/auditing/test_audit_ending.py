"""The report's time is kept back from the search."""

import gc

import pytest

from keysift.auditing.ending import collector_paused, time_to_keep
from keysift.auditing.request import Reporting

ALL_FORMS = Reporting(("a.html", "a.json", "a.csv"))


def test_a_large_report_may_take_most_of_the_time():
    kept, overrun = time_to_keep(200_000, ALL_FORMS, 1, allowed=25, gone=2)
    assert 25 / 2 < kept < 25 - 2 and not overrun


def test_each_file_and_a_busy_machine_need_more():
    cases = ((Reporting(), 1), (ALL_FORMS, 1), (ALL_FORMS, 2))
    bare, written, busy = (time_to_keep(200_000, *case, 600, 2)[0] for case in cases)
    assert bare < written < busy


def test_a_time_that_is_too_short_still_has_a_search_and_is_said_to_be_overrun():
    kept, overrun = time_to_keep(2_000_000, ALL_FORMS, 1, allowed=30, gone=10)
    assert 30 - 10 - kept == pytest.approx(6) and overrun
    assert not time_to_keep(10, ALL_FORMS, 8, allowed=0.01, gone=1)[1]


def test_the_collector_runs_again_after_a_failure():
    with pytest.raises(OSError), collector_paused():
        raise OSError
    assert gc.isenabled()
