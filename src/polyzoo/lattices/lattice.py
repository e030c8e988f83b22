"""A lattice: cells, their neighbors and their symmetries, in exact integers."""

import os
import re
from collections.abc import Callable
from functools import cache, cached_property, lru_cache
from typing import Any, override

from polyzoo.classes import KINDS
from polyzoo.errors import (
    InputError,
    LimitError,
    add_error_context,
    format_value,
    make_unknown_name_error,
)
from polyzoo.files import FilePath, iter_numbered_lines, open_binary
from polyzoo.files.inputs import store_inputs
from polyzoo.lattices import catalog
from polyzoo.lattices.description import build_pattern, parse_description
from polyzoo.lattices.heights import Heights
from polyzoo.lattices.kernels.native_lattice import NativeLattice
from polyzoo.lattices.rings import compute_rings
from polyzoo.lattices.symmetry import (
    Cell,
    Isometry,
    find_symmetries,
    reduce_to_primitive,
    validate_unambiguous,
)
from polyzoo.linalg import Vector, add_vectors

MAX_FILE_SIZE = 1 << 20
MAX_ORDER = 384


# All other attributes of a lattice are internal, and may change.
PUBLIC_ATTRIBUTES = (
    *("about", "aliases", "center", "corners", "degrees", "dimension", "load", "name"),
    *("neighbors", "oeis", "sites", "symmetries"),
)


class Lattice:
    """A periodic arrangement of cells, with their adjacency and symmetries.

    Use `Lattice.load` to get one; the constructor is internal. A cell is a tuple of integers: the
    offset of its unit cell, followed by its site index if a unit cell has several cells. See
    docs/guide/lattices.md.

    Attributes:
        name: The name of the lattice in shape keys.
        dimension: The number of basis vectors.
        sites: The number of cells in a unit cell.
        symmetries: An isometry for each element of the point group, the identity first.
            `isometry(cell)` returns the image of `cell`. Its `matrix`, `shifts` and `sites`
            define it (see docs/reference/keys.md), and `mirrors` is whether it reverses
            orientation.

    Examples:
        >>> kites = pz.Lattice.load("V3.4.6.4")
        >>> kites.name, kites.dimension, kites.sites, len(kites.symmetries)
        ('kite', 2, 6, 12)
    """

    def __init__(self, text: str, name: str, *, cataloged: bool) -> None:
        self._pickle_value = (_from_catalog, (name,)) if cataloged else (_from_text, (text, name))
        self.cataloged = cataloged
        self.description = parse_description(text)
        self.pattern = reduce_to_primitive(build_pattern(self.description))
        self.dimension: int = self.pattern.dimension
        self.sites: int = len(self.pattern.sites)
        self.width: int = self.dimension + (self.sites > 1)  # the number of coordinates of a cell
        self.symmetries: tuple[Isometry, ...] = find_symmetries(self.pattern)
        if not cataloged:
            validate_unambiguous(self.pattern, self.symmetries)
            _ = self.native  # check its limits here, where the error can name the file
        declared_name = self.description.get("name", name)
        self.name: str = (
            name if cataloged else f"{_make_slug(str(declared_name))}-{self.compute_fingerprint()}"
        )

    @staticmethod
    def load(lattice: LatticeLike) -> Lattice:
        """Return a lattice from the catalog or from a `.toml` file.

        Args:
            lattice: A name or alias from the catalog (in any letter case, singular or plural),
                the path of a `.toml` file, or a `Lattice`, which is returned unchanged.

        Returns:
            The lattice.

        Raises:
            InputError: The name is unknown, or the file is unreadable or invalid.
            LimitError: The lattice exceeds a limit in docs/reference/limits.md.

        Examples:
            >>> pz.Lattice.load("polyhexes")
            <Lattice hex>
        """
        if isinstance(lattice, Lattice):
            return lattice
        if not isinstance(lattice, str | os.PathLike):
            raise InputError(
                f"lattice must be a name or the path of a file, got {format_value(lattice)}"
            )
        if isinstance(lattice, str) and not lattice.lower().endswith(".toml"):
            return _from_catalog(catalog.resolve_lattice_name(lattice))
        return _load_file(lattice)

    @property
    def about(self) -> str:
        """The description of the cells in the lattice's file, on one line."""
        return " ".join(str(self.description.get("about", "")).split())

    @property
    def aliases(self) -> tuple[str, ...]:
        """The other names that `load` accepts; empty unless the lattice is in the catalog."""
        return tuple(self.description.get("aliases", ())) if self.cataloged else ()

    @property
    def oeis(self) -> dict[str, str]:
        """The OEIS number of the counts of each kind that has one in the catalog."""
        return dict(self.description.get("oeis", {})) if self.cataloged else {}

    @property
    def degrees(self) -> tuple[int, ...]:
        """The number of neighbors of each site."""
        return tuple(map(len, self.steps))

    def neighbors(self, cell: Cell) -> list[Cell]:
        """Return the cells adjacent to `cell`.

        Args:
            cell: The integer coordinates of a cell.

        Returns:
            The adjacent cells, in ascending order.

        Raises:
            InputError: `cell` has the wrong length, or its site index is out of range.

        Examples:
            >>> pz.Lattice.load("square").neighbors((5, 5))
            [(4, 5), (5, 4), (5, 6), (6, 5)]
        """
        return [add_vectors(cell, step) for step in self.steps[self.validate_cell(cell)]]

    def center(self, cell: Cell) -> Vector:
        """Return the center of `cell`.

        Args:
            cell: The integer coordinates of a cell.

        Returns:
            The Cartesian coordinates of a site, or of a tile's centroid.

        Raises:
            InputError: `cell` has the wrong length, or its site index is out of range.

        Examples:
            >>> pz.Lattice.load("diamond").center((1, 0, 0, 1))
            (1.0, 3.0, 3.0)
        """
        return self.pattern.compute_position(cell, self.validate_cell(cell))

    def corners(self, cell: Cell) -> list[Vector]:
        """Return the corners of the tile `cell`.

        Args:
            cell: The integer coordinates of a cell.

        Returns:
            Their Cartesian coordinates, counterclockwise; empty on a lattice of sites.

        Raises:
            InputError: `cell` has the wrong length, or its site index is out of range.

        Examples:
            >>> pz.Lattice.load("triangle").corners((2, 0, 0))
            [(2.0, 0.0), (3.0, 0.0), (2.5, 0.8660254)]
        """
        corners = self.pattern.sites[self.validate_cell(cell)].corners
        shift = self.pattern.translations.to_vector(cell)
        return [add_vectors(corner, shift) for corner in corners]

    def get_symmetry_indices(self, kind: str) -> list[int]:
        """Return the indices of the symmetries under which shapes of `kind` are equivalent."""
        if kind not in KINDS:
            raise make_unknown_name_error("kind", kind, KINDS)
        if kind == "fixed":
            return [0]
        return [
            g
            for g, symmetry in enumerate(self.symmetries)
            if kind == "free" or not symmetry.mirrors
        ]

    def make_cell(self, offset: Cell, site: int) -> Cell:
        return (*offset, site) if self.sites > 1 else offset

    def get_site(self, cell: Cell) -> int:
        return cell[-1] if self.sites > 1 else 0

    def validate_cell(self, cell: Cell) -> int:
        """Validate a cell from user input, and return its site index."""
        if len(cell) != self.width:
            raise InputError(f"a cell of {self} is {self.width} integers, got {format_value(cell)}")
        if not 0 <= (site := self.get_site(cell)) < self.sites:
            raise InputError(f"cell {cell}: the last coordinate must be 0 to {self.sites - 1}")
        return site

    @cached_property
    def steps(self) -> list[list[Cell]]:
        """For each site, the differences from a cell to its neighbors."""
        return [
            [(*offset, other - site)[: self.width] for offset, other in bonds]
            for site, bonds in enumerate(self.pattern.bonds)
        ]

    @cached_property
    def heights(self) -> Heights:
        return Heights(self.pattern.bonds, self.symmetries)

    @cached_property
    def native(self) -> NativeLattice:
        """The lattice as C arrays, for the kernels."""
        return NativeLattice(
            self.pattern.bonds, self.symmetries, self.heights, compute_rings(self.pattern)
        )

    @cached_property
    def reversed_native(self) -> NativeLattice:
        """Like `native`, with the neighbors in descending order, for a verification run."""
        bonds = [site_bonds[::-1] for site_bonds in self.pattern.bonds]
        return NativeLattice(bonds, self.symmetries, self.heights, compute_rings(self.pattern))

    @cached_property
    def has_boxes(self) -> bool:
        """Whether the cells are a plain grid of squares or cubes, so that shapes have a box."""
        is_grid = self.sites == 1 and len(self.heights.directions) == 2 * self.dimension
        return is_grid and self.cataloged

    @property
    def mean_degree(self) -> float:
        """The mean number of neighbors, which also approximates the growth constant."""
        return sum(map(len, self.pattern.bonds)) / self.sites

    @property
    def has_subgroups(self) -> bool:
        """Whether the point group is small enough for a Cayley table."""
        return len(self.symmetries) <= MAX_ORDER

    def require_subgroups(self) -> None:
        if not self.has_subgroups:
            raise LimitError(
                f"symmetry classes need a point group of order {MAX_ORDER} at most,"
                f" got {len(self.symmetries)}"
            )

    def require_boxes(self) -> None:
        if not self.has_boxes:
            raise InputError(f"boxes exist only on square, king, cube and hypercube, not on {self}")

    def compute_fingerprint(self) -> str:
        """Hash all that keys and canonical forms depend on. See docs/reference/keys.md."""
        import hashlib
        import json

        isometries = sorted(
            [symmetry.matrix, symmetry.shifts, symmetry.sites] for symmetry in self.symmetries
        )
        text = json.dumps([self.pattern.bonds, isometries], separators=(",", ":"))
        return hashlib.sha256(text.encode()).hexdigest()[:8]

    @override
    def __dir__(self) -> list[str]:
        return [
            name for name in super().__dir__() if name in PUBLIC_ATTRIBUTES or name.startswith("_")
        ]

    @override
    def __eq__(self, other: object) -> bool:
        return isinstance(other, Lattice) and self.name == other.name

    @override
    def __hash__(self) -> int:
        return hash(self.name)

    @override
    def __reduce__(self) -> tuple[Callable[..., Lattice], tuple[Any, ...]]:
        return self._pickle_value

    @override
    def __repr__(self) -> str:
        return f"<Lattice {self.name}>"

    @override
    def __str__(self) -> str:
        return self.name


type LatticeLike = Lattice | FilePath


# Pickled shapes refer to this module and the next two functions by name.
@cache
def _from_catalog(name: str) -> Lattice:
    return Lattice(catalog.read_catalog_file(name), name, cataloged=True)


@lru_cache(maxsize=32)
def _from_text(text: str, name: str) -> Lattice:
    return Lattice(text, name, cataloged=False)


@store_inputs
def _load_file(path: FilePath) -> Lattice:
    with add_error_context(os.fspath(path)):
        return _from_text(_read_text(path), os.path.splitext(os.path.basename(path))[0])


def _read_text(path: FilePath) -> str:
    text = ""
    for _, line in iter_numbered_lines(open_binary(path)):
        text += f"{line}\n"
        if len(text) > MAX_FILE_SIZE:
            raise LimitError(f"a lattice file may have at most {MAX_FILE_SIZE:,} characters")
    return text


def _make_slug(name: str) -> str:
    """Return `name` in the form for keys: lower-case words and hyphens, starting with a letter."""
    from unicodedata import normalize

    # Systems encode accented letters differently, and a key must not depend on the encoding.
    ascii_name = normalize("NFKD", name).encode("ascii", "ignore").decode()
    words = re.findall("[a-z0-9]+", ascii_name.lower())
    return "-".join(words if words and words[0][0].isalpha() else ["lattice", *words])
