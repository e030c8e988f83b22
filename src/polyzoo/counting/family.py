"""The base class of all families: lazily evaluated sets of objects up to symmetry."""

# `inspect.signature` would otherwise evaluate the names that only type checkers import.
from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, overload, override

from polyzoo.execution.parts import PartLike
from polyzoo.execution.runner import Runner
from polyzoo.files import FilePath
from polyzoo.files.inputs import protect_inputs, store_inputs

if TYPE_CHECKING:
    from concurrent.futures import Executor
    from fractions import Fraction

    from polyzoo.counting import sampling
    from polyzoo.counting.engines import CountRequest, Engine


class Family[Member](ABC):
    """A set of objects, in which those that a symmetry maps to each other form one class.

    Nothing is computed until it is requested. A subclass supplies its count request, its engines
    and its enumeration.
    """

    @override
    def __init_subclass__(cls, **kwargs: Any) -> None:
        """Make `write` refuse to replace a file from which the family was constructed."""
        super().__init_subclass__(**kwargs)
        for name, decorator in (("__init__", store_inputs), ("write", protect_inputs)):
            if name in vars(cls):
                setattr(cls, name, decorator(vars(cls)[name]))

    @abstractmethod
    def _build_request(self) -> CountRequest:
        """Return the request for `count`. Its table has one kind."""

    @abstractmethod
    def _get_engines(self) -> Sequence[Engine[Any]]:
        """Return the engines. Every request must be supported by at least one."""

    @abstractmethod
    def _iter_members(self, runner: Runner) -> Iterator[Member]:
        """Return an iterator of the representatives in `runner.part`."""

    @abstractmethod
    def __contains__(self, item: object) -> bool:
        """Return whether `item` is any member of one of the classes, without enumerating them."""

    @overload
    def count(self, *, part: None = None, **options: Any) -> int: ...

    @overload
    def count(self, *, part: PartLike, **options: Any) -> int | Fraction: ...

    def count(  # type: ignore[misc]
        self,
        *,
        engine: str | None = None,
        memory: int | str | None = None,
        verify: bool = False,
        checkpoint: FilePath | None = None,
        exchange: FilePath | None = None,
        jobs: int | None = None,
        executor: Executor | None = None,
        progress: bool = False,
        part: PartLike | None = None,
    ) -> Any:
        """Count the classes. docs/guide/long-runs.md describes the options.

        Args:
            engine: The name of the engine to use; by default the fastest.
            memory: The memory limit of a transfer matrix: bytes, or a string such as `"8G"`.
            verify: Whether to recount by an independent method, and compare the results.
            checkpoint: A file in which the work is saved, and from which the same call resumes.
            exchange: A directory through which concurrent parts share a transfer matrix of
                polyforms.
            jobs: The number of threads; by default one for each core.
            executor: A `concurrent.futures.Executor` to run on, such as that of `dask_cluster`.
            progress: Whether to show a progress bar in a terminal or a notebook.
            part: `(I, M)` computes only the I-th of M parts, from 1.

        Returns:
            The number of classes. The counts of all parts add up to it, but that of a single
            `part` may be a `Fraction`.

        Raises:
            InputError: An option is invalid, `engine` does not support this count, or
                `checkpoint` is corrupt, locked or from a different count.
            MemoryLimitError: The count needs more than `memory`.
            PolyzooError: With `verify`, the two results differ.

        Examples:
            >>> pz.Polyforms("square", 5).count()
            12
            >>> pz.Colorings("cube:faces", colors=2).count(verify=True)
            10
        """
        from polyzoo.counting.driver import CountDriver

        request, runner = self._build_request(), Runner(jobs, executor, progress, part)
        engines = self._get_engines()
        driver = CountDriver(request, engines, runner, engine, memory, verify, checkpoint, exchange)
        counts = driver.compute_counts(request.table_schema.kinds[0])
        return sum(counts.values()) if isinstance(counts, dict) else counts

    def members(
        self,
        *,
        jobs: int | None = None,
        executor: Executor | None = None,
        progress: bool = False,
        part: PartLike | None = None,
    ) -> Iterator[Member]:
        """Enumerate one representative of each class. Iterating over the family does the same.

        Args:
            jobs: The number of threads; by default one for each core.
            executor: A `concurrent.futures.Executor` to run on.
            progress: Whether to show a progress bar in a terminal or a notebook.
            part: `(I, M)` enumerates only the I-th of M parts, from 1.

        Returns:
            An iterator. Its order is the same on every run, for any `jobs` and `executor`.

        Examples:
            >>> list(pz.Colorings("necklace:2", colors=2).members())
            [(1, 1), (1, 2), (2, 2)]
        """
        return self._iter_members(Runner(jobs, executor, progress, part))

    def sample(
        self,
        k: int,
        seed: int | None = None,
        repeats: bool = False,
        *,
        jobs: int | None = None,
        executor: Executor | None = None,
        progress: bool = False,
    ) -> list[Member]:
        """Draw classes uniformly at random. See docs/guide/sampling.md.

        Args:
            k: The sample size.
            seed: A non-negative integer that determines the result, for any `jobs`.
            repeats: Whether to sample with replacement.
            jobs: The number of threads; by default one for each core.
            executor: A `concurrent.futures.Executor` to run on.
            progress: Whether to show a progress bar in a terminal or a notebook.

        Returns:
            The representatives of `k` classes. Without `repeats`, a family that has fewer than
            `k` classes returns all of them, with a warning.

        Raises:
            InputError: `k` or `seed` is not a non-negative integer, or `k` exceeds its limit.

        Examples:
            >>> len(pz.Packings("4x4", "##", copies=8).sample(3, seed=1))
            3
        """
        from polyzoo.counting import sampling

        request = sampling.SampleRequest.from_arguments(k, seed, repeats)
        runner = Runner(jobs, executor, progress)
        return request.warn_if_incomplete(self._draw_sample(request, runner))

    def _draw_sample(self, request: sampling.SampleRequest, runner: Runner) -> list[Member]:
        """Sample from a full enumeration. A subclass overrides this if it has a faster method."""
        from polyzoo.counting import sampling

        return sampling.sample_by_reservoir(self._iter_members(runner), request)

    def __iter__(self) -> Iterator[Member]:
        """Return `members()`."""
        return self.members()
