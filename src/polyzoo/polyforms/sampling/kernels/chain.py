# cython: infer_types=True
"""A Markov chain on fixed shapes of n >= 2 cells, whose limit is uniform over a kind's classes.

A step is a hop or a cut-and-graft, with equal probability. Both are symmetric: P(S, T) = P(T, S).
Below, D is the maximum degree of the lattice and G its point group.

**Hop.** Choose a cell, another cell as the anchor, and one of D bonds of the anchor. If the shape
is connected without the cell and the bond leads to an empty position, propose moving the cell
there. A position with b neighbors among the other cells is proposed in b ways, and the old
position, with a neighbors, in a ways. The move is accepted with probability min(1, a / b), so both
directions have probability min(a, b) / (n n D).

**Cut-and-graft**, after Janse van Rensburg and Madras. Choose a cell and one of D bonds. If the
bond is a bridge of the shape, cut it. The smaller component is the branch, and the other the trunk.
An attempt chooses a cell of the branch, a symmetry in G, a cell of the trunk and one of its D
bonds, and transforms the branch so that its chosen cell is at the end of that bond. The attempt is
valid if the branch then touches the trunk by that bond alone. The first valid attempt is applied,
and the number of attempts depends only on the size of the branch. All cuts of a branch of that size
are equally likely. Given the trunk and the branch, all valid attempts are equally likely to be
applied, regardless of the branch's previous position and orientation, since G is a group. A cut and
an attempt from S to T are reversed by exactly one cut and one attempt from T to S, with the same
trunk and branch.

**Irreducibility.** Hops alone lead from any S to any T, on any lattice. Let C be a connected proper
subset of S, and v a position adjacent to C and outside S. Extend a spanning tree of C to one of S.
It has a leaf outside C, which can hop to v while C stays. With one cell as C, the shape can thus
move along any path until it contains a cell of T. With that cell as C, and then with more and more
cells of T, it becomes T. The chain is aperiodic because a step can be rejected.

**Kinds.** A round is n steps, and so is symmetric too. If s(S) of the kind's g symmetries fix S,
its class has g / s(S) fixed shapes. Each fixed shape therefore needs the weight s(S), which the
Metropolis rule provides: a round from S to T is undone with probability max(0, 1 - s(T) / s(S)).

The mixing time is measured, not proved: see docs/guide/sampling.md.
"""

from collections.abc import Sequence
from typing import Any

import cython
from cython import address, cast, pointer, sizeof
from cython.cimports.libc.stdint import int64_t
from cython.cimports.libc.string import memcpy
from cython.cimports.polyzoo.native.kernels.arena import Arena
from cython.cimports.polyzoo.polyforms.sampling.kernels.cells import (
    MAX_AXES,
    NO_CELL,
    CellTable,
    Position,
)
from cython.cimports.polyzoo.polyforms.sampling.kernels.chain import (
    GRAFT_ATTEMPTS,
    LARGE_GRAFT_DIVISOR,
    BreadthFirstSearch,
)
from cython.cimports.polyzoo.polyforms.sampling.kernels.rng import generate_below


class MarkovChain(Arena):
    def __init__(self, lattice: Any, size: int, kind: str) -> None:
        self.cells = CellTable(lattice, size, kind)
        for i in range(2):
            self.searches[i].queue = self.allocate_int_array([0] * size)
        self.branch = self.allocate_int_array([0] * size)
        self.marks = cast(pointer[int64_t], self.allocate(size, sizeof(int64_t)))
        self.proposed = cast(pointer[Position], self.allocate(size, sizeof(Position)))
        self.saved_positions = cast(pointer[Position], self.allocate(size, sizeof(Position)))

    def reset_state(self, cells: Sequence[tuple[int, ...]], seed: int) -> None:
        """Reset the chain to `cells`, which must have its size, with a 64-bit `seed`."""
        self.cells.load_cells(cells)
        self.rng_state = seed

    def run_rounds(self, rounds: cython.int) -> list[tuple[int, ...]]:
        """Run `rounds` rounds, count their `hops` and `large_grafts`, and return the cells."""
        self.hops = self.large_grafts = 0
        with cython.nogil:
            self._run_rounds(rounds)
        return self.cells.get_coordinates()

    def _run_rounds(self, rounds: cython.int) -> cython.void:
        weight = self.cells.count_symmetries()
        for _ in range(rounds):
            if weight > 1:  # a round from weight 1 is never undone
                memcpy(
                    self.saved_positions, self.cells.positions, self.cells.size * sizeof(Position)
                )
            for _step in range(self.cells.size):
                if self._draw_below(2):
                    self._try_hop()
                else:
                    self._cut_and_graft()
            new_weight = self.cells.count_symmetries()
            if self._draw_below(weight) < new_weight:
                weight = new_weight
            else:
                self.cells.move_all_cells(self.saved_positions)

    def _try_hop(self) -> cython.void:
        degree = self.cells.degree
        cell, anchor = self._draw_below(self.cells.size), self._draw_below(self.cells.size)
        bond = self._draw_below(degree)
        if anchor == cell or bond >= self.cells.degrees[self.cells.positions[anchor].site]:
            return
        if self.cells.links[anchor * degree + bond] != NO_CELL:
            return
        target = cython.declare(Position)
        self.cells.follow_bond(self.cells.positions + anchor, bond, address(target))
        old_neighbor_count: cython.int = 0
        for bond in range(degree):
            old_neighbor_count += self.cells.links[cell * degree + bond] != NO_CELL
        new_neighbor_count: cython.int = 0
        for bond in range(self.cells.degrees[target.site]):
            other = self.cells.find_neighbor(address(target), bond)
            new_neighbor_count += other != NO_CELL and other != cell
        if self._draw_below(new_neighbor_count) >= old_neighbor_count:
            return
        self.cells.remove_cell(cell)
        if self._is_connected_without(cell):
            self.cells.insert_cell(cell, address(target))
            self.hops += 1
        else:
            self.cells.insert_cell(cell, self.cells.positions + cell)

    def _is_connected_without(self, cell: cython.int) -> cython.bint:
        """Return whether the neighbors of the removed `cell` are still connected."""
        first: cython.int = NO_CELL
        for bond in range(self.cells.degree):
            other = self.cells.links[cell * self.cells.degree + bond]
            if first == NO_CELL:
                first = other
            elif other != NO_CELL and self._find_smaller_component(first, other):
                return False
        return True

    def _cut_and_graft(self) -> cython.void:
        degree, links = self.cells.degree, self.cells.links
        cell, bond = self._draw_below(self.cells.size), self._draw_below(degree)
        other = links[cell * degree + bond]
        if other == NO_CELL:
            return
        reverse_bond = self.cells.reverse_bonds[self.cells.positions[cell].site * degree + bond]
        links[cell * degree + bond] = links[other * degree + reverse_bond] = NO_CELL
        if component := self._find_smaller_component(cell, other):
            size = component.tail
            memcpy(self.branch, component.queue, size * sizeof(cython.int))
            self.last_mark += 1
            self.branch_mark = self.last_mark
            for i in range(size):
                self.marks[self.branch[i]] = self.branch_mark
            for _ in range(GRAFT_ATTEMPTS * size * self.cells.sites):
                if self._try_graft(size):
                    for i in range(size):
                        self.cells.remove_cell(self.branch[i])
                    for i in range(size):
                        self.cells.insert_cell(self.branch[i], self.proposed + self.branch[i])
                    self.large_grafts += LARGE_GRAFT_DIVISOR * size >= self.cells.size
                    return
        links[cell * degree + bond], links[other * degree + reverse_bond] = other, cell

    def _try_graft(self, size: cython.int) -> cython.bint:
        """Return whether a random attempt is valid. If so, `proposed` is set for the branch."""
        degree, positions = self.cells.degree, self.cells.positions
        anchor, bond = self._draw_below(self.cells.size), self._draw_below(degree)
        if not self._is_in_trunk(anchor) or bond >= self.cells.degrees[positions[anchor].site]:
            return False
        if self.cells.links[anchor * degree + bond] != NO_CELL:
            return False
        attached_cell, symmetry = (
            self.branch[self._draw_below(size)],
            self._draw_below(self.cells.order),
        )
        site = self.cells.images[symmetry * self.cells.sites + positions[attached_cell].site]
        if site != self.cells.steps[positions[anchor].site * degree + bond].site:
            return False
        target = cython.declare(Position)
        self.cells.follow_bond(positions + anchor, bond, address(target))

        shift = cython.declare(int64_t[MAX_AXES])
        for axis in range(self.cells.dimension):
            shift[axis] = 0
        self.cells.transform_position(
            symmetry, positions + attached_cell, shift, self.proposed + attached_cell
        )
        for axis in range(self.cells.dimension):
            shift[axis] = target.offset[axis] - self.proposed[attached_cell].offset[axis]

        # Breadth-first from the attached cell, since most attempts fail close to it.
        search: pointer[BreadthFirstSearch] = self.searches
        self._start_search(search, attached_cell)
        while search.head < search.tail:
            cell = search.queue[search.head]
            search.head += 1
            self.cells.transform_position(symmetry, positions + cell, shift, self.proposed + cell)
            if not self._is_clear(self.proposed + cell, 1 if cell == attached_cell else 0):
                return False
            for bond in range(degree):
                other = self.cells.links[cell * degree + bond]
                if other != NO_CELL and self.marks[other] != search.mark:
                    self.marks[other] = search.mark
                    search.queue[search.tail] = other
                    search.tail += 1
        return True

    def _is_clear(self, position: pointer[Position], max_contacts: cython.int) -> cython.bint:
        """Return whether `position` is off the trunk, with at most `max_contacts` bonds to it."""
        for bond in range(self.cells.degrees[position.site]):
            max_contacts -= self._is_in_trunk(self.cells.find_neighbor(position, bond))
            if max_contacts < 0:
                return False
        return not self._is_in_trunk(self.cells.find_cell(position))

    def _is_in_trunk(self, cell: cython.int) -> cython.bint:
        return cell != NO_CELL and self.marks[cell] < self.branch_mark

    def _find_smaller_component(
        self, first: cython.int, second: cython.int
    ) -> pointer[BreadthFirstSearch]:
        """Return the search of the smaller component (`first` on a tie), or NULL if connected.

        The two searches alternate, so the cost is proportional to the smaller component.
        """
        search: pointer[BreadthFirstSearch] = self.searches
        other_search: pointer[BreadthFirstSearch] = search + 1
        self._start_search(search, first)
        self._start_search(other_search, second)
        while search.head < search.tail:
            links = self.cells.links + search.queue[search.head] * self.cells.degree
            search.head += 1
            for bond in range(self.cells.degree):
                other = links[bond]
                if other != NO_CELL and self.marks[other] != search.mark:
                    if self.marks[other] == other_search.mark:
                        return cython.NULL
                    self.marks[other] = search.mark
                    search.queue[search.tail] = other
                    search.tail += 1
            search, other_search = other_search, search
        return search

    def _start_search(self, search: pointer[BreadthFirstSearch], cell: cython.int) -> cython.void:
        self.last_mark += 1
        search.mark = self.marks[cell] = self.last_mark
        search.queue[0], search.head, search.tail = cell, 0, 1

    def _draw_below(self, bound: cython.int) -> cython.int:
        return generate_below(address(self.rng_state), bound)
