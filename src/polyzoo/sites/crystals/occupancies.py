"""The orbits of a supercell's positions, and the rounding of occupancies to atom counts."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, islice
from typing import NamedTuple

from polyzoo.sites.crystals.charges import ChargeResolver
from polyzoo.sites.crystals.supercell import Supercell

# Atom counts or occupancies that differ by less than this differ only by floating-point error.
EPSILON = 1e-6
MAX_LABELS_IN_NAME = 6
# The search for a neutral rounding retains this many net charges, and roundings of one set.
MAX_CANDIDATES = 1000
CHARGE_DECIMALS = 4

type Content = dict[str, int]


class EquivalentSites(NamedTuple):
    """A set of positions of a supercell that are equivalent under the crystal's space group.

    `CrystalGroup.site_sets` returns instances; the constructor is internal.

    Attributes:
        labels: The labels of the file's atoms on these positions.
        size: The number of positions in the supercell.
        occupancies: The occupancy of each species in the file, with `vac` for any remainder.
        content: The number of atoms of each species: `occupancies` times `size`, rounded.
        positions: The indices of the positions in `Group.layout.points`.

    Examples:
        >>> (site_set,) = pz.Group.load("examples/fcc.vasp", supercell=2).site_sets()
        >>> site_set.name, site_set.size, site_set.occupancies, site_set.content
        ('Cu', 8, {'Cu': 1.0}, {'Cu': 8})
    """

    labels: tuple[str, ...]
    size: int
    occupancies: dict[str, float]
    content: dict[str, int]
    positions: list[int]

    @property
    def name(self) -> str:
        """The first six labels, joined by `+`."""
        prefix = "+".join(self.labels[:MAX_LABELS_IN_NAME])
        return prefix if len(self.labels) <= MAX_LABELS_IN_NAME else f"{prefix}+..."

    @property
    def is_disordered(self) -> bool:
        """Whether the positions have more than one species, counting vacancies."""
        return len(self.occupancies) > 1

    def format_content(self) -> str:
        """Format `content` in the syntax of `--content`.

        Returns:
            A string such as `"Al:4,Si:4"`.

        Examples:
            >>> pz.Group.load("examples/fcc.vasp", supercell=2).site_sets()[0].format_content()
            'Cu:8'
        """
        return ",".join(f"{name}:{count}" for name, count in self.content.items())

    def compute_rounding_error(self) -> float:
        """Compute the error of rounding `occupancies` to `content`.

        Returns:
            The maximum over the species of the difference between occupancy and atom fraction.

        Examples:
            >>> pz.Group.load("examples/fcc.vasp").site_sets()[0].compute_rounding_error()
            0.0
        """
        occupancies = self.occupancies.items()
        return max(
            abs(occupancy - self.content[name] / self.size) for name, occupancy in occupancies
        )

    def describe_rounding(self) -> str | None:
        """Describe the difference between `occupancies` and `content`.

        Returns:
            A one-line message, or `None` if no rounding was needed.

        Examples:
            >>> print(pz.Group.load("examples/fcc.vasp").site_sets()[0].describe_rounding())
            None
        """
        if self.compute_rounding_error() * self.size < EPSILON:
            return None
        exact = [
            f"{name} {occupancy * self.size:.6g}" for name, occupancy in self.occupancies.items()
        ]
        rounded = [f"{name} {count}" for name, count in self.content.items()]
        sites = "1 site" if self.size == 1 else f"{self.size:,} sites"
        return (
            f"the occupancies of {self.name} require {', '.join(exact)} on {sites},"
            f" which is rounded to {', '.join(rounded)}; another --supercell may be closer"
        )


def build_site_sets(supercell: Supercell, charges: Mapping[str, float]) -> list[EquivalentSites]:
    """Return the sets in file order. If all charges are known, a neutral rounding is preferred."""
    crystal = supercell.crystal
    orbits = defaultdict(list)
    for origin, orbit in enumerate(supercell.space_group.compute_orbit_indices().tolist()):
        orbits[orbit].append(origin)
    sets = []
    for origins in orbits.values():
        labels = dict.fromkeys(
            atom.label for origin in origins for atom in crystal.occupants[origin]
        )
        positions, occupancies = (
            supercell.list_copies(origins),
            crystal.compute_occupancies(origins[0]),
        )
        content = round_content(occupancies, len(positions))
        sets.append(EquivalentSites(tuple(labels), len(positions), occupancies, content, positions))
    known_charges = ChargeResolver(supercell.crystal, charges)
    species_charges = get_species_charges(supercell, sets, known_charges)
    if known_charges.missing or not compute_net_charge(sets, species_charges):
        return sets
    return _round_to_neutral(sets, species_charges) or sets


def get_species_charges(
    supercell: Supercell, sets: Sequence[EquivalentSites], charges: ChargeResolver
) -> list[dict[str, float]]:
    """Return the charge of each species in each set. `charges` records those that are unknown."""
    return [
        {
            name: charges.get_charge(supercell.get_origin(site_set.positions[0]), name)
            for name in site_set.occupancies
        }
        for site_set in sets
    ]


def compute_net_charge(
    sets: Sequence[EquivalentSites], charges: Sequence[Mapping[str, float]]
) -> float:
    contents = (site_set.content for site_set in sets)
    return round(sum(map(_sum_charges, contents, charges)), CHARGE_DECIMALS)


def _sum_charges(content: Content, charges: Mapping[str, float]) -> float:
    return sum(count * charges[name] for name, count in content.items())


def _round_to_neutral(
    sets: Sequence[EquivalentSites], charges: Sequence[Mapping[str, float]]
) -> list[EquivalentSites] | None:
    """Return the sets with the neutral rounding of least squared error, if there is one.

    This is dynamic programming over the sets, with the net charge so far as the state.
    """
    best: dict[float, tuple[float, tuple[EquivalentSites, ...]]] = {0: (0, ())}
    for site_set, set_charges in zip(sets, charges, strict=True):
        extended: dict[float, tuple[float, tuple[EquivalentSites, ...]]] = {}
        for content in islice(_generate_roundings(site_set), MAX_CANDIDATES):
            rounded, charge = site_set._replace(content=content), _sum_charges(content, set_charges)
            occupancies = site_set.occupancies.items()
            error = sum(
                (content[name] - occupancy * site_set.size) ** 2 for name, occupancy in occupancies
            )
            for net_charge, (total_error, previous) in best.items():
                key = round(net_charge + charge, 2 * CHARGE_DECIMALS)
                if key not in extended or total_error + error < extended[key][0] - EPSILON:
                    extended[key] = total_error + error, (*previous, rounded)
        best = dict(heapq.nsmallest(MAX_CANDIDATES, extended.items(), key=lambda item: item[1][0]))
    neutral = (result for charge, (_, result) in best.items() if not round(charge, CHARGE_DECIMALS))
    return list(next(neutral, ())) or None


def _generate_roundings(site_set: EquivalentSites) -> Iterator[Content]:
    """Yield the contents in which every species is rounded either up or down."""
    amounts = {name: occupancy * site_set.size for name, occupancy in site_set.occupancies.items()}
    floors = {name: math.floor(amount + EPSILON) for name, amount in amounts.items()}
    fractional = [name for name, amount in amounts.items() if amount - floors[name] > EPSILON]
    for rounded_up in combinations(fractional, site_set.size - sum(floors.values())):
        yield {name: count + (name in rounded_up) for name, count in floors.items()}


def round_content(occupancies: dict[str, float], site_count: int) -> dict[str, int]:
    """Round `occupancies` to atom counts by the largest remainder method.

    A tie goes to the species that comes first in the file.
    """
    content = {
        name: math.floor(occupancy * site_count + EPSILON)
        for name, occupancy in occupancies.items()
    }
    by_fraction = sorted(
        occupancies, key=lambda name: round(content[name] - occupancies[name] * site_count, 6)
    )
    for name in by_fraction[: site_count - sum(content.values())]:
        content[name] += 1
    return content
