"""The command line: parsing and printing only."""

import gc

STARTUP_GC_THRESHOLD = 50_000  # more objects than a small job allocates


def _postpone_garbage_collection() -> None:
    """Delay the first collection, since imports allocate many objects and little garbage.

    Later collections run as usual, because their garbage may hold a kernel's memory.
    """
    default_thresholds = gc.get_threshold()

    def restore_thresholds(*_: object) -> None:
        gc.set_threshold(*default_thresholds)
        gc.callbacks.remove(restore_thresholds)

    gc.set_threshold(STARTUP_GC_THRESHOLD)
    gc.callbacks.append(restore_thresholds)


# Called at import time and not in `main`, since importing Click is a third of a small job.
_postpone_garbage_collection()
