"""Derivative structures: the colorings of all supercells of given sizes.

Method. A structure that is not periodic in a smaller cell has exactly one superlattice. One
superlattice is taken from each orbit under the crystal's rotations, its colorings are enumerated
like those of any supercell, and those that a nonzero translation fixes are discarded.

Cost. That of the enumerations, even for a count.

Paper. G. L. W. Hart and R. W. Forcade, "Algorithm for generating derivative structures", Physical
Review B 77 (2008), 224115.
"""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from polyzoo import files
from polyzoo.colorings.crystals.structures import build_template
from polyzoo.colorings.engines.orderly.enumeration import ColoringBatch
from polyzoo.colorings.engines.orderly.tasks import create_enumeration_task
from polyzoo.colorings.family import Colorings
from polyzoo.colorings.palettes import REST, get_set_names
from polyzoo.colorings.writing import create_batch_formatter, select_row_format
from polyzoo.errors import (
    InputError,
    LimitError,
    escape_control_characters,
    format_value,
    validate_int,
    warn,
)
from polyzoo.execution import Runner, create_initial_units
from polyzoo.execution.estimation import WorkEstimator
from polyzoo.files import FilePath
from polyzoo.files.inputs import protect_inputs, store_inputs
from polyzoo.linalg import compute_determinant
from polyzoo.parsing import make_empty_range_error, parse_finite_range
from polyzoo.sites.crystals import matrices
from polyzoo.sites.crystals.cells import Integers
from polyzoo.sites.crystals.supercell import Supercell
from polyzoo.sites.group import CrystalGroup, Group
from polyzoo.sites.selection import extend_group_to_sets, has_site_numbers, select_sites
from polyzoo.sites.structures import Structure, StructureEntry, iter_structure_entries

MAX_INDEX = 100
# The maximum error of a rounded occupancy. It allows 1/3 for 0.33.
OCCUPANCY_TOLERANCE = 0.005


class DerivativeStructures:
    """The inequivalent structures in all supercells of given sizes, as enumlib lists them.

    A structure that is periodic in a smaller cell is omitted, and a size that cannot hold the
    content has no structures. Iteration is equivalent to `structures()`. See
    docs/guide/crystals.md.

    Args:
        crystal: A crystal's `Group` without a supercell, or a source that `Group.load` accepts.
        index: The number of the crystal's cells in a supercell: an integer, an iterable of integers
            such as a range, or a string such as `"1..8"`.
        colors: As for `Colorings`. Sets of sites are named by element or label.
        content: As for `Colorings`, except that a content without `"rest"` is a ratio.
        **options: The other arguments of `Colorings`.

    Attributes:
        group: The crystal's `Group`.
        indices: The supercell sizes, in ascending order.

    Raises:
        InputError: `crystal` is not a crystal in a suitable cell, or an argument is invalid.
        LimitError: An index exceeds 100.

    Examples:
        >>> alloys = pz.DerivativeStructures("examples/fcc.vasp", "1..4", colors=["Cu", "Au"])
        >>> alloys.count()
        29
    """

    @store_inputs
    def __init__(
        self, crystal: Any, index: Any, *, colors: Any = None, content: Any = None, **options: Any
    ) -> None:
        group = crystal if isinstance(crystal, Group) else Group.load(crystal)
        if not isinstance(group, CrystalGroup):
            raise InputError(f"--index needs a crystal, but {group.name} is not a crystal")
        _validate_parent_cell(group._crystal.supercell)
        self.group, self.indices = group, _parse_indices(index)
        self._colors, self._content, self._options = colors, content, options
        _validate_set_names(group, get_set_names(colors, content))
        if colors is None and content is None and not group._crystal.find_disordered_sets():
            raise InputError(
                f"{group.name} has no partial occupancies; give colors or content,"
                " as in --colors Cu=Cu,Au"
            )

    def __repr__(self) -> str:
        cells = (
            f"index {format_value(self.indices)} of {escape_control_characters(self.group.name)}"
        )
        return f"<DerivativeStructures: {self.group.symmetry}, {cells}>"

    def counts(self, **running: Any) -> dict[int, int]:
        """Count the structures of each index.

        Args:
            **running: `jobs`, `executor`, `progress` and `part`, as for `Colorings.members`.

        Returns:
            A dictionary from each of `indices` to its number of structures.

        Examples:
            >>> pz.DerivativeStructures("examples/fcc.vasp", "1..4", colors=2).counts()
            {1: 2, 2: 2, 3: 6, 4: 19}
        """
        counts = dict.fromkeys(self.indices, 0)
        for family, size in self._map_batches(lambda _: _get_batch_size, Runner(**running)):
            counts[_get_supercell(family).copies] += size
        return counts

    def count(self, **running: Any) -> int:
        """Count the structures of all indices.

        Args:
            **running: `jobs`, `executor`, `progress` and `part`, as for `Colorings.members`.

        Returns:
            The sum of the values of `counts`.

        Examples:
            >>> pz.DerivativeStructures("examples/fcc.vasp", 4, content=[1, 1]).count()
            5
        """
        return sum(self.counts(**running).values())

    def structures(
        self, *, vacancy_symbol: str | None = None, **running: Any
    ) -> Iterator[Structure]:
        """Iterate over the structures, in ascending order of index.

        Args:
            vacancy_symbol: The symbol of a dummy atom for each vacancy. By default there is none.
            **running: `jobs`, `executor`, `progress` and `part`, as for `Colorings.members`.

        Returns:
            An iterator of `Structure`. Each has a compact cell, and a `supercell` in the form that
                `Group.load` accepts.

        Raises:
            InputError: The colors are not elements, or a disordered site is not colored.

        Examples:
            >>> alloys = pz.DerivativeStructures("examples/fcc.vasp", 2, colors=["Cu", "Au"])
            >>> [structure.coloring for structure in alloys.structures()]
            [('Au', 'Cu'), ('Au', 'Cu')]
        """
        return map(
            StructureEntry.build_structure, self._iter_entries(Runner(**running), vacancy_symbol)
        )

    def __iter__(self) -> Iterator[Structure]:
        return self.structures()

    @protect_inputs
    def write(
        self,
        path: FilePath,
        format: str | None = None,
        *,
        multiplicity: bool = False,
        max_files: int | None = None,
        vacancy_symbol: str | None = None,
        **running: Any,
    ) -> None:
        """Write the structures, or for each a row that starts with its supercell.

        Args:
            path: The output file or directory, or `"-"` for standard output.
            format: As for `Colorings.write`.
            multiplicity: Whether to add a column with the multiplicity of each row.
            max_files: The maximum number of files to write to a directory.
            vacancy_symbol: The symbol of a dummy atom for each vacancy. By default there is none.
            **running: `jobs`, `executor`, `progress` and `part`, as for `Colorings.members`.

        Raises:
            InputError: The format is unknown or unsuitable.
            OSError: The file cannot be written.
            LimitError: There are more than `max_files` structures.

        Examples:
            >>> alloys = pz.DerivativeStructures("examples/fcc.vasp", 2, colors=["Cu", "Au"])
            >>> alloys.write("alloys.xyz")
        """
        selected_format = select_row_format(path, format, True, vacancy_symbol)
        if selected_format is None:
            from polyzoo.formats.structures.writing import write_structures

            structure_entries = self._iter_entries(Runner(**running), vacancy_symbol)
            write_structures(
                path, format, structure_entries, partial(self.count, **running), max_files
            )
            return

        def create_formatter(family: Colorings) -> Callable[[ColoringBatch], bytes | bytearray]:
            return create_batch_formatter(
                selected_format, family.names, multiplicity, str(_get_supercell(family))
            )

        results = self._map_batches(create_formatter, Runner(**running))
        with files.open_output(path) as stream, closing(results):
            stream.writelines(lines for _, lines in results)

    def _iter_entries(self, runner: Runner, vacancy_symbol: str | None) -> Iterator[StructureEntry]:
        for family, arrays in self._map_batches(lambda _: ColoringBatch.to_arrays, runner):
            supercell = str(_get_supercell(family))
            template = build_template(family.group, family._labeled_spec, supercell, vacancy_symbol)
            yield from iter_structure_entries(template, *arrays)

    def _map_batches[Result](
        self,
        create_processor: Callable[[Colorings], Callable[[ColoringBatch], Result]],
        runner: Runner,
    ) -> Generator[tuple[Colorings, Result]]:
        """Yield the family of each batch of structures, and `create_processor(family)(batch)`."""
        is_empty = True
        with runner.monitor_progress("listing", WorkEstimator):
            for index in self.indices:
                families = list(self._iter_families(index))
                is_empty = is_empty and not families
                tasks = []
                for family_index, family in enumerate(families):
                    process_batch = _SuperperiodicFilter(
                        family_index, _compute_translations(family), create_processor(family)
                    )
                    tasks.append(create_enumeration_task(family._spec, process_batch, runner.part))
                for family_index, result in runner.run_ordered(create_initial_units(tasks)):
                    yield families[family_index], result
        if is_empty:
            warn(f"no supercell with an index in {format_value(self.indices)} can hold the content")

    def _iter_families(self, index: int) -> Iterator[Colorings]:
        """Yield a family for each inequivalent supercell, if `index` can hold the content."""
        sites = self.group._crystal
        symmetry = sites.supercell.space_group
        rotations = np.rint(symmetry.compute_file_rotations()).astype(np.int64)
        if not sites.mirrors:
            rotations = rotations[np.linalg.det(rotations) > 0]
        content = None
        forms = matrices.iter_inequivalent_forms(index, rotations, sites.crystal.periodic)
        for form_index, form in enumerate(forms):
            supercell = Supercell(sites.crystal, symmetry, form, compact=True)
            group = CrystalGroup(self.group.name, replace(sites, supercell=supercell))
            if form_index == 0 and (self._content is not None or self._colors is None):
                content = self._compute_content(group)
                if content is None:
                    return
            yield Colorings(group, colors=self._colors, content=content, **self._options)

    def _compute_content(self, group: CrystalGroup) -> Any:
        """Return the content for the supercell of `group`, or None if it cannot hold one."""
        if self._content is None:
            is_representable = all(
                site_set.compute_rounding_error() < OCCUPANCY_TOLERANCE
                for site_set in group._crystal.find_disordered_sets()
            )
            return group._default_content if is_representable else None
        if not (names := get_set_names(None, self._content)):
            return _scale_content(self._content, group.sites)
        covering_group = extend_group_to_sets(group, names)
        contents = {
            name: _scale_content(self._content[name], len(select_sites(covering_group, name)))
            for name in names
        }
        return None if None in contents.values() else contents


@dataclass(frozen=True, eq=False)
class _SuperperiodicFilter:
    """Discards the rows that one of `translations` fixes, then applies `process_batch`."""

    family_index: int
    translations: Integers
    process_batch: Callable[[ColoringBatch], Any]

    def __call__(self, batch: ColoringBatch) -> tuple[int, Any]:
        rows, multiplicities = batch.to_arrays()
        columns = np.ascontiguousarray(rows.T)  # comparing short rows one by one is slow
        is_primitive = np.ones(len(rows), bool)
        for translation in self.translations:
            is_primitive &= (columns[translation] != columns).any(axis=0)
        filtered = batch._replace(
            rows=bytearray(rows[is_primitive]),
            multiplicities=bytearray(multiplicities[is_primitive].astype(np.int64)),
            multiplicity_factors=(),
        )
        return self.family_index, self.process_batch(filtered)


def _get_batch_size(batch: ColoringBatch) -> int:
    return batch.size


def _get_supercell(family: Colorings) -> Supercell:
    assert isinstance(family.group, CrystalGroup)
    return family.group._crystal.supercell


def _compute_translations(family: Colorings) -> Integers:
    """Return the permutation of the colored sites by each nonzero parent lattice translation."""
    supercell = _get_supercell(family)
    # The copies of each position are consecutive sites, and all such runs are permuted identically.
    starts = np.arange(0, len(family.sites), supercell.copies)
    images = starts[:, None] + supercell.compute_copy_permutations()[1:, None]
    return images.reshape(-1, len(family.sites))


def _validate_parent_cell(supercell: Supercell) -> None:
    if supercell.matrix != matrices.parse_supercell_matrix(1):
        raise InputError(
            "give either --supercell, for one supercell, or --index, for all of a size;"
            f" got --index and the supercell {supercell}"
        )
    if not any(supercell.crystal.periodic):
        raise InputError("--index needs a periodic vector, but all cross a vacuum; give --pbc abc")
    rotations = supercell.space_group.compute_file_rotations()
    if not np.allclose(rotations, np.rint(rotations)):
        raise InputError(
            "the file's cell has less symmetry than its crystal, so --index would list structures"
            " twice; give the primitive cell"
        )
    if (cells := abs(compute_determinant(supercell.space_group.file_cell.tolist()))) > 1:
        warn(
            f"the file's cell holds {cells} primitive cells, and --index enumerates only its own"
            " supercells; give the primitive cell to get every structure"
        )


def _validate_set_names(group: CrystalGroup, names: list[str]) -> None:
    """Raise `InputError` unless each set is well defined in every supercell and rotation."""
    if any(map(has_site_numbers, names)):
        raise InputError(
            "with --index, name sites by element or label, not by number;"
            f" got {format_value(names)}"
        )
    covering_group = extend_group_to_sets(group, names)
    assert isinstance(covering_group, CrystalGroup)
    crystal = covering_group._crystal
    orbits = crystal.supercell.space_group.compute_orbit_indices()
    for sites in [select_sites(covering_group, name) for name in names] or [
        list(range(group.sites))
    ]:
        origins = np.array(crystal.origins)[sites]
        if np.isin(orbits, orbits[origins]).sum() != len(origins):
            raise InputError(
                "with --index, a set of sites must have all equivalent positions,"
                f" got {format_value(names or group.name)}"
            )


def _parse_indices(value: Any) -> Sequence[int]:
    if isinstance(value, str):
        value = parse_finite_range(value, "index", example="1..8")
    indices = set()
    for index in value if isinstance(value, Iterable) else [value]:
        indices.add(validate_int(index, "index"))
        if index > MAX_INDEX:
            raise LimitError(f"index may be at most {MAX_INDEX}, got {index}")
    if not indices:
        raise make_empty_range_error("index", value)
    return sorted(indices)


def _scale_content(content: Any, site_count: int) -> Any:
    """Return `content` scaled to `site_count` sites, or None if that is impossible."""
    if isinstance(content, str) or not isinstance(content, Iterable):
        raise InputError(f"content must be a list of integers, got {format_value(content)}")
    values = list(content.values() if isinstance(content, Mapping) else content)
    counts = [count for count in values if str(count).lower() != REST]
    total = sum(validate_int(count, "each count in content", minimum=0) for count in counts)
    if len(counts) < len(values):
        return content if total <= site_count else None
    if not total or any(count * site_count % total for count in counts):
        return None
    scaled = [count * site_count // total for count in counts]
    return dict(zip(content, scaled, strict=True)) if isinstance(content, Mapping) else scaled
