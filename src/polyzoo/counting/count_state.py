"""The state of a running count: the partial sums of each task, and the pending units."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from polyzoo.execution.units import ShardedTask, Task, WorkResult, WorkUnit, create_initial_units

Sums = Counter[tuple[int, ...]]

UNSTARTED_TASK: dict[str, Any] = {"sums": [], "work": 0, "pending": [None]}


class CountState:
    """Accumulates unit results, which map tuples of integers to counts, in any order.

    Attributes:
        pending: The units that are queued, blocked or running, as an ordered set.
        sums: The partial sums, by task name.
        work: The completed steps, by task name.
    """

    def __init__(self, tasks: Iterable[Task]) -> None:
        self.pending = dict.fromkeys(create_initial_units(tasks))
        self.sums: dict[str, Sums] = {unit.task.name: Counter() for unit in self.pending}
        self.work: Counter[str] = Counter()
        self._staged_update: tuple[WorkUnit, WorkResult, dict[Any, int], int] | None = None

    def record_result(self, unit: WorkUnit, work_result: WorkResult) -> None:
        """Add the result of `unit` to the sums, and replace `unit` with its remaining units.

        `KeyboardInterrupt` can be raised at any point, so the new totals are first staged in a
        single assignment, as in a write-ahead log.
        """
        name = unit.task.name
        sums = {key: self.sums[name][key] + count for key, count in work_result.result.items()}
        self._staged_update = unit, work_result, sums, self.work[name] + work_result.work
        self.commit_staged_update()

    def commit_staged_update(self) -> None:
        """Apply the staged update, if there is one. Every step is idempotent."""
        if self._staged_update is None:
            return
        unit, work_result, sums, work = self._staged_update
        for key, total in sums.items():
            self.sums[unit.task.name][key] = total
        self.work[unit.task.name] = work
        for replaced_unit in (unit, *work_result.merged_units):
            self.pending.pop(replaced_unit, None)
        self.pending.update(dict.fromkeys(work_result.remaining_units))
        self._staged_update = None

    @property
    def pending_bytes(self) -> int:
        """The size of the binary data in the pending states."""
        return sum(unit.state_bytes for unit in self.pending)

    def to_dict(self) -> dict[str, Any]:
        """Return the state as plain data, by task name."""
        tasks: dict[str, Any] = {
            name: {"sums": [*sums.items()], "work": self.work[name], "pending": []}
            for name, sums in self.sums.items()
        }
        for unit in self.pending:
            tasks[unit.task.name]["pending"].append(unit.state)
        return tasks

    def restore(self, stored_tasks: dict[str, Any]) -> None:
        """Load the output of `to_dict` into a new instance. Tasks that it lacks stay unstarted.

        Invalid data raises an exception that `storage.report_corruption` converts.
        """
        tasks = [unit.task for unit in self.pending]
        self.pending = {}
        for task in tasks:
            entry = stored_tasks.get(task.name, UNSTARTED_TASK)
            values = [value for key, total in entry["sums"] for value in (*key, total)]
            if not all(type(value) is int and value >= 0 for value in [*values, entry["work"]]):
                raise TypeError
            if not all(state is None or task.is_valid_state(state) for state in entry["pending"]):
                raise ValueError
            if isinstance(task, ShardedTask) and not task.are_states_consistent(entry["pending"]):
                raise ValueError
            self.sums[task.name].update({tuple(key): total for key, total in entry["sums"]})
            self.work += Counter({task.name: entry["work"]})
            self.pending.update(dict.fromkeys(WorkUnit(task, state) for state in entry["pending"]))
