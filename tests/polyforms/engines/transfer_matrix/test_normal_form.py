"""The normal form of a boundary state, compared with a naive one: the ports of each component."""

import struct
from collections import Counter

import pytest
from polyforms.engines.transfer_matrix.test_shards import make_strip_task, run_task

from polyzoo.polyforms.engines.transfer_matrix.kernels.boundary import Boundary

STRIPS = [
    ("cairo", 17, 7),
    ("hex", 14, 7),
    ("king", 12, 6),
    ("stick", 13, 7),
    ("truncated-trihexagonal", 13, 3),
]


def collect_port_signatures(task):
    """Return the state count at one step, and the partial shapes by size for each signature.

    A signature is the touch flags and the port set of each component.
    """
    plan = task.build_plan()
    step = next(i for i, planned in enumerate(plan.steps) if planned.layer == 3) + 2
    cells = [plan.boundary_cells[index] for index in Boundary(plan).compute_slot_history()[step]]
    kernel = task.create_sampling_kernel(False, 0)
    for _ in range(step + 1):
        kernel.run_sampling_step()
    states, polynomials, coefficients, _ = kernel.store.serialize()
    signatures = {}
    for (occupancy, labels), (start, low, high) in zip(
        struct.iter_unpack("2Q", states), struct.iter_unpack("I2h", polynomials), strict=True
    ):
        ports = {}
        filled = [cell for slot, cell in enumerate(cells) if (occupancy >> (4 + slot)) & 1]
        for i, cell in enumerate(filled):
            label = (labels >> (4 * i)) % 16
            ports.setdefault(label, set()).update(port for port in cell.ports if port > step)
        signature = (
            occupancy % 16,
            tuple(sorted(tuple(sorted(label_ports)) for label_ports in ports.values())),
        )
        counts = struct.unpack_from(f"{high - low + 1}Q", coefficients, 8 * start)
        signatures.setdefault(signature, Counter()).update(dict(enumerate(counts, low)))
    return len(states) // 16, signatures


@pytest.mark.parametrize("strip", STRIPS)
def test_the_normal_form_changes_no_count_and_saves_work(strip):
    sums, work = run_task(make_strip_task(*strip))
    plain_sums, plain_work = run_task(make_strip_task(*strip, uses_normal_form=False))
    assert sums == plain_sums and work < 0.85 * plain_work


@pytest.mark.parametrize("strip", STRIPS)
def test_normal_form_preserves_signatures_and_merges_most_duplicates(strip):
    count, signatures = collect_port_signatures(make_strip_task(*strip))
    plain_count, plain_signatures = collect_port_signatures(
        make_strip_task(*strip, uses_normal_form=False)
    )
    assert len(signatures) <= count < min(1.25 * len(signatures), plain_count)
    # Pruning may keep one form of a state and discard another, if it leads to no shape.
    shared = signatures.keys() & plain_signatures.keys()
    assert len(shared) > 0.9 * len(signatures)
    assert all(
        min(signatures[signature].items()) == min(plain_signatures[signature].items())
        for signature in shared
    )
