"""Finds the tasks that an earlier release stored under different names."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

from polyzoo.execution.units import Task


class RenamedTask(ABC):
    """Base class of tasks whose `name` has changed since a release stored it."""

    @property
    @abstractmethod
    def former_name(self) -> str:
        """The name of the task in earlier checkpoints."""


def migrate_task_names(stored_tasks: dict[str, Any], tasks: Iterable[Task]) -> dict[str, Any]:
    """Return `stored_tasks`, with the entry of each renamed task also under its current name."""
    renamed_entries = {
        task.name: stored_tasks[task.former_name]
        for task in tasks
        if isinstance(task, RenamedTask) and task.former_name in stored_tasks
    }
    return renamed_entries | stored_tasks
