import pytest

from polyzoo.counting.count_state import CountState


@pytest.fixture
def unit_work(monkeypatch):
    """The work of each unit that runs."""
    amounts, record_result = [], CountState.record_result

    def record_work(state, unit, work_result):
        amounts.append(work_result.work)
        record_result(state, unit, work_result)

    monkeypatch.setattr(CountState, "record_result", record_work)
    return amounts
