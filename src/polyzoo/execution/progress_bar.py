"""Progress bars for terminals and for Jupyter notebooks."""

import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any, Protocol, override


class ProgressBar(Protocol):
    def show(self, fraction: float | None, status: str) -> None:
        """Draw the bar. `fraction` is the completed fraction of the job, or None if unknown."""

    def print_above(self, line: str) -> None:
        """Print a line that remains after the bar is closed."""

    def close(self) -> None:
        """Remove the bar."""


def select_bar_class() -> Callable[[str], ProgressBar] | None:
    """Return the bar class for standard error, or None if it is not a terminal or a notebook."""
    if sys.stderr is None:
        return None
    if type(sys.stderr).__module__.startswith("ipykernel"):
        return NotebookBar
    return TerminalBar if sys.stderr.isatty() else None


class TerminalBar(ProgressBar):
    def __init__(self, title: str) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

        columns = (BarColumn(), TaskProgressColumn(), TimeElapsedColumn(), "{task.fields[status]}")
        self._progress = Progress(
            title,
            *columns,
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._task_id = self._progress.add_task(title, status="")

    @override
    def show(self, fraction: float | None, status: str) -> None:
        self._progress.tasks[0].total = None if fraction is None else 1  # `update` cannot unset it
        self._progress.update(self._task_id, completed=fraction or 0, status=status)
        self._progress.start()
        self._progress.refresh()

    @override
    def print_above(self, line: str) -> None:
        self._progress.console.out(line, highlight=False)

    @override
    def close(self) -> None:
        self._progress.stop()


class NotebookBar(ProgressBar):
    """An output that is updated in place. Rich's bar would require ipywidgets."""

    def __init__(self, title: str) -> None:
        self._title = title
        self._display_handle: Any = None

    @override
    def show(self, fraction: float | None, status: str) -> None:
        attribute = "" if fraction is None else f' value="{fraction:.3f}"'
        label = "" if fraction is None else f"{fraction:.0%} {status}"
        mime_bundle = {
            "text/html": f"{self._title} <progress{attribute}></progress> {label}",
            "text/plain": f"{self._title} {label}",
        }
        if self._display_handle is None:
            display = import_module("IPython.display").display
            self._display_handle = display(mime_bundle, raw=True, display_id=True)
        else:
            self._display_handle.update(mime_bundle, raw=True)

    @override
    def print_above(self, line: str) -> None:
        print(line, file=sys.stderr, flush=True)

    @override
    def close(self) -> None:
        self._display_handle.update({"text/plain": ""}, raw=True)
