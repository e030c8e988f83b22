# cython: infer_types=True
# polyzoo: also built for AVX2
"""Redelmeier enumeration: visits each fixed shape once, and emits those in canonical orientation.

Method. A shape grows from its first cell, the *root*; all earlier cells are barred. The empty cells
adjacent to the shape form the *untried set*. Each untried cell in turn is filled, its neighbors
that were not yet adjacent to the shape join the set, and all shapes that contain it are visited;
afterwards it stays empty. No shape is generated twice, so none needs to be stored.

The untried set is the tail of an append-only array, so each cell has a *position* in it:

    position    0  1  2  3  4  5  6  7
    cell        #  .  #  #  ?  ?  ?  ?      # filled    . skipped, and so empty    ? untried
                            ^start      ^end

A shape is identified by its *path*, the list of filled positions (0, 2, 3), which its key encodes.

Canonical test. The canonical image of a shape has the maximum profiles (docs/reference/keys.md).
For n cells, the profile in a direction is the pair

    extent = max_height + max_height in the opposite direction,
    depth  = n max_height - height_sum.

Maxima and sums are maintained for eight directions at once, in the lanes of a vector, with opposite
directions adjacent. One comparison of each lane with its reference lane (reference_directions.py)
decides nearly every shape. A shape in which no lane exceeds its reference is *ordered*, and is
canonical unless some lane ties. Extents never decrease, so a branch is pruned when one exceeds the
box, or exceeds its reference by more than the remaining cells can add.

In a search for one size, the last three cells (the *path suffix*) are tested in batches; see
batch.pxd. Ties are resolved by comparing complete images; see ties.pxd. search_state.py allocates
and initializes the fields.

Cost. A few vector instructions per fixed shape that is not pruned. With g symmetries, about 1 / g
of those shapes reach the sink. Memory is proportional to the number of cells visited.

Paper. D. H. Redelmeier, "Counting polyominoes: yet another attack", Discrete Mathematics 36 (1981).
"""

from typing import Any

import cython
from cython import address, cast, pointer, sizeof
from cython.cimports.libc.stdint import int64_t, uint64_t
from cython.cimports.polyzoo.lattices.kernels.patch import Node
from cython.cimports.polyzoo.native.machine import (
    Lanes,
    hash_to_part,
    lanes_add,
    lanes_compare_equal,
    lanes_compare_greater,
    lanes_max,
    lanes_min,
    lanes_multiply,
    lanes_permute,
    lanes_shift_left,
    lanes_shift_right,
    lanes_subtract,
    lanes_swap_pairs,
    lowest_bit,
)
from cython.cimports.polyzoo.polyforms.engines.search.kernels.batch import (
    BATCH_CAPACITY,
    MASK_BITS,
    QuadResult,
    add_first_cell,
    find_feasible_cells,
    get_quad_suffix,
    write_suffixes,
)
from cython.cimports.polyzoo.polyforms.engines.search.kernels.level import DIGEST_BASE, NOT_STOPPED
from cython.cimports.polyzoo.polyforms.engines.search.kernels.quads import QUAD, narrow_heights
from cython.cimports.polyzoo.polyforms.engines.search.kernels.search_state import SearchState
from cython.cimports.polyzoo.polyforms.engines.search.kernels.sinks import (
    SUFFIX_CELLS,
    UNIT_WORK_BUDGET,
    PathSuffix,
    count_shared_positions,
    get_suffix_position,
)
from cython.cimports.polyzoo.polyforms.engines.search.kernels.ties import (
    NOT_LISTED,
    CandidateList,
    CandidateSymmetry,
    is_canonical_by_all_profiles,
    is_canonical_by_lanes,
    set_constant_prefix,
)


class RedelmeierSearch(SearchState):
    """The search from one root site. It can be suspended at any shape and resumed from its path."""

    @property
    def spent_budget(self) -> int:
        """The budget that the last call used."""
        return UNIT_WORK_BUDGET - self.budget

    def run(self, path: tuple[int, ...], prefix_size: cython.int) -> list[tuple[int, ...]]:
        """Resume the search at `path`, with its first `prefix_size` cells held constant.

        If the budget runs out, returns the path at which each level stopped, deepest first.
        """
        deepest: cython.int = len(path) - 1
        for size in range(self.max_size):
            self.levels[size].stop_position = NOT_STOPPED
        for size in range(deepest):
            self._push_cell(size, path[size])
        start: cython.int = path[deepest]
        self.budget = UNIT_WORK_BUDGET
        with cython.nogil:
            # This loop replaces the recursive calls that were active when a unit stopped.
            for size in range(deepest, -1, -1):
                if size >= prefix_size:
                    self._extend_shape(size, start)
                if size > 0:
                    start = self.animal.path[size - 1] + 1
                    self._pop_cell(size - 1)
        return [
            (*[self.animal.path[i] for i in range(size)], self.levels[size].stop_position)
            for size in range(self.max_size - 1, -1, -1)
            if NOT_STOPPED < self.levels[size].stop_position < self.levels[size].end
        ]

    def find_branches(self, path: Any, pruning: cython.bint = True) -> Any:
        """Return the positions tried after `path`, or None if the search never extends `path`.

        If `pruning` is false, any path at which a unit may have stopped is accepted. A batch
        ignores the box, so that includes paths whose suffix leaves the box.
        """
        size: cython.int = 0
        start: cython.int = self.levels[0].end - 1
        for position in path[: self.max_size - 1]:
            if not start <= position < self.levels[size].end:
                break
            is_in_suffix = size >= max(1, self.max_size - SUFFIX_CELLS)
            if (pruning or not is_in_suffix) and not self._is_feasible(size, position):
                break
            self._fill_cell(size, position, self.animal.untried[cast(cython.int, position)])
            if (
                pruning
                and self.property_filter.prunes
                and not self.property_filter.try_add_cell(self.levels + size)
            ):
                self.animal.cells[size].filled = 0
                break
            self._push_cell(size, position)
            size, start = size + 1, position + 1
        positions = [
            position
            for position in range(start, self.levels[size].end)
            if self._is_feasible(size, position)
        ]
        for level_index in range(size):
            self._pop_cell(level_index)
        return positions if size == len(path) else None

    def _is_feasible(self, size: cython.int, position: cython.int) -> cython.bint:
        heights = self.animal.untried[position].heights
        return self._can_become_ordered(lanes_max(self.levels[size].max_heights, heights), size + 1)

    def emit_paths(self, paths: bytes, start: cython.size_t) -> int:
        """Emit shapes as if the search had generated them, skipping those with another root site.

        Each record in `paths` is a size and then a path, as C integers. Starts at byte offset
        `start`, and returns the offset at which the budget or `paths` ran out.
        """
        integers = cast(cython.p_int, cast(cython.p_char, paths))
        index: cython.size_t = start // sizeof(cython.int)
        end: cython.size_t = len(paths) // sizeof(cython.int)
        self.budget = UNIT_WORK_BUDGET
        with cython.nogil:
            while index < end and self.budget > 0:
                size, path = integers[index], integers + index + 1
                if path[0] == self.animal.root.point.site:
                    self._emit_path(path, size)
                index += size + 1
        return index * sizeof(cython.int)

    def _emit_path(self, path: cython.p_int, size: cython.int) -> cython.int:
        for i in range(size):
            self._push_cell(i, path[i])
        if self._is_ordered(self.levels[size].max_heights, self.levels[size].height_sums, size):
            self._emit_shape()
        for i in range(size):
            self._pop_cell(i)
        return 0

    def _push_cell(self, size: cython.int, position: cython.int) -> cython.int:
        """Append the cell at `position`, which is known to be valid."""
        self._fill_cell(size, position, self.animal.untried[position])
        if self.property_filter.prunes:
            self.property_filter.try_add_cell(self.levels + size)  # updates its counters
        self.levels[size + 1].end = self._extend_untried(size, self.animal.cells[size])
        self._touch_neighbors(size, 1)
        return 0

    def _pop_cell(self, size: cython.int) -> cython.void:
        self._touch_neighbors(size, -1)
        self.animal.cells[size].filled = 0

    def _extend_shape(self, size: cython.int, start: cython.int) -> cython.int:
        """With `size` cells filled, try each untried cell from position `start` as the next."""
        if self.uses_batches and size + SUFFIX_CELLS == self.max_size:
            return self._extend_by_suffixes(size, start)
        level = self.levels + size
        next_level = level + 1
        for position in range(start, level.end):
            if self.budget <= 0:
                level.stop_position = position
                return 0
            cell = self.animal.untried[position]
            if not self._can_become_ordered(lanes_max(level.max_heights, cell.heights), size + 1):
                continue
            self.budget -= 1
            self._fill_cell(size, position, cell)
            is_in_part: cython.bint = size + 1 != self.split_size or self._is_in_part()
            if is_in_part and (
                not self.property_filter.prunes or self.property_filter.try_add_cell(level)
            ):
                if size + 1 >= self.min_size and self._is_ordered(
                    next_level.max_heights, next_level.height_sums, size + 1
                ):
                    self._emit_shape()
                if size + 1 < self.max_size:
                    next_level.end = self._extend_untried(size, cell)
                    self._touch_neighbors(size, 1)
                    self._extend_shape(size + 1, position + 1)
                    self._touch_neighbors(size, -1)
            cell.filled = 0
        return 0

    def _is_in_part(self) -> cython.bint:
        """Return whether the current branch is assigned to this part of the job."""
        digest: uint64_t = 0
        for i in range(self.animal.size):
            digest = digest * DIGEST_BASE + self.animal.path[i]
        return hash_to_part(digest, self.part_count) == self.part_index

    def _extend_by_suffixes(self, size: cython.int, start: cython.int) -> cython.int:
        """Do `_extend_shape` for the last three cells. One first cell's suffixes share a batch."""
        level, batch = self.levels + size, address(self.batch)
        if self.budget <= 0:
            level.stop_position = start
            return 0
        max_heights = narrow_heights(level.max_heights)
        height_sums = narrow_heights(level.height_sums)
        for position in range(start, level.end):
            batch.heights[position] = narrow_heights(self.animal.untried[position].heights)
        mask_start: int64_t = start
        while mask_start < level.end:
            feasible = find_feasible_cells(
                batch, max_heights, mask_start, level.end, SUFFIX_CELLS - 1
            )
            ordered_extents = find_feasible_cells(batch, max_heights, mask_start, level.end, 0)
            while feasible:
                bit = lowest_bit(feasible)
                first: int64_t = mask_start + bit
                feasible &= feasible - 1  # clears that bit
                has_ordered_extents: cython.bint = (ordered_extents >> bit) & 1
                add_first_cell(
                    batch,
                    self.animal,
                    max_heights,
                    height_sums,
                    first,
                    level.end,
                    has_ordered_extents,
                )
                if max(batch.work, batch.quads_end - batch.quads) >= BATCH_CAPACITY:
                    self._flush_batch(size)
                    if self.budget <= 0:
                        if level.stop_position == NOT_STOPPED:  # otherwise it stopped in the batch
                            level.stop_position = first + 1
                        return 0
            mask_start += MASK_BITS
        return self._flush_batch(size)

    def _flush_batch(self, size: cython.int) -> cython.int:
        """Emit the ordered shapes of the batch, and clear the batch."""
        batch = address(self.batch)
        self.budget -= batch.work
        count: int64_t = batch.quads_end - batch.quads
        set_constant_prefix(address(self.tie_state), size)
        # _emit_suffixes cannot be suspended, so the budget must cover its maximum output.
        if self.emits_suffixes and count * QUAD * self.sink.max_shape_bytes < self.budget:
            self._emit_suffixes(size)
        else:
            self._emit_shapes(size)
        set_constant_prefix(address(self.tie_state), 0)
        batch.quads_end, batch.work = batch.quads, 0
        return 0

    def _emit_suffixes(self, size: cython.int) -> cython.int:
        """Pass the shapes to the sink as an array of suffixes. Only tied shapes are filled."""
        quads, suffixes = self.batch.quads, self.suffixes
        count: int64_t = 0
        for i in range(self.batch.quads_end - self.batch.quads):
            if quads[i].ordered_mask & ~quads[i].untied_mask:
                self._resolve_ties(size, quads + i)
            count += write_suffixes(quads + i, suffixes + count)
        if count:
            self.budget -= self.sink.add_suffixes(self.animal, size, suffixes, count)
        return 0

    def _resolve_ties(self, size: cython.int, quad: pointer[QuadResult]) -> cython.int:
        """Reduce `quad.ordered_mask` to the shapes that the sink must receive as suffixes."""
        tied: uint64_t = quad.ordered_mask & ~quad.untied_mask
        while tied:
            index = lowest_bit(tied)
            tied &= tied - 1  # clears that bit
            self._fill_suffix(size, get_quad_suffix(quad, index), quad.cells + index, 0)
            is_retained: cython.bint = self._is_canonical()
            if (
                self.shape_info.stabilizer_order > 1
                and is_retained
                and not self.sink.ignores_symmetry
            ):
                self.budget -= self.sink.add_shape(self.animal, address(self.shape_info))
                is_retained = False
            quad.ordered_mask ^= (not is_retained) << index  # branchless clear
            self._clear_suffix(size, 0)
        return 0

    def _emit_shapes(self, size: cython.int) -> cython.int:
        """Fill and emit each shape of the batch, until the budget runs out."""
        last_level = self.levels + self.max_size
        # The filled suffix. No suffix contains position 0, so the initial value shares no cell.
        previous_suffix: PathSuffix = 0
        for i in range(self.batch.quads_end - self.batch.quads):
            quad = self.batch.quads + i
            remaining: uint64_t = quad.ordered_mask
            while remaining and self.levels[size].stop_position == NOT_STOPPED:
                index = lowest_bit(remaining)
                remaining &= remaining - 1  # clears that bit
                suffix = get_quad_suffix(quad, index)
                shared_count = count_shared_positions(previous_suffix, suffix)
                if previous_suffix:
                    self._clear_suffix(size, shared_count)
                self._fill_suffix(size, suffix, quad.cells + index, shared_count)
                previous_suffix = suffix
                # The quad test ignores the box.
                if self._is_ordered(last_level.max_heights, last_level.height_sums, self.max_size):
                    self._emit_shape()
                if self.budget <= 0:
                    self._stop_after_suffix(size)
        if previous_suffix:
            self._clear_suffix(size, 0)
        return 0

    def _fill_suffix(
        self,
        size: cython.int,
        suffix: PathSuffix,
        last: pointer[pointer[Node]],
        shared_count: cython.int,
    ) -> cython.int:
        """Fill the cells of `suffix`, except the first `shared_count`, which are already filled.

        Each first cell of the batch wrote its new neighbors to the same range of the untried set.
        `last` may point into that range, so it is dereferenced only after the range is rewritten.
        """
        untried = self.animal.untried
        first, second = get_suffix_position(suffix, 0), get_suffix_position(suffix, 1)
        if shared_count < 1:
            self._fill_cell(size, first, untried[first])
            self.levels[size + 1].end = self._extend_untried(size, untried[first])
        if shared_count < 2:
            self._fill_cell(size + 1, second, untried[second])
        return self._fill_cell(size + 2, get_suffix_position(suffix, 2), last[0])

    def _clear_suffix(self, size: cython.int, shared_count: cython.int) -> cython.void:
        for i in range(shared_count, SUFFIX_CELLS):
            self.animal.cells[size + i].filled = 0

    def _stop_after_suffix(self, size: cython.int) -> cython.void:
        """Record stop positions, so that another unit resumes after the filled suffix."""
        for index in range(size, self.max_size):
            self.levels[index].stop_position = self.animal.path[index] + 1
        # `run` needs an end for the last level, but the second cell never extended the untried set.
        # This is an upper bound; a unit that starts beyond the true end does nothing.
        self.levels[size + 2].end = self.levels[size + 1].end + self.animal.native.degree

    def _pack_profiles(self, max_heights: Lanes, height_sums: Lanes, size: cython.int) -> Lanes:
        """Return the profiles, packed as `SearchState._init_profiles` describes."""
        extents = lanes_add(max_heights, lanes_swap_pairs(max_heights))
        depths = lanes_subtract(lanes_multiply(max_heights, size), height_sums)
        return lanes_add(
            lanes_shift_left(extents, self.extent_shift),
            lanes_shift_right(depths, self.depth_shift),
        )

    def _is_ordered(self, max_heights: Lanes, height_sums: Lanes, size: cython.int) -> cython.bint:
        """Return whether the shape fits the box, and no lane exceeds its reference lane."""
        profiles = self._pack_profiles(max_heights, height_sums, size)
        allowed = lanes_min(lanes_permute(profiles, self.reference_lanes), self.profile_limits)
        return not lanes_compare_greater(profiles, allowed)

    def _can_become_ordered(self, max_heights: Lanes, size: cython.int) -> cython.bint:
        """Return whether the extents fit the box, and each reference extent can still catch up."""
        extents = lanes_add(max_heights, lanes_swap_pairs(max_heights))
        max_reference_extents = lanes_add(
            lanes_permute(extents, self.reference_lanes), self.levels[size].slack
        )
        return not lanes_compare_greater(
            extents, lanes_min(max_reference_extents, self.extent_limits)
        )

    def _emit_shape(self) -> cython.int:
        """Pass an ordered shape to the sink, if it is canonical and passes the filter."""
        if self._is_canonical():
            max_heights = address(self.levels[self.animal.size].max_heights)
            if not self.has_properties or self.property_filter.test_shape(
                max_heights, address(self.shape_info)
            ):
                self.budget -= self.sink.add_shape(self.animal, address(self.shape_info))
        return 0

    def _get_candidates(self, profiles: Lanes) -> pointer[CandidateList]:
        return self.candidates_by_ties + lanes_compare_equal(
            profiles, lanes_permute(profiles, self.reference_lanes)
        )

    def _is_canonical(self) -> cython.int:
        """Return whether an ordered shape is canonical. If so, `shape_info` has its symmetry."""
        self.shape_info.stabilizer_order, self.shape_info.has_reflection = 1, False
        level = self.levels + self.animal.size
        profiles = self._pack_profiles(level.max_heights, level.height_sums, self.animal.size)
        candidates = self._get_candidates(profiles)
        if candidates.count == 0:
            return True
        if candidates.count == NOT_LISTED:
            self._build_candidate_list(candidates)
        shape_info = address(self.shape_info)
        if self.lanes_suffice:
            return is_canonical_by_lanes(
                self.animal, candidates, profiles, address(self.tie_state), shape_info
            )
        return is_canonical_by_all_profiles(self.animal, candidates, level, shape_info)

    def _build_candidate_list(self, candidate_list: pointer[CandidateList]) -> cython.int:
        """Fill an entry of `candidates_by_ties` on first use. Few entries are ever needed."""
        ties: cython.int = candidate_list - self.candidates_by_ties
        pointers = self._allocate_pointers(self.candidate_count)
        candidate_list.items = cast(pointer[pointer[CandidateSymmetry]], pointers)
        candidate_list.count = 0
        for i in range(self.candidate_count):
            if (self.candidates[i].ties & ties) == self.candidates[i].ties:
                candidate_list.items[candidate_list.count] = self.candidates + i
                candidate_list.count += 1
        return 0

    def _fill_cell(self, size: cython.int, position: cython.int, cell: pointer[Node]) -> cython.int:
        """Set `cell` as the cell at index `size`, replacing any cells from that index on."""
        level = self.levels + size
        level[1].max_heights = lanes_max(level.max_heights, cell.heights)
        level[1].height_sums = lanes_add(level.height_sums, cell.heights)
        self.animal.cells[size], self.animal.path[size] = cell, position
        self.animal.holes_valid_size = min(self.animal.holes_valid_size, size)
        self.animal.sink_valid_size = min(self.animal.sink_valid_size, size)
        cell.filled = self.animal.size = size + 1
        return 0 if cell.neighbors else self.animal.expand(cell)

    def _extend_untried(self, size: cython.int, cell: pointer[Node]) -> cython.int:
        """Append the neighbors of `cell` that no filled cell touches, and return the new end."""
        neighbors, untried = cell.neighbors, self.animal.untried
        end: int64_t = self.levels[size].end
        # Branchless append: the branch on `touch` would be unpredictable.
        for k in range(cell.degree):
            untried[end] = neighbors[k]
            end += neighbors[k].filled_neighbors == 0
        return end

    def _touch_neighbors(self, size: cython.int, change: cython.int) -> cython.void:
        neighbors = self.animal.cells[size].neighbors
        for k in range(self.animal.cells[size].degree):
            neighbors[k].filled_neighbors += change
