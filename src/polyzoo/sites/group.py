"""Permutation groups that act on the sites of a coloring.

`formats/structures/loading.py` implements `Group.load`.
"""

# `inspect.signature` would otherwise evaluate the names that only type checkers import.
from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, override

from polyzoo.classes import Classes
from polyzoo.errors import (
    InputError,
    escape_control_characters,
    format_value,
    make_unknown_name_error,
    validate_unmasked,
)
from polyzoo.execution import Runner
from polyzoo.files.inputs import store_inputs
from polyzoo.groups import CycleType, Permutation
from polyzoo.groups.generators import parse_permutations
from polyzoo.groups.kernels.permutation_group import PermutationGroup
from polyzoo.sites.layout import Layout, Point

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from numpy.typing import ArrayLike, NDArray

    from polyzoo.sites.atoms import Atom
    from polyzoo.sites.crystals.occupancies import EquivalentSites
    from polyzoo.sites.crystals.sites import CrystalSites

SYMMETRIES = ("rotations", "full")
DEFAULT_TOLERANCE = 0.02


class Group:
    """A permutation group that acts on a finite set of sites.

    Create one with `load`, `from_points` or `from_generators`; the constructor is internal. Sites
    are numbered from 0, and a permutation `p` moves the color at site `i` to site `p[i]`. See
    docs/guide/groups.md.

    Attributes:
        name: The name or path that the group was loaded from, or else a description.
        symmetry: `"rotations"` or `"full"`, or `None` for a group defined by generators.
        layout: The geometry of the sites as a `Layout`, or `None` for a group defined by
            generators.

    Examples:
        >>> pz.Group.load("cube:faces")
        <Group cube:faces: 6 sites, 24 symmetries>
    """

    # The `content` of a `Colorings` that has neither `colors` nor `content`.
    _default_content: Any = None
    # The translations under which the layout is periodic, for distances across its boundary.
    _periods: Sequence[Point] = ()
    # For a loaded molecule, the atom at each point of the layout.
    _atoms: Sequence[Atom] = ()

    def __init__(
        self,
        name: str,
        symmetries: PermutationGroup,
        symmetry: str | None = None,
        layout: Layout | None = None,
    ) -> None:
        self.name = name
        self.symmetry = symmetry
        self.layout = layout
        self._symmetries = symmetries
        # For each site, the labels that select it. Empty if the sites have no labels.
        self._site_labels: Sequence[tuple[str, ...]] = ()
        if layout is not None and layout.elements:
            self._site_labels = [(layout.elements[site[0]],) for site in layout.sites]

    @staticmethod
    @store_inputs
    def load(
        source: Any,
        symmetry: str | None = None,
        *,
        element: object = None,
        tolerance: float | None = None,
        supercell: Any = None,
        block: str | None = None,
        pbc: Any = None,
        merge_distance: float | None = None,
        charges: Mapping[str, float] | None = None,
    ) -> Group:
        """Load a named group, the group of a molecule or crystal, or a file of generators.

        `supercell`, `block`, `pbc`, `merge_distance` and `charges` apply to crystals; see
        docs/guide/crystals.md.

        Args:
            source: A name such as `"cube:faces"`; the path of an XYZ file, a CIF, a POSCAR or a
                file of generators; or a structure of ASE or pymatgen.
            symmetry: `"rotations"`, or `"full"` to include reflections. The default is `"full"` for
                crystals, and otherwise `"rotations"`. Generators accept neither.
            element: An element or a list of elements, each a symbol or an atomic number, or in a
                crystal a label. Only their atoms are sites.
            tolerance: The maximum distance between an atom and its symmetric position: by default
                0.01 for crystals, and otherwise 0.02. A `PolyzooWarning` is issued if a slightly
                larger tolerance yields more symmetry.
            supercell: A string such as `"2x2x1"`, or a matrix.
            block: The name of one of several structures in a CIF.
            pbc: The periodic lattice vectors, such as `"ab"`, or three booleans.
            merge_distance: Split positions within this many angstroms become one site.
            charges: Charges by element, ion or label, in addition to those of the file.

        Returns:
            The group, which is a `CrystalGroup` for a crystal.

        Raises:
            InputError: `source` is unknown or malformed, or an option does not apply to it.
            LimitError: The group or the structure is too large.

        Examples:
            >>> pz.Group.load("d6", "full").order
            48
            >>> pz.Group.load("examples/benzene.xyz", element="H").sites
            6
        """
        from polyzoo.formats.structures.loading import load_group

        return load_group(
            source,
            symmetry,
            element=element,
            tolerance=tolerance,
            supercell=supercell,
            block=block,
            pbc=pbc,
            merge_distance=merge_distance,
            charges=charges,
        )

    @staticmethod
    def from_generators(generators: Iterable[str | Iterable[int]]) -> Group:
        """Build the group that a set of permutations generates.

        Args:
            generators: The permutations. Each is a list of the images of the sites, numbered from
                0, or a string in cycle notation, numbered from 1. See docs/guide/groups.md.

        Returns:
            The group, whose `symmetry` and `layout` are `None`.

        Raises:
            InputError: A generator is not a permutation of the sites.
            LimitError: The group is too large.

        Examples:
            >>> pz.Group.from_generators([[1, 2, 0, 3], "(1,2)(3,4)"]).order
            12
        """
        if isinstance(generators, str) or not isinstance(generators, Iterable):
            raise InputError(
                f"generators must be a list of permutations, got {format_value(generators)}"
            )
        validate_unmasked(generators, "the generators")
        labeled = ((f"generator {index}", generator) for index, generator in enumerate(generators))
        return Group("the generated group", PermutationGroup(*parse_permutations(labeled)))

    @staticmethod
    def from_points(
        points: ArrayLike,
        elements: Sequence[object] | None = None,
        symmetry: str = "rotations",
        *,
        element: object = None,
        tolerance: float = DEFAULT_TOLERANCE,
    ) -> Group:
        """Build the symmetry group of a point set.

        A symmetry is an isometry that maps each point to within `tolerance` of a point of the same
        element. See docs/guide/groups.md.

        Args:
            points: The coordinates, two or three for each point.
            elements: The element of each point. By default all points are of one type.
            symmetry: `"rotations"`, or `"full"` to include reflections.
            element: An element or a list of elements, each a symbol or an atomic number. Only
                their points are sites.
            tolerance: The maximum distance between a point and its symmetric position. A
                `PolyzooWarning` is issued if a slightly larger tolerance yields more symmetry.

        Returns:
            The group, whose sites are in the order of `points`.

        Raises:
            InputError: An argument is malformed, or two points are within twice `tolerance`.
            LimitError: There are too many points, or they are too dense for `tolerance`.

        Examples:
            >>> pz.Group.from_points([(0, 0), (2, 0), (2, 1), (0, 1)]).order
            4
        """
        from polyzoo.sites.points import compute_point_group

        symmetry = validate_symmetry(symmetry)
        layout, symmetries = compute_point_group(
            points, elements, element, symmetry == "full", tolerance
        )
        return Group("the point set", symmetries, symmetry, layout)

    @property
    def sites(self) -> int:
        """The number of sites."""
        return int(self._symmetries.sites)

    @property
    def order(self) -> int:
        """The number of distinct permutations of the sites."""
        return int(self._symmetries.order)

    @property
    def default_content(self) -> dict[str, dict[str, int]] | None:
        """The content that a crystal's partial occupancies imply, or `None` if there are none.

        `Colorings` uses it if it has neither `colors` nor `content`.

        Examples:
            >>> print(pz.Group.load("d6").default_content)
            None
        """
        content: dict[str, dict[str, int]] | None = self._default_content
        return content

    def describe_equivalence(self) -> str:
        """Describe which colorings are equivalent under the group.

        Returns:
            One line, as the commands print it.

        Examples:
            >>> pz.Group.load("d6").describe_equivalence()
            'd6: 6 sites, 24 symmetries; rotations only (--symmetry full adds mirrors)'
        """
        from polyzoo.messages import pluralize

        symmetries = pluralize(self.order, "symmetry", "symmetries")
        sizes = (
            f"{escape_control_characters(self.name)}: {pluralize(self.sites, 'site')}, {symmetries}"
        )
        if isinstance(self, CrystalGroup):
            sizes += f"; periodic vectors: {self.pbc}"
        if self.symmetry is None:
            return f"{sizes}; colorings are the same under the group that the file generates"
        if self.symmetry == "full":
            return f"{sizes}; mirror images are the same (--symmetry rotations keeps them apart)"
        return f"{sizes}; rotations only (--symmetry full adds mirrors)"

    def _repr_svg_(self) -> str | None:
        from polyzoo.drawing import notebook

        return notebook.draw_group_preview(self)

    @override
    def __repr__(self) -> str:
        sites = "1 site" if self.sites == 1 else f"{self.sites} sites"
        symmetries = "1 symmetry" if self.order == 1 else f"{self.order} symmetries"
        return f"<Group {escape_control_characters(self.name)}: {sites}, {symmetries}>"

    def permutations(self) -> NDArray[Any]:
        """Return all elements of the group.

        Returns:
            An array with a row for each symmetry, the identity first. Column `i` has the image of
            site `i`.

        Examples:
            >>> pz.Group.load("necklace:3").permutations().tolist()
            [[0, 1, 2], [1, 2, 0], [2, 0, 1]]
        """
        import numpy as np

        return np.frombuffer(self._symmetries.to_bytes(), np.uint16).reshape(self.order, self.sites)

    def cycle_index(self) -> dict[CycleType, int]:
        """Count the symmetries of each cycle type.

        Returns:
            A dictionary from each cycle type to its number of symmetries. A cycle type is a tuple
            of pairs (length, number of cycles of that length).

        Examples:
            >>> pz.Group.load("necklace:4").cycle_index()
            {((1, 4),): 1, ((2, 2),): 1, ((4, 1),): 2}
        """
        return self._symmetries.compute_cycle_index()

    def canonical(
        self,
        colorings: Any,
        *,
        jobs: int | None = None,
        executor: Executor | None = None,
        progress: bool = False,
    ) -> Any:
        """Return the representative of one coloring, or of each of many.

        docs/guide/colorings.md defines the representative.

        Args:
            colorings: One coloring, with a color for each site, or an array or list of colorings.
            jobs: The number of threads; by default one for each core.
            executor: A `concurrent.futures.Executor` to run on.
            progress: Whether to show progress.

        Returns:
            An array if `colorings` is an array, and otherwise a tuple or a list of tuples.

        Raises:
            InputError: A coloring does not have one valid color for each site.

        Examples:
            >>> pz.Group.load("necklace:4").canonical(["red", "red", "blue", "red"])
            ('blue', 'red', 'red', 'red')
        """
        from polyzoo.groups.classification import classify_rows
        from polyzoo.groups.rows import EncodedColorings

        rows = EncodedColorings.from_colorings(colorings, self.sites)
        classes = classify_rows(self._symmetries, rows.array, Runner(jobs, executor, progress))
        results = rows.decode_rows(classes.representatives.take(classes.labels, axis=0))
        return results[0] if rows.is_single else results

    def classify(
        self,
        colorings: Any,
        *,
        jobs: int | None = None,
        executor: Executor | None = None,
        progress: bool = False,
    ) -> Classes[Any, Any]:
        """Partition colorings into equivalence classes.

        Args:
            colorings: The rows of an array, or the items of a list.
            jobs: The number of threads; by default one for each core.
            executor: A `concurrent.futures.Executor` to run on.
            progress: Whether to show progress.

        Returns:
            The `Classes`, which holds arrays if `colorings` is an array, and otherwise lists.

        Raises:
            InputError: A coloring does not have one valid color for each site.

        Examples:
            >>> pz.Group.load("necklace:3").classify([[1, 2, 3], [3, 2, 1], [2, 3, 1]])
            Classes(representatives=[(1, 2, 3), (1, 3, 2)], labels=[0, 1, 0], counts=[2, 1])
        """
        from polyzoo.groups.classification import classify_rows
        from polyzoo.groups.rows import EncodedColorings

        rows = EncodedColorings.from_colorings(colorings, self.sites)
        classes = classify_rows(self._symmetries, rows.array, Runner(jobs, executor, progress))
        representatives = rows.decode_rows(classes.representatives)
        if rows.is_array_input:
            return Classes(representatives, classes.labels, classes.counts)
        return Classes(representatives, classes.labels.tolist(), classes.counts.tolist())

    def symmetry_between(self, a: Iterable[Any], b: Iterable[Any]) -> Permutation | None:
        """Find a symmetry that maps one coloring to another.

        Args:
            a: The source coloring.
            b: The target coloring.

        Returns:
            A permutation `p` with `b[p[i]] == a[i]` for every site `i`, or `None` if there is none.

        Raises:
            InputError: `a` or `b` does not have one valid color for each site.

        Examples:
            >>> pz.Group.load("necklace:4").symmetry_between("abcc", "cabc")
            (1, 2, 3, 0)
        """
        from polyzoo.groups.classification import find_symmetry_between
        from polyzoo.groups.rows import encode_colorings

        return find_symmetry_between(self._symmetries, encode_colorings([a, b], self.sites)[0])


class CrystalGroup(Group):
    """The `Group` of a crystal's supercell.

    `Group.load` returns one for a crystal; the constructor is internal. See docs/guide/crystals.md.
    The permutations are computed on first use, since a family may color other positions than the
    default sites.

    Examples:
        >>> group = pz.Group.load("examples/fcc.vasp", supercell=2)
        >>> group.space_group, group.supercell, group.sites, group.operations
        ('Fm-3m (225)', '2x2x2', 8, 384)
    """

    def __init__(self, name: str, crystal: CrystalSites) -> None:
        self.name = name
        self.symmetry = "full" if crystal.mirrors else "rotations"
        self._crystal = crystal

    @property
    @override
    def sites(self) -> int:
        """The number of sites."""
        return len(self._crystal.positions)

    @property
    def space_group(self) -> str:
        """The symbol and number of the crystal's space group, such as `"Fm-3m (225)"`."""
        return str(self._crystal.supercell.space_group)

    @property
    def supercell(self) -> str:
        """The supercell, as a string that `Group.load` accepts."""
        return str(self._crystal.supercell)

    @property
    def pbc(self) -> str:
        """The periodic lattice vectors, such as `abc` or `ab`, or `none`."""
        from polyzoo.sites.crystals.periodicity import format_pbc

        return format_pbc(self._crystal.crystal.periodic)

    @property
    def operations(self) -> int:
        """The number of the supercell's symmetry operations.

        It exceeds `order` if several operations induce the same permutation of the sites.
        """
        return self._crystal.supercell.count_operations(self._crystal.mirrors)

    def describe_split_positions(self) -> str | None:
        """Report partly occupied hydrogen sites that may be split positions.

        Returns:
            A one-line hint, or `None` if there are no such sites.

        Examples:
            >>> print(pz.Group.load("examples/fcc.vasp").describe_split_positions())
            None
        """
        return self._crystal.describe_split_positions()

    def site_sets(self) -> list[EquivalentSites]:
        """Return the sets of symmetry-equivalent positions, whether colored or not.

        Returns:
            An `EquivalentSites` for each set, in the order of the file.

        Examples:
            >>> group = pz.Group.load("examples/MoS2.vasp", supercell="2x2x1")
            >>> [site_set.content for site_set in group.site_sets()]
            [{'Mo': 4}, {'S': 8}]
        """
        return list(self._crystal.sets)

    @cached_property
    @override
    def layout(self) -> Layout:  # type: ignore[override]
        """The positions of the supercell and its sites, as a `Layout`."""
        return self._crystal.build_layout()

    @cached_property
    @override
    def _symmetries(self) -> PermutationGroup:  # type: ignore[override]
        return self._crystal.build_permutation_group()

    @cached_property
    @override
    def _site_labels(self) -> list[tuple[str, ...]]:  # type: ignore[override]
        return self._crystal.list_site_labels()

    @cached_property
    @override
    def _default_content(self) -> Any:
        return self._crystal.compute_default_content()

    @cached_property
    @override
    def _periods(self) -> Sequence[Point]:  # type: ignore[override]
        return self._crystal.compute_periods()


def validate_symmetry(symmetry: str | None) -> str:
    """Return `symmetry` as one of `SYMMETRIES`. None means `"rotations"`."""
    name = "rotations" if symmetry is None else str(symmetry).lower()
    if name not in SYMMETRIES:
        raise make_unknown_name_error("symmetry", symmetry, SYMMETRIES)
    return name
