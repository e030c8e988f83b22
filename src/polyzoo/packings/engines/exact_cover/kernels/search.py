# cython: infer_types=True
# polyzoo: also built for AVX2
"""Exact cover by backtracking, with isomorph rejection: finds one packing of each orbit.

Method. An *item* is a cell, or a piece of which exactly one more copy must be placed. Each node
branches on the item that the fewest live placements cover, as in Algorithm X (Knuth, "Dancing
Links", 2000). Sets of placements are bit sets, so placing a piece is a few ANDs and counting is a
popcount for each word. Deep in the tree few placements are live. Whenever they fit in half as many
words, they are reindexed into a smaller matrix, so that most nodes process one or two words. A
*secondary item* is covered at most once: it has a row in the matrix, but no node branches on it.

Symmetry. Packings are compared item by item in a fixed order, by the placement that covers the
item, and only the minimum of each orbit is found. While some symmetry's image is tied with the
packing, the search branches on the item that the comparison needs next. A subtree is therefore
pruned as soon as an image is smaller, and once no tie remains, symmetry costs nothing. The
symmetries that are still tied in a complete packing form its stabilizer.

Cost. A node takes O(open items * words per row) time. The matrix has one bit for each pair of an
item and a placement; there is no fixed limit on the number of cells.
"""

from collections.abc import Sequence
from typing import Any

import cython
from cython import cast, pointer, sizeof
from cython.cimports.libc.limits import INT_MAX
from cython.cimports.libc.stdint import int64_t, uint64_t
from cython.cimports.libc.string import memset
from cython.cimports.polyzoo.native.kernels.arena import Arena
from cython.cimports.polyzoo.native.machine import hash_to_part, lowest_bit, popcount
from cython.cimports.polyzoo.packings.engines.exact_cover.kernels.bitsets import (
    BITS,
    clear_bit,
    clear_lowest_bit,
    count_common,
    count_words,
    extract_bits,
    has_bit,
    set_bit,
)
from cython.cimports.polyzoo.packings.engines.exact_cover.kernels.level import (
    COMPLETE,
    FEASIBLE,
    INFEASIBLE,
    ITEM_BITS,
    MAX_NARROW_WORDS,
    Level,
    Matrix,
    NodeStatus,
    Tie,
    pop_branch,
    reset_branches,
    restore_branch,
)

NODE_WORK = cython.declare(cython.int, 40)  # a node's fixed cost, in word operations
# A unit of a listing ends when its output has this many entries.
UNIT_OUTPUT_LENGTH = cython.declare(cython.int, 1 << 14)
# Compaction is cheaper than its savings only at a node with at least this many branches.
MIN_BRANCHES_TO_COMPACT = cython.declare(cython.int, 5)
# Placement counts saturate at this value, to share an int with an item index.
SATURATED_COUNT = cython.declare(cython.int, (1 << 15) - 1)
# `sample_paths` truncates a path at this multiple of its budget; only a huge tree reaches it.
PATH_BUDGET_FACTOR = cython.declare(cython.int, 20)
MULTIPLIER = cython.declare(uint64_t, 6364136223846793005)  # Knuth's LCG multiplier


class ExactCoverSearch(Arena):
    """The search over one `ExactCoverProblem`.

    Items are indexed with the cells first, then the pieces, and then the secondary items.
    `symmetries` are permutations of the cells and pieces, without the identity; the first
    `rotation_count` are rotations. `compared_items` is the order of comparison, and contains every
    cell.
    """

    def __init__(
        self,
        cover: Any,
        symmetries: Sequence[Sequence[int]],
        rotation_count: int,
        compared_items: Sequence[int],
    ) -> None:
        self.cell_count, self.piece_count = len(cover.cells), len(cover.piece_sizes)
        item_count, placement_count = self.cell_count + self.piece_count, len(cover.placements)
        self.item_words = count_words(item_count)
        starts, covered = [0], []
        for cells, _, _ in cover.placements:
            covered.extend(cells)
            starts.append(len(covered))
        self.starts = self.allocate_int_array(starts)
        self.covered = self.allocate_int_array(covered)
        self.piece_by_placement = self.allocate_int_array(
            [piece for _, piece, _ in cover.placements]
        )
        self.colors = self.allocate_int_array(cover.build_color_codes())  # parallel to `covered`
        self.secondary_count = len(cover.secondary_items)
        starts, covered = [0], []
        for indices in cover.secondary_indices if self.secondary_count else []:
            covered.extend([item_count + index for index in indices])
            starts.append(len(covered))
        self.secondary_starts = self.allocate_int_array(starts)
        self.secondary = self.allocate_int_array(covered)
        self.min_copies = self.allocate_int_array(cover.min_copies)
        self.max_copies = self.allocate_int_array(cover.max_copies)
        self.used_copies = self.allocate_int_array([0] * self.piece_count)
        self.placement_by_item = self.allocate_int_array([0] * item_count)
        # The full matrix retains all rows.
        self.retained_items = self.allocate_int_array(range(item_count + self.secondary_count + 1))

        self.symmetry_count, self.rotation_count = len(symmetries), rotation_count
        self.images = self.allocate_int_array([item for images in symmetries for item in images])
        inverses = [sorted(range(item_count), key=images.__getitem__) for images in symmetries]
        self.preimages = self.allocate_int_array([item for inverse in inverses for item in inverse])
        self.compared_items = self.allocate_int_array(compared_items)
        self.compared_count = len(compared_items)
        self.histogram = cast(
            pointer[int64_t], self.allocate(2 * len(symmetries) + 4, sizeof(int64_t))
        )
        self.output = self.allocate_int_array([0] * (UNIT_OUTPUT_LENGTH + self.cell_count + 1))

        self.levels = cast(pointer[Level], self.allocate(self.cell_count + 1, sizeof(Level)))
        words: cython.size_t = count_words(placement_count) + self.item_words
        bit_sets = cast(
            pointer[uint64_t], self.allocate((self.cell_count + 1) * words, sizeof(uint64_t))
        )
        ties = cast(
            pointer[Tie], self.allocate((self.cell_count + 1) * len(symmetries), sizeof(Tie))
        )
        for depth in range(self.cell_count + 1):
            self.levels[depth].open = bit_sets + depth * words
            self.levels[depth].live = bit_sets + depth * words + self.item_words
            self.levels[depth].ties = ties + depth * self.symmetry_count
        self._initialize_root(placement_count, cover.min_area)

    def _allocate_matrices(self, placement_count: cython.int) -> pointer[Matrix]:
        """Allocate the full matrix and a sequence of smaller ones, each at most half as wide."""
        item_count: cython.size_t = self.cell_count + self.piece_count + self.secondary_count
        words: cython.size_t = count_words(placement_count)
        matrices = cast(pointer[Matrix], self.allocate(BITS, sizeof(Matrix)))
        matrix = matrices
        while words:
            matrix.rows = cast(
                pointer[uint64_t], self.allocate(item_count * words, sizeof(uint64_t))
            )
            matrix.placements = cast(cython.p_int, self.allocate(BITS * words, sizeof(cython.int)))
            matrix.first_words = cast(cython.p_int, self.allocate(item_count, sizeof(cython.int)))
            matrix.end_words = cast(cython.p_int, self.allocate(item_count, sizeof(cython.int)))
            matrix += 1
            words //= 2
        return matrices

    def _fill_matrix(self, matrix: pointer[Matrix], placement_count: cython.int) -> cython.void:
        """Fill the full matrix, whose columns are the global placement indices."""
        words = count_words(placement_count)
        matrix.words = words
        for placement in range(placement_count):
            matrix.placements[placement] = placement
            set_bit(
                matrix.rows + (self.cell_count + self.piece_by_placement[placement]) * words,
                placement,
            )
            for i in range(self.starts[placement], self.starts[placement + 1]):
                set_bit(matrix.rows + self.covered[i] * words, placement)
            if self.secondary_count:
                starts = self.secondary_starts + placement
                for i in range(starts[0], starts[1]):
                    set_bit(matrix.rows + self.secondary[i] * words, placement)
        self._find_spans(matrix, self.retained_items, self.cell_count + self.piece_count)

    def _initialize_root(self, placement_count: cython.int, required_area: cython.int) -> None:
        """Initialize the root of the tree, which no work unit modifies."""
        level = self.levels
        level.matrix = self._allocate_matrices(placement_count)
        level.open_cell_count, level.required_area = self.cell_count, required_area
        for cell in range(self.cell_count):
            set_bit(level.open, cell)
        for piece in range(self.piece_count):
            if self.min_copies[piece] == 1 and self.max_copies[piece] == 1:
                set_bit(level.open, self.cell_count + piece)
        self._fill_matrix(level.matrix, placement_count)
        for placement in range(placement_count):
            if self.max_copies[self.piece_by_placement[placement]]:
                set_bit(level.live, placement)
        level.tie_count = self.symmetry_count
        for symmetry in range(self.symmetry_count):
            level.ties[symmetry].symmetry = symmetry
        item_choice = _select_item(level, self.item_words, level.matrix.words)
        if level.tie_count:
            self._is_minimal(level)
        self.root_status = (
            self._prepare_branches(level, item_choice) if item_choice >= 0 else INFEASIBLE
        )

    def run(
        self,
        base_depth: cython.int,
        path: Sequence[int],
        budget: int64_t,
        part: tuple[int, int, int],
        is_listing: bool,
    ) -> tuple[dict[tuple[int, int], int], list[int], list[Any], int]:
        """Resume the search at `path`, until it backtracks above `base_depth` or exceeds `budget`.

        Args:
            base_depth: The depth of the root of this unit's subtree.
            path: The placements from the root. The last one has not been applied yet.
            budget: The work after which the search is suspended.
            part: The part's index, the number of parts, and the depth at which branches are
                assigned to parts.
            is_listing: Whether to record the packings.

        Returns:
            The number of orbits by (stabilizer order, 1 if it contains a mirror else 0); the
                packings, each as its number of placements followed by their indices; the remaining
                (base depth, path) states; and the work done.
        """
        self.part_index, self.part_count, self.part_depth = part
        self.is_listing, self.output_length = is_listing, 0
        memset(self.histogram, 0, (2 * self.symmetry_count + 4) * sizeof(int64_t))
        depth = self._replay_path(path)
        if depth < 0:
            return {}, [], [], 0
        budget = max(budget, self.work)  # so that replaying a long path does not dominate
        self.work = 0
        with cython.nogil:
            depth = self._search_subtree(base_depth, depth, budget)
        histogram = {
            divmod(key, 2): self.histogram[key]
            for key in range(2 * self.symmetry_count + 4)
            if self.histogram[key]
        }
        output = [self.output[i] for i in range(self.output_length)]
        return (
            histogram,
            output,
            self._split_remaining_work(base_depth, depth) if depth >= 0 else [],
            self.work,
        )

    def is_valid_state(self, base_depth: int, path: Sequence[int]) -> bool:
        return 0 <= base_depth < len(path) and self._replay_path(path) >= 0

    def sample_paths(self, seed: uint64_t, budget: int64_t) -> tuple[list[float], float, int]:
        """Estimate the size of the tree from random paths (Knuth, 1975), using `budget` work.

        A path tries all branches of a node and follows a live one, since most paths would otherwise
        end early and carry little information.

        Returns:
            The estimated nodes at each depth and the estimated work of the whole search, both
                summed over the paths, and the number of paths.
        """
        node_counts = [0.0] * (self.cell_count + 1)
        work: cython.double = 0
        work_done: int64_t = 0
        path_count = 0
        while work_done < budget and self.root_status == FEASIBLE:
            self._reset_to_root()
            level = self.levels
            weight: cython.double = 1
            while work_done < PATH_BUDGET_FACTOR * budget:
                seed = seed * MULTIPLIER + 1
                self.work = 0
                live_count = self._sample_branch(level, seed)
                node_counts[level - self.levels + 1] += weight * level.branch_count
                work += weight * self.work
                work_done += self.work
                if live_count == 0:
                    break
                weight = min(weight * live_count, 1e100)
                self._apply_placement(level)
                level += 1
            path_count += 1
        return node_counts, work, max(path_count, 1)

    def _sample_branch(self, level: pointer[Level], seed: uint64_t) -> cython.int:
        """Set `level.placement` to a random live branch, and return the number of live branches."""
        live_count: cython.int = 0
        selected: cython.int = 0
        for _ in range(level.branch_count):
            level.placement = level.matrix.placements[pop_branch(level)]
            if self._apply_placement(level) == FEASIBLE:
                self.used_copies[self.piece_by_placement[level.placement]] -= 1
                live_count += 1
                if hash_to_part(seed + live_count, live_count) == 0:  # reservoir sampling
                    selected = level.placement
        level.placement = selected
        return live_count

    def _reset_to_root(self) -> cython.void:
        self.work = 0
        memset(self.used_copies, 0, self.piece_count * sizeof(cython.int))
        reset_branches(self.levels)

    def _replay_path(self, path: Sequence[int]) -> cython.int:
        """Descend to the node whose next branch is `path[-1]`.

        Return its depth, or -1 if invalid.
        """
        if self.root_status != FEASIBLE:
            return -1
        self._reset_to_root()
        level = self.levels
        last: cython.int = len(path) - 1
        for depth in range(last + 1):
            column = pop_branch(level)
            while column >= 0 and level.matrix.placements[column] != path[depth]:
                column = pop_branch(level)
            if column < 0:
                return -1
            if depth == last:
                restore_branch(level, column)
                return depth
            level.placement = level.matrix.placements[column]
            if self._apply_placement(level) != FEASIBLE:
                return -1
            level += 1
        return 0

    def _split_remaining_work(self, base_depth: cython.int, depth: cython.int) -> list[Any]:
        """Split the remaining work: the rest of the largest started branch, and all others."""
        level = self.levels + depth
        path = [self.levels[ancestor].placement for ancestor in range(depth)]
        path.append(level.matrix.placements[pop_branch(level)])
        for fork in range(base_depth, depth):
            level = self.levels + fork
            column = pop_branch(level)
            if column >= 0:
                return [(fork + 1, path), (fork, [*path[:fork], level.matrix.placements[column]])]
        return [(depth, path)]

    def _search_subtree(
        self, base_depth: cython.int, depth: cython.int, budget: int64_t
    ) -> cython.int:
        """Search depth first. Return the depth at which `budget` ran out, or -1 if finished."""
        level = self.levels + depth
        while True:
            column = pop_branch(level)
            if column < 0:
                if depth == base_depth:
                    return -1
                depth -= 1
                level -= 1
                self.used_copies[self.piece_by_placement[level.placement]] -= 1
                continue
            if self.work > budget:
                restore_branch(level, column)
                return depth
            level.placement = level.matrix.placements[column]
            if depth + 1 == self.part_depth and not self._is_in_part(depth + 1):
                continue
            status = self._apply_placement(level)
            if status == FEASIBLE:
                depth += 1
                level += 1
            elif status == COMPLETE and (depth >= self.part_depth or self._is_in_part(depth + 1)):
                self._record_solution(depth + 1)
                if self.output_length >= UNIT_OUTPUT_LENGTH:
                    budget = 0

    def _apply_placement(self, level: pointer[Level]) -> NodeStatus:
        """Apply `level.placement` and initialize the child. Only `FEASIBLE` consumes a copy."""
        child = level + 1
        item_choice = self._propagate_unrolled(level)
        if item_choice < 0:
            return INFEASIBLE
        placement = level.placement
        piece, size = (
            self.piece_by_placement[placement],
            self.starts[placement + 1] - self.starts[placement],
        )
        child.open_cell_count, child.required_area = (
            level.open_cell_count - size,
            level.required_area,
        )
        if self.used_copies[piece] < self.min_copies[piece]:
            child.required_area -= size
        if child.required_area > child.open_cell_count:
            return INFEASIBLE
        child.tie_count = level.tie_count
        if child.tie_count:
            self.placement_by_item[self.cell_count + piece] = placement
            for i in range(self.starts[placement], self.starts[placement + 1]):
                self.placement_by_item[self.covered[i]] = placement
            for i in range(level.tie_count):
                child.ties[i] = level.ties[i]
            if not self._is_minimal(child):
                return INFEASIBLE
        if child.open_cell_count == 0:
            return COMPLETE
        self.used_copies[piece] += 1
        return self._prepare_branches(child, item_choice)

    def _propagate_unrolled(self, level: pointer[Level]) -> cython.int:
        matrix = level.matrix
        self.work += NODE_WORK + level.open_cell_count * matrix.mean_span
        # With the width as a constant, the compiler unrolls the loops over the words.
        if matrix.words == 1:
            return self._propagate_placement(level, 1)
        if matrix.words == 2:
            return self._propagate_placement(level, 2)
        if matrix.words == 3:
            return self._propagate_placement(level, 3)
        if matrix.words == 4:
            return self._propagate_placement(level, 4)
        return self._propagate_placement(level, matrix.words)

    def _propagate_placement(self, level: pointer[Level], words: cython.int) -> cython.int:
        """Compute the child's live placements and open items, and return its branching item.

        The result is encoded as by `_select_item`.
        """
        child, rows = level + 1, level.matrix.rows
        live, open_items = child.live, child.open
        placement, child.matrix = level.placement, level.matrix
        for word in range(self.item_words):
            open_items[word] = level.open[word]
        piece = self.piece_by_placement[placement]
        copies_left = self.max_copies[piece] - self.used_copies[piece] - 1
        if copies_left == 0:
            clear_bit(open_items, self.cell_count + piece)
            row = rows + (self.cell_count + piece) * words
            for word in range(words):
                live[word] = level.live[word] & ~row[word]
        else:
            if copies_left == 1 and self.min_copies[piece] == self.max_copies[piece]:
                set_bit(open_items, self.cell_count + piece)
            for word in range(words):
                live[word] = level.live[word]
        for i in range(self.starts[placement], self.starts[placement + 1]):
            clear_bit(open_items, self.covered[i])
            row = rows + self.covered[i] * words
            for word in range(words):
                live[word] &= ~row[word]
        if self.secondary_count:
            self._use_secondary_items(child, placement, words)
        return _select_item(child, self.item_words, words)

    def _use_secondary_items(
        self, level: pointer[Level], placement: cython.int, words: cython.int
    ) -> cython.void:
        """Remove the live placements that share a secondary item with `placement`."""
        for i in range(self.secondary_starts[placement], self.secondary_starts[placement + 1]):
            row = level.matrix.rows + self.secondary[i] * words
            for word in range(words):
                level.live[word] &= ~row[word]

    def _prepare_branches(self, level: pointer[Level], item_choice: cython.int) -> NodeStatus:
        """Initialize a node's branches. If a tie remains, `_is_minimal` has chosen the item."""
        words = level.matrix.words
        if level.tie_count == 0:
            level.item = item_choice & ((1 << ITEM_BITS) - 1)
        level.branch_count = item_choice >> ITEM_BITS
        if level.tie_count or level.branch_count == SATURATED_COUNT:
            level.branch_count = count_common(
                level.live, level.matrix.rows + level.item * words, 0, words
            )
        if words > 1 and level.branch_count >= MIN_BRANCHES_TO_COMPACT:
            compacted_words = count_words(count_common(level.live, level.live, 0, words))
            if 2 * compacted_words <= words:
                self._compact_matrix(level, words)
        reset_branches(level)
        return FEASIBLE

    def _compact_matrix(self, level: pointer[Level], words: cython.int) -> cython.void:
        """Copy the live placements of `level`, in order, to the next smaller matrix."""
        old, new = level.matrix, level.matrix + 1
        count: cython.int = 0
        for word in range(words):
            bits = level.live[word]
            while bits:
                new.placements[count] = old.placements[word * BITS + lowest_bit(bits)]
                count += 1
                bits = clear_lowest_bit(bits)
        new.words = count_words(count)
        # Retain only rows that can still be read: open cells, pieces with unused copies, and
        # secondary items.
        retained_count: cython.int = 0
        for item_word in range(self.item_words):
            bits = level.open[item_word]
            while bits:
                self.retained_items[retained_count] = item_word * BITS + lowest_bit(bits)
                retained_count += 1
                bits = clear_lowest_bit(bits)
        # Drop the open pieces, which come last and which the next loop adds again.
        retained_count = level.open_cell_count
        for piece in range(self.piece_count):
            self.retained_items[retained_count] = self.cell_count + piece
            retained_count += self.used_copies[piece] < self.max_copies[piece]
        for index in range(self.secondary_count):
            self.retained_items[retained_count] = self.cell_count + self.piece_count + index
            retained_count += 1
        _compress_rows(old, new, level.live, self.retained_items, retained_count)
        self.work += 4 * count + 2 * retained_count * words
        self._find_spans(new, self.retained_items, retained_count)
        level.matrix = new
        all_bits: uint64_t = ~cast(uint64_t, 0)
        for word in range(new.words):
            level.live[word] = all_bits
        level.live[new.words - 1] >>= new.words * BITS - count

    def _find_spans(
        self, matrix: pointer[Matrix], items: cython.p_int, count: cython.int
    ) -> cython.void:
        """Compute each row's range of nonzero words.

        Placements are sorted by their first cells, so a cell's row is zero outside a short range.
        """
        words = matrix.words
        matrix.mean_span = words
        if words <= MAX_NARROW_WORDS:
            return
        spans: int64_t = 0
        for i in range(count):
            row = matrix.rows + items[i] * words
            first: cython.int = 0
            end: cython.int = words
            while first < end and row[first] == 0:
                first += 1
            while first < end and row[end - 1] == 0:
                end -= 1
            matrix.first_words[items[i]], matrix.end_words[items[i]] = first, end
            spans += end - first
        matrix.mean_span = spans // count + 1

    def _is_minimal(self, level: pointer[Level]) -> cython.bint:
        """Continue the comparison with each tied image. Return False if an image is smaller.

        If ties remain, `level.item` becomes the earliest open item that a comparison needs.
        """
        item_count = self.cell_count + self.piece_count
        retained_count: cython.int = 0
        earliest: cython.int = INT_MAX
        for i in range(level.tie_count):
            tie = level.ties[i]
            order: cython.int = 0
            while order == 0 and tie.compared_count < self.compared_count:
                item = self.compared_items[tie.compared_count]
                source = self.preimages[tie.symmetry * item_count + item]
                if has_bit(level.open, item) or has_bit(level.open, source):
                    if tie.compared_count < earliest:
                        earliest = tie.compared_count
                        level.item = item if has_bit(level.open, item) else source
                    break
                order = self._compare_with_image(
                    tie.symmetry, self.placement_by_item[item], self.placement_by_item[source]
                )
                tie.compared_count += 1
            if order > 0:
                return False
            if order == 0:
                level.ties[retained_count] = tie
                retained_count += 1
        self.work += NODE_WORK * level.tie_count
        level.tie_count = retained_count
        return True

    def _compare_with_image(
        self, symmetry: cython.int, placement: cython.int, other_placement: cython.int
    ) -> cython.int:
        """Compare `placement` with the image of `other_placement`: negative if less, 0 if equal.

        Both must be placed. The smaller one contains the minimum cell of their symmetric
        difference. If both have the same cells, the color code of the first cell at which they
        differ decides.
        """
        offset = symmetry * (self.cell_count + self.piece_count)
        min_only_in_placement: cython.int = self.cell_count
        min_only_in_image: cython.int = self.cell_count
        color_order: cython.int = 0
        for i in range(self.starts[placement], self.starts[placement + 1]):
            source = self.preimages[offset + self.covered[i]]
            index = _find_cell(
                self.covered, self.starts[other_placement], self.starts[other_placement + 1], source
            )
            if index < 0:
                min_only_in_placement = min(min_only_in_placement, self.covered[i])
            elif color_order == 0:
                color_order = self.colors[i] - self.colors[index]
        for i in range(self.starts[other_placement], self.starts[other_placement + 1]):
            image = self.images[offset + self.covered[i]]
            if (
                _find_cell(self.covered, self.starts[placement], self.starts[placement + 1], image)
                < 0
            ):
                min_only_in_image = min(min_only_in_image, image)
        if min_only_in_placement != min_only_in_image:
            return min_only_in_placement - min_only_in_image
        return color_order

    def _is_in_part(self, depth: cython.int) -> cython.bint:
        """Return whether the current path, up to `depth`, hashes to this part."""
        digest: uint64_t = 0
        for ancestor in range(depth):
            digest = (digest + self.levels[ancestor].placement + 1) * MULTIPLIER
        return hash_to_part(digest, self.part_count) == self.part_index

    def _record_solution(self, depth: cython.int) -> cython.void:
        level = self.levels + depth
        # Ties stay in the order of the symmetries, so if any is a mirror, the last one is.
        has_mirror: cython.int = (
            level.tie_count > 0 and level.ties[level.tie_count - 1].symmetry >= self.rotation_count
        )
        self.histogram[2 * (level.tie_count + 1) + has_mirror] += 1
        if self.is_listing:
            self.output[self.output_length] = depth
            for ancestor in range(depth):
                self.output[self.output_length + 1 + ancestor] = self.levels[ancestor].placement
            self.output_length += depth + 1


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _select_item(level: pointer[Level], item_words: cython.int, words: cython.int) -> cython.int:
    """Return the open item with the fewest live placements, or -1 if an item has none.

    The result is `(placement count << ITEM_BITS) | item`, so that its minimum selects the item.
    """
    matrix, live = level.matrix, level.live
    best: cython.int = INT_MAX
    for item_word in range(item_words):
        bits = level.open[item_word]
        while bits:
            item: cython.int = item_word * BITS + lowest_bit(bits)
            bits = clear_lowest_bit(bits)
            row = matrix.rows + cast(cython.uint, item * words)
            if words <= MAX_NARROW_WORDS:
                count = count_common(live, row, 0, words)
            else:
                count = count_common(live, row, matrix.first_words[item], matrix.end_words[item])
                count = min(count, SATURATED_COUNT)
            if count == 0:
                return -1
            best = min(best, (count << ITEM_BITS) | item)
    return best


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _compress_rows(
    old: pointer[Matrix],
    new: pointer[Matrix],
    live: pointer[uint64_t],
    items: cython.p_int,
    count: cython.int,
) -> cython.void:
    """Copy the rows of `items`, keeping the `live` columns. A source word maps to 1 or 2 words."""
    old_words, new_words = old.words, new.words
    filled: cython.uint = 0  # the bits that each new row has so far
    for word in range(old_words):
        mask = live[word]
        if mask == 0:
            continue
        source, target, shift = old.rows + word, new.rows + filled // BITS, filled % BITS
        filled += popcount(mask)
        if shift == 0:
            for i in range(count):
                target[items[i] * new_words] = extract_bits(source[items[i] * old_words], mask)
        elif shift + popcount(mask) <= BITS:
            for i in range(count):
                bits = extract_bits(source[items[i] * old_words], mask)
                target[items[i] * new_words] |= bits << shift
        else:
            for i in range(count):
                bits = extract_bits(source[items[i] * old_words], mask)
                target[items[i] * new_words] |= bits << shift
                target[items[i] * new_words + 1] = bits >> (BITS - shift)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _find_cell(
    cells: cython.p_int, start: cython.int, end: cython.int, cell: cython.int
) -> cython.int:
    """Return the index of `cell` in the ascending range `cells[start:end]`, or -1."""
    while end - start > 1:
        middle = (start + end) // 2
        if cells[middle] <= cell:
            start = middle
        else:
            end = middle
    return start if cells[start] == cell else -1
