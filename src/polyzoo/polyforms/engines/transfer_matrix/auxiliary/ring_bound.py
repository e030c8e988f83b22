"""Computes the columns of a sector's cone after each step, for ../kernels/ring_bound.py."""

from itertools import chain
from typing import NamedTuple

from polyzoo.polyforms.engines.transfer_matrix.transfer_plan import OrbitBonds, TransferPlan


class PortSpan(NamedTuple):
    """The minimum and maximum column of a slot's ports."""

    low: int
    high: int
    slot: int


class RingColumns(NamedTuple):
    """The undecided part of the cone after a step. With no columns, there is no bound."""

    columns: int
    spans: list[PortSpan]  # in ascending order


def build_ring_columns(
    plan: TransferPlan, cone: OrbitBonds, history: list[list[int]]
) -> list[RingColumns]:
    """Return the columns after each step, given the `history` of the cells in the slots.

    `cone` extends beyond the steps, so that the last steps also have a full cycle of columns.
    """
    forward, backward = 1, len(cone.matrices) - 1
    crossings = [
        (orbit, other, element)
        for orbit, neighbors in enumerate(cone.neighbors)
        for other, element in neighbors
        if element
    ]
    centers = [orbit for orbit in range(len(cone.orbits)) if len(cone.get_stabilizer(orbit)) > 1]
    # Next to the center, a bond can skip a sector.
    long_bonds = [min(ends) for *ends, element in crossings if element not in (forward, backward)]
    first_bounded_step = max(centers + long_bonds, default=0)

    rings = []
    columns: dict[int, int] = {}
    for step, slots in enumerate(history):
        if step < first_bounded_step:
            rings.append(RingColumns(0, []))
            continue
        ahead = [(orbit, g) for orbit, other, g in crossings if min(orbit, other) > step]
        left_edge = {orbit for orbit, element in ahead if element == backward}
        right_edge = {orbit for orbit, element in ahead if element == forward}
        ports = [[port for port in plan.boundary_cells[n].ports if port > step] for n in slots]

        distances = _compute_distances(cone, step, left_edge)
        last = min((distances[orbit] for orbit in right_edge & distances.keys()), default=0)
        previous = columns
        columns = {orbit: min(distance, last) for orbit, distance in distances.items()}
        for port in chain.from_iterable(ports):
            if port not in columns:
                # Decided cells enclose this area, so any single column is valid. Its previous one
                # gives the best bound.
                enclosed = _compute_distances(cone, step, {port})
                column = (
                    min(previous.get(port, last), last) if right_edge.isdisjoint(enclosed) else last
                )
                columns |= dict.fromkeys(enclosed, column)

        port_columns = [[columns[port] for port in slot_ports] for slot_ports in ports]
        spans = [
            PortSpan(min(values), max(values), slot) for slot, values in enumerate(port_columns)
        ]
        rings.append(RingColumns(last + 1, sorted(spans)))
    return rings


def _compute_distances(cone: OrbitBonds, step: int, starts: set[int]) -> dict[int, int]:
    """Return the distance in bonds from `starts` to each undecided cell within the sector."""
    distances: dict[int, int] = {}
    layer, distance = starts, 0
    while layer:
        distances |= dict.fromkeys(layer, distance)
        layer = {
            other
            for orbit in layer
            for other, element in cone.neighbors[orbit]
            if other > step and not element and other not in distances
        }
        distance += 1
    return distances
