"""A Dask cluster as an executor whose workers all run this version of polyzoo."""

import hashlib
import logging
import pickle
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any, override

from polyzoo.errors import InputError, PolyzooError, format_value, import_optional

# In seconds. A batch job starts its scheduler, its workers and its driver together, and Python can
# be slow to start from a shared file system.
SCHEDULER_TIMEOUT = 30
FIRST_WORKER_TIMEOUT = 300
NEXT_WORKER_TIMEOUT = 3
SOURCE_SUFFIXES = {".py", ".pxd", ".h", ".toml"}
DASK_CONFIG = {
    # By default Dask retains its last 1,000 messages for debugging, including their units.
    "distributed.admin.low-level-log-length": 0,
    # The states of a transfer matrix would trigger this warning.
    "distributed.admin.large-graph-warning-threshold": "1 PB",
}


@contextmanager
def dask_cluster(address: str) -> Iterator[tuple[Executor, int]]:
    """Connect to a Dask scheduler, as a context manager. See docs/guide/clusters.md.

    Workers that have a different version of polyzoo are rejected, even if they join later.

    Args:
        address: The address of the scheduler, such as `"tcp://10.0.0.1:8786"`.

    Yields:
        An executor and the total number of worker threads. Pass them as `executor` and `jobs`.

    Raises:
        InputError: `address` is malformed.
        PolyzooError: The extra `dask` is not installed; the scheduler is unreachable, is lost or
            lacks polyzoo; no worker joins; a worker has a different version; or several workers
            die on the same unit.

    Examples:
        >>> with pz.dask_cluster("tcp://10.0.0.1:8786") as (executor, jobs):  # doctest: +SKIP
        ...     pz.Polyforms("cube", 10).count(executor=executor, jobs=jobs)
        178083
    """
    distributed, dask = import_optional("distributed", "dask"), import_optional("dask", "dask")
    with (
        dask.config.set(DASK_CONFIG),
        _suppress_dask_logs(),
        _connect_client(distributed, address) as client,
    ):
        try:
            _validate_scheduler(client, address)
            thread_count = _wait_for_workers(client, address)
            _validate_workers(client)
            yield _VersionCheckingExecutor(client), thread_count
        except distributed.KilledWorker:
            raise PolyzooError(
                "several workers died on the same work unit; they may be out of memory"
            ) from None
        except Exception as error:
            if client.status == "running" and not isinstance(error, CancelledError):
                raise
            raise PolyzooError(f"lost the Dask scheduler at {format_value(address)}") from None


@cache
def compute_source_digest() -> str:
    """Hash the installed sources, since two installs from Git can share a version number."""
    package_directory = Path(__file__).parent.parent
    digest = hashlib.sha256()
    for path in sorted(package_directory.rglob("[!.]*")):
        if path.suffix in SOURCE_SUFFIXES:
            digest.update(path.read_bytes())
    return digest.hexdigest()[:12]


def run_if_same_version(expected_digest: str, pickled_call: bytes) -> Any:
    """Run a call on a worker. Other versions invoke this, so keep its name and its signature.

    The call is unpickled only after the check, since a different version might misread it.
    """
    if compute_source_digest() != expected_digest:
        raise _make_version_error(import_optional("distributed", "dask").get_worker().address)
    return pickle.loads(pickled_call)()


class _VersionCheckingExecutor(Executor):
    """Sends the source digest with every call, since workers can join at any time."""

    def __init__(self, client: Any) -> None:
        self._executor: Executor = client.get_executor(pure=False)

    @override
    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        pickled_call = pickle.dumps(partial(fn, *args, **kwargs))
        return self._executor.submit(run_if_same_version, compute_source_digest(), pickled_call)


def _connect_client(distributed: Any, address: str) -> Any:
    try:
        return distributed.Client(address, timeout=SCHEDULER_TIMEOUT, set_as_default=False)
    except ValueError:
        raise InputError(
            f"the scheduler address must be like tcp://HOST:8786, got {format_value(address)}"
        ) from None
    except OSError:
        raise PolyzooError(f"no Dask scheduler responds at {format_value(address)}") from None


def _validate_scheduler(client: Any, address: str) -> None:
    """Check that the scheduler can import polyzoo: it unpickles each call that it forwards."""
    try:
        client.run_on_scheduler(compute_source_digest)
    except ImportError:
        raise PolyzooError(
            f"the Dask scheduler at {format_value(address)} does not have polyzoo;"
            " install it there too, and restart the scheduler"
        ) from None


def _wait_for_workers(client: Any, address: str) -> int:
    """Return the number of worker threads. If it is 0, wait until workers stop joining."""
    thread_count: int = sum(client.nthreads().values())
    if thread_count:
        return thread_count
    try:
        client.wait_for_workers(1, timeout=FIRST_WORKER_TIMEOUT)
    except TimeoutError:
        raise PolyzooError(
            f"the Dask scheduler at {format_value(address)} has no workers;"
            " start some with: dask worker"
        ) from None
    while (current_count := sum(client.nthreads().values())) > thread_count:
        thread_count = current_count
        time.sleep(NEXT_WORKER_TIMEOUT)
    return max(1, thread_count)


def _validate_workers(client: Any) -> None:
    """Check the workers' version before any work is done. Dask replaces unreachable workers."""
    for worker_address, reply in client.run(compute_source_digest, on_error="return").items():
        if reply != compute_source_digest() and not isinstance(reply, OSError):
            raise _make_version_error(worker_address)


def _make_version_error(worker_address: str) -> PolyzooError:
    return PolyzooError(
        f"the worker at {worker_address} does not have this version of polyzoo;"
        " install the same version everywhere, and restart the workers"
    )


@contextmanager
def _suppress_dask_logs() -> Iterator[None]:
    """Dask logs tracebacks for errors that polyzoo reports, and for calls cancelled as they end."""
    loggers = [logging.getLogger(name) for name in ("distributed.client", "tornado.application")]
    levels = [logger.level for logger in loggers]
    for logger in loggers:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)
