# cython: infer_types=True
"""Compares a coloring with its images under a group, up to permutations of interchangeable colors.

Rows hold *ranks*: 0 for the rarest color, 1 for the next, and so on. *Peers* are colors that can be
exchanged without changing the content (contents.py).

Method. Color permutations need no search. The minimal relabeling of an image assigns the ranks of
each group of peers, in ascending order, to their site sets in order of first site. Each symmetry
therefore has one image to compare, and the first difference ends the comparison.

Cost. At most O(sites * colors) per symmetry, and usually a few steps.
"""

from collections.abc import Sequence

import cython
from cython import address, cast, pointer, sizeof
from cython.cimports.libc.stdint import int32_t, int64_t, uint16_t
from cython.cimports.libc.string import memcpy
from cython.cimports.polyzoo.colorings.kernels.image_comparator import NO_RANK, SYMMETRY_BLOCK
from cython.cimports.polyzoo.groups.kernels.masks import EARLIER, EMPTY_MASK, LATER, SAME, add_site
from cython.cimports.polyzoo.groups.kernels.permutation_group import IDENTITY, PermutationGroup
from cython.cimports.polyzoo.native.kernels.arena import Arena


class ImageComparator(Arena):
    """Compares rows of one content. Call `set_peers` whenever the content changes."""

    def __init__(self, group: PermutationGroup) -> None:
        self.group = group
        site_count = group.sites  # an upper bound on the number of ranks
        self.first_peer = cast(cython.p_int, self.allocate(site_count, sizeof(cython.int)))
        self.next_peer = cast(cython.p_int, self.allocate(site_count, sizeof(cython.int)))
        self.last_match_id = cast(pointer[int64_t], self.allocate(site_count, sizeof(int64_t)))
        self.new_rank = cast(cython.p_int, self.allocate(site_count, sizeof(cython.int)))
        self.next_unused_rank = cast(cython.p_int, self.allocate(site_count, sizeof(cython.int)))
        self.input_row = cast(cython.p_int, self.allocate(site_count, sizeof(cython.int)))
        self.inverse = cast(pointer[uint16_t], self.allocate(site_count, sizeof(uint16_t)))
        self.leading_sites = cast(cython.p_int, self.allocate(site_count, sizeof(cython.int)))
        self.min_image = cast(cython.p_int, self.allocate(site_count, sizeof(cython.int)))

    def set_peers(self, first_peers: Sequence[int]) -> None:
        """Set the peers. `first_peers[rank]` is the lowest of `rank` and its peers."""
        self.rank_count = len(first_peers)
        for rank in range(self.rank_count):
            self.first_peer[rank], self.next_peer[rank] = first_peers[rank], NO_RANK
        for rank in range(self.rank_count - 1, -1, -1):
            first = self.first_peer[rank]
            if first != rank:  # insert it into the linked list after the head
                self.next_peer[rank], self.next_peer[first] = self.next_peer[first], rank

    def find_minimal_image(self, row: Sequence[int]) -> tuple[list[int], int]:
        """Return the minimal image of `row`, and its stabilizer order up to color permutations."""
        for site in range(self.group.sites):
            self.input_row[site] = row[site]
        order: cython.int = 1
        self._write_image(self.input_row, IDENTITY, self.min_image)
        for symmetry in range(1, self.group.order):
            comparison = self._compare_image(
                self.input_row, self.group.get_images(symmetry), self.min_image, self.rank_count
            )
            if comparison == EARLIER:
                self._write_image(self.input_row, symmetry, self.min_image)
                order = 1
            elif comparison == SAME:
                order += 1
        return [self.min_image[site] for site in range(self.group.sites)], order

    def prepare_masks(self) -> None:
        """Load the masks for `compute_order_if_minimal`. The group builds them once, on demand."""
        self.image_bits = self.group.get_image_bits()

    def has_peers(self, rank: cython.int) -> cython.bint:
        return self.first_peer[rank] != rank or self.next_peer[rank] != NO_RANK

    def compute_order_if_minimal(
        self, row: cython.p_const_int, rank_count: cython.int
    ) -> cython.int:
        """Return the number of images equal to `row` on ranks below `rank_count`, or 0.

        The result is 0 if any image is earlier than `row`. Masks (masks.h) eliminate most
        symmetries, one block at a time: those that map rank 0 and each of its peers to a later set
        than that of rank 0.
        """
        sites_per_color = cython.declare(cython.int, 0)
        count = self._list_leading_sites(row, rank_count, address(sites_per_color))
        sites, group_order = self.leading_sites, self.group.order
        row_mask: int32_t = EMPTY_MASK
        for k in range(sites_per_color):
            row_mask = add_site(row_mask, self.image_bits[sites[k] * self.group.stride + IDENTITY])
        max_masks = cython.declare(int32_t[SYMMETRY_BLOCK])
        order: cython.int = 0
        for symmetry in range(group_order):
            if symmetry % SYMMETRY_BLOCK == 0:
                self._compute_max_masks(
                    symmetry, count // sites_per_color, sites_per_color, max_masks
                )
            if max_masks[symmetry % SYMMETRY_BLOCK] >= row_mask:
                comparison = self._compare_image(
                    row, self._invert_symmetry(symmetry), row, rank_count
                )
                if comparison == EARLIER:
                    return 0
                if comparison == SAME:
                    order += 1
        return order

    def _compute_max_masks(
        self,
        first_symmetry: cython.int,
        color_count: cython.int,
        sites_per_color: cython.int,
        max_masks: pointer[int32_t],
    ) -> cython.void:
        """For a block of symmetries, store the mask of the earliest image of any leading color."""
        masks = cython.declare(int32_t[SYMMETRY_BLOCK])
        bits = cython.declare(int32_t[SYMMETRY_BLOCK])
        for i in range(SYMMETRY_BLOCK):
            masks[i] = max_masks[i] = EMPTY_MASK
        for color in range(color_count):
            for k in range(color * sites_per_color, (color + 1) * sites_per_color):
                # The copy rules out aliasing, so that the compiler vectorizes the loop.
                site_bits = self.image_bits + self.leading_sites[k] * self.group.stride
                memcpy(bits, site_bits + first_symmetry, SYMMETRY_BLOCK * sizeof(int32_t))
                for i in range(SYMMETRY_BLOCK):
                    masks[i] = add_site(masks[i], bits[i])
            for i in range(SYMMETRY_BLOCK):
                max_masks[i], masks[i] = max(max_masks[i], masks[i]), EMPTY_MASK

    def _list_leading_sites(
        self, row: cython.p_const_int, rank_count: cython.int, sites_per_color: cython.p_int
    ) -> cython.int:
        """Fill `leading_sites`, set `sites_per_color[0]`, and return the number of sites listed."""
        count: cython.int = 0
        peer: cython.int = 0
        while peer != NO_RANK and peer < rank_count:
            for site in range(self.group.sites):
                if row[site] == peer:
                    self.leading_sites[count] = site
                    count += 1
            if peer == 0:
                sites_per_color[0] = count
            peer = self.next_peer[peer]
        return count

    def _invert_symmetry(self, symmetry: cython.int) -> pointer[uint16_t]:
        images = self.group.get_images(symmetry)
        for site in range(self.group.sites):
            self.inverse[images[site]] = site
        return self.inverse

    def _compare_image(
        self,
        row: cython.p_const_int,
        sources: pointer[cython.const[uint16_t]],
        other: cython.p_const_int,
        rank_count: cython.int,
    ) -> cython.int:
        """Compare the minimal relabeling of an image of `row` with `other`.

        Returns EARLIER, SAME or LATER, considering only ranks below `rank_count`. Before
        relabeling, the image has `row[sources[site]]` at each site.
        """
        self.comparison_id += 1
        for rank in range(rank_count):
            source_rank: cython.int = rank
            if self.has_peers(rank):
                for site in range(self.group.sites):
                    source_rank = row[sources[site]]
                    if (
                        source_rank < rank_count
                        and self.first_peer[source_rank] == self.first_peer[rank]
                        and self.last_match_id[source_rank] != self.comparison_id
                    ):
                        break
                self.last_match_id[source_rank] = self.comparison_id
            for site in range(self.group.sites):
                is_in_image: cython.bint = row[sources[site]] == source_rank
                if is_in_image != (other[site] == rank):
                    return EARLIER if is_in_image else LATER
        return SAME

    def _write_image(
        self, row: cython.p_const_int, symmetry: cython.int, image: cython.p_int
    ) -> cython.void:
        """Store the relabeled image of `row` under the inverse of `symmetry` in `image`.

        The inverse is used because its image can be computed in site order.
        """
        sources = self.group.get_images(symmetry)
        for rank in range(self.rank_count):
            self.new_rank[rank], self.next_unused_rank[rank] = NO_RANK, rank
        for site in range(self.group.sites):
            old_rank = row[sources[site]]
            if self.new_rank[old_rank] == NO_RANK:
                first = self.first_peer[old_rank]
                self.new_rank[old_rank] = self.next_unused_rank[first]
                self.next_unused_rank[first] = self.next_peer[self.new_rank[old_rank]]
            image[site] = self.new_rank[old_rank]
