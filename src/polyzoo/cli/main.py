"""The entry point: dispatches to a subcommand, and maps errors to a message and an exit status."""

import gc
import io
import os
import re
import signal
import sys
import warnings
from contextlib import suppress
from importlib import import_module
from typing import Any, override

import click

import polyzoo as pz
from polyzoo import InputError, PolyzooError, PolyzooWarning
from polyzoo.cli.lazy_group import LazyGroup
from polyzoo.cli.messages import escape_text

SECTIONS = {
    "Polyforms": {
        "count": "polyforms.count:count_shapes",
        "list": "polyforms.listing:list_shapes",
        "sample": "polyforms.sample:sample_shapes",
        "draw": "polyforms.draw:draw_shapes",
        "classify": "polyforms.classify:classify_shapes",
        "info": "polyforms.info:show_shape_info",
        "convert": "polyforms.convert:convert_shapes",
        "grow": "polyforms.grow:grow_shapes",
        "lattices": "polyforms.lattices:show_lattices",
    },
    "Other families, each with its own count, list, sample and draw": {
        "colorings": "colorings.commands:dispatch_colorings",
        "packings": "packings.commands:dispatch_packings",
    },
    "More": {"merge": "merge:merge_checkpoints", "judge": "judge:solve_judge_problem"},
}

SIGNAL_STATUS_BASE = 128  # as in a shell, the exit status is this plus the signal number
TERMINATION_SIGNALS = (signal.SIGTERM, signal.SIGHUP)
RERAISE_DELAY_SECONDS = 0.05  # until a lost interrupt is raised again

EPILOG = """`polyzoo COMMAND --help` shows each command's options and examples. For ranges, exit
statuses and other conventions, see docs/guide/command-line.md.

\b
To enable shell completion (or use zsh_source or fish_source):
eval "$(_POLYZOO_COMPLETE=bash_source polyzoo)"
"""


class TerminationInterrupt(KeyboardInterrupt):
    """Raised on SIGTERM or SIGHUP, so that they are handled like Ctrl-C."""

    def __init__(self, signal_number: int) -> None:
        self.signal_number = signal_number


class RootGroup(LazyGroup):
    """The top-level group. It guards input files, and ignores a closed output pipe."""

    @override
    def invoke(self, ctx: click.Context) -> None:
        try:
            with pz.guard_inputs():
                super().invoke(ctx)
            sys.stdout.flush()
        except BrokenPipeError:
            # The reader closed the pipe. Python flushes stdout again at exit, which must not fail.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@click.group(
    cls=RootGroup,
    sections=SECTIONS,
    epilog=EPILOG,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="polyzoo", message="polyzoo %(version)s")
def polyzoo() -> None:
    """Count, list, sample and draw polyforms, colorings and packings, up to symmetry.

    Objects that a symmetry maps to each other form one class.

    \b
    polyzoo count square 12
    polyzoo list cube 5 | polyzoo draw -o pentacubes.svg
    polyzoo colorings count cube:faces --colors 6
    polyzoo colorings sites gehlenite.cif --supercell 2x2x2
    polyzoo packings count 6x10 pentominoes
    """


def _format_click_error(error: click.ClickException) -> str:
    """Return Click's message on one line, with the command's first example or a help hint."""
    if isinstance(error, click.NoSuchOption) and error.ctx is not None:
        from polyzoo.cli.hints import find_similar_options, get_option_hint

        path, name = error.ctx.command_path, error.option_name
        if option_hint := get_option_hint(path, name):
            return f"{path} has no {name}. {option_hint}"
        similar = find_similar_options(name, error.possibilities or ())
        error = click.NoSuchOption(name, possibilities=similar, ctx=error.ctx)
    message = " ".join(error.format_message().split())
    if not isinstance(error, click.UsageError) or error.ctx is None:
        return message
    path = error.ctx.command_path
    param = error.param if isinstance(error, click.BadParameter) else None
    example = re.search(rf"(?m)^ *({re.escape(path)} .*)", error.ctx.command.help or "")
    is_argument_error = isinstance(param, click.Argument) or type(error) is click.UsageError
    hint = f"For example: {example[1]}" if example and is_argument_error else f"See {path} --help"
    return f"{message}{'' if message.endswith(('.', '?', '?)')) else '.'} {hint}"


class _BestEffortFileIO(io.FileIO):
    """Discards failed writes, so that a full disk or a lost terminal cannot abort a run."""

    @override
    def write(self, data: Any) -> int:
        with suppress(OSError):
            return super().write(data)
        return len(data)


def _show_warning(message: Warning | str, *_: object) -> None:
    context = click.get_current_context(silent=True)
    if not (context and context.params.get("quiet")):
        click.echo(f"polyzoo: warning: {message}", err=True)


def _is_out_of_memory(error: Exception) -> bool:
    """Return whether `error` is a failure to allocate, to load a library or to start a thread."""
    fragments = ("failed to map segment", "can't start new thread")
    return isinstance(error, MemoryError) or any(fragment in str(error) for fragment in fragments)


def _raise_termination_interrupt(signal_number: int, _: object) -> None:
    # A scheduler may send a second signal, which must not interrupt the final checkpoint.
    for other_signal in TERMINATION_SIGNALS:
        signal.signal(other_signal, signal.SIG_IGN)
    raise TerminationInterrupt(signal_number)


def _reraise_lost_interrupt(unraisable: sys.UnraisableHookArgs) -> None:
    """Re-raise an interrupt that Python dropped in a finalizer. Dask runs one for every unit."""
    interrupt = unraisable.exc_value
    if not isinstance(interrupt, KeyboardInterrupt):
        sys.__unraisablehook__(unraisable)
        return

    def raise_interrupt(*_: object) -> None:
        raise interrupt

    signal.signal(signal.SIGALRM, raise_interrupt)
    signal.setitimer(signal.ITIMER_REAL, RERAISE_DELAY_SECONDS)


def _prepare_streams() -> None:
    # A batch system may close a standard stream. Opening them in order restores each descriptor,
    # which the next opened file would otherwise take.
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:
            descriptor = os.open(os.devnull, os.O_RDWR)
            setattr(sys, name, os.fdopen(descriptor, "r+", encoding="utf-8", closefd=False))
    # With PYTHONUNBUFFERED, a long write is truncated if the process is suspended during it.
    if isinstance(raw := getattr(sys.stdout, "buffer", None), io.FileIO):
        buffered = io.BufferedWriter(io.FileIO(raw.fileno(), "w", closefd=False))
        sys.stdout = io.TextIOWrapper(
            buffered, sys.stdout.encoding, sys.stdout.errors, line_buffering=True
        )
    raw_stderr = _BestEffortFileIO(sys.stderr.fileno(), "w", closefd=False)
    sys.stderr = io.TextIOWrapper(
        io.BufferedWriter(raw_stderr), sys.stderr.encoding, "backslashreplace", line_buffering=True
    )


def _prepare_signals() -> None:
    for signal_number in TERMINATION_SIGNALS:
        if signal.getsignal(signal_number) == signal.SIG_DFL:  # and not ignored, as under nohup
            signal.signal(signal_number, _raise_termination_interrupt)
    sys.unraisablehook = _reraise_lost_interrupt


def run_command_line() -> tuple[int, str]:
    """Run the command line, and return the exit status and the error message, if any."""
    try:
        polyzoo.main(prog_name="polyzoo", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return 2, ""
    except click.ClickException as error:
        return error.exit_code, _format_click_error(error)
    except (click.Abort, KeyboardInterrupt) as error:
        interrupt = error.__cause__ if isinstance(error, click.Abort) else error
        if isinstance(interrupt, TerminationInterrupt):
            return SIGNAL_STATUS_BASE + interrupt.signal_number, ""
        return SIGNAL_STATUS_BASE + signal.SIGINT, ""
    except PolyzooError as error:
        return 2 if isinstance(error, InputError) else 1, str(error)
    except OSError as error:
        return 1, f"{error.filename or 'output'}: {error.strerror}"
    except (MemoryError, ImportError, RuntimeError) as error:
        if not _is_out_of_memory(error):
            raise
        return 1, pz.describe_memory_error()
    return 0, ""


def main() -> None:
    """Set up streams, signals and warnings, run the command line, and exit."""
    sys.set_int_max_str_digits(0)  # print counts of any length
    _prepare_streams()
    gc.freeze()  # exclude the imported modules from garbage collection
    if "_POLYZOO_COMPLETE" in os.environ:
        import_module("polyzoo.cli.shell_completion").register_shells()
    _prepare_signals()
    warnings.simplefilter("always", PolyzooWarning)
    warnings.showwarning = _show_warning  # type: ignore[assignment]
    status, message = run_command_line()
    if message:
        click.echo(f"polyzoo: error: {escape_text(message)}", err=True)
    if status:
        # A normal exit would wait for running work units, and retry a failed write.
        with suppress(OSError):
            # After a signal, do not block on a pager that is not reading.
            if status < SIGNAL_STATUS_BASE:
                sys.stdout.flush()
        os._exit(status)
    gc.freeze()  # skip the full collection at interpreter exit
