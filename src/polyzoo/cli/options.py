"""The options that all families share."""

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import wraps
from typing import Any

import click

import polyzoo as pz

type Command = Callable[..., None]
type RunOptions = dict[str, Any]  # keyword arguments of the API, such as `jobs`

KINDS = pz.list_names("kind")
SEED_BYTES = 4  # of a generated seed, which must be short enough to type

# No validation: the type only enables shell completion of file names.
PATH = click.Path(readable=False)

jobs = click.option(
    "--jobs",
    "-j",
    type=int,
    metavar="J",
    help="Number of threads. It never changes the output.  [default: one for each core]",
)
quiet = click.option("--quiet", "-q", is_flag=True, help="Print only results and errors.")
_OUTPUT_HELP = "Write to FILE, which is replaced only on success; - is standard output."
picture_output = click.option("--output", "-o", metavar="FILE", type=PATH, help=_OUTPUT_HELP)
output = click.option(
    "--output",
    "-o",
    metavar="FILE",
    type=PATH,
    help=f"{_OUTPUT_HELP} A name that ends in .gz is gzipped. For a format with one file "
    "for each object, name a directory.",
)
count_only = click.option(
    "--count", "count_only", is_flag=True, help="Print only the number of classes."
)
labels = click.option("--labels", is_flag=True, help="Print each input's class number, from 1.")
memory = click.option(
    "--memory",
    metavar="SIZE",
    help="Memory limit for the transfer matrix (--engine sweep), such as 8G.  [default: 60% of "
    "the machine's memory, or of a cgroup's limit]",
)


def add_run_options(command: Command) -> Command:
    """Add --jobs, --part, --scheduler and --quiet, and pass the first three as `run_options`."""

    @jobs
    @click.option(
        "--part", metavar="I/M", help="Run only the I-th of M parts, numbered from 1, as in 2/8."
    )
    @click.option("--scheduler", metavar="ADDRESS", help="Run on the workers of a Dask scheduler.")
    @quiet
    @wraps(command)
    def call_with_run_options(
        *args: Any, jobs: int | None, part: str | None, scheduler: str | None, **kwargs: Any
    ) -> None:
        run_options: RunOptions = {"jobs": jobs, "progress": not kwargs["quiet"], "part": part}
        with ExitStack() as stack:
            if scheduler is not None:
                run_options["executor"], thread_count = stack.enter_context(
                    pz.dask_cluster(scheduler)
                )
                run_options["jobs"] = thread_count if jobs is None else jobs
            command(*args, run_options=run_options, **kwargs)

    return call_with_run_options


def add_count_options(engines: Sequence[str]) -> Callable[[Command], Command]:
    """Extend `add_run_options` with --engine, --verify and --checkpoint."""

    def decorate_command(command: Command) -> Command:
        @click.option(
            "--engine",
            type=click.Choice(engines, case_sensitive=False),
            help="Counting algorithm.  [default: the fastest by estimate]",
        )
        @click.option(
            "--verify",
            is_flag=True,
            help="Count again in an independent run, and fail if the counts differ.",
        )
        @click.option(
            "--checkpoint",
            metavar="FILE",
            type=PATH,
            help="Save progress to FILE periodically. The same command resumes from it.",
        )
        @add_run_options
        @wraps(command)
        def call_with_count_options(*args: Any, run_options: RunOptions, **kwargs: Any) -> None:
            for name in ("engine", "verify", "checkpoint"):
                run_options[name] = kwargs.pop(name)
            command(*args, run_options=run_options, **kwargs)

        return call_with_count_options

    return decorate_command


def add_sample_options(command: Command) -> Command:
    """Add the options of `Family.sample`, and pass them as `sample_options`."""

    @click.option(
        "--number",
        "-n",
        type=int,
        required=True,
        metavar="K",
        help="Sample size. If there are fewer classes, all are printed, with a warning.",
    )
    @click.option(
        "--seed",
        type=int,
        metavar="S",
        help="Random seed; equal seeds give equal samples.  [default: random, and printed on"
        " standard error]",
    )
    @click.option("--repeats", is_flag=True, help="Sample with replacement.")
    @jobs
    @quiet
    @wraps(command)
    def call_with_sample_options(
        *args: Any, number: int, seed: int | None, repeats: bool, jobs: int | None, **kwargs: Any
    ) -> None:
        effective_seed = int.from_bytes(os.urandom(SEED_BYTES)) if seed is None else seed
        sample_options: RunOptions = {"k": number, "seed": effective_seed, "repeats": repeats}
        sample_options |= {"jobs": jobs, "progress": not kwargs["quiet"]}
        command(*args, sample_options=sample_options, **kwargs)
        if seed is None:
            print_note(f"--seed {effective_seed} reproduces this sample", kwargs["quiet"])

    return call_with_sample_options


def disable_progress_on_terminal(run_options: RunOptions, output: str | None) -> None:
    """Disable the progress bar if the listing goes to the terminal, where they would overlap."""
    if output in (None, "-") and sys.stdout.isatty():
        run_options["progress"] = False


def warn_if_interactive(path: str, description: str) -> None:
    """Print a note if `path` is a terminal's standard input, where a read would appear to hang."""
    if path == "-" and sys.stdin.isatty():
        quiet = click.get_current_context().params.get("quiet", False)
        print_note(
            f"reading {description} from standard input; end with Ctrl-D, or see --help", quiet
        )


def print_note(message: str, quiet: bool) -> None:
    """Print `message` on standard error, so that it does not mix with piped results."""
    if not quiet:
        click.echo(message, err=True)
