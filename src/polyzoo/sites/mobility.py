"""The directions in which an atom may relax, as selective dynamics and ASE's constraints state.

File formats give flags along different bases: VASP along the lattice vectors, and extended XYZ
along the Cartesian axes. The model holds the orthogonal projector onto the allowed subspace, which
depends on no basis.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from polyzoo.errors import InputError, format_value
from polyzoo.sites.layout import Point

type Mobility = tuple[Point, ...]  # the rows of the projector

DECIMALS = 6
DIRECTION_TOLERANCE = 1e-3


def parse_flag(text: str) -> bool:
    """Parse a boolean as Fortran does, such as `T`, `.false.` or `True`; or 1 or 0."""
    letter = text.lstrip(".")[:1].upper()
    if letter not in ("T", "F") and text not in ("0", "1"):
        raise InputError(f"expected a flag, T or F, got {format_value(text)}")
    return letter in "T1"


def build_mobility(fixed_normals: ArrayLike) -> Mobility | None:
    """Return the mobility that forbids motion along each row of `fixed_normals`, if it has any."""
    normals = np.reshape(fixed_normals, (-1, 3))
    if not len(normals):
        return None
    projector = np.eye(3) - np.linalg.pinv(normals, rcond=DIRECTION_TOLERANCE) @ normals
    return tuple(map(tuple, (projector.round(DECIMALS) + 0.0).tolist()))


def get_fixed_normals(is_free: Sequence[bool], basis: ArrayLike) -> np.ndarray:
    """Return the normals that leave an atom free along just the flagged rows of `basis`."""
    return np.linalg.inv(np.asarray(basis, float)).T[np.logical_not(is_free)]


def count_free_directions(mobility: Mobility | None) -> int:
    return 3 if mobility is None else round(np.trace(mobility))


def validate_isotropic(mobilities: Iterable[Mobility | None]) -> None:
    """Raise `InputError` unless every atom is either free or frozen."""
    if any(count_free_directions(mobility) in (1, 2) for mobility in mobilities):
        raise InputError(
            "in a molecule or cluster, an atom must be frozen along all directions or along none"
        )


def compute_flags(mobility: Mobility | None, basis: ArrayLike) -> list[bool] | None:
    """Return whether the atom is free along each row of `basis`.

    Returns None if no subset of the rows spans the allowed subspace.
    """
    if mobility is None:
        return [True] * 3
    directions = basis / np.linalg.norm(basis, axis=1, keepdims=True)
    residuals = np.linalg.norm(directions @ np.array(mobility) - directions, axis=1)
    flags: list[bool] = (residuals < DIRECTION_TOLERANCE).tolist()
    return flags if sum(flags) == count_free_directions(mobility) else None


def require_flags(mobility: Mobility | None, basis: ArrayLike, basis_name: str) -> list[bool]:
    """As `compute_flags`, but raise `InputError` if the format cannot hold the mobility."""
    flags = compute_flags(mobility, basis)
    if flags is None:
        raise InputError(
            f"a partly frozen atom is free along directions that are not {basis_name} vectors of"
            " this supercell, which the format cannot state; freeze it entirely, or use to_ase()"
        )
    return flags
