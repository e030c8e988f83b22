"""A domain in the form that the kernel takes: its steps in order, and their boundary cells.

A step decides one *orbit* of cells under the domain's symmetries, so every counted shape has those
symmetries. With only the identity, an orbit is a single cell. Each orbit has a *representative*
cell, and the *element* g denotes the image of that cell under the g-th symmetry.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import accumulate
from typing import NamedTuple

from polyzoo.lattices import Cell, Lattice
from polyzoo.linalg import IntMatrix, multiply_matrices

# The touch flags, as in kernels/boundary.pxd. A cell that is ABOVE_TOP also has TOUCHES_TOP.
TOUCHES_LEFT, TOUCHES_RIGHT, TOUCHES_TOP, ABOVE_TOP = 1, 2, 4, 8
TOUCHES_BOTTOM = ABOVE_TOP  # kernels/boundary.pxd explains why they can share a bit
INFINITE_DISTANCE = 10_000

ADDRESS_BASE = 1 << 24  # more than twice any coordinate

type Orbit = tuple[int, ...]  # the address of the representative's image under each symmetry


def compute_address(lattice: Lattice, offset: Sequence[int], site: int) -> int:
    """Encode a cell as an integer. It is linear in `offset`, so a bond adds a constant."""
    packed = 0
    for coordinate in offset:
        packed = packed * ADDRESS_BASE + coordinate
    return packed * lattice.sites + site


def compute_cell_address(lattice: Lattice, cell: Cell) -> int:
    return compute_address(lattice, cell[: lattice.dimension], lattice.get_site(cell))


@cache
def compute_neighbor_deltas(lattice: Lattice) -> list[list[int]]:
    """Return, for each site, the differences from a cell's address to those of its neighbors."""
    return [
        [compute_address(lattice, *bond) - site for bond in bonds]
        for site, bonds in enumerate(lattice.pattern.bonds)
    ]


@cache
def build_product_table(matrices: tuple[IntMatrix, ...]) -> list[list[int]]:
    """Return the table whose entry [g][h] is the element that applies h and then g."""
    return [[matrices.index(multiply_matrices(g, h)) for h in matrices] for g in matrices]


class OrbitBonds:
    """The adjacency of `orbits`, which are numbered in the given order.

    `matrices` are the linear parts of the symmetries, the identity first.
    """

    def __init__(
        self, lattice: Lattice, orbits: Sequence[Orbit], matrices: tuple[IntMatrix, ...] = ()
    ) -> None:
        self.lattice, self.orbits = lattice, orbits
        self.matrices = matrices or (lattice.symmetries[0].matrix,)
        # For each address: the cell's orbit and its smallest element.
        self.owners: dict[int, tuple[int, int]] = {}
        for element in reversed(range(len(self.matrices))):
            self.owners.update({orbit[element]: (i, element) for i, orbit in enumerate(orbits)})
        deltas, owners, sites = compute_neighbor_deltas(lattice), self.owners, lattice.sites
        # The orbit and element of each neighbor of each representative. This runs for every bond of
        # every plan, and plain loops are faster than a comprehension per orbit.
        self.neighbors: list[list[tuple[int, int]]] = []
        for orbit in orbits:
            representative, neighbors = orbit[0], []
            for delta in deltas[representative % sites]:
                if neighbor := owners.get(representative + delta):
                    neighbors.append(neighbor)
            self.neighbors.append(neighbors)

    def get_stabilizer(self, orbit: int) -> list[int]:
        images = self.orbits[orbit]
        if images.count(images[0]) == 1:  # the common case: a trivial stabilizer
            return [0]
        return [element for element, image in enumerate(images) if image == images[0]]

    def is_joined_to_image(self, orbit: int) -> bool:
        """Return whether the representative has a nontrivial stabilizer or a bond to an image."""
        return len(self.get_stabilizer(orbit)) > 1 or any(g for _, g in self.neighbors[orbit])

    def compute_distances(
        self, starts: Iterable[int], max_distance: int, representatives_only: bool = False
    ) -> list[int]:
        """Return each orbit's distance in bonds from `starts`, capped at `max_distance`.

        With `representatives_only`, only bonds between two representatives are used.
        """
        distances = [max_distance] * len(self.orbits)
        layer = set(starts)
        for distance in range(max_distance):
            if not layer:
                break
            for orbit in layer:
                distances[orbit] = distance
            layer = {
                other
                for orbit in layer
                for other, element in self.neighbors[orbit]
                if distances[other] == max_distance and not (representatives_only and element)
            }
        return distances


class TransferStep(NamedTuple):
    """The constants of one step. Both distances change by at most 1 along a bond."""

    layer: int  # layers are decided in order; a shape has a cell in layer 0, or TOUCHES_BOTTOM
    distance_from_left: int  # in bonds, capped at `right_border_column`
    distance_to_top: int  # in bonds, to a cell with TOUCHES_TOP
    touch_flags: int  # the flags that filling the cell sets
    is_fillable: bool = True
    # Shapes that become complete at this step are counted under this key, plus 1 if they are
    # ABOVE_TOP. In a box it encodes their length; in a strip it is 0.
    bucket: int = 0


class BoundaryCell(NamedTuple):
    """A cell of a step's orbit, and its ports: the later steps that decide a neighbor."""

    step: int
    element: int
    ports: list[int]


@dataclass
class TransferPlan:
    """The steps of a domain, and the constants that the kernel needs."""

    bonds: OrbitBonds
    steps: list[TransferStep]
    right_border_column: int = 0
    has_equivalent_borders: bool = False  # whether touching one border implies touching both
    first_bounded_step: int = 0  # before this step, bonds may skip columns
    mirrors: list[int] = field(default_factory=list)  # each step's image under a mirror, if any
    # Further sets of steps that a shape must touch.
    other_borders: list[list[int]] = field(default_factory=list)
    # Whether the left border has exactly the cells that connect a shape to its mirror image.
    is_mirror_border: bool = False
    # For a sector: its orbits and the surrounding ones, for the ring bound.
    cone: OrbitBonds | None = None
    # If a shape must start at a cell with TOUCHES_BOTTOM instead of in layer 0: the last one.
    last_bottom_step: int | None = None
    tracks_size: bool = True  # if false, cells add nothing to the size, and nothing is pruned

    @cached_property
    def last_start_step(self) -> int:
        """The last step that can fill a shape's first cell; -1 if the domain has no shape."""
        if self.last_bottom_step is not None:
            return self.last_bottom_step
        return sum(step.layer == 0 for step in self.steps) - 1

    @cached_property
    def weights(self) -> list[int]:
        """The size that each step adds by filling its orbit."""
        return [len(set(orbit)) if self.tracks_size else 0 for orbit in self.bonds.orbits]

    @property
    def min_weights_ahead(self) -> list[int]:
        """For each step, the size that the pruning bound charges per cell needed after it."""
        if self.is_mirror_border:  # the lighter cells are in column 0, and get `mirror_discount`
            return [max(self.weights)] * len(self.steps)
        backward = accumulate(reversed(self.weights[1:]), min, initial=max(self.weights))
        return list(backward)[::-1]

    @property
    def mirror_discount(self) -> int:
        """The bound charges 2 per column, but a cell on the mirror, in column 0, may weigh 1."""
        return max(self.weights) - min(self.weights) if self.is_mirror_border else 0

    @cached_property
    def is_separable(self) -> bool:
        """Whether no bond changes both `distance_from_left` and `distance_to_top`."""
        steps = self.steps
        return not any(
            steps[other].distance_from_left != steps[index].distance_from_left
            and steps[other].distance_to_top != steps[index].distance_to_top
            for index in range(self.first_bounded_step, len(steps))
            for other, _ in self.bonds.neighbors[index]
            if other > index
        )

    @cached_property
    def boundary_cells(self) -> list[BoundaryCell]:
        """The cells that enter the boundary, by step. An orbit on a seam can have several."""
        ports: dict[tuple[int, int], list[int]] = defaultdict(list)
        neighbors = self.bonds.neighbors
        if len(self.bonds.matrices) > 1:
            neighbors = [self._get_distinct_neighbors(step) for step in range(len(self.steps))]
        for step, cells in enumerate(neighbors):
            for cell in cells:
                if cell[0] < step:
                    ports[cell].append(step)
        return [BoundaryCell(*cell, ports[cell]) for cell in sorted(ports)]

    @property
    def layer_ends(self) -> list[int]:
        """The steps after which another layer begins."""
        steps = self.steps
        return [i for i in range(len(steps) - 1) if steps[i + 1].layer != steps[i].layer]

    @property
    def needs_cosets(self) -> bool:
        """Whether a connected set of orbits can be a disconnected shape."""
        if self.is_mirror_border:
            return any(cell.element for cell in self.boundary_cells)
        return len(self.bonds.matrices) > 1

    def _get_distinct_neighbors(self, step: int) -> list[tuple[int, int]]:
        """Return one neighbor from each orbit of the representative's stabilizer."""
        bonds = self.bonds
        if len(stabilizer := bonds.get_stabilizer(step)) == 1:
            return bonds.neighbors[step]
        products = build_product_table(bonds.matrices)

        def find_min_equivalent(other: int, g: int) -> int:
            images = (bonds.orbits[other][products[s][g]] for s in stabilizer)
            return min(bonds.owners[image][1] for image in images)

        return [
            (other, g) for other, g in bonds.neighbors[step] if g == find_min_equivalent(other, g)
        ]
