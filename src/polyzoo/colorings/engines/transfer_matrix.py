"""Transfer matrix: counts and samples a symmetry's fixed colorings under adjacency constraints.

Method. The cycles of the symmetry are colored one per step. Later steps depend only on the
*boundary state*: the colors of the earlier cycles that are adjacent to a later one, and the
remaining count of each color of a content. A forward pass finds the reachable states, and a
backward pass counts the completions of each. These counts are the terms of Burnside's sum, and the
exact weights of each choice in a draw.

If the only constraint is that adjacent sites differ, states that differ by a color permutation are
equivalent. Colors are then relabeled in order of first occurrence, and one new color stands for all
unused ones.

Cost. Exponential in the length of the boundary, and linear in the number of sites. That suits
polyhedra, boards and rings, but not large crystals.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING

from polyzoo.colorings.constraints.adjacency import AdjacencyConstraint
from polyzoo.colorings.engines.burnside.color_permutations import (
    ColorPermutation,
    iter_color_permutations,
    validate_permutation_count,
)
from polyzoo.colorings.engines.burnside.counting import BurnsideTerm
from polyzoo.colorings.engines.burnside.fixed_points import (
    Cycles,
    choose_weighted,
    compute_cycles_by_set,
)
from polyzoo.colorings.spec import ColoringSpec
from polyzoo.groups.permutations import find_conjugacy_classes

if TYPE_CHECKING:
    from random import Random

# Beyond these limits, another method is used.
MAX_STEP_STATES = 100_000
MAX_TOTAL_STATES = 2_000_000  # in all steps for all symmetries
MAX_MATRIX_COLORS = 1000
MAX_MATRIX_ENTRIES = 1 << 20  # sites times symmetries

# The pattern of each cycle on the boundary, and the remaining count of each content entry.
type BoundaryState = tuple[tuple[int, ...], tuple[int, ...]]
# Two adjacent sites, as an index into each of two cycles, and the constraint between them.
type Contact = tuple[int, int, AdjacencyConstraint]


class TooManyStatesError(Exception):
    """The transfer matrix is too large. Callers catch this and use another method."""


@dataclass
class _CycleStep:
    """The step that colors one cycle. Its *patterns* are the colorings of that cycle."""

    sites: Sequence[int]
    patterns: list[tuple[int, ...]]
    # For each pattern: pairs of a content entry and the number of sites that it uses.
    demands: list[list[tuple[int, int]]]
    # For each boundary slot that holds an adjacent cycle: its step, and the adjacent sites.
    contacts: dict[int, tuple[_CycleStep, list[Contact]]] = field(default_factory=dict)
    # The slots that remain on the boundary, after this cycle is appended to it.
    retained_slots: list[int] = field(default_factory=list)
    # A cache of the patterns that a (slot, pattern) pair forbids.
    forbidden: dict[tuple[int, int], set[int]] = field(default_factory=dict)


class ColoringTransferMatrix:
    """Like `FixedColorings`, for the `cycles` of one symmetry under adjacency constraints.

    Raises:
        TooManyStatesError: There are more than `state_budget` states.
    """

    def __init__(
        self,
        spec: ColoringSpec,
        cycles: Sequence[Cycles],
        color_permutation: ColorPermutation | None,
        state_budget: int,
    ) -> None:
        self._spec = spec
        entries = {
            (set_index, color): count
            for set_index, site_set in enumerate(spec.sets)
            for color, count in zip(site_set.colors, site_set.content or (), strict=False)
        }
        self._entry_indices = {entry: i for i, entry in enumerate(entries)}
        self._steps = self._order_and_link_steps(
            [
                self._build_step(sites, color_permutation)
                for set_cycles in cycles
                for sites in _flatten_cycles(set_cycles)
            ]
        )
        has_pairs = any(constraint.forbidden_pairs for constraint in spec.constraints)
        is_label_dependent = entries or has_pairs or len(spec.sets) > 1
        self._is_color_symmetric = not is_label_dependent and all(
            len(cycle) == 1 for cycle in color_permutation or ()
        )
        self._initial_state: BoundaryState = (), tuple(entries.values())
        self._completions = self._count_completions(state_budget)
        self.state_count = sum(map(len, self._completions))
        self.count = self._completions[0][self._initial_state]

    def draw(self, _: Sequence[Cycles], random: Random) -> list[int]:
        """Return one of the counted colorings, uniformly at random."""
        row, state = [0] * self._spec.group.sites, self._initial_state
        for step, completions in zip(self._steps, self._completions[1:], strict=True):
            moves = self._iter_moves(step, state, len(step.patterns))
            weighted_moves = [(move, completions[self._normalize_state(move[1])]) for move in moves]
            pattern, state = choose_weighted(
                weighted_moves,
                sum(assignment_count for _, assignment_count in weighted_moves),
                random,
            )
            for site, color in zip(step.sites, step.patterns[pattern], strict=True):
                row[site] = color
        return row

    def _build_step(
        self, sites: Sequence[int], color_permutation: ColorPermutation | None
    ) -> _CycleStep:
        set_index = self._spec.set_indices[sites[0]]
        site_set = self._spec.sets[set_index]
        color_cycles = (
            [(color,) for color in site_set.colors]
            if color_permutation is None
            else color_permutation
        )
        internal_contacts = self._find_contacts(sites, sites)
        patterns = [
            tuple(colors[(start + i) % len(colors)] for i in range(len(sites)))
            for colors in color_cycles
            if len(sites) % len(colors) == 0 and colors[0] in site_set.colors
            for start in range(len(colors))
        ]
        patterns = [
            pattern
            for pattern in patterns
            if not self._has_conflict(pattern, pattern, internal_contacts)
        ]
        entries = (
            Counter(self._entry_indices[set_index, c] for c in pattern) for pattern in patterns
        )
        demands = (
            [list(usage.items()) for usage in entries] if site_set.content else [[]] * len(patterns)
        )
        return _CycleStep(sites, patterns, demands)

    def _find_contacts(self, first: Sequence[int], second: Sequence[int]) -> list[Contact]:
        index_by_site = {site: j for j, site in enumerate(second)}
        return [
            (i, index_by_site[neighbor], constraint)
            for constraint in self._spec.constraints
            for i, site in enumerate(first)
            for neighbor in constraint.neighbors[site]
            if neighbor in index_by_site
        ]

    def _has_conflict(self, a: Sequence[int], b: Sequence[int], contacts: list[Contact]) -> bool:
        return any(constraint.is_forbidden(a[i], b[j]) for i, j, constraint in contacts)

    def _order_and_link_steps(self, steps: list[_CycleStep]) -> list[_CycleStep]:
        """Order `steps` for a short boundary, and fill in their contacts and retained slots."""
        steps.sort(key=lambda step: step.sites[0])
        step_by_site = {site: i for i, step in enumerate(steps) for site in step.sites}
        neighbor_lists = [constraint.neighbors for constraint in self._spec.constraints]
        adjacent = [
            {step_by_site[b] for lists in neighbor_lists for a in step.sites for b in lists[a]}
            - {i}
            for i, step in enumerate(steps)
        ]
        orders = list(range(len(steps))), _find_greedy_order(adjacent)
        order = min(
            orders, key=lambda candidate: max(map(len, _iter_boundaries(candidate, adjacent)))
        )
        previous_boundary: list[int] = []
        for i, boundary in zip(order, _iter_boundaries(order, adjacent), strict=True):
            for slot, other in enumerate(previous_boundary):
                if other in adjacent[i]:
                    contacts = self._find_contacts(steps[other].sites, steps[i].sites)
                    steps[i].contacts[slot] = steps[other], contacts
            retained = set(boundary)
            steps[i].retained_slots = [
                slot for slot, index in enumerate([*previous_boundary, i]) if index in retained
            ]
            previous_boundary = boundary
        return [steps[i] for i in order]

    def _count_completions(self, state_budget: int) -> list[dict[BoundaryState, int]]:
        """Return the number of completions of each state, before each step and after the last."""
        layers = [{self._initial_state: 1}]
        for step in self._steps:
            reached: dict[BoundaryState, int] = {}
            for state in layers[-1]:
                reached.update(
                    (successor, 1) for successor, _ in self._iter_successors(step, state)
                )
                if len(reached) > min(state_budget, MAX_STEP_STATES):
                    raise TooManyStatesError
            state_budget -= len(reached)
            layers.append(reached)
        for i in reversed(range(len(self._steps))):
            step, next_layer = self._steps[i], layers[i + 1]
            for state in layers[i]:
                successors = self._iter_successors(step, state)
                layers[i][state] = sum(
                    assignment_count * next_layer[successor]
                    for successor, assignment_count in successors
                )
        return layers

    def _iter_successors(
        self, step: _CycleStep, state: BoundaryState
    ) -> Iterator[tuple[BoundaryState, int]]:
        """Yield each state after `step`, with the number of patterns that it represents."""
        pattern_count = len(step.patterns)
        used_count = max(state[0], default=-1) + 1 if self._is_color_symmetric else pattern_count
        for pattern, successor in self._iter_moves(step, state, min(used_count + 1, pattern_count)):
            assignment_count = 1 if pattern < used_count else pattern_count - used_count
            yield self._normalize_state(successor), assignment_count

    def _iter_moves(
        self, step: _CycleStep, state: BoundaryState, pattern_count: int
    ) -> Iterator[tuple[int, BoundaryState]]:
        """Yield each allowed pattern below `pattern_count`, with the state after it."""
        boundary, counts = state
        forbidden: set[int] = set()
        for slot in step.contacts:
            forbidden |= self._get_forbidden_patterns(step, slot, boundary[slot])
        for pattern in range(pattern_count):
            if pattern in forbidden:
                continue
            remaining = list(counts)
            for entry, site_count in step.demands[pattern]:
                remaining[entry] -= site_count
            if min(remaining, default=0) >= 0:
                extended = (*boundary, pattern)
                yield pattern, (tuple([extended[i] for i in step.retained_slots]), tuple(remaining))

    def _get_forbidden_patterns(self, step: _CycleStep, slot: int, pattern: int) -> set[int]:
        if (slot, pattern) not in step.forbidden:
            other, contacts = step.contacts[slot]
            step.forbidden[slot, pattern] = {
                i
                for i, candidate in enumerate(step.patterns)
                if self._has_conflict(other.patterns[pattern], candidate, contacts)
            }
        return step.forbidden[slot, pattern]

    def _normalize_state(self, state: BoundaryState) -> BoundaryState:
        if not self._is_color_symmetric:
            return state
        labels: dict[int, int] = {}
        return tuple([labels.setdefault(color, len(labels)) for color in state[0]]), ()


@lru_cache(maxsize=1)
def compute_transfer_matrix_terms(spec: ColoringSpec) -> list[BurnsideTerm] | None:
    """Return a term of Burnside's sum per conjugacy class, or None if there are too many states."""
    reduced_spec, group = spec.without_unused_colors, spec.group
    if spec.color_count > MAX_MATRIX_COLORS or group.sites * group.order > MAX_MATRIX_ENTRIES:
        return None
    validate_permutation_count(reduced_spec, spec.symmetries_by_cycle_types)
    terms, state_budget = [], MAX_TOTAL_STATES
    for cycle_types, symmetries in spec.symmetries_by_cycle_types.items():
        permutations = map(group.get_permutation, symmetries)
        for index, class_size in find_conjugacy_classes(permutations, group.generators):
            symmetry = symmetries[index]
            cycles = compute_cycles_by_set(spec, symmetry)
            for color_permutation, permutation_count in iter_color_permutations(
                reduced_spec, cycle_types
            ):
                try:
                    matrix = ColoringTransferMatrix(
                        reduced_spec, cycles, color_permutation, state_budget
                    )
                except TooManyStatesError:
                    return None
                state_budget -= matrix.state_count
                if weight := class_size * permutation_count * matrix.count:
                    terms.append(BurnsideTerm([symmetry], cycle_types, color_permutation, weight))
    return terms


def _flatten_cycles(cycles: Cycles) -> list[Sequence[int]]:
    return [sites for same_length_cycles in cycles.values() for sites in same_length_cycles]


def _iter_boundaries(order: Sequence[int], adjacent: Sequence[set[int]]) -> Iterator[list[int]]:
    """Yield the boundary after each step: the completed steps that are adjacent to a later one."""
    position_by_step = {step: position for position, step in enumerate(order)}
    last_use = [max(map(position_by_step.__getitem__, steps), default=0) for steps in adjacent]
    boundary: list[int] = []
    for position, step in enumerate(order):
        boundary = [other for other in (*boundary, step) if last_use[other] > position]
        yield boundary


def _find_greedy_order(adjacent: Sequence[set[int]]) -> list[int]:
    """Order the steps greedily, minimizing pending neighbors minus completed neighbors."""
    order: dict[int, None] = {}
    for start in range(len(adjacent)):
        done_neighbors: dict[int, int] = defaultdict(int, {} if start in order else {start: 0})
        while done_neighbors:
            step = min(done_neighbors, key=lambda i: len(adjacent[i]) - 2 * done_neighbors[i])
            del done_neighbors[step]
            order[step] = None
            for other in sorted(adjacent[step]):
                if other not in order:
                    done_neighbors[other] += 1
    return list(order)
