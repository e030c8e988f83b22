"""Runs the tasks of any family on threads or a cluster. See docs/internals/execution.md.

    units.py          `Task`, `ShardedTask`, `WorkUnit` and `WorkResult`
    work_queue.py     `WorkQueue`: the pending units of a count, their order, and barriers
    scheduling.py     submits units to an executor, in order (listings) or not (counts)
    runner.py         `Runner`, the entry point: selects the calling thread, threads or an executor
    parts.py          `Part`: a static partition of a job among independent processes
    cluster.py        a Dask cluster as an executor
    cancellation.py   cooperative cancellation of running units
    kernel_pool.py    reuses kernel objects between units
    memory.py         memory budgets; cgroups.py reads the limits of control groups
    progress.py       the progress monitor; see also estimation.py and progress_bar.py

This package has no knowledge of lattices, shapes or groups.
"""

from polyzoo.execution.parts import Part
from polyzoo.execution.runner import Runner
from polyzoo.execution.units import Task, WorkResult, WorkUnit, create_initial_units

__all__ = ["Part", "Runner", "Task", "WorkResult", "WorkUnit", "create_initial_units"]
