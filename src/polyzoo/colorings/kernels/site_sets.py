# cython: infer_types=True
"""The action of a group on sets of its sites. Each function is one O(sites * order) pass."""

from collections.abc import Sequence
from typing import Any

import cython
from cython import cast, pointer, sizeof
from cython.cimports.libc.stdint import uint8_t, uint16_t
from cython.cimports.libc.string import memset
from cython.cimports.polyzoo.groups.kernels.permutation_group import PermutationGroup
from cython.cimports.polyzoo.groups.kernels.rowset import RowSet
from cython.cimports.polyzoo.native.kernels.arena import Arena

from polyzoo.groups import CycleType


def find_stabilizer(group: PermutationGroup, labels: Sequence[int]) -> list[int]:
    """Return the indices of the symmetries that map every site to a site with the same label."""
    arena: Arena = Arena()
    site_labels = arena.allocate_int_array(labels)
    stabilizer = []
    for symmetry in range(group.order):
        images = group.get_images(symmetry)
        for site in range(group.sites):
            if site_labels[images[site]] != site_labels[site]:
                break
        else:
            stabilizer.append(symmetry)
    return stabilizer


def group_by_cycle_types(
    group: PermutationGroup, sets: Sequence[Sequence[int]]
) -> dict[tuple[CycleType, ...], list[int]]:
    """Return the indices of the symmetries, grouped by their cycle type on each of `sets`.

    `sets` must partition the sites, and each set must be invariant under `group`.
    """
    arena: Arena = Arena()
    site_count = group.sites
    # A set of n sites has n entries in `cycle_counts`, for the lengths from 1 to n.
    cycle_counts = cast(pointer[uint16_t], arena.allocate(site_count, sizeof(uint16_t)))
    set_offsets = cast(cython.p_int, arena.allocate(site_count, sizeof(cython.int)))
    entry_ranges: list[Any] = []
    for members in sets:
        start = entry_ranges[len(entry_ranges) - 1].stop if entry_ranges else 0
        entry_ranges.append(range(start, start + len(members)))
        for member in members:
            set_offsets[cast(cython.int, member)] = start
    is_visited = cast(pointer[uint8_t], arena.allocate(site_count, sizeof(uint8_t)))
    seen: RowSet = RowSet(site_count * sizeof(uint16_t))
    types: list[tuple[CycleType, ...]] = []
    symmetries: list[list[int]] = []
    for symmetry in range(group.order):
        images = group.get_images(symmetry)
        memset(is_visited, 0, site_count)
        memset(cycle_counts, 0, site_count * sizeof(uint16_t))
        for start_site in range(site_count):
            site: cython.int = start_site
            length: cython.int = 0
            while not is_visited[site]:
                is_visited[site] = True
                site = images[site]
                length += 1
            if length:
                cycle_counts[set_offsets[start_site] + length - 1] += 1
        index = seen.add(cast(pointer[uint8_t], cycle_counts))
        if index == len(types):
            types.append(
                _decode_cycle_types([cycle_counts[i] for i in range(site_count)], entry_ranges)
            )
            symmetries.append([])
        symmetries[index].append(symmetry)
    return dict(zip(types, symmetries, strict=True))


def _decode_cycle_types(cycle_counts: list[int], entry_ranges: list[Any]) -> tuple[CycleType, ...]:
    return tuple(
        [
            tuple([(i - entries.start + 1, cycle_counts[i]) for i in entries if cycle_counts[i]])
            for entries in entry_ranges
        ]
    )
