"""Burnside's lemma: counts of every kind, from the numbers of fixed shapes with each symmetry.

A fixed shape that is invariant under k of the g symmetries of a kind contributes k / g to the count
of that kind. This is the weight w(K) of the shape's stabilizer K; it is 0 if the conditions exclude
K. Any such function is a sum of coefficients c(H) over the subgroups H of K,

    w(K) = sum of c(H) for H in K,

which is solved for c from the smallest subgroups up (Moebius inversion). The count is then

    the sum over all subgroups H of c(H) times the number of fixed shapes invariant under H.

For a count without conditions on symmetry, only cyclic subgroups have a nonzero coefficient, and
this is Burnside's lemma. A subgroup of the point group has several *placements*, such as about a
cell or about a corner. Up to translation, a given shape is invariant under only one of them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from polyzoo.counting.terms import Coefficients, add_coefficients, scale_coefficients
from polyzoo.lattices import Isometry
from polyzoo.lattices.subgroups import Subgroup, get_point_group
from polyzoo.polyforms.request import PolyformCountRequest
from polyzoo.shapes.properties import SYMMETRY_PROPERTY_NAMES, compute_symmetry_property

TRIVIAL_SUBGROUP = (0,)  # the stabilizer of a shape with no symmetry


@dataclass(frozen=True)
class Placement:
    """A subgroup as isometries with a common fixed point, and the coefficients of its shapes."""

    name: str
    isometries: tuple[Isometry, ...]
    coefficients: Coefficients


def compute_weight(request: PolyformCountRequest, stabilizer: Sequence[int]) -> Coefficients:
    """Return what one fixed shape with exactly this `stabilizer` adds to the counts.

    In the tuple of values, None marks each property of `by` that the stabilizer does not determine.
    """
    lattice = request.lattice
    if not request.shape_filter.allows_stabilizer(stabilizer):
        return {}
    values = tuple(
        compute_symmetry_property(lattice, name, stabilizer)
        if name in SYMMETRY_PROPERTY_NAMES
        else None
        for name in request.by
    )
    weights = {}
    for shape_filter in request.shape_filters:
        symmetries = lattice.get_symmetry_indices(shape_filter.kind)
        fixing_symmetries = set(symmetries).intersection(stabilizer)
        weights[shape_filter.kind, values] = Fraction(len(fixing_symmetries), len(symmetries))
    return weights


def iter_subgroup_coefficients(
    request: PolyformCountRequest,
) -> Iterator[tuple[list[Subgroup], Coefficients]]:
    """Yield each nontrivial conjugacy class of subgroups that has nonzero coefficients."""
    if not request.needs_symmetry:
        return
    group = get_point_group(request.lattice)
    is_plain_count = request.properties.isdisjoint(SYMMETRY_PROPERTY_NAMES)
    solved: dict[Subgroup, Coefficients] = {}
    for conjugates in group.cyclic_classes if is_plain_count else group.classes:
        subgroup = conjugates[0]
        if group.find_placements(subgroup):  # no finite shape is invariant under a glide or screw
            inherited = add_coefficients(
                *(
                    smaller_coefficients
                    for smaller, smaller_coefficients in solved.items()
                    if smaller < subgroup
                )
            )
            coefficients = add_coefficients(
                compute_weight(request, sorted(subgroup)), scale_coefficients(inherited, -1)
            )
            solved |= dict.fromkeys(conjugates, coefficients)
            if coefficients and len(subgroup) > 1:
                yield conjugates, coefficients


def iter_placements(request: PolyformCountRequest, is_verification: bool) -> Iterator[Placement]:
    """Yield one placement of each equivalence class under the lattice's symmetries.

    If `is_verification`, another subgroup of each conjugacy class is used.
    """
    for conjugates, coefficients in iter_subgroup_coefficients(request):
        subgroup = conjugates[-1 if is_verification else 0]
        indices = ",".join(map(str, sorted(subgroup)))
        for symmetries, multiplicity in get_point_group(
            request.lattice
        ).find_inequivalent_placements(subgroup):
            name = f"kept {indices} at {format_placement(symmetries)}"  # stored in checkpoints
            yield Placement(
                name,
                tuple(symmetries),
                scale_coefficients(coefficients, len(conjugates) * multiplicity),
            )


def format_placement(symmetries: Sequence[Isometry]) -> str:
    """Return a string that distinguishes the placements of one subgroup."""
    return ",".join(str(coordinate) for symmetry in symmetries for coordinate in symmetry.shifts[0])
