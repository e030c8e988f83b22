"""The entry point of orderly generation: selects the task that enumerates a spec."""

from collections.abc import Callable

from polyzoo.colorings.engines.orderly.enumeration import (
    ColoringBatch,
    ColoringEnumerationTask,
    create_unconstrained_task,
)
from polyzoo.colorings.spec import ColoringSpec
from polyzoo.execution import Part


def create_enumeration_task[Result](
    spec: ColoringSpec, process_batch: Callable[[ColoringBatch], Result], part: Part
) -> ColoringEnumerationTask[Result]:
    """Return the task that enumerates `part` of `spec` and passes batches to `process_batch`."""
    if spec.is_unconstrained:
        content = spec.sets[0].content
        return create_unconstrained_task(spec.group, spec.color_count, content, process_batch, part)

    # Imported here so that an unconstrained enumeration starts faster.
    from polyzoo.colorings.engines.orderly.constrained_enumeration import create_constrained_task

    return create_constrained_task(spec, process_batch, part)
