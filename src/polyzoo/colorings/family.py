"""`Colorings`, the public family of colorings of a group's sites."""

# `inspect.signature` would otherwise evaluate the names that only type checkers import.
from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from copy import copy
from functools import partial, wraps
from operator import attrgetter
from typing import TYPE_CHECKING, Any, override

from polyzoo import files
from polyzoo.classes import Classes
from polyzoo.colorings.engines.orderly.enumeration import ColoringBatch
from polyzoo.colorings.engines.orderly.tasks import create_enumeration_task
from polyzoo.colorings.labeled_spec import add_constraints, build_labeled_spec
from polyzoo.colorings.palettes import Palette, get_set_names, warn_if_mixed_elements
from polyzoo.colorings.spec import ColoringSpec
from polyzoo.counting.family import Family
from polyzoo.errors import InputError, escape_control_characters, format_value
from polyzoo.execution import Runner, create_initial_units
from polyzoo.execution.estimation import RowCountEstimator, WorkEstimator
from polyzoo.execution.parts import PartLike
from polyzoo.execution.runner import PreviewRunner
from polyzoo.files import FilePath
from polyzoo.groups import Color
from polyzoo.sites.group import CrystalGroup, Group

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from numpy.typing import NDArray

    from polyzoo.colorings.crystals.structures import StructureListing
    from polyzoo.colorings.engines.catalog import ColoringCountRequest
    from polyzoo.colorings.membership import MembershipChecker
    from polyzoo.counting.engines import Engine
    from polyzoo.counting.tables import CountTable
    from polyzoo.formats.colorings.writing import RowFormat
    from polyzoo.sites.structures import Structure


# The keyword arguments of `Group.load`.
GROUP_OPTIONS = (
    *("symmetry", "element", "tolerance", "supercell", "block"),
    *("pbc", "merge_distance", "charges"),
)


def _reject_group_options[**Arguments](
    function: Callable[Arguments, None],
) -> Callable[Arguments, None]:
    """Make `function` reject `GROUP_OPTIONS` with a hint.

    The command line accepts them next to the colors, so passing them here is a likely mistake.
    """

    @wraps(function)
    def call_with_check(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> None:
        misplaced = [
            f"{name}={format_value(keywords[name])}" for name in GROUP_OPTIONS if name in keywords
        ]
        if misplaced:
            raise InputError(
                "these options belong to the group; give"
                f" Group.load(..., {', '.join(misplaced)}) as the first argument"
            )
        function(*arguments, **keywords)

    return call_with_check


class Colorings(Family[tuple[Color, ...]]):
    """The colorings of a group's sites, up to its symmetries.

    Nothing is computed until it is requested. Iteration yields the representative of each
    equivalence class, as a tuple with a color for each of `sites`. `coloring in family` tests
    whether a sequence of colors belongs to any of the classes. See docs/guide/colorings.md.

    Pass either `colors` or `content`. A crystal with partially occupied positions needs neither. To
    give each set of sites its own, pass dictionaries keyed by the names of the sets, as in
    `content={"Mo": {"Mo": 5, "W": 2}, "S": {"Se": 2, "S": "rest"}}`.

    Args:
        group: A `Group`, or a source that `Group.load` accepts. For `symmetry`, `supercell` and the
            other options of a group, call `Group.load` first.
        colors: The maximum number of colors, which are numbered from 1, or a list of their names.
        content: The number of sites of each color: a list for the colors 1, 2, ..., or a dictionary
            such as `{"Cl": 2, "H": "rest"}`. One count may be `"rest"`.
        interchangeable: Whether colorings that differ by a permutation of colors are equivalent.
        avoid: The pairs of colors that adjacent sites must not have, such as `[("Al", "Al")]`, or
            `"same"` for all pairs of equal colors.
        reach: The maximum distance between adjacent sites, for `avoid`.
        where: A condition on the `order` of a coloring, which is the number of symmetries that fix
            it, such as `{"order": "2.."}`.

    Attributes:
        group: The `Group`.
        sites: The colored sites of `group`, from 0.
        subgroup: The `Group` of the symmetries that stabilize every set. It permutes only `sites`.
        names: The colors, sorted.
        colors: The number of colors.
        content: The number of sites of each color, in the order of `names`. It is `None` if any
            content is allowed, or if there are several sets.

    Raises:
        InputError: An argument is invalid, or the content does not sum to the number of sites.
        LimitError: A limit in docs/reference/limits.md is exceeded.

    Examples:
        >>> pz.Colorings("cube:faces", colors=6).count()
        2226
        >>> list(pz.Colorings("necklace:4", content=[2, 2]))
        [(1, 1, 2, 2), (1, 2, 1, 2)]
        >>> rings = pz.Colorings("necklace:4", content={"red": 2, "blue": "rest"}, avoid="same")
        >>> list(rings)
        [('blue', 'red', 'blue', 'red')]
        >>> ("red", "blue", "red", "blue") in rings, ("red", "red", "red", "blue") in rings
        (True, False)
    """

    @_reject_group_options
    def __init__(
        self,
        group: Any,
        *,
        colors: int | Iterable[Color] | Mapping[str, Any] | None = None,
        content: Iterable[int | str] | Mapping[Any, Any] | None = None,
        interchangeable: bool = False,
        avoid: str | Iterable[str | Iterable[Color]] | None = None,
        reach: float | None = None,
        where: Mapping[str, Any] | Iterable[tuple[str, Any]] | None = None,
    ) -> None:
        self.group = group if isinstance(group, Group) else Group.load(group)
        if site_set_names := get_set_names(colors, content):
            from polyzoo.sites.selection import extend_group_to_sets

            self.group = extend_group_to_sets(self.group, site_set_names)
        labeled_spec = build_labeled_spec(self.group, colors, content, interchangeable)
        self.sites, self.names = labeled_spec.sites, labeled_spec.encoding.names
        if not site_set_names:
            warn_if_mixed_elements(self.group, self.names)
        if isinstance(self.group, CrystalGroup):
            self.group._crystal.validate_independent(self.sites)
        self._has_default_content = colors is None and content is None
        self._labeled_spec = add_constraints(labeled_spec, self.group, avoid, reach, where)
        self._spec = spec = self._labeled_spec.spec
        self._filters: dict[str, Any] = {"avoid": avoid, "reach": reach, "where": where}
        self.colors = spec.color_count
        self.content = spec.sets[0].content if len(spec.sets) == 1 else None
        self.subgroup = self.group
        if spec.group is not self.group._symmetries:
            self.subgroup = Group(self.group.name, spec.group, self.group.symmetry)

    @override
    def __repr__(self) -> str:
        from polyzoo.messages import pluralize

        keywords = self._labeled_spec.build_keyword_arguments() | self._filters
        arguments = [f"{name}={value!r}" for name, value in keywords.items() if value]
        sites = (
            f"{pluralize(len(self.sites), 'site')} of {escape_control_characters(self.group.name)}"
        )
        return f"<Colorings: {', '.join(filter(None, [self.group.symmetry, sites, *arguments]))}>"

    @override
    def __contains__(self, coloring: object) -> bool:
        """Return whether a sequence with a color for each of `sites` is in one of the classes."""
        return self._create_membership_checker().is_member(coloring)

    def multiplicity(self, coloring: Sequence[Color]) -> int:
        """Count the colorings of this family that are equivalent to `coloring`.

        Args:
            coloring: A color for each of `sites`.

        Returns:
            The size of its equivalence class, or 0 if it is not in the family.

        Examples:
            >>> pz.Colorings("necklace:4", colors=2).multiplicity([1, 2, 1, 2])
            2
        """
        return self._create_membership_checker().compute_multiplicity(coloring)

    @property
    def palettes(self) -> list[Palette]:
        """A `Palette` with the `name`, `sites`, `colors` and `content` of each set of sites.

        Examples:
            >>> family = pz.Colorings("necklace:4", content={"red": 1, "blue": "rest"})
            >>> dict(zip(family.palettes[0].colors, family.palettes[0].content))
            {'blue': 3, 'red': 1}
        """
        return list(self._labeled_spec.palettes)

    @property
    def inventory_columns(self) -> list[str]:
        """A column name for each count in a key of `inventory`.

        Examples:
            >>> pz.Colorings("necklace:4", colors=2).inventory_columns
            ['color1', 'color2']
        """
        return self._labeled_spec.build_inventory_columns()

    def describe_equivalence(self) -> str:
        """Describe which colorings are equivalent.

        Returns:
            One line: `Group.describe_equivalence` for the colored sites, and this family's options.

        Examples:
            >>> pz.Colorings("d6", colors=2, avoid="same").describe_equivalence().split("; ")[-1]
            'pairs of neighbors: 12'
        """
        group = self.group
        clauses = [self.subgroup.describe_equivalence()]
        if self.subgroup is not group:
            clauses.append("only colored sites count, and symmetries that keep every set")
            if isinstance(group, CrystalGroup):
                clauses.append(f"periodic vectors: {group.pbc}")
        if isinstance(group, CrystalGroup) and (
            sets := group._crystal.find_uncolored_disordered_sets(self.sites)
        ):
            names = ", ".join(site_set.name for site_set in sets)
            clauses.append(escape_control_characters(f"left disordered: {names}"))
        if self._spec.interchangeable:
            clauses.append("colors may be renamed")
        for constraint in self._spec.constraints:
            pair_count = sum(a <= b for a, sites in enumerate(constraint.neighbors) for b in sites)
            kind = "overlapping sites, never both filled" if constraint.is_overlap else "neighbors"
            clauses.append(f"pairs of {kind}: {pair_count:,}")
        return "; ".join(clauses)

    def count_table(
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
    ) -> CountTable:
        """Count the classes as `count` does, and also report the engines and the part.

        Args:
            engine: `"formula"`, `"sweep"` or `"listing"`. The default is the fastest that applies.
            memory: Accepted as for every family; it has no effect on colorings.
            verify: Whether to check the count with a second engine.
            checkpoint: A file in which to save progress, and from which to resume.
            exchange: A directory shared by concurrent parts; it benefits only polyforms.
            jobs: The number of threads.
            executor: An executor on which to run the work units.
            progress: Whether to show a progress bar.
            part: The part of the job to run, such as `(1, 4)`.

        Returns:
            A table with one row, which holds the count.

        Raises:
            InputError: An argument is invalid, or `engine` does not support this family.

        Examples:
            >>> table = pz.Colorings("cube:faces", colors=2).count_table()
            >>> table.rows, table.engines
            ([(10,)], ('formula',))
        """
        from polyzoo.counting.driver import CountDriver

        request, runner = self._build_request(), Runner(jobs, executor, progress, part)
        return CountDriver(
            request, self._get_engines(), runner, engine, memory, verify, checkpoint, exchange
        ).compute_table()

    def inventory(self, **options: Any) -> dict[tuple[int, ...], int]:
        """Count the classes of each content (the pattern inventory).

        Args:
            **options: The arguments of `count`, except `part`, `checkpoint` and `exchange`.

        Returns:
            A dictionary from each content to its number of classes. A content has a count for each
                color, set by set, as `inventory_columns` names them.

        Raises:
            InputError: `part`, `checkpoint` or `exchange` is passed.
            LimitError: There are too many contents.

        Examples:
            >>> pz.Colorings("necklace:4", colors=2).inventory()
            {(4, 0): 1, (3, 1): 1, (2, 2): 2, (1, 3): 1, (0, 4): 1}
        """
        from polyzoo.colorings.engines.burnside import counting

        for name in ("part", "checkpoint", "exchange"):
            if options.get(name) is not None:
                raise InputError(
                    f"{name}={format_value(options[name])} is for a single count,"
                    " not for an inventory"
                )

        def count(spec: ColoringSpec) -> int:
            if not spec.has_filters:
                return counting.count_classes(spec)
            restricted = copy(self)
            restricted._spec = spec
            return int(restricted.count(**options))

        return counting.compute_inventory(self._spec, count)

    @override
    def sample(
        self,
        k: int,
        seed: int | None = None,
        repeats: bool = False,
        *,
        weighted: bool = False,
        jobs: int | None = None,
        executor: Executor | None = None,
        progress: bool = False,
    ) -> list[tuple[Color, ...]]:
        """Sample random classes with exact probabilities. See docs/guide/sampling.md.

        Args:
            k: The sample size.
            seed: The random seed. Equal seeds produce equal samples. The default is a fresh seed.
            repeats: Whether to sample with replacement.
            weighted: Whether the probability of a class is proportional to its multiplicity, rather
                than uniform.
            jobs: The number of threads.
            executor: An executor on which to run the work units.
            progress: Whether to show a progress bar.

        Returns:
            The representatives of `k` classes. If there are too few classes, it returns all of
                them, with a warning.

        Raises:
            InputError: `k` or `seed` is not a non-negative integer.
            LimitError: A limit in docs/reference/limits.md is exceeded.

        Examples:
            >>> len(set(pz.Colorings("truncated-icosahedron:vertices", colors=3).sample(5)))
            5
        """
        from polyzoo.colorings import sampling
        from polyzoo.counting.sampling import SampleRequest

        request = SampleRequest.from_arguments(k, seed, repeats)
        rows = sampling.sample_colorings(
            self._spec, request, weighted, Runner(jobs, executor, progress)
        )
        return request.warn_if_incomplete(list(map(self._labeled_spec.encoding.decode_row, rows)))

    def classify(
        self,
        colorings: Any,
        *,
        jobs: int | None = None,
        executor: Executor | None = None,
        progress: bool = False,
    ) -> Classes[Any, Any]:
        """Partition `colorings` into the classes of this family, like `Group.classify`.

        Args:
            colorings: A 2-D array or an iterable of colorings, with a color for each of `sites`.
            jobs: The number of threads.
            executor: An executor on which to run the work units.
            progress: Whether to show a progress bar.

        Returns:
            The `Classes`, with arrays if `colorings` is an array and otherwise with lists. A
                coloring that `avoid` or `where` excludes gets the label -1, with a warning.

        Raises:
            InputError: A coloring has the wrong length, an unknown color or another content.

        Examples:
            >>> family = pz.Colorings("necklace:3", colors=2, interchangeable=True)
            >>> family.classify([[1, 2, 2], [1, 2, 1]])
            Classes(representatives=[(2, 1, 1)], labels=[0, 0], counts=[2])
        """
        from polyzoo.colorings.classification import classify_colorings

        return classify_colorings(self._labeled_spec, colorings, Runner(jobs, executor, progress))

    def batches(
        self,
        *,
        jobs: int | None = None,
        executor: Executor | None = None,
        progress: bool = False,
        part: PartLike | None = None,
    ) -> Iterator[tuple[NDArray[Any], NDArray[Any]]]:
        """Iterate over the representatives in NumPy arrays, which is much faster than `members`.

        Args:
            jobs: The number of threads.
            executor: An executor on which to run the work units.
            progress: Whether to show a progress bar.
            part: The part of the enumeration to run, such as `(1, 4)`.

        Returns:
            An iterator of pairs of arrays: the representatives as rows, and their multiplicities.
                Color `i` in a row stands for `names[i - 1]`, and the rows have the smallest
                unsigned type that holds the colors.

        Raises:
            LimitError: There are too many colors to enumerate.

        Examples:
            >>> rows, multiplicities = next(pz.Colorings("necklace:4", content=[2, 2]).batches())
            >>> rows.tolist(), multiplicities.tolist()
            ([[1, 1, 2, 2], [1, 2, 1, 2]], [4, 2])
        """
        results = self._map_batches(ColoringBatch.to_arrays, Runner(jobs, executor, progress, part))
        return (arrays for arrays in results if len(arrays[1]))

    def structures(
        self,
        colorings: Iterable[Sequence[Color]] | None = None,
        *,
        lowest: int | None = None,
        charges: Mapping[str, float] | None = None,
        vacancy_symbol: str | None = None,
        jobs: int | None = None,
        executor: Executor | None = None,
        progress: bool = False,
        part: PartLike | None = None,
    ) -> Iterator[Structure]:
        """Iterate over the complete crystal or molecule of each class. See docs/guide/crystals.md.

        Args:
            colorings: The colorings to convert, instead of one from every class.
            lowest: Return only this many classes of lowest Coulomb energy, in ascending order.
            charges: Charges for `lowest`, by element or label, in addition to those of the group. A
                content that was rounded from occupancies is then rounded to be neutral.
            vacancy_symbol: The symbol of a dummy atom for each vacancy. By default there is none.
            jobs: The number of threads.
            executor: An executor on which to run the work units.
            progress: Whether to show a progress bar.
            part: The part of the enumeration to run, such as `(1, 4)`.

        Returns:
            An iterator of `Structure`.

        Raises:
            InputError: The group has no atoms, the colors are not elements, one of `colorings` is
                not in the family, or a charge is missing.

        Examples:
            >>> group = pz.Group.load("examples/fcc.vasp", supercell="2x1x1")
            >>> family = pz.Colorings(group, content={"Cu": 1, "Au": 1})
            >>> [structure.coloring for structure in family.structures()]
            [('Au', 'Cu')]
        """
        runner = Runner(jobs, executor, progress, part)
        listing = self._create_structure_listing(runner, colorings, lowest, charges, vacancy_symbol)
        return (entry.build_structure() for entry in listing.build_entries())

    def write(
        self,
        path: FilePath,
        format: str | None = None,
        *,
        multiplicity: bool = False,
        max_files: int | None = None,
        colorings: Iterable[Sequence[Color]] | None = None,
        lowest: int | None = None,
        charges: Mapping[str, float] | None = None,
        vacancy_symbol: str | None = None,
        jobs: int | None = None,
        executor: Executor | None = None,
        progress: bool = False,
        part: PartLike | None = None,
    ) -> None:
        """Write a row or a structure for each representative.

        docs/reference/tables.md describes the rows, and docs/guide/crystals.md the structures.

        Args:
            path: The output file or directory, or `"-"` for standard output.
            format: `"text"`, `"csv"`, `"tsv"` or `"json"` for rows; `"xyz"` for structures in one
                `.xyz` or `.extxyz` file; `"poscar"` or `"cif"` for structures in a directory. The
                default follows the extension of `path`, or else is `"text"`.
            multiplicity: Whether to add a column with the multiplicity of each row.
            max_files: The maximum number of files to write to a directory.
            colorings: The colorings to write, unchanged, instead of the representatives.
            lowest: As for `structures`.
            charges: As for `structures`.
            vacancy_symbol: As for `structures`.
            jobs: The number of threads.
            executor: An executor on which to run the work units.
            progress: Whether to show a progress bar.
            part: The part of the enumeration to run, such as `(1, 4)`.

        Raises:
            InputError: The format is unknown or unsuitable, or one of `colorings` is not in the
                family.
            OSError: The file cannot be written.
            LimitError: There are more than `max_files` structures.

        Examples:
            >>> pz.Colorings("necklace:4", content=[2, 2]).write("rings.csv")
            >>> pz.read_colorings("rings.csv", "necklace:4").tolist()
            [[1, 1, 2, 2], [1, 2, 1, 2]]
        """
        from polyzoo.colorings.writing import create_batch_formatter

        runner = Runner(jobs, executor, progress, part)
        row_format = self._select_row_format(path, format, vacancy_symbol)
        if row_format is not None and colorings is not None and lowest is None and charges is None:
            self._write_rows(path, row_format, colorings, multiplicity)
            return
        if row_format is None or any(option is not None for option in (lowest, charges)):
            listing = self._create_structure_listing(
                runner, colorings, lowest, charges, vacancy_symbol
            )
            if row_format is None:
                listing.write(path, format, max_files, partial(self._count_listed_rows, runner))
            else:
                listing.write_rows(path, row_format, multiplicity)
            return
        lines = self._map_batches(
            create_batch_formatter(row_format, self.names, multiplicity), runner
        )
        with files.open_output(path) as stream, closing(lines):
            stream.writelines(lines)

    def _write_rows(
        self, path: FilePath, format: RowFormat, colorings: Iterable[Any], multiplicity: bool
    ) -> None:
        """Write `colorings`. The file is opened first, since iterating may start a long sample."""
        from polyzoo.formats.colorings.writing import MULTIPLICITY

        validated = self._create_membership_checker().validate_colorings(colorings, multiplicity)
        rows = ((colors, [str(size)] if multiplicity else []) for colors, size in validated)
        with files.open_output(path) as stream:
            stream.writelines(format.format_lines(rows, [MULTIPLICITY] if multiplicity else []))

    def _select_row_format(
        self, path: FilePath, format: str | None, vacancy_symbol: str | None
    ) -> RowFormat | None:
        """Return the row format, or None for atomic structures."""
        from polyzoo.colorings.writing import select_row_format

        allows_structures = (
            isinstance(self.group, CrystalGroup) or not self._labeled_spec.encoding.is_numbered
        )
        return select_row_format(path, format, allows_structures, vacancy_symbol)

    def _create_structure_listing(
        self,
        runner: Runner,
        colorings: Any,
        lowest: int | None,
        charges: Any,
        vacancy_symbol: str | None,
    ) -> StructureListing:
        from polyzoo.colorings.crystals.structures import StructureListing

        if lowest is None and charges is not None:
            raise InputError(
                f"charges={format_value(charges)} are for --lowest N;"
                " otherwise pass them to Group.load"
            )
        family = self if charges is None else self._add_charges(charges)
        map_batches = partial(family._map_batches, runner=runner)
        return StructureListing(
            family.group, family._labeled_spec, map_batches, colorings, lowest, vacancy_symbol
        )

    def _add_charges(self, charges: Any) -> Colorings:
        """Return this family with more charges, which can change how occupancies are rounded."""
        from dataclasses import replace

        from polyzoo.sites.crystals.charges import validate_charges

        if not isinstance(self.group, CrystalGroup):
            return self
        sites = self.group._crystal
        charged_sites = replace(sites, charges={**sites.charges, **validate_charges(charges)})
        group = CrystalGroup(self.group.name, charged_sites)
        if self._has_default_content and charged_sites.sets != sites.sets:
            return Colorings(group, interchangeable=self._spec.interchangeable, **self._filters)
        family = copy(self)
        family.group = group
        return family

    def _count_listed_rows(self, runner: Runner) -> int:
        """Return the number of rows in `runner.part`, which differs from that part of the count."""
        if runner.part.count > 1:
            return sum(self._map_batches(attrgetter("size"), runner))
        return self.count(jobs=runner.jobs, executor=runner.executor, progress=runner.progress)

    def _create_membership_checker(self) -> MembershipChecker:
        from polyzoo.colorings.membership import MembershipChecker

        return MembershipChecker(self._labeled_spec)

    @override
    def _build_request(self) -> ColoringCountRequest:
        from polyzoo.colorings.engines.catalog import ColoringCountRequest

        return ColoringCountRequest(self._spec)

    @override
    def _get_engines(self) -> Sequence[Engine[ColoringCountRequest]]:
        from polyzoo.colorings.engines.catalog import ENGINES

        return ENGINES

    @override
    def _iter_members(self, runner: Runner) -> Iterator[tuple[Color, ...]]:
        encoding = self._labeled_spec.encoding
        for rows, _ in self._map_batches(ColoringBatch.to_arrays, runner):
            yield from map(tuple if encoding.is_numbered else encoding.decode_row, rows.tolist())

    def _map_batches[Result](
        self, process_batch: Callable[[ColoringBatch], Result], runner: Runner
    ) -> Generator[Result]:
        """Return an iterator of `process_batch(batch)`. Invalid arguments raise immediately."""
        task = create_enumeration_task(self._spec, process_batch, runner.part)

        def create_estimator() -> WorkEstimator:
            # Counting such a family may take as long as enumerating it, or exceed a limit.
            if self._spec.has_filters or self._spec.interchangeable:
                return WorkEstimator()
            return RowCountEstimator(self.count() // runner.part.count)

        def iter_results() -> Generator[Result]:
            with runner.monitor_progress("listing", create_estimator):
                yield from runner.run_ordered(create_initial_units([task]))

        return iter_results()

    def _repr_svg_(self) -> str | None:
        from polyzoo.drawing import notebook
        from polyzoo.drawing.colorings import draw_colorings

        if not notebook.is_small_group(self.group):
            return None
        runner = PreviewRunner()
        draw = partial(draw_colorings, self.group, sites=self.sites)
        return notebook.draw_family_preview(
            self._iter_members(runner), self.group.sites, runner, draw
        )
