# cython: infer_types=True
# polyzoo: also built for AVX2
"""Computes the canonical form (minimal image) of a coloring: the representative of its class.

Definition. Let S1, S2, ..., Sk be the site sets of the coloring's colors, rarest first
(color_order.pxd). The representative is the image under a symmetry g for which

    (g S1, g S2, ..., g Sk)

is lexicographically minimal, where the lesser of two sets is the *earlier* one (masks.h). This is
the definition in docs/guide/colorings.md, and the orderly generator uses it too.

Method. Initially every symmetry is a candidate for g. Each color in turn retains the candidates
that map its sites to the earliest set. This ends when one candidate remains, or one color, whose
image is then determined. All remaining candidates produce the same image.

Cost. At most O(sites * order). The first color usually eliminates most candidates, so the typical
cost is O(|S1| * order), in a loop over masks that the compiler vectorizes.
"""

from typing import Any

import cython
from cython import address, cast, pointer, sizeof
from cython.cimports.libc.stdint import int8_t, int32_t, uint32_t, uint64_t
from cython.cimports.polyzoo.groups.kernels.color_order import (
    get_key_color,
    get_key_site_count,
    make_sort_key,
    sort_rarest_first,
)
from cython.cimports.polyzoo.groups.kernels.masks import (
    EARLIER,
    EMPTY_MASK,
    LATER,
    MASK_SITES,
    add_site,
)
from cython.cimports.polyzoo.groups.kernels.permutation_group import IDENTITY, PermutationGroup
from cython.cimports.polyzoo.native.kernels.arena import Arena


class RowCanonicalizer(Arena):
    """Canonicalizes colorings whose colors are integers in `range(color_count)`."""

    def __init__(self, group: PermutationGroup, color_count: cython.size_t) -> None:
        self.group = group
        self.image_bits = group.get_image_bits()
        self.marks = cast(pointer[int8_t], self.allocate(group.sites, sizeof(int8_t)))
        self.color_counters = cast(cython.p_int, self.allocate(color_count, sizeof(cython.int)))
        self.sort_keys = cast(pointer[uint64_t], self.allocate(group.sites, sizeof(uint64_t)))
        self.sorted_sites = cast(cython.p_int, self.allocate(group.sites, sizeof(cython.int)))
        self.candidates = cast(cython.p_int, self.allocate(group.order, sizeof(cython.int)))
        self.image_masks = cast(pointer[int32_t], self.allocate(group.order, sizeof(int32_t)))

    def find_canonicalizing_symmetry(self, row: Any) -> int:
        """Return the index of a symmetry that maps `row` to its representative."""
        source = cython.declare(uint32_t[::1], row)
        return self._find_canonicalizing_symmetry(address(source[0]))

    def write_representatives(self, rows: Any, results: Any) -> None:
        """Fill each row of `results` with the representative of that row of `rows`."""
        source = cython.declare(uint32_t[:, ::1], rows)
        target = cython.declare(uint32_t[:, ::1], results)
        with cython.nogil:
            for i in range(source.shape[0]):
                images = self.group.get_images(
                    self._find_canonicalizing_symmetry(address(source[i, 0]))
                )
                for site in range(source.shape[1]):
                    target[i, images[site]] = source[i, site]

    def _find_canonicalizing_symmetry(self, row: pointer[cython.const[uint32_t]]) -> cython.int:
        self.candidate_count = self.group.order
        self.candidates[0] = IDENTITY
        color_count = self._sort_sites(row)
        sites = self.sorted_sites
        for k in range(color_count - 1):
            if self.candidate_count == 1:
                break
            count = get_key_site_count(self.sort_keys[k])
            self._compute_image_masks(sites, count)
            self._filter_by_max_mask()
            if self.group.sites > MASK_SITES:
                self._filter_by_earliest_set(sites, count)
            sites += count
        return self.candidates[0]

    def _sort_sites(self, row: pointer[cython.const[uint32_t]]) -> cython.int:
        """Fill `sort_keys` and `sorted_sites` by counting sort, and return the number of colors."""
        color_counters, keys, site_count = self.color_counters, self.sort_keys, self.group.sites
        # Count the sites of each color, and collect the distinct colors in `keys`. To avoid a
        # branch, every color is appended, but the length grows only at its first occurrence.
        color_count: cython.int = 0
        for site in range(site_count):
            keys[color_count] = row[site]
            color_count += color_counters[row[site]] == 0
            color_counters[row[site]] += 1
        for k in range(color_count):
            keys[k] = make_sort_key(keys[k], color_counters[keys[k]])
        sort_rarest_first(keys, color_count)
        # Reuse `color_counters` for the offset in `sorted_sites` of each color's next site.
        start: cython.int = 0
        for k in range(color_count):
            color_counters[get_key_color(keys[k])] = start
            start += get_key_site_count(keys[k])
        for site in range(site_count):
            self.sorted_sites[color_counters[row[site]]] = site
            color_counters[row[site]] += 1
        for k in range(color_count):
            color_counters[get_key_color(keys[k])] = 0
        return color_count

    def _compute_image_masks(self, sites: cython.p_const_int, count: cython.int) -> cython.void:
        """Store in `image_masks` the mask of the image of `sites` under each candidate."""
        masks, candidates, candidate_count = self.image_masks, self.candidates, self.candidate_count
        for i in range(candidate_count):
            masks[i] = EMPTY_MASK
        for k in range(count):
            bits = self.image_bits + sites[k] * self.group.stride
            if candidate_count == self.group.order:  # candidate i is symmetry i
                for i in range(candidate_count):
                    masks[i] = add_site(masks[i], bits[i])
            else:
                for i in range(candidate_count):
                    masks[i] = add_site(masks[i], bits[candidates[i]])

    def _filter_by_max_mask(self) -> cython.void:
        """Retain the candidates with the maximum mask, which is the earliest image on 32 sites."""
        masks, candidates, candidate_count = self.image_masks, self.candidates, self.candidate_count
        is_whole_group: cython.bint = candidate_count == self.group.order
        max_mask: int32_t = EMPTY_MASK
        for i in range(candidate_count):
            max_mask = max(max_mask, masks[i])
        # To avoid a branch, every candidate is appended, but the length grows only on a match.
        retained_count: cython.int = 0
        for i in range(candidate_count):
            candidates[retained_count] = i if is_whole_group else candidates[i]
            retained_count += masks[i] == max_mask
        self.candidate_count = retained_count

    def _filter_by_earliest_set(self, sites: cython.p_const_int, count: cython.int) -> cython.void:
        """Break ties between equal masks by comparing the sites that have no mask bit."""
        candidates = self.candidates
        retained_count: cython.int = 1
        for i in range(1, self.candidate_count):
            comparison = self.group.compare_images(
                candidates[i], candidates[0], sites, count, self.marks
            )
            if comparison == EARLIER:
                retained_count = 0
            if comparison != LATER:
                candidates[retained_count] = candidates[i]
                retained_count += 1
        self.candidate_count = retained_count
