# cython: infer_types=True
"""Prunes the search of the orderly generator (orderly.py) by constraints other than the content.

Colors are identified by *rank*, the order in which they are assigned sites (contents.py).

Site sets. A color is assigned sites only in its own sets, with a quota in each. The color of
highest rank in a set is its *fill color*, and gets the sites that stay unassigned.

Adjacency. A site is rejected if a neighbor has a conflicting color. Once the last color with a
quota in a set skips a site, that site is *final* with the fill color, and is checked immediately.

Stabilizer order. A symmetry is a *candidate* while the partial coloring can be completed to one
that it fixes. A branch is pruned when there are fewer candidates than the minimum allowed order.
Symmetries that can each fix a completion may have no common one. For higher orders the candidates
are therefore whole subgroups, if these are known (burnside/stabilizers.py), and one must remain.

Interchangeable colors. The first sites of peers ascend. Whenever a peer has all its sites, the
colors so far must be minimal among their relabeled images (image_comparator.py). Later colors can
only make an image earlier, so no representative is pruned.
"""

from collections.abc import Sequence
from typing import Any

import cython
from cython import cast, pointer, sizeof
from cython.cimports.libc.stdint import int64_t, uint8_t, uint16_t, uint32_t
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.polyzoo.colorings.engines.orderly.kernels.constraints import (
    ACCEPT_SITE,
    PRUNE_LEVEL,
    REJECT_SITE,
    SCALAR_WORK,
    SKIPPED,
    UNDETERMINED,
    RankPlan,
)
from cython.cimports.polyzoo.colorings.engines.orderly.kernels.level import Level
from cython.cimports.polyzoo.colorings.kernels.image_comparator import NO_RANK, ImageComparator
from cython.cimports.polyzoo.groups.kernels.permutation_group import IDENTITY
from cython.cimports.polyzoo.native.kernels.arena import Arena


class ColoringConstraintChecker(Arena):
    """Checks the constraints of `spec` during the search. Call `set_content` for each content.

    Args:
        spec: A `ColoringSpec`.
        max_colors: The maximum number of colors in a content.
        subgroups: Permutations of which at least one fixes every allowed coloring, or None.
    """

    def __init__(self, spec: Any, max_colors: cython.size_t, subgroups: Any) -> None:
        self.group = spec.group
        self.comparator = ImageComparator(self.group)
        self.comparator.prepare_masks()
        self.site_count, self.set_count = self.group.sites, len(spec.sets)
        self.set_indices = self.allocate_int_array(spec.set_indices)
        self.set_sizes = [len(site_set.sites) for site_set in spec.sets]
        self._store_neighbors(spec, max_colors)
        self._store_orders(spec.allowed_orders)
        self._store_candidates(spec.allowed_orders, subgroups)
        self.rank_plans = cast(pointer[RankPlan], self.allocate(max_colors, sizeof(RankPlan)))
        self.quotas = cast(
            cython.p_int, self.allocate(max_colors * self.set_count, sizeof(cython.int))
        )
        self.remaining_quotas = cast(
            cython.p_int, self.allocate(max_colors * self.set_count, sizeof(cython.int))
        )
        self.fill_ranks = cast(cython.p_int, self.allocate(self.set_count, sizeof(cython.int)))
        self.last_assigned_ranks = cast(
            cython.p_int, self.allocate(self.set_count, sizeof(cython.int))
        )
        self.free_counts = cast(cython.p_int, self.allocate(self.set_count, sizeof(cython.int)))
        self.rank_at_depth = cast(cython.p_int, self.allocate(self.site_count, sizeof(cython.int)))
        self.row = cast(cython.p_int, self.allocate(self.site_count, sizeof(cython.int)))
        self.site_at_depth = cast(cython.p_int, self.allocate(self.site_count, sizeof(cython.int)))
        self.checked_up_to = cast(cython.p_int, self.allocate(self.site_count, sizeof(cython.int)))

    def _store_neighbors(self, spec: Any, max_colors: cython.size_t) -> None:
        self.constraints, self.has_adjacency = spec.constraints, bool(spec.constraints)
        if self.has_adjacency:
            starts, neighbors, offsets = [0], [], []
            for site in range(self.site_count):
                for index, constraint in enumerate(spec.constraints):
                    neighbors += constraint.neighbors[site]
                    offsets += [index * max_colors * max_colors] * len(constraint.neighbors[site])
                starts.append(len(neighbors))
            self.neighbor_starts = self.allocate_int_array(starts)
            self.neighbors = self.allocate_int_array(neighbors)
            self.conflict_offsets = self.allocate_int_array(offsets)
            self.conflict_table_size = max_colors * max_colors
            entry_count: cython.size_t = len(spec.constraints) * self.conflict_table_size
            self.conflicts = cast(pointer[uint8_t], self.allocate(entry_count, sizeof(uint8_t)))

    def _store_orders(self, orders: Any) -> None:
        group_order = self.group.order
        self.is_order_allowed = cast(
            pointer[uint8_t], self.allocate(group_order + 1, sizeof(uint8_t))
        )
        if orders is None:
            memset(self.is_order_allowed + 1, True, group_order)
        else:
            for allowed_order in orders:
                self.is_order_allowed[cast(cython.int, allowed_order)] = True

    def _store_candidates(self, orders: Any, subgroups: Any) -> None:
        if self.is_order_allowed[1]:
            return
        count: cython.int
        if subgroups is None:
            count, self.images = self.group.order, self.group.get_images(IDENTITY)
            self.min_candidates = min(orders, default=count + 1)
        else:
            count, self.min_candidates = len(subgroups), 1
            self.images = cast(
                pointer[uint16_t], self.allocate(count * self.site_count, sizeof(uint16_t))
            )
            for index in range(count):
                for site in range(self.site_count):
                    self.images[index * self.site_count + site] = subgroups[index][site]
        self.candidates = self.allocate_int_array(range(count))
        self.candidate_counts = self.allocate_int_array([count] * self.site_count)

    def set_content(
        self, colors: Sequence[int], counts: Sequence[Sequence[int]], first_peers: Sequence[int]
    ) -> None:
        """Plan the search for one content. The arguments are the fields of a `RankedContent`."""
        self.rank_count = len(colors)
        self.comparator.set_peers(first_peers)
        for set_index in range(self.set_count):
            self.free_counts[set_index] = self.set_sizes[set_index]
            self.last_assigned_ranks[set_index] = NO_RANK
        self.level_count, self.has_peers = 0, False
        for rank in range(self.rank_count):
            self._plan_rank(rank, colors[rank], counts[rank])
        for site in range(self.site_count):
            self.row[site] = self.fill_ranks[self.set_indices[site]]
        memcpy(
            self.remaining_quotas,
            self.quotas,
            self.rank_count * self.set_count * sizeof(cython.int),
        )
        self.checks_last_level = (
            self.has_adjacency or self.has_peers or not self.is_order_allowed[1]
        )
        if (
            self.level_count
            and self.rank_plans[self.rank_at_depth[self.level_count - 1]].set_count > 1
        ):
            self.checks_last_level = True
        conflicts = self.conflicts
        for constraint in self.constraints:
            for rank in range(self.rank_count):
                for other in range(self.rank_count):
                    is_forbidden = constraint.is_forbidden(colors[rank], colors[other])
                    conflicts[rank * self.rank_count + other] = is_forbidden
            conflicts += self.conflict_table_size

    def _plan_rank(self, rank: cython.int, color: uint32_t, counts: Sequence[int]) -> None:
        rank_plan = self.rank_plans + rank
        rank_plan.color, rank_plan.first_depth = color, self.level_count
        rank_plan.assigned_count = rank_plan.available_count = rank_plan.set_count = 0
        is_fill_color = False
        for set_index in range(self.set_count):
            quota: cython.int = counts[set_index]
            if quota and quota == self.free_counts[set_index]:
                self.fill_ranks[set_index], is_fill_color, quota = rank, True, 0
            elif quota:
                self.last_assigned_ranks[set_index] = rank
                rank_plan.assigned_count += quota
                rank_plan.available_count += self.free_counts[set_index]
                rank_plan.set_count += 1
                self.free_counts[set_index] -= quota
            self.quotas[rank * self.set_count + set_index] = quota
        for _ in range(rank_plan.assigned_count):
            self.rank_at_depth[self.level_count] = rank
            self.level_count += 1

        rank_plan.previous_peer, rank_plan.required_count = NO_RANK, rank_plan.assigned_count
        if self.comparator.has_peers(rank):
            self.has_peers = True
            if not is_fill_color:  # a fill color's first assigned site may not be its lowest
                peer: cython.int = self.comparator.first_peer[rank]
                while peer != NO_RANK:
                    if peer < rank:
                        rank_plan.previous_peer = peer
                    elif peer > rank:
                        rank_plan.required_count += rank_plan.assigned_count
                    peer = self.comparator.next_peer[peer]

    def initialize_levels(
        self,
        levels: pointer[Level],
        fill_colors: pointer[uint32_t],
        is_unavailable: pointer[uint8_t],
        work: pointer[int64_t],
    ) -> cython.int:
        """Initialize the generator's `levels` and `fill_colors`, and return the number of levels.

        From then on, `is_unavailable` also marks the sites outside the sets of the current color.
        """
        self.levels, self.is_unavailable, self.work = levels, is_unavailable, work
        for depth in range(self.level_count):
            rank_plan, level = self.rank_plans + self.rank_at_depth[depth], levels + depth
            level.color, level.available_count = rank_plan.color, rank_plan.available_count
            level.sites_before = depth - rank_plan.first_depth
            level.sites_after = rank_plan.assigned_count - 1 - level.sites_before
        for site in range(self.site_count):
            fill_colors[site] = self.rank_plans[self.row[site]].color
        self.checked_up_to[0] = 0
        if self.level_count:
            self._mark_available_sites(self.rank_at_depth[0])
        return self.level_count

    def check_site(self, depth: cython.int, site: cython.int) -> cython.int:
        """Run the cheap checks on a free `site`: ACCEPT_SITE, REJECT_SITE or PRUNE_LEVEL."""
        rank, level = self.rank_at_depth[depth], self.levels + depth
        rank_plan = self.rank_plans + rank
        if level.sites_before == 0:
            if level.untried_count < rank_plan.required_count:
                return PRUNE_LEVEL
            peer = rank_plan.previous_peer
            if peer != NO_RANK and site < self.site_at_depth[self.rank_plans[peer].first_depth]:
                return REJECT_SITE
        if rank_plan.set_count > 1:
            if self.remaining_quotas[rank * self.set_count + self.set_indices[site]] == 0:
                return REJECT_SITE
            if not self._can_meet_quotas(rank, site):
                return PRUNE_LEVEL
        return self._check_neighbors(depth, site) if self.has_adjacency else ACCEPT_SITE

    def assign_site(self, depth: cython.int, site: cython.int) -> cython.bint:
        """Assign an accepted `site` at `depth`, or return False if the expensive checks fail."""
        rank = self.rank_at_depth[depth]
        self.row[site], self.site_at_depth[depth] = rank, site
        # The last level is checked by `check_complete_coloring` instead.
        is_last: cython.bint = depth + 1 == self.level_count
        if not is_last and not self._can_extend(depth):
            self.row[site] = self.fill_ranks[self.set_indices[site]]
            return False
        self.remaining_quotas[rank * self.set_count + self.set_indices[site]] -= 1
        if self.levels[depth].sites_after:
            self.checked_up_to[depth + 1] = site + 1
        elif not is_last:
            self.checked_up_to[depth + 1] = 0
            self._mark_available_sites(self.rank_at_depth[depth + 1])
        return True

    def release_site(self, depth: cython.int) -> cython.void:
        """Undo `assign_site`."""
        rank, site = self.rank_at_depth[depth], self.site_at_depth[depth]
        self.row[site] = self.fill_ranks[self.set_indices[site]]
        self.remaining_quotas[rank * self.set_count + self.set_indices[site]] += 1
        if self.levels[depth].sites_after == 0 and depth + 1 < self.level_count:
            self._mark_available_sites(rank)

    def check_complete_coloring(self, order: cython.int) -> cython.int:
        """Return the stabilizer order of the complete coloring, or 0 to reject the coloring.

        `order` is the stabilizer order without color permutations.
        """
        if self.has_adjacency and self._has_any_conflict(self.rank_count):
            return 0
        if self.has_peers:
            self.work[0] += self.site_count * self.group.order // 2
            order = self.comparator.compute_order_if_minimal(self.row, self.rank_count)
        return order if self.is_order_allowed[order] else 0

    def _is_assigned(self, site: cython.int) -> cython.bint:
        return self.row[site] != self.fill_ranks[self.set_indices[site]]

    def _mark_available_sites(self, rank: cython.int) -> cython.void:
        """Make only the free sites of the sets in which `rank` has a quota available."""
        if self.set_count > 1:
            quotas = self.quotas + rank * self.set_count
            for site in range(self.site_count):
                self.is_unavailable[site] = quotas[
                    self.set_indices[site]
                ] == 0 or self._is_assigned(site)
            self.work[0] += SCALAR_WORK * self.site_count

    def _can_meet_quotas(self, rank: cython.int, site: cython.int) -> cython.bint:
        """Return whether every set has enough free sites for `rank`, from `site` onward."""
        memset(self.free_counts, 0, self.set_count * sizeof(cython.int))
        for later_site in range(site, self.site_count):
            if not self.is_unavailable[later_site]:
                self.free_counts[self.set_indices[later_site]] += 1
        self.work[0] += SCALAR_WORK * (self.site_count - site)
        for set_index in range(self.set_count):
            if (
                self.free_counts[set_index]
                < self.remaining_quotas[rank * self.set_count + set_index]
            ):
                return False
        return True

    def _check_neighbors(self, depth: cython.int, site: cython.int) -> cython.int:
        rank = self.rank_at_depth[depth]
        for skipped in range(self.checked_up_to[depth], site):
            becomes_final: cython.bint = self.last_assigned_ranks[self.set_indices[skipped]] == rank
            if becomes_final and self._has_conflict(skipped, self.row[skipped], rank, skipped):
                return PRUNE_LEVEL
        self.checked_up_to[depth] = site
        return REJECT_SITE if self._has_conflict(site, rank, rank, site) else ACCEPT_SITE

    def _is_final(self, site: cython.int, rank: cython.int, position: cython.int) -> cython.bint:
        """Return whether the color of `site` is final once `rank` has reached site `position`."""
        last_assigned_rank = self.last_assigned_ranks[self.set_indices[site]]
        if last_assigned_rank < rank or (last_assigned_rank == rank and site < position):
            return True
        return self._is_assigned(site)

    def _has_conflict(
        self, site: cython.int, site_rank: cython.int, rank: cython.int, position: cython.int
    ) -> cython.bint:
        """Return whether `site_rank` at `site` conflicts with a neighbor whose color is final."""
        start, end = self.neighbor_starts[site], self.neighbor_starts[site + 1]
        self.work[0] += SCALAR_WORK * (end - start)
        for i in range(start, end):
            neighbor = self.neighbors[i]
            conflicts = self.conflicts + self.conflict_offsets[i] + site_rank * self.rank_count
            if neighbor == site:  # a site can be adjacent to its own periodic image
                if conflicts[site_rank]:
                    return True
            elif conflicts[self.row[neighbor]] and self._is_final(neighbor, rank, position):
                return True
        return False

    def _has_any_conflict(self, rank: cython.int) -> cython.bint:
        """Return whether two final sites conflict, once all ranks <= `rank` are fully assigned."""
        # Scan backward, since the skipped sites have been checked already.
        for site in range(self.site_count - 1, -1, -1):
            if self._is_assigned(site) or self.last_assigned_ranks[self.set_indices[site]] > rank:
                continue
            if self._has_conflict(site, self.row[site], rank, self.site_count):
                return True
        return False

    def _can_extend(self, depth: cython.int) -> cython.bint:
        """Run the expensive checks, with the site of `depth` already in `row`."""
        rank = self.rank_at_depth[depth]
        if self.min_candidates and self._filter_candidates(depth) < self.min_candidates:
            return False
        if self.levels[depth].sites_after:
            return True
        if self.has_adjacency and self._has_any_conflict(rank):
            return False
        if self.comparator.first_peer[rank] != rank:
            self.work[0] += self.site_count * self.group.order // 2
            return self.comparator.compute_order_if_minimal(self.row, rank + 1) > 0
        return True

    def _filter_candidates(self, depth: cython.int) -> cython.int:
        """Move the candidates that remain at `depth` to the front, and return their number.

        Only the parent's prefix of `candidates` is permuted, so backtracking needs no undo.
        """
        has_peers = self.comparator.has_peers(self.rank_at_depth[depth])
        retained_count: cython.int = 0
        for i in range(self.candidate_counts[depth]):
            candidate = self.candidates[i]
            images = self.images + candidate * self.site_count
            is_retained: cython.bint
            if has_peers:
                is_retained = self._may_fix_up_to_peers(images, depth)
            else:
                is_retained = self._may_fix(images, depth)
            if is_retained:
                self.candidates[i], self.candidates[retained_count] = (
                    self.candidates[retained_count],
                    candidate,
                )
                retained_count += 1
        steps = self.levels[depth].sites_before + 2
        self.work[0] += SCALAR_WORK * cast(int64_t, steps) * self.candidate_counts[depth]
        self.candidate_counts[depth + 1] = retained_count
        return retained_count

    def _may_fix(self, images: pointer[cython.const[uint16_t]], depth: cython.int) -> cython.bint:
        """Return whether the current color can still cover each cycle of `images` that it meets."""
        rank, position = self.rank_at_depth[depth], self.site_at_depth[depth]
        remaining_count: cython.int = self.levels[depth].sites_after
        for earlier_depth in range(self.rank_plans[rank].first_depth, depth + 1):
            image: cython.int = images[self.site_at_depth[earlier_depth]]
            while self.row[image] != rank:
                if remaining_count == 0 or image < position or self._is_assigned(image):
                    return False
                remaining_count -= 1
                image = images[image]
        return remaining_count == 0 or self._may_cover_with_cycles(
            images, position, remaining_count
        )

    def _may_cover_with_cycles(
        self,
        images: pointer[cython.const[uint16_t]],
        position: cython.int,
        required_count: cython.int,
    ) -> cython.bint:
        """Return whether free cycles after `position` may total `required_count` sites."""
        capacity: cython.int = 0
        divisor: cython.int = 0  # the GCD of their lengths
        for first in range(position + 1, self.site_count):
            image: cython.int = images[first]
            length: cython.int = 1
            while image > first:
                image, length = images[image], length + 1
            if image == first and length <= required_count and not self.is_unavailable[first]:
                capacity += length
                while length:  # Euclid's algorithm
                    divisor, length = length, divisor % length
                if capacity >= required_count and required_count % divisor == 0:
                    return True
        return False

    def _may_fix_up_to_peers(
        self, images: pointer[cython.const[uint16_t]], depth: cython.int
    ) -> cython.bint:
        """Return whether the images of the current color's sites can still all get one color."""
        rank, position = self.rank_at_depth[depth], self.site_at_depth[depth]
        target_rank: cython.int = UNDETERMINED
        undetermined_count: cython.int = 0
        for earlier_depth in range(self.rank_plans[rank].first_depth, depth + 1):
            image: cython.int = images[self.site_at_depth[earlier_depth]]
            image_rank: cython.int = SKIPPED
            if self._is_assigned(image):
                image_rank = self.row[image]
            elif image > position:
                undetermined_count += 1
                continue
            if target_rank != UNDETERMINED and image_rank != target_rank:
                return False
            target_rank = image_rank
        if target_rank == rank:
            return undetermined_count <= self.levels[depth].sites_after
        if target_rank >= 0:  # an earlier color, which is fully assigned
            first_peers = self.comparator.first_peer
            return undetermined_count == 0 and first_peers[target_rank] == first_peers[rank]
        return True
