"""Cooperative cancellation: a long unit ends early once its result is no longer needed."""

import threading


class _ThreadState(threading.local):
    cancel_event: threading.Event | None = None


_thread_state = _ThreadState()


class UnitCancelledError(Exception):
    """Aborts a unit of a job that has ended. It never reaches the caller of the job."""


def set_cancel_event(cancel_event: threading.Event) -> None:
    """Make `raise_if_cancelled` raise in the current thread once `cancel_event` is set."""
    _thread_state.cancel_event = cancel_event


def raise_if_cancelled() -> None:
    """Raise `UnitCancelledError` if the current thread's cancel event is set.

    A long unit calls this every few milliseconds. On the main thread, the call also lets Python
    run its signal handlers, and so raise `KeyboardInterrupt`.
    """
    if (cancel_event := _thread_state.cancel_event) and cancel_event.is_set():
        raise UnitCancelledError
