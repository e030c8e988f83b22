"""The atoms that structure readers return, with every attribute that can distinguish them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from polyzoo.sites.crystals.cells import Floats
from polyzoo.sites.crystals.periodicity import Periodicity
from polyzoo.sites.layout import Point
from polyzoo.sites.mobility import Mobility

# Values of an attribute that differ by no more than its tolerance are equal.
CHARGE_TOLERANCE = 1e-4  # elementary charges
MASS_TOLERANCE = 1e-3  # daltons
MOMENT_TOLERANCE = 0.01  # Bohr magnetons; computed moments are this noisy

type Moment = float | Point  # collinear, or a Cartesian vector


class Atom(NamedTuple):
    """An atom that occupies its position in the fraction `occupancy` of all cells.

    Attributes:
        label: A name by which users select the atom. It does not affect the symmetry.
        site_type: Distinguishes atoms of one element, as the groups of a POSCAR do.
        mobility: The directions in which the atom may relax, or None for all.
        hydrogen_count: The number of attached hydrogen atoms that have no coordinates.
        is_correlated: Whether its presence depends on that of atoms on other positions.
    """

    label: str
    element: str
    occupancy: float = 1.0
    charge: float | None = None
    site_type: str = ""
    mass: float | None = None
    moment: Moment | None = None
    mobility: Mobility | None = None
    hydrogen_count: int = 0
    is_correlated: bool = False

    @property
    def formula(self) -> str:
        """The element with its attached hydrogens, such as `Fe`, `OH` or `NH4`."""
        count = self.hydrogen_count
        return self.element + ("" if count == 0 else "H" if count == 1 else f"H{count}")

    @property
    def type_key(self) -> tuple[object, ...]:
        """Equal for atoms that a symmetry may exchange, provided that their mobilities match."""
        return self.formula, self.charge, self.site_type, self.mass, self.moment


class AtomList(NamedTuple):
    """Atoms at Cartesian `points`. `cell` and `periodic` are None unless the input states them."""

    atoms: list[Atom]
    points: Floats
    cell: Floats | None = None
    periodic: Periodicity | None = None


def normalize_atoms(atoms: Sequence[Atom]) -> list[Atom]:
    """Return the atoms in a form in which `type_key` can be compared exactly.

    Values within their tolerance become identical, and attributes that carry no information are
    removed: moments that are all zero, and the site type of an element that has only one.
    """
    indices_by_element = defaultdict(list)
    for index, atom in enumerate(atoms):
        indices_by_element[atom.element].append(index)
    normalized = list(atoms)
    for indices in indices_by_element.values():
        same_element = _normalize_element([atoms[index] for index in indices])
        for index, atom in zip(indices, same_element, strict=True):
            normalized[index] = atom
    if not any(any(to_vector(atom.moment)) for atom in normalized):
        return [atom._replace(moment=None) for atom in normalized]
    if any(isinstance(atom.moment, tuple) for atom in atoms):
        return normalized
    return [atom._replace(moment=to_vector(atom.moment)[2]) for atom in normalized]


def cluster_values(values: Iterable[float | None], tolerance: float) -> dict[float, float]:
    """Map each value to a representative, which those within `tolerance` of each other share.

    Rounding would separate two close values that lie on either side of a rounding boundary.
    """
    clusters: list[list[float]] = []
    for value in sorted({value for value in values if value is not None}):
        if not clusters or value - clusters[-1][0] > tolerance:
            clusters.append([])
        clusters[-1].append(value)
    representatives: dict[float, float] = {}
    for cluster in clusters:
        # Prefer the value with the fewest digits: 2.0 rather than 1.999999999.
        representatives |= dict.fromkeys(cluster, min(cluster, key=lambda value: len(str(value))))
    return representatives


def to_vector(moment: Moment | None) -> Point:
    """Return a moment as a vector. A collinear moment lies along z."""
    return moment if isinstance(moment, tuple) else (0.0, 0.0, moment or 0.0)


def _normalize_element(atoms: Sequence[Atom]) -> Iterator[Atom]:
    """Yield the atoms of one element with their values clustered, and every moment as a vector."""
    charges = cluster_values((atom.charge for atom in atoms), CHARGE_TOLERANCE)
    masses = cluster_values((atom.mass for atom in atoms), MASS_TOLERANCE)
    vectors = [to_vector(atom.moment) for atom in atoms]
    components = cluster_values({0.0}.union(*vectors), MOMENT_TOLERANCE)
    has_site_types = len({atom.site_type for atom in atoms}) > 1
    for atom, (x, y, z) in zip(atoms, vectors, strict=True):
        yield atom._replace(
            charge=None if atom.charge is None else charges[atom.charge],
            mass=None if atom.mass is None else masses[atom.mass],
            site_type=atom.site_type if has_site_types else "",
            moment=(components[x], components[y], components[z]),
        )
