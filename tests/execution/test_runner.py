"""The order of results, backpressure, and errors on worker threads."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import islice
from typing import override

import pytest

from polyzoo import InputError
from polyzoo.execution import Runner, WorkUnit, runner


@dataclass
class RangeTask:
    """Each unit returns the first integer of a range, and splits the remainder unevenly."""

    name: str = "range"
    threads: list = field(default_factory=list)

    def run_unit(self, state):
        start, stop = state
        self.threads.append(threading.current_thread())
        if start == -1:
            raise ZeroDivisionError
        middle = start + 1 + (stop - start) // 3
        return start, [(a, b) for a, b in [(start + 1, middle), (middle, stop)] if a < b], 1


@pytest.fixture(autouse=True)
def no_inline_phase(monkeypatch):
    """These units are so fast that they would all be done before a thread started."""
    monkeypatch.setattr(runner, "INLINE_SECONDS", 0)


@pytest.mark.parametrize("jobs", [1, 2, 7])
def test_results_keep_their_order(jobs):
    task = RangeTask()
    units = [WorkUnit(task, span) for span in [(0, 300), (300, 301), (301, 900)]]
    assert list(Runner(jobs).run_ordered(units)) == list(range(900))
    assert (threading.current_thread() in task.threads) == (jobs == 1)


def test_an_executor_preserves_the_order():
    with ThreadPoolExecutor(3) as pool:
        results = Runner(executor=pool).run_ordered([WorkUnit(RangeTask(), (0, 500))])
        assert list(results) == list(range(500))


def test_unread_results_are_bounded():
    """The first unit is slow, and the others could all run while the consumer waits for it."""
    task, released = RangeTask(), threading.Event()

    class SlowTask:
        name = "slow"

        def run_unit(self, _):
            released.wait(0.5)
            return len(task.threads), [], 1

    class ReleasingExecutor(ThreadPoolExecutor):
        @override
        def submit(self, *call):
            if len(task.threads) > 500:
                released.set()
            return super().submit(*call)

    with ReleasingExecutor(2) as pool:
        results = Runner(executor=pool).run_ordered(
            [WorkUnit(SlowTask()), WorkUnit(task, (0, 10**12))]
        )
        completed_count, *integers = islice(results, 4)
        results.close()
    assert integers == [0, 1, 2]
    assert 0 < completed_count < 50


@pytest.mark.parametrize("method", [Runner.run_ordered, Runner.run_unordered])
def test_an_exception_on_a_thread_propagates(method):
    task = RangeTask()
    with pytest.raises(ZeroDivisionError):
        list(method(Runner(2), [WorkUnit(task, (-20, 20))]))
    assert threading.current_thread() not in task.threads


@pytest.mark.parametrize("jobs", [0, -1, 1.5, "2", True])
def test_jobs_must_be_a_positive_integer(jobs):
    with pytest.raises(InputError, match="jobs must be"):
        Runner(jobs)
