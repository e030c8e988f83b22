# cython: infer_types=True
"""Allocates and initializes the state of the search in search.py, which defines the terms.

This code runs once per kernel, so it has no AVX2 build. The fields have the same layout in both.
"""

import math
from typing import TYPE_CHECKING

import cython
from cython import address, cast, pointer, sizeof
from cython.cimports.libc.stdint import int64_t, uint8_t
from cython.cimports.polyzoo.lattices.kernels.patch import Node
from cython.cimports.polyzoo.native.kernels.arena import Arena
from cython.cimports.polyzoo.native.machine import LANE_COUNT, Lanes, lanes_to_ints
from cython.cimports.polyzoo.polyforms.engines.search.kernels.batch import (
    BATCH_CAPACITY,
    CANDIDATE_ROWS,
    QuadResult,
)
from cython.cimports.polyzoo.polyforms.engines.search.kernels.level import PROFILE_BITS, Level
from cython.cimports.polyzoo.polyforms.engines.search.kernels.property_filter import PropertyFilter
from cython.cimports.polyzoo.polyforms.engines.search.kernels.quads import (
    HEIGHT_LIMIT,
    PAIR,
    QUAD,
    Heights,
    get_height_array,
)
from cython.cimports.polyzoo.polyforms.engines.search.kernels.sinks import (
    MAX_BATCH_POSITIONS,
    SUFFIX_CELLS,
    PathSuffix,
    Sink,
)
from cython.cimports.polyzoo.polyforms.engines.search.kernels.ties import (
    INDEX_BITS,
    NOT_LISTED,
    CandidateSymmetry,
    set_constant_prefix,
)
from cython.cimports.polyzoo.shapes.kernels.animal import IDENTITY, Animal

if TYPE_CHECKING:
    from polyzoo.polyforms.engines.search.options import SearchOptions
    from polyzoo.polyforms.engines.search.reference_directions import ReferenceDirections


class SearchState(Arena):
    """The buffers and lookup tables of a search whose root is at `site`."""

    def __init__(
        self,
        options: "SearchOptions",
        references: "ReferenceDirections",
        site: cython.int,
        sink: Sink,
    ) -> None:
        shape_filter, part = options.shape_filter, options.part
        lattice = shape_filter.lattice
        native = lattice.reversed_native if options.is_reversed else lattice.native
        self.animal = Animal(native, site, shape_filter.max_size)
        self.sink = sink
        self.property_filter = PropertyFilter(options, self.animal)
        self.has_properties = bool(options.properties)
        self.shape_info.codes = cast(
            pointer[int64_t], self.allocate(len(options.by), sizeof(int64_t))
        )

        self.min_size, self.max_size = shape_filter.min_size, shape_filter.max_size
        self.part_index, self.part_count = part.index, part.count
        # Checkpoints of parts depend on this value.
        self.split_size = min(part.get_split_depth(lattice.mean_degree), shape_filter.max_size - 2)
        if not part.is_first:  # shapes below the split size belong to the first part
            first_split_size = self.split_size if self.split_size > 0 else shape_filter.max_size + 1
            self.min_size = max(shape_filter.min_size, first_split_size)

        self.levels = cast(pointer[Level], self.allocate(shape_filter.max_size + 1, sizeof(Level)))
        self.levels[0].end = site + 1  # the root's position is its site
        self.levels[0].max_heights = self.animal.root.heights
        self._init_profiles(options)
        self._init_references(references)

        # A batch neither prunes nor splits into parts, and has 16 bits per extent or depth. The
        # depth is greatest in a row of cells that each descend by `max_step`.
        max_step = lattice.heights.max_step
        max_height = max(lattice.heights.bases[site]) + max_step * shape_filter.max_size
        max_depth = max_step * math.comb(shape_filter.max_size, 2)
        self.uses_batches = (
            shape_filter.min_size == shape_filter.max_size
            and not self.property_filter.prunes
            and shape_filter.max_size - SUFFIX_CELLS >= max(1, self.split_size)
            and max(2 * max_height, max_depth) < HEIGHT_LIMIT
            and native.sites + shape_filter.max_size * native.degree < MAX_BATCH_POSITIONS
        )
        if self.uses_batches:
            self._init_batch(options)

    def _init_profiles(self, options: "SearchOptions") -> cython.int:
        """Choose the packing of a profile into one lane, so that lanes compare as profiles do.

            bits    29 .. extent_shift    extent_shift - 1 .. 0
                          extent           depth >> depth_shift

        The depth loses its low bits only for very large shapes. That adds ties, but no errors.
        """
        max_size = options.shape_filter.max_size
        max_step = options.shape_filter.lattice.heights.max_step
        for size in range(max_size + 1):
            _load_lanes(
                address(self.levels[size].slack), [(max_size - size) * max_step] * LANE_COUNT
            )
        max_extent = max_size * max_step
        extent_shift = PROFILE_BITS - max_extent.bit_length()
        self.extent_shift = extent_shift
        self.depth_shift = max(0, (max_size * max_extent).bit_length() - extent_shift)
        limits = [min(limit, max_extent) for limit in options.extent_limits]
        _load_lanes(address(self.extent_limits), limits)
        _load_lanes(
            address(self.profile_limits), [((limit + 1) << extent_shift) - 1 for limit in limits]
        )
        return 0

    def _init_references(self, references: "ReferenceDirections") -> cython.int:
        _load_lanes(address(self.reference_lanes), references.reference_lanes)
        count = self.candidate_count = len(references.candidate_symmetries)
        self.candidates = cast(
            pointer[CandidateSymmetry], self.allocate(count, sizeof(CandidateSymmetry))
        )
        for i in range(self.candidate_count):
            self.candidates[i].symmetry, self.candidates[i].ties = references.candidate_symmetries[
                i
            ]
        for ties in range(1 << LANE_COUNT):
            self.candidates_by_ties[ties].count = NOT_LISTED
        # The remaining tables are for is_canonical_by_lanes, where that applies.
        ranks = None
        if self.animal.native.directions <= LANE_COUNT and self.depth_shift == 0:
            ranks = references.compute_rank_coefficients(self.max_size, INDEX_BITS)
        self.lanes_suffice = ranks is not None
        if ranks is None:
            return 0
        _load_lanes(address(self.tie_state.identity_sources), references.get_source_lanes(IDENTITY))
        for i in range(self.candidate_count):
            candidate = self.candidates + i
            _load_lanes(address(candidate.sources), references.get_source_lanes(candidate.symmetry))
            weights, site_ranks = ranks[candidate.symmetry]
            for axis, weight in enumerate(weights):
                candidate.weights[axis] = weight
            candidate.site_ranks = cast(
                pointer[int64_t], self.allocate(len(site_ranks), sizeof(int64_t))
            )
            for site, site_rank in enumerate(site_ranks):
                candidate.site_ranks[site] = site_rank
        set_constant_prefix(address(self.tie_state), 0)  # invalidates every cached rank
        self.tie_state.tied_candidates = cast(
            pointer[pointer[CandidateSymmetry]], self._allocate_pointers(count + 1)
        )
        self.tie_state.preimages = cast(
            pointer[pointer[Node]], self._allocate_pointers(self.max_size + 1)
        )
        return 0

    def _init_batch(self, options: "SearchOptions") -> cython.int:
        native, batch = self.animal.native, address(self.batch)
        batch.max_step = options.shape_filter.lattice.heights.max_step
        self._init_quad_constants()
        batch.stride = native.degree + QUAD  # a quad is always read whole
        batch.steps = cast(
            pointer[Heights], self.allocate(native.sites * batch.stride, sizeof(Heights))
        )
        for site in range(native.sites):
            for k in range(native.degrees[site]):
                for lane in range(LANE_COUNT):
                    direction = native.lanes[lane]
                    step = native.compute_height(direction, native.steps + site * native.degree + k)
                    step -= native.bases[site * native.directions + direction]
                    get_height_array(batch.steps + site * batch.stride + k)[lane] = step
        positions: int64_t = native.sites + self.max_size * native.degree + QUAD
        # A batch may be almost full before one more first cell appends its quads. Each row of
        # candidates may end in a partial quad.
        quads: cython.size_t = BATCH_CAPACITY + positions * (positions // QUAD + CANDIDATE_ROWS)
        batch.heights = cast(pointer[Heights], self.allocate(positions, sizeof(Heights)))
        batch.quads = batch.quads_end = cast(
            pointer[QuadResult], self.allocate(quads, sizeof(QuadResult))
        )
        batch.quad_masks = cast(pointer[uint8_t], self.allocate(positions, 1))
        for cell_count in range(positions):
            batch.quad_masks[cell_count] = (1 << min(cell_count, QUAD)) - 1
        self.suffixes = cast(pointer[PathSuffix], self.allocate(quads * QUAD, sizeof(PathSuffix)))
        # Whether an ordered, untied shape can go to the sink without being filled. The lanes do not
        # detect every symmetry of every lattice, and the quad test ignores the box.
        always_has_candidates: cython.bint = False
        for i in range(self.candidate_count):
            always_has_candidates |= self.candidates[i].ties == 0
        self.emits_suffixes = self.sink.accepts_suffixes and not (
            self.has_properties or always_has_candidates or options.shape_filter.bounding_box
        )
        return 0

    def _init_quad_constants(self) -> cython.void:
        lanes, constants = self.animal.native.lanes, address(self.batch.constants)
        for lane in range(LANE_COUNT):
            reference_lane: cython.int = lanes_to_ints(address(self.reference_lanes))[lane]
            for cell in range(PAIR):
                constants.reference_bytes[cell][2 * lane] = 2 * reference_lane
                constants.reference_bytes[cell][2 * lane + 1] = 2 * reference_lane + 1
                constants.sizes[cell][lane] = self.max_size
            for cell in range(QUAD):
                constants.lacks_reference[cell][lane] = lanes[reference_lane] == lanes[lane]

    def _allocate_pointers(self, count: cython.size_t) -> cython.p_void:
        return self.allocate(count, sizeof(cython.p_void))


@cython.cfunc
def _load_lanes(vector: pointer[Lanes], values: list[int]) -> cython.void:
    for lane in range(LANE_COUNT):
        lanes_to_ints(vector)[lane] = values[lane]
