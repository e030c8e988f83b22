"""The outline of a flat piece in millimeters, offset inward or outward.

Laser cutting needs the outline moved outward by half the kerf, and 3-D printing needs it moved
inward by half the clearance. Manifold's `CrossSection` computes the offsets, with miter joins.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from polyzoo.errors import InputError, format_value, import_optional
from polyzoo.lattices import Lattice
from polyzoo.shapes import Shape

DEFAULT_SIDE = 10.0  # millimeters: of a cube, or of a square with the mean area of a tile
SEAM = 1e-4  # the widest rounding gap between tiles, as a fraction of a side
MITER_LIMIT = 10  # corners sharper than about 11 degrees are cut off


def is_tiling(lattice: Lattice) -> bool:
    return bool(lattice.pattern.sites[0].corners)


def compute_shortest_edge(lattice: Lattice) -> float:
    """Return the length of the shortest edge of any tile, in the lattice's coordinates."""
    return min(
        math.dist(site.corners[i - 1], corner)
        for site in lattice.pattern.sites
        for i, corner in enumerate(site.corners)
    )


def describe_piece(shape: Shape) -> str:
    """Return a phrase that identifies `shape` in a message."""
    return f"the piece {format_value(shape.name or shape.key)}"


@dataclass(frozen=True)
class Footprint:
    """The outline of a piece. `area` is its cross section, offset by `seam` to close gaps."""

    shape: Shape
    manifold: Any  # the module
    scale: float  # millimeters per unit of the lattice's coordinates
    seam: float
    area: Any

    @staticmethod
    def from_shape(shape: Shape, cell: float | None, extra_name: str) -> Footprint:
        """Build the footprint of `shape`, scaled so that the shortest tile edge is `cell`.

        `extra_name` is the package extra to suggest if Manifold is not installed.
        """
        manifold, lattice = import_optional("manifold3d", extra_name), shape.lattice
        tiles_per_unit = (lattice.sites / lattice.pattern.translations.volume) ** 0.5
        scale = (
            DEFAULT_SIDE * tiles_per_unit if cell is None else cell / compute_shortest_edge(lattice)
        )
        seam = SEAM * scale / tiles_per_unit
        tiles = manifold.CrossSection(
            [np.array(lattice.corners(shape_cell)) * scale for shape_cell in shape]
        )
        # Closing a gap that reaches the outline leaves a spike, which a kerf would enlarge.
        closed = tiles.offset(seam, manifold.JoinType.Miter, MITER_LIMIT)
        area = closed.simplify(MITER_LIMIT * seam)
        return Footprint(shape, manifold, scale, seam, area)

    def offset_outline(self, distance: float) -> Any:
        """Return the cross section offset outward by `distance`, or inward if it is negative."""
        return self._offset_area(self.area, distance - self.seam)

    def validate_gap(self, gap: float, parameter_name: str) -> None:
        """Reject a kerf or clearance that would erase a whole tile, filled or empty."""
        for site in self.shape.lattice.pattern.sites:
            tile = self.manifold.CrossSection([np.array(site.corners) * self.scale])
            if self._offset_area(tile, -gap / 2 - self.seam).is_empty():
                raise make_gap_error(self.shape, parameter_name, gap, "it is as wide as a cell")

    def _offset_area(self, area: Any, distance: float) -> Any:
        return area.offset(distance, self.manifold.JoinType.Miter, MITER_LIMIT)


def make_gap_error(shape: Shape, parameter_name: str, gap: float, reason: str) -> InputError:
    """Return the error for a kerf or clearance that is too large for `shape`."""
    return InputError(
        f"a {parameter_name} of {gap:g} mm would destroy {describe_piece(shape)}: {reason};"
        f" give a smaller --{parameter_name} or a larger --cell"
    )
