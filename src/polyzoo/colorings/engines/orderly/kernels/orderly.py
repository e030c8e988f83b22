# cython: infer_types=True
# polyzoo: also built for AVX2
"""Orderly generation: lists one coloring per equivalence class, without storing or comparing any.

Method. A *content* is the number of sites of each color. For each content, a depth-first search
assigns one site per level: first the sites of the rarest color, in ascending order, then those of
the next rarest, and so on. The most frequent color, the *fill color*, gets the remaining sites.

A set of sites is *canonical* under a group if no element maps it to an earlier set, which is one
whose sorted sites are lexicographically smaller (groups/kernels/masks.h). A canonical set remains
canonical when its highest site is removed. The search can therefore prune every non-canonical set
with its whole subtree, and still reaches each canonical set exactly once.

Formula. With S1, S2, ..., Sk the site sets of the colors, rarest first, a coloring is listed if

    Si is canonical under Gi, for each i,  where G1 = G and G(i+1) is the stabilizer of Si in Gi.

These are the representatives of groups/kernels/canonical.py. Gk is the stabilizer of the complete
coloring, so its multiplicity (the size of its orbit) is |G| / |Gk|.

Example. For the 4 rotations of a ring of 4 sites and the content 2,2, the search for S1 is:

    {0}         canonical
      {0, 1}    canonical, stabilizer order 1: output 1 1 2 2, multiplicity 4
      {0, 2}    canonical, stabilizer order 2: output 1 2 1 2, multiplicity 2
      {0, 3}    pruned: a rotation maps it to {0, 1}
    {1}, {2}    pruned with their subtrees: a rotation maps each to {0}

Cost. Each level stores the images of its set as bit masks, so testing a site takes one XOR and one
maximum per element of Gi, eight at a time with AVX2. Gi soon shrinks to the identity, after which a
coloring costs little more than a copy. Memory is O(sites * order).

Code. `_search` is the main loop, `_try_site` descends one level, `_test_canonical` is the
canonicity test, and `_backtrack` ascends. `_write_last_level` and `_write_all_combinations` are
fast paths for the deepest levels. Site sets, adjacency, interchangeable colors and stabilizer
orders are checked by constraints.py, which then also plans the levels, one content at a time.

Paths. A position in the search is a *path*, and paths are visited in lexicographic order, so a
range of paths is a resumable work unit (../enumeration.py). A path starts with the *content word*,
the coloring's colors in sorted order, and continues with the site of each level. For 6 sites with
the content 3,1,2:

    index   0  1  2  3  4  5     6        7        8
    path  [ 1  1  1  2  3  3 |   0        2        5    ]      the coloring 2 1 3 1 1 3
            content word       level 0  level 1  level 2
                               color 2  color 3  color 3       color 1 is the fill color

Papers. R. C. Read, "Every one a winner", Annals of Discrete Mathematics 2 (1978), 107-120; and,
independently, I. A. Faradzev, "Constructive enumeration of combinatorial objects", Colloques
internationaux du CNRS 260 (1978), 131-135.
"""

from collections.abc import Sequence
from typing import Any

import cython
from cython import address, cast, pointer, sizeof
from cython.cimports.cpython.bytearray import PyByteArray_FromStringAndSize
from cython.cimports.libc.stdint import (
    int8_t,
    int32_t,
    int64_t,
    uint8_t,
    uint16_t,
    uint32_t,
    uint64_t,
)
from cython.cimports.libc.string import memcpy
from cython.cimports.polyzoo.colorings.engines.orderly.kernels.constraints import (
    ACCEPT_SITE,
    PRUNE_LEVEL,
    ColoringConstraintChecker,
)
from cython.cimports.polyzoo.colorings.engines.orderly.kernels.level import Level
from cython.cimports.polyzoo.colorings.engines.orderly.kernels.orderly import (
    GATHER_WORK,
    HASH_MULTIPLIER,
    NO_SPLIT,
    NOT_CANONICAL,
    RECURSION_LIMIT,
    STEP_WORK,
)
from cython.cimports.polyzoo.groups.kernels.color_order import (
    get_key_color,
    get_key_site_count,
    make_sort_key,
    sort_rarest_first,
)
from cython.cimports.polyzoo.groups.kernels.masks import (
    EARLIER,
    EMPTY_MASK,
    MASK_PADDING,
    MASK_SITES,
    SAME,
    add_site,
    align_masks,
    find_first_at_least,
    find_max_mask,
    round_up_to_blocks,
)
from cython.cimports.polyzoo.groups.kernels.permutation_group import IDENTITY, PermutationGroup
from cython.cimports.polyzoo.native.kernels.arena import Arena
from cython.cimports.polyzoo.native.machine import hash_to_part


class OrderlyGenerator(Arena):
    """Enumerates the canonical colorings in one range of paths. Call `start`, then `generate`.

    After a range that lies within one content is finished, `start` may be called again.

    Args:
        group: The symmetries.
        color_count: The highest color.
        color_bytes: The size of one color in an output row: 1, 2 or 4.
        part_index: The 0-based part whose colorings are listed.
        part_count: The number of parts.
        split_depth: The depth at which subtrees are distributed among the parts.
        checker: The constraints other than the content, if any.

    Attributes:
        is_finished: Whether the range is exhausted.
        work: The work done by the last call of `generate`.
        changed_index: The lowest index at which the path has changed since `start`.
        changed_from: The previous entry at that index.
    """

    def __init__(
        self,
        group: PermutationGroup,
        color_count: cython.int,
        color_bytes: cython.int,
        part_index: cython.int,
        part_count: cython.int,
        split_depth: cython.int,
        checker: ColoringConstraintChecker | None = None,
    ) -> None:
        self.checker: Any = checker
        self.group, self.color_count, self.color_bytes = group, color_count, color_bytes
        self.part_index, self.part_count, self.requested_split_depth = (
            part_index,
            part_count,
            split_depth,
        )
        site_count = self.site_count = group.sites
        self.image_bits = group.get_image_bits()
        self.gathered_bits = self._allocate_masks(group.stride)
        self.free_sites = cast(cython.p_int, self.allocate(site_count, sizeof(cython.int)))
        self.marks = cast(pointer[int8_t], self.allocate(site_count, sizeof(int8_t)))
        self.sort_keys = cast(pointer[uint64_t], self.allocate(site_count, sizeof(uint64_t)))
        self.fill_colors = cast(pointer[uint32_t], self.allocate(site_count, sizeof(uint32_t)))
        self.levels = cast(pointer[Level], self.allocate(site_count, sizeof(Level)))
        self.site_at_depth = cast(cython.p_int, self.allocate(site_count, sizeof(cython.int)))
        # The extra entry is a sentinel that ends every scan for a free site.
        self.is_unavailable = cast(pointer[uint8_t], self.allocate(site_count + 1, sizeof(uint8_t)))
        self.row = cast(pointer[uint8_t], self.allocate(site_count, color_bytes))
        # `symmetries` and `image_masks` are stacks: a level's entries follow those of its parent.
        root = self.levels
        root.symmetries = cast(
            cython.p_int, self.allocate(site_count * group.order, sizeof(cython.int))
        )
        root.image_masks = self._allocate_masks(site_count * group.stride)
        root.mask, root.symmetry_count = EMPTY_MASK, group.order - 1
        for i in range(root.symmetry_count):
            root.symmetries[i] = i + 1
        for i in range(round_up_to_blocks(root.symmetry_count)):
            root.image_masks[i] = EMPTY_MASK

    def _allocate_masks(self, count: cython.size_t) -> pointer[int32_t]:
        return align_masks(
            cast(pointer[int32_t], self.allocate(count + MASK_PADDING, sizeof(int32_t)))
        )

    def start(self, path: Sequence[int], end_index: cython.int, end_value: cython.int) -> bool:
        """Move to `path`, and return whether its sites are valid. Its content word must be valid.

        The range ends when the entry at `end_index` reaches `end_value`, or an earlier one changes.
        """
        self.end_index, self.end_value, self.is_finished = end_index, end_value, False
        self.changed_index = 2 * self.site_count  # past the end of any path
        self.content_word = self.allocate_int_array(path)
        self._start_content()
        count: cython.int = len(path) - self.site_count
        with cython.nogil:
            is_valid = self._descend_to(self.content_word + self.site_count, count)
        return bool(is_valid)

    def get_path(self) -> list[int]:
        """Return the current path. Its last entry is the next site to try."""
        word = [self.content_word[i] for i in range(self.site_count)]
        return word + [self.site_at_depth[depth] for depth in range(self.depth + 1)]

    def generate(self, max_rows: cython.int, budget: int64_t) -> tuple[bytearray, bytearray]:
        """Return the next rows and their 64-bit multiplicities.

        Stops at `max_rows` rows, after `budget` units of work, or at the end of the range.
        """
        row_bytes: cython.Py_ssize_t = self.site_count * self.color_bytes
        # Unlike bytearray(), this does not zero the buffers.
        rows: bytearray = PyByteArray_FromStringAndSize(cython.NULL, max_rows * row_bytes)
        multiplicities: bytearray = PyByteArray_FromStringAndSize(
            cython.NULL, max_rows * sizeof(int64_t)
        )
        self.next_row, self.remaining_capacity = cast(cython.p_uchar, rows), max_rows
        self.next_multiplicity = cast(pointer[int64_t], cast(cython.p_char, multiplicities))
        with cython.nogil:
            self._search(budget)
        row_count = max_rows - self.remaining_capacity
        del rows[row_count * row_bytes :], multiplicities[row_count * sizeof(int64_t) :]
        return rows, multiplicities

    def _descend_to(self, sites: cython.p_const_int, count: cython.int) -> cython.bint:
        """Assign all `sites` but the last, make that the candidate, and return whether valid."""
        if count > self.level_count + 1:
            return False
        for depth in range(count):
            level = self.levels + depth
            if not self.site_at_depth[depth] <= sites[depth] <= self.site_count:
                return False
            while self.site_at_depth[depth] < sites[depth]:
                self._skip_site()
            if depth + 1 < count:
                if self.is_unavailable[sites[depth]] or level.untried_count <= level.sites_after:
                    return False
                # These sites passed the canonicity test when the path was created. Ties are
                # resolved again only at a color's last site, to find the stabilizer for the next
                # color.
                if not self._try_site(level.sites_after == 0):
                    return False
        return True

    def _search(self, budget: int64_t) -> cython.void:
        """Run the depth-first search, as a loop that can be suspended at any step."""
        self.work = 0
        while self.remaining_capacity and self.work < budget:
            if self.depth == self.split_depth and not self._is_in_part():
                pass  # this subtree belongs to another part
            elif self.depth == self.level_count:
                stabilizer_order = self._check_complete_coloring(
                    self.levels[self.depth].symmetry_count + 1
                )
                if stabilizer_order:
                    self._write_row(stabilizer_order)
            elif self._can_write_all_combinations():
                self._write_all_combinations()
            elif self.depth + 1 == self.level_count and self._is_unrestricted():
                if self._write_last_level(budget):
                    continue
            elif self._try_sites(budget):
                continue
            # This level is exhausted.
            if not self._backtrack():
                self.is_finished = True
                break

    def _is_in_part(self) -> cython.bint:
        """Return whether a hash of the current path assigns its subtree to `part_index`."""
        path_hash: uint64_t = 0
        for i in range(self.site_count):
            path_hash = path_hash * HASH_MULTIPLIER + self.content_word[i]
        for i in range(self.depth):
            path_hash = path_hash * HASH_MULTIPLIER + self.site_at_depth[i]
        return hash_to_part(path_hash, self.part_count) == self.part_index

    def _check_complete_coloring(self, order: cython.int) -> cython.int:
        """Return the stabilizer order of the complete coloring, or 0 if `checker` rejects it."""
        return order if self.checker is None else self.checker.check_complete_coloring(order)

    def _write_row(self, stabilizer_order: cython.int) -> pointer[uint8_t]:
        """Append the current row and its multiplicity to the output, and return the copy."""
        row, row_bytes, order = self.next_row, self.site_count * self.color_bytes, self.group.order
        # The stabilizer is usually the identity alone, and a division is slow.
        self.next_multiplicity[0] = order // stabilizer_order if stabilizer_order > 1 else order
        self.next_multiplicity += 1
        self.next_row += row_bytes
        self.remaining_capacity -= 1
        memcpy(row, self.row, row_bytes)
        return row

    def _is_unrestricted(self) -> cython.bint:
        """Return whether no constraint, partitioning or range end affects the remaining levels.

        The two fast paths below require this. They produce most of the rows.
        """
        return (
            not self.checks_last_level
            and self.depth >= self.split_depth
            and self._get_path_index() > self.end_index
        )

    def _can_write_all_combinations(self) -> cython.bint:
        """Return whether the remaining levels need no canonicity test, and their rows fit.

        That requires a trivial stabilizer, and that this is the last color to be assigned sites.
        """
        level = self.levels + self.depth
        size = level.sites_after + 1
        if level.symmetry_count or self.depth + size != self.level_count:
            return False
        if size > RECURSION_LIMIT or not self._is_unrestricted():
            return False
        combination_count: int64_t = 1  # becomes comb(level.untried_count, size)
        for k in range(1, size + 1):
            combination_count = combination_count * (level.untried_count - size + k) // k
            if combination_count > self.remaining_capacity:
                return False
        return True

    def _write_all_combinations(self) -> cython.void:
        """Write a row for every way to complete the current color with untried free sites."""
        level, site = self.levels + self.depth, self.site_at_depth[self.depth]
        count: cython.int = 0
        while count < level.untried_count:
            self.free_sites[count] = site
            count += not self.is_unavailable[site]
            site += 1
        self._write_combinations(0, count, level.sites_after + 1, level.color)

    def _write_combinations(
        self, start: cython.int, end: cython.int, size: cython.int, color: uint32_t
    ) -> cython.void:
        """Write a row for each way to assign `color` to `size` of `free_sites[start:end]`."""
        if size == 1:
            for i in range(start, end):
                self._set_color(self._write_row(1), self.free_sites[i], color)
            return
        for i in range(start, end - size + 1):
            site = self.free_sites[i]
            self._set_color(self.row, site, color)
            self._write_combinations(i + 1, end, size - 1, color)
            self._set_color(self.row, site, self.fill_colors[site])

    def _write_last_level(self, budget: int64_t) -> cython.bint:
        """Write a row for each site of the last level that leaves the set canonical.

        Returns True if the output capacity or `budget` ran out first, and False when done.
        """
        level, site = self.levels + self.depth, self.site_at_depth[self.depth]
        while level.untried_count:
            while self.is_unavailable[site]:
                site += 1
            self.site_at_depth[self.depth] = site
            if self.remaining_capacity == 0 or self.work >= budget:
                return True
            stabilizer_count = self._test_canonical(level, site, cython.NULL, True)
            if stabilizer_count != NOT_CANONICAL:
                stabilizer_order = self._check_complete_coloring(stabilizer_count + 1)
                if stabilizer_order:
                    self._set_color(self._write_row(stabilizer_order), site, level.color)
            level.untried_count -= 1
            site += 1
        return False

    def _start_content(self) -> cython.void:
        """Initialize the levels for the content word, and make site 0 the candidate."""
        if self.checker is None:
            self._plan_levels()
        else:
            self.level_count = self.checker.initialize_levels(
                self.levels, self.fill_colors, self.is_unavailable, address(self.work)
            )
            self.checks_last_level = self.checker.checks_last_level

        # The split must precede the last level, whose rows may be written all at once.
        self.split_depth = NO_SPLIT
        if self.part_count > 1:
            self.split_depth = min(self.requested_split_depth, max(0, self.level_count - 1))

        for site in range(self.site_count):
            self._set_color(self.row, site, self.fill_colors[site])
        self.site_at_depth[0], self.levels[0].untried_count = 0, self.levels[0].available_count
        self.work += STEP_WORK * self.site_count

    def _plan_levels(self) -> cython.void:
        """Create one level for each site that does not get the fill color."""
        # Each run of the content word is a color.
        word = self.content_word
        color_count: cython.int = 0
        run_start: cython.int = 0
        for run_end in range(1, self.site_count + 1):
            if run_end == self.site_count or word[run_end] != word[run_start]:
                self.sort_keys[color_count] = make_sort_key(word[run_start], run_end - run_start)
                color_count, run_start = color_count + 1, run_end
        sort_rarest_first(self.sort_keys, color_count)

        self.level_count = 0
        for k in range(color_count - 1):
            count = get_key_site_count(self.sort_keys[k])
            for i in range(count):
                level = self.levels + self.level_count
                level.color = get_key_color(self.sort_keys[k])
                level.sites_before, level.sites_after = i, count - 1 - i
                level.available_count = self.site_count - self.level_count
                self.level_count += 1
        for site in range(self.site_count):
            self.fill_colors[site] = get_key_color(self.sort_keys[color_count - 1])

    def _advance_content(self) -> cython.bint:
        """Start the next content word, as from 1 1 3 3 to 1 2 2 2, or return False at the end."""
        word = self.content_word
        index: cython.int = self.site_count - 1
        while index >= self.end_index and word[index] == self.color_count:
            index -= 1
        if index < self.end_index:
            return False
        if index == self.end_index and word[index] + 1 >= self.end_value:
            return False
        self._record_change(index, word[index])
        word[index] += 1
        for later_index in range(index + 1, self.site_count):
            word[later_index] = word[index]
        self._start_content()
        return True

    def _try_sites(self, budget: int64_t) -> cython.bint:
        """Try sites until one is assigned or `budget` is spent. Return False if none is left."""
        # If masks cover all sites, a tie cannot prune: it only identifies an element of the
        # stabilizer, which is needed only at the last site of a color.
        resolves_ties: cython.bint = (
            self.site_count > MASK_SITES or self.levels[self.depth].sites_after == 0
        )
        while self._find_free_site():
            if self._try_site(resolves_ties):
                return True
            self._skip_site()
            if self.work >= budget:
                return True
        return False

    def _find_free_site(self) -> cython.bint:
        """Advance the candidate to a free site. Return False if this level has none left."""
        level, site = self.levels + self.depth, self.site_at_depth[self.depth]
        if level.untried_count <= level.sites_after:  # the color's deeper levels need higher sites
            return False
        while self.is_unavailable[site]:
            site += 1
        self.site_at_depth[self.depth] = site
        return self._get_path_index() != self.end_index or site < self.end_value

    def _skip_site(self) -> cython.void:
        """Advance the candidate by one site, whether or not that site is free."""
        was_free: cython.int = not self.is_unavailable[self.site_at_depth[self.depth]]
        self.levels[self.depth].untried_count -= was_free
        self.site_at_depth[self.depth] += 1

    def _try_site(self, resolves_ties: cython.bint) -> cython.bint:
        """Assign the candidate and descend, if the set stays canonical and `checker` accepts it."""
        level, site = self.levels + self.depth, self.site_at_depth[self.depth]
        if self.checker is not None and not self._is_site_allowed(level, site):
            return False
        # Most sites pass, so the test also writes the image masks of the child level.
        child = level + 1
        child.image_masks = level.image_masks + round_up_to_blocks(level.symmetry_count)
        stabilizer_count = self._test_canonical(level, site, child.image_masks, resolves_ties)
        return stabilizer_count != NOT_CANONICAL and self._assign_site(stabilizer_count)

    def _assign_site(self, stabilizer_count: cython.int) -> cython.bint:
        """Assign the candidate site and descend. Return False if `checker` rejects it.

        `stabilizer_count` is the result of `_test_canonical` for this site.
        """
        level, site = self.levels + self.depth, self.site_at_depth[self.depth]
        count, child = level.symmetry_count, level + 1
        if self.checker is not None and not self.checker.assign_site(self.depth, site):
            return False
        self.is_unavailable[site] = True
        self._set_color(self.row, site, level.color)
        self.depth += 1
        if level.sites_after:
            # The same color continues from the next site, under the same symmetries.
            self.site_at_depth[self.depth], child.untried_count = site + 1, level.untried_count - 1
            child.mask = add_site(level.mask, self._get_site_bit(site))
            child.symmetries, child.symmetry_count = level.symmetries, count
        else:
            # The next color starts from site 0, under the stabilizer that the test stored.
            self.site_at_depth[self.depth], child.untried_count = 0, child.available_count
            child.mask = EMPTY_MASK
            child.symmetries, child.symmetry_count = level.symmetries + count, stabilizer_count
            for i in range(round_up_to_blocks(stabilizer_count)):
                child.image_masks[i] = EMPTY_MASK
        return True

    def _is_site_allowed(self, level: pointer[Level], site: cython.int) -> cython.bint:
        status = self.checker.check_site(self.depth, site)
        self.work += STEP_WORK
        if status == PRUNE_LEVEL:
            level.untried_count = 0
        return status == ACCEPT_SITE

    def _test_canonical(
        self,
        level: pointer[Level],
        site: cython.int,
        new_masks: pointer[int32_t],
        resolves_ties: cython.bint,
    ) -> cython.int:
        """Test whether the current color's set, extended by `site`, is canonical.

        Returns NOT_CANONICAL if one of `level.symmetries` maps the set to an earlier one. Otherwise
        returns the number of them that stabilize it, and stores these directly after
        `level.symmetries`. If `resolves_ties` is false, images with the same mask as the set are
        ignored. The masks of the images are stored in `new_masks`, unless it is NULL.
        """
        mask, count = add_site(level.mask, self._get_site_bit(site)), level.symmetry_count
        self.work += STEP_WORK + count
        bits = self._gather_image_bits(level, site)
        if bits != self.gathered_bits:
            count = round_up_to_blocks(count)  # the group's table is padded: no scalar remainder
        max_mask = find_max_mask(level.image_masks, bits, count, mask, new_masks)
        if max_mask > mask:
            return NOT_CANONICAL
        return self._resolve_ties(level, bits, mask) if max_mask == mask and resolves_ties else 0

    def _resolve_ties(
        self, level: pointer[Level], bits: pointer[int32_t], mask: int32_t
    ) -> cython.int:
        """Finish `_test_canonical` by examining the images whose mask equals `mask`."""
        stabilizer_count: cython.int = 0
        sites = self.site_at_depth + self.depth - level.sites_before
        size = level.sites_before + 1
        # Most images have a smaller mask. They are later sets, and are skipped.
        i = find_first_at_least(level.image_masks, bits, mask, 0, level.symmetry_count)
        while i < level.symmetry_count:
            symmetry = level.symmetries[i]
            comparison: cython.int = SAME
            if self.site_count > MASK_SITES:  # the sets may differ in sites without a mask bit
                comparison = self.group.compare_images(symmetry, IDENTITY, sites, size, self.marks)
                self.work += STEP_WORK * size
            if comparison == EARLIER:
                return NOT_CANONICAL
            if comparison == SAME:
                level.symmetries[level.symmetry_count + stabilizer_count] = symmetry
                stabilizer_count += 1
            self.work += STEP_WORK
            i = find_first_at_least(level.image_masks, bits, mask, i + 1, level.symmetry_count)
        return stabilizer_count

    def _get_site_bit(self, site: cython.int) -> int32_t:
        return self.image_bits[site * self.group.stride + IDENTITY]

    def _gather_image_bits(self, level: pointer[Level], site: cython.int) -> pointer[int32_t]:
        """Return a contiguous array of the image bits of `site` under `level.symmetries`."""
        bits = self.image_bits + site * self.group.stride
        if level.symmetry_count == self.group.order - 1:
            return bits + 1  # the whole group, without the identity
        for i in range(level.symmetry_count):
            self.gathered_bits[i] = bits[level.symmetries[i]]
        self.work += GATHER_WORK * level.symmetry_count
        return self.gathered_bits

    def _backtrack(self) -> cython.bint:
        """Ascend one level, or start the next content. Return False at the end of the range."""
        if self._get_path_index() <= self.end_index or self.depth == 0:
            # This returns False if the range lies within one content.
            return self._advance_content()
        self.depth -= 1
        site = self.site_at_depth[self.depth]
        if self.checker is not None:
            self.checker.release_site(self.depth)
        self.is_unavailable[site] = False
        self._set_color(self.row, site, self.fill_colors[site])
        self._record_change(self._get_path_index(), site)
        self._skip_site()
        return True

    def _get_path_index(self) -> cython.int:
        """Return the index in the path of the current level's site."""
        return self.site_count + self.depth

    def _record_change(self, index: cython.int, old_value: cython.int) -> cython.void:
        if index < self.changed_index:
            self.changed_index, self.changed_from = index, old_value

    def _set_color(self, row: pointer[uint8_t], site: cython.int, color: uint32_t) -> cython.void:
        if self.color_bytes == 1:
            row[site] = color
        elif self.color_bytes == 2:
            cast(pointer[uint16_t], row)[site] = color
        else:
            cast(pointer[uint32_t], row)[site] = color
