"""The transfer matrix on a sector, compared with Redelmeier counting."""

import pytest
from oracle import CATALOG
from polyforms.engines.helpers import PLANAR_LATTICES, find_size_with_count, load_test_lattice
from random_lattices import SAMPLES

from polyzoo.counting.count_state import Sums
from polyzoo.execution import Part, Runner, create_initial_units
from polyzoo.polyforms.engines import burnside
from polyzoo.polyforms.engines.growth.tasks import GrowthTask
from polyzoo.polyforms.engines.transfer_matrix.domains.sectors import Sector, sort_rotations
from polyzoo.polyforms.engines.transfer_matrix.tasks import PolyformTransferMatrixTask
from polyzoo.polyforms.request import PolyformCountRequest
from polyzoo.polyforms.shape_filter import ShapeFilter


def count_by_size(task):
    counts = Sums()
    for _, work_result in Runner(1).run_unordered(create_initial_units([task])):
        for (size, *_), count in work_result.result.items():
            counts[size] += count
    return counts


@pytest.mark.parametrize(
    "name", [*PLANAR_LATTICES, *(name for name in SAMPLES if name not in CATALOG)]
)
def test_every_rotation_at_several_max_sizes(name, tmp_path):
    """An off-by-one error in the pruning bound affects only the maximum size."""
    lattice = load_test_lattice(name, tmp_path)
    request = PolyformCountRequest((ShapeFilter.from_arguments(lattice, 12, "one-sided"),))
    rotations = [
        placement
        for placement in burnside.iter_placements(request, False)
        if len(placement.isometries) > 2
    ]
    if lattice.dimension != 2 or not rotations:
        pytest.skip("it has no sector")
    orbits = find_size_with_count(lattice, 5000, 11)
    for placement in rotations:
        powers = sort_rotations(placement.isometries)
        max_size = orbits * len(powers)
        expected = count_by_size(GrowthTask("", lattice, max_size + 1, powers, False, Part(0, 1)))
        assert expected
        for size, is_verification in [
            (max_size, False),
            (max_size + 1, True),
            (max_size - 1, False),
        ]:
            actual = count_by_size(
                PolyformTransferMatrixTask(
                    lattice, size, Sector("", powers, is_verification), 1 << 28
                )
            )
            assert actual == {n: count for n, count in expected.items() if n <= size}
