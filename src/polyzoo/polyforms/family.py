"""`Polyforms`, the lazy set of all shapes of a size."""

# `inspect.signature` would otherwise evaluate the names that only type checkers import.
from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, cast, override

from polyzoo.counting.engines import Engine
from polyzoo.counting.family import Family
from polyzoo.errors import LimitError
from polyzoo.execution import Runner
from polyzoo.execution.parts import PartLike
from polyzoo.execution.runner import PreviewRunner
from polyzoo.files import FilePath
from polyzoo.lattices import Lattice, LatticeLike
from polyzoo.polyforms.engines.catalog import ENGINES
from polyzoo.polyforms.listing import iter_batches, iter_filtered_shapes
from polyzoo.polyforms.request import PolyformCountRequest
from polyzoo.polyforms.shape_filter import ShapeFilter, get_size_limit
from polyzoo.shapes import Shape
from polyzoo.shapes.properties import Where, compute_property, parse_size_range

if TYPE_CHECKING:
    from concurrent.futures import Executor

    import numpy as np
    from numpy.typing import NDArray

    from polyzoo.counting.sampling import SampleRequest
    from polyzoo.execution.units import WorkUnit
    from polyzoo.polyforms.sampling.sample import Sample

# Notebooks do not preview larger shapes, for which even setting up the enumeration is slow.
PREVIEW_SIZE_LIMIT = 100


class _NonEmptyTrackingRunner(Runner):
    """A runner that records whether any work unit produced output."""

    has_output = False

    @override
    def run_ordered(self, units: Iterable[WorkUnit]) -> Iterator[Any]:
        for block in super().run_ordered(units):
            self.has_output = self.has_output or bool(block)
            yield block


class Polyforms(Family[Shape]):
    """The family of shapes with a given number of cells on a lattice.

    Nothing is computed until a method needs it. Iteration and `members` yield one `Shape` from each
    class, in its canonical orientation. `shape in family` accepts any orientation that `kind`
    allows, and enumerates nothing.

    Args:
        lattice: A lattice name, the path of a `.toml` file, or a `Lattice`. See
            docs/guide/lattices.md.
        size: The number of cells, or several sizes as a `range` or a string such as `"3..6"`.
            Optional if `box` or an upper bound on the perimeter limits the size.
        kind: `"free"` (rotations and mirror images are equivalent), `"one-sided"` (only rotations)
            or `"fixed"` (only translations).
        box: Side lengths, such as `(3, 4)` or `"3x4"`. Selects the shapes that fit in some
            orientation that `kind` allows.
        where: Maps property names to the required values: a value, a range, a list of those, or a
            string such as `"1.."`. See docs/guide/properties.md.

    Raises:
        InputError: An argument is invalid.
        LimitError: `size`, or the size that `box` or the perimeter implies, exceeds a limit.

    Examples:
        >>> pz.Polyforms("square", 8, box=(3, 3)).count()
        3
        >>> pz.Polyforms("hex", 6, where={"holes": 0}).count()
        81
        >>> [shape.key for shape in pz.Polyforms("square", 3)]
        ['square_7', 'square_b']
    """

    def __init__(
        self,
        lattice: LatticeLike,
        size: int | range | str | None = None,
        kind: str = "free",
        *,
        box: Sequence[int] | str | None = None,
        where: Where | None = None,
    ) -> None:
        if isinstance(size, str):
            size = parse_size_range(size)
        self._shape_filter = shape_filter = ShapeFilter.from_arguments(
            lattice, size, kind, box, where
        )
        if shape_filter.max_size > (limit := get_size_limit(shape_filter.lattice)):
            raise LimitError(
                f"size must be at most {limit:,}, but the box or perimeter allows "
                f"{shape_filter.max_size:,}; give the size N"
            )
        self._size = (
            shape_filter.sizes if size is None or isinstance(size, range) else shape_filter.max_size
        )

    @property
    def lattice(self) -> Lattice:
        """The `Lattice` of the shapes."""
        return self._shape_filter.lattice

    @property
    def size(self) -> Any:
        """The integer or `range` passed as `size`, or the `range` that the bounds imply."""
        return self._size

    @property
    def kind(self) -> str:
        """`"free"`, `"one-sided"` or `"fixed"`."""
        return self._shape_filter.kind

    def batches(
        self,
        *,
        jobs: int | None = None,
        executor: Executor | None = None,
        progress: bool = False,
        part: PartLike | None = None,
    ) -> Iterator[NDArray[np.int32]]:
        """Enumerate the shapes as NumPy arrays, which is much faster than iteration.

        Args:
            jobs: The number of threads; by default one for each core.
            executor: A `concurrent.futures.Executor` to run on.
            progress: Whether to show a progress bar.
            part: `(I, M)` enumerates only the I-th of M parts.

        Returns:
            An iterator of `int32` arrays with the axes (shape, cell, coordinate). The cells are
            those of `Shape.cells`, but unsorted.

        Examples:
            >>> next(pz.Polyforms("cube", 4).batches()).shape[1:]
            (4, 3)
        """
        return iter_batches(self._shape_filter, Runner(jobs, executor, progress, part))

    def write(
        self,
        path: FilePath,
        format: str | None = None,
        *,
        cell: str | None = None,
        clearance: str | None = None,
        thickness: str | None = None,
        jobs: int | None = None,
        executor: Executor | None = None,
        progress: bool = False,
        part: PartLike | None = None,
    ) -> bool:
        """Write the shapes to a file as `write_shapes` does, but much faster.

        Args:
            path: The output file, or `"-"` for standard output.
            format: A format of docs/reference/formats.md; by default the extension decides.
            cell: For `stl`, the length of a cell's shortest edge, such as `"20mm"`.
            clearance: For `stl`, the gap between adjacent pieces.
            thickness: For `stl`, the thickness of flat pieces.
            jobs: The number of threads; by default one for each core.
            executor: A `concurrent.futures.Executor` to run on.
            progress: Whether to show a progress bar.
            part: `(I, M)` writes only the I-th of M parts.

        Returns:
            Whether at least one shape was written.

        Raises:
            InputError: `path`, `format` or a length is invalid for this family.
            OSError: The file cannot be written.

        Examples:
            >>> pz.Polyforms("square", 3).write("trominoes.keys")
            True
            >>> [shape.key for shape in pz.read_shapes("trominoes.keys")]
            ['square_7', 'square_b']
        """
        from polyzoo.polyforms.writing import write_family

        lengths = {"cell": cell, "clearance": clearance, "thickness": thickness}
        runner = _NonEmptyTrackingRunner(jobs, executor, progress, part)
        write_family(self._shape_filter, path, format, runner, lengths)
        return runner.has_output

    @override
    def sample(
        self,
        k: int,
        seed: int | None = None,
        repeats: bool = False,
        *,
        jobs: int | None = None,
        executor: Executor | None = None,
        progress: bool = False,
    ) -> Sample:
        """Sample the classes uniformly at random. See docs/guide/sampling.md.

        Args:
            k: The sample size. Without `repeats`, a family with fewer classes is returned whole,
                with a warning.
            seed: The random seed. Equal seeds give equal samples, regardless of `jobs`.
            repeats: Whether to sample with replacement.
            jobs: The number of threads; by default one for each core.
            executor: A `concurrent.futures.Executor` to run on.
            progress: Whether to show a progress bar.

        Returns:
            A list of canonical shapes. Its attribute `method` is `"listing"` or `"sweep"` (the
            transfer matrix), which are exact, or `"chain"` for a Markov chain.

        Raises:
            InputError: `k` or `seed` is not an integer >= 0.
            LimitError: `k` exceeds a limit, or no method can sample this family uniformly.
            MemoryLimitError: The transfer matrix needs more than the default memory limit.

        Examples:
            >>> sample = pz.Polyforms("hex", 100).sample(3, seed=1)
            >>> [len(shape) for shape in sample], sample.method
            ([100, 100, 100], 'chain')
        """
        shapes = super().sample(k, seed, repeats, jobs=jobs, executor=executor, progress=progress)
        return cast("Sample", shapes)

    @override
    def __contains__(self, shape: object) -> bool:
        """Return whether `shape` is a member, in any orientation that the kind allows."""
        shape_filter = self._shape_filter
        if not isinstance(shape, Shape) or shape.lattice != self.lattice:
            return False
        if len(shape) not in shape_filter.sizes:
            return False
        # Equal lattices can differ in embedding, and the family's determines the symmetry names.
        shape = Shape.from_cells(self.lattice, shape.cells)
        if shape_filter.box:
            sides = zip(shape.canonical(self.kind).box, shape_filter.box, strict=True)
            if any(side > max_side for side, max_side in sides):
                return False
        return all(
            condition.allows(compute_property(shape, condition.name, self.kind))
            for condition in shape_filter.where
        )

    @override
    def _build_request(self) -> PolyformCountRequest:
        return PolyformCountRequest((self._shape_filter,))

    @override
    def _get_engines(self) -> Sequence[Engine[PolyformCountRequest]]:
        return ENGINES

    @override
    def _iter_members(self, runner: Runner) -> Iterator[Shape]:
        return iter_filtered_shapes(self._shape_filter, runner)

    @override
    def _draw_sample(self, request: SampleRequest, runner: Runner) -> Sample:
        from polyzoo.polyforms.sampling.methods import sample_shapes

        return sample_shapes(self._shape_filter, self.__contains__, request, runner)

    def _repr_svg_(self) -> str | None:
        from polyzoo.drawing import notebook
        from polyzoo.drawing.shapes import draw_shapes

        if self._shape_filter.max_size > PREVIEW_SIZE_LIMIT:
            return None
        runner = PreviewRunner()
        return notebook.draw_family_preview(
            self._iter_members(runner), self._shape_filter.max_size, runner, draw_shapes
        )

    @override
    def __repr__(self) -> str:
        from polyzoo.messages import pluralize

        shape_filter = self._shape_filter
        range_prefix = f"{shape_filter.min_size} to " if len(shape_filter.sizes) > 1 else ""
        cells = f"{range_prefix}{pluralize(shape_filter.max_size, 'cell')} of {self.lattice}"
        return f"<Polyforms: {self.kind}, {cells}>"
