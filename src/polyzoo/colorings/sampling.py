"""Samples equivalence classes of colorings with exact probabilities (Dixon-Wilf algorithm).

Method. Draw a pair of a symmetry and a coloring that it fixes, uniformly among all such pairs. Each
coloring in an orbit of size m is fixed by |G| / m symmetries, so every orbit occurs in exactly |G|
pairs, and the orbit of the coloring is uniform. The symmetry is drawn in proportion to its term in
Burnside's sum, and then one of its fixed colorings (engines/burnside/fixed_points.py). Nothing is
enumerated. With interchangeable colors, a pair of a symmetry and a color permutation replaces the
symmetry.

Filters. A draw that fails a filter is rejected, which preserves the relative probabilities of the
others. If only symmetric colorings are allowed, draws start from a subgroup or a non-identity
symmetry, so that few are rejected. If adjacency constraints reject most draws, a transfer matrix
(engines/transfer_matrix.py) generates only valid colorings, where that is feasible. While draws are
being rejected, an enumeration is interleaved with them. If it finishes first, it supplies the rest
of the sample, with the same distribution.

Cost. O(sites * order) per draw, mostly for canonicalization.

Source. The algorithm is due to Dixon and Wilf.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress
from functools import lru_cache, partial
from itertools import accumulate, chain, repeat
from typing import TYPE_CHECKING

from polyzoo.colorings.canonicalization import CanonicalColoring, ColoringCanonicalizer
from polyzoo.colorings.engines.burnside import stabilizers
from polyzoo.colorings.engines.burnside.counting import count_group_pairs, iter_burnside_terms
from polyzoo.colorings.engines.burnside.fixed_points import (
    FixedColorings,
    choose_weighted,
    compute_cycles_by_set,
)
from polyzoo.colorings.engines.orderly.enumeration import ColoringBatch
from polyzoo.colorings.engines.orderly.tasks import create_enumeration_task
from polyzoo.colorings.engines.transfer_matrix import (
    MAX_TOTAL_STATES,
    ColoringTransferMatrix,
    TooManyStatesError,
    compute_transfer_matrix_terms,
)
from polyzoo.colorings.spec import ColoringSpec
from polyzoo.counting.sampling import SampleRequest, sample_by_rejection
from polyzoo.execution import Runner, create_initial_units
from polyzoo.execution.estimation import WorkEstimator

if TYPE_CHECKING:
    from random import Random

type Row = tuple[int, ...]

IDENTITY = 0  # the index of the identity among the symmetries
# The enumeration starts after this many consecutive rejections.
REJECTIONS_BEFORE_ENUMERATION = 500
# It then runs one work unit per this many sites in rejected draws, which take about as long.
REJECTED_SITES_PER_UNIT = 200_000
# A family with at most this many classes per requested distinct class is enumerated immediately.
ENUMERATION_RATIO = 2
# The transfer matrix is used if fewer than MIN_TRIAL_SUCCESSES of TRIAL_DRAWS draws are accepted.
MIN_TRIAL_SUCCESSES, TRIAL_DRAWS = 5, 200


def sample_colorings(
    spec: ColoringSpec, request: SampleRequest, weighted: bool, runner: Runner
) -> list[Row]:
    """Return random representatives: uniform, or in proportion to multiplicity if `weighted`."""
    if request.sample_size == 0:
        return []
    sampler, random = _select_sampler(spec, request, weighted), request.create_rng("draws")
    prefers_enumeration = (
        not request.repeats and sampler.max_class_count <= ENUMERATION_RATIO * request.sample_size
    )
    rows: list[Row] = []
    count_batch = _count_by_multiplicity if weighted else _count_rows
    with closing(_iter_batches(spec, count_batch, runner)) as batches:
        counter = _ClassCounter(
            batches, rejections_per_batch=REJECTED_SITES_PER_UNIT // spec.group.sites
        )
        if sampler.max_class_count and not prefers_enumeration:
            candidates = map(sampler.try_draw, repeat(random))
            rows = sample_by_rejection(candidates, request, should_stop=counter.record_rejection)
            if len(rows) == request.sample_size:
                return rows
        class_counts = counter.count_all()
    listed_rows = _sample_by_enumeration(spec, class_counts, request, weighted, runner)
    return sample_by_rejection(chain(rows, listed_rows), request)


class _ClassCounter:
    """Counts the classes of each weight by an enumeration, which advances on rejected draws."""

    def __init__(self, batches: Iterator[dict[int, int]], rejections_per_batch: int) -> None:
        self._batches, self._rejections_per_batch = batches, rejections_per_batch
        self._class_counts: Counter[int] = Counter()
        self._remaining_rejections, self._accepted_count = REJECTIONS_BEFORE_ENUMERATION, 0
        self._has_started = False

    def record_rejection(self, _draw_count: int, accepted_count: int) -> bool:
        """Count a batch if one is due, and return whether the enumeration is exhausted."""
        if not self._has_started and accepted_count > self._accepted_count:
            self._accepted_count = accepted_count
            self._remaining_rejections = REJECTIONS_BEFORE_ENUMERATION
        self._remaining_rejections -= 1
        if self._remaining_rejections > 0:
            return False
        self._remaining_rejections, self._has_started = self._rejections_per_batch, True
        batch = next(self._batches, None)
        self._class_counts.update(batch)
        return batch is None

    def count_all(self) -> Counter[int]:
        """Finish the enumeration, and return the number of classes of each weight."""
        for batch in self._batches:
            self._class_counts.update(batch)
        return self._class_counts


def _select_sampler(spec: ColoringSpec, request: SampleRequest, weighted: bool) -> ColoringSampler:
    """Return the faster sampler, as determined by a trial with a separate random stream."""
    sampler, random = ColoringSampler(spec, weighted), request.create_rng("trial")
    if spec.constraints and sampler.max_class_count:
        successes = sum(sampler.try_draw(random) is not None for _ in range(TRIAL_DRAWS))
        if successes < MIN_TRIAL_SUCCESSES:
            with suppress(TooManyStatesError):
                return ColoringSampler(spec, weighted, uses_transfer_matrix=True)
    return sampler


class ColoringSampler:
    """Makes independent draws, which filters may reject.

    A draw first selects a *source* by weight: a Burnside term, a subgroup, or all colorings. With
    `uses_transfer_matrix`, every draw satisfies the adjacency constraints. `max_class_count` is an
    upper bound on the number of classes.
    """

    def __init__(
        self, spec: ColoringSpec, weighted: bool, uses_transfer_matrix: bool = False
    ) -> None:
        self._uses_transfer_matrix = uses_transfer_matrix
        self._spec, self._weighted = spec, weighted
        self._canonicalizer = ColoringCanonicalizer(spec)
        self._get_cycles = lru_cache(maxsize=16)(partial(compute_cycles_by_set, spec))
        self._get_fixed_colorings = lru_cache(maxsize=256)(self._build_fixed_colorings)
        terms = (
            compute_transfer_matrix_terms(spec)
            if uses_transfer_matrix
            else list(iter_burnside_terms(spec))
        )
        if terms is None:
            raise TooManyStatesError
        self._terms = terms
        self.max_class_count = sum(term.weight for term in self._terms) // count_group_pairs(spec)
        self._draw_from_source: Callable[[int, Random], CanonicalColoring | None] = (
            self._draw_from_term
        )
        orders = spec.allowed_orders
        only_symmetric = orders is not None and 1 not in orders
        if orders and only_symmetric and stabilizers.can_count_by_order(spec):
            weights = self._use_subgroup_sources(orders)
        elif weighted and (spec.interchangeable or not only_symmetric):
            self._all_fixed_colorings = self._build_all_colorings()
            weights = [self._all_fixed_colorings.count]
            self._draw_from_source = self._draw_from_all_colorings
        else:
            if only_symmetric:
                self._terms = [term for term in self._terms if term.symmetries != [IDENTITY]]
                self._draw_from_source = self._draw_from_non_identity_term
            weights = [term.weight for term in self._terms]
        self._cumulative_weights = list(accumulate(weights))
        if not any(weights):
            self.max_class_count = 0

    def try_draw(self, random: Random) -> Row | None:
        """Return the representative of one draw, or None if the draw is rejected."""
        source_index = bisect_right(
            self._cumulative_weights, random.randrange(self._cumulative_weights[-1])
        )
        canonical = self._draw_from_source(source_index, random)
        return None if canonical is None else canonical.representative

    def _draw_from_term(self, source_index: int, random: Random) -> CanonicalColoring | None:
        """Draw with equal probability for every class."""
        cycles = self._get_cycles(random.choice(self._terms[source_index].symmetries))
        return self._canonicalizer.canonicalize(
            self._get_fixed_colorings(source_index).draw(cycles, random)
        )

    def _draw_from_all_colorings(self, _: int, random: Random) -> CanonicalColoring | None:
        """Draw each class in proportion to its multiplicity."""
        return self._canonicalizer.canonicalize(
            self._all_fixed_colorings.draw(self._get_cycles(IDENTITY), random)
        )

    def _draw_from_non_identity_term(
        self, source_index: int, random: Random
    ) -> CanonicalColoring | None:
        """Draw a symmetric coloring, and correct for the omitted terms of the identity.

        Without those terms, a class of order n has weight (n - 1) / n. Accepting with probability
        1 / (n - 1) leaves 1 / n, which is proportional to the multiplicity. Accepting with
        probability n / (2n - 2) leaves 1 / 2 for every class.
        """
        canonical = self._draw_from_term(source_index, random)
        if canonical is None:
            return None
        order = canonical.order
        numerator, denominator = (1, order - 1) if self._weighted else (order, 2 * order - 2)
        return canonical if random.randrange(denominator) < numerator else None

    def _use_subgroup_sources(self, orders: frozenset[int]) -> list[int]:
        """Use the subgroups with `orders` as the sources of draws, and return their weights."""
        spec = self._spec
        closed = stabilizers.find_closed_subgroups(spec.group) or []
        sources = [conjugates for conjugates in closed if conjugates.order in orders]
        fixed = [conjugates.build_fixed_colorings(spec) for conjugates in sources]
        orbits = [conjugates.group_orbits_by_set(spec) for conjugates in sources]

        def draw_from_subgroup(index: int, random: Random) -> CanonicalColoring | None:
            """Accept a coloring only from its exact stabilizer, so that it has one source."""
            canonical = self._canonicalizer.canonicalize(fixed[index].draw(orbits[index], random))
            is_exact = canonical is not None and canonical.order == sources[index].order
            return canonical if is_exact else None

        self._draw_from_source = draw_from_subgroup
        return [
            colorings.count
            * len(conjugates.subgroups)
            * (1 if self._weighted else conjugates.order)
            for conjugates, colorings in zip(sources, fixed, strict=True)
        ]

    def _build_all_colorings(self) -> FixedColorings | ColoringTransferMatrix:
        spec = self._spec
        if self._uses_transfer_matrix:
            return ColoringTransferMatrix(spec, self._get_cycles(IDENTITY), None, MAX_TOTAL_STATES)
        return FixedColorings(spec, [((1, len(site_set.sites)),) for site_set in spec.sets])

    def _build_fixed_colorings(self, source_index: int) -> FixedColorings | ColoringTransferMatrix:
        term, reduced_spec = self._terms[source_index], self._spec.without_unused_colors
        if self._uses_transfer_matrix:
            return ColoringTransferMatrix(
                reduced_spec,
                self._get_cycles(term.symmetries[0]),
                term.color_permutation,
                MAX_TOTAL_STATES,
            )
        return FixedColorings(reduced_spec, term.cycle_types, term.color_permutation)


def _sample_by_enumeration(
    spec: ColoringSpec,
    class_counts: Counter[int],
    request: SampleRequest,
    weighted: bool,
    runner: Runner,
) -> list[Row]:
    """Return a complete sample. Classes are selected by index, and a second pass fetches them."""
    import numpy as np

    selections = _select_classes(class_counts, request)
    selected_indices = {
        weight: np.unique([i for w, i in selections if w == weight]) for weight in class_counts
    }
    offsets: Counter[int] = Counter()
    row_by_selection: dict[tuple[int, int], Row] = {}
    batches = _iter_batches(spec, ColoringBatch.to_arrays, runner) if selections else ()
    for rows, multiplicities in batches:
        weights = multiplicities if weighted else np.ones(len(rows), int)
        for weight, indices in selected_indices.items():
            row_indices = np.flatnonzero(weights == weight)
            first, end = indices.searchsorted([offsets[weight], offsets[weight] + len(row_indices)])
            for index in indices[first:end].tolist():
                row = rows[row_indices[index - offsets[weight]]]
                row_by_selection[weight, index] = tuple(row.tolist())
            offsets[weight] += len(row_indices)
    return [row_by_selection[selection] for selection in selections]


def _select_classes(
    class_counts: Counter[int], request: SampleRequest
) -> Sequence[tuple[int, int]]:
    """Return random classes, each as its weight and its index among the classes of that weight."""
    random, remaining = request.create_rng("listing"), dict(class_counts)
    weights: list[int] = []
    while len(weights) < request.sample_size and any(remaining.values()):
        total_weights = [(weight, weight * count) for weight, count in remaining.items()]
        weights.append(
            choose_weighted(total_weights, sum(total for _, total in total_weights), random)
        )
        if not request.repeats:
            remaining[weights[-1]] -= 1
    if request.repeats:
        return [(weight, random.randrange(class_counts[weight])) for weight in weights]
    indices = {
        w: random.sample(range(class_counts[w]), count) for w, count in Counter(weights).items()
    }
    return [(weight, indices[weight].pop()) for weight in weights]


def _iter_batches[Result](
    spec: ColoringSpec, process_batch: Callable[[ColoringBatch], Result], runner: Runner
) -> Generator[Result]:
    with runner.monitor_progress("listing", WorkEstimator):
        yield from runner.run_ordered(
            create_initial_units([create_enumeration_task(spec, process_batch, runner.part)])
        )


def _count_rows(batch: ColoringBatch) -> dict[int, int]:
    return {1: batch.size}


def _count_by_multiplicity(batch: ColoringBatch) -> dict[int, int]:
    return Counter(batch.compute_exact_multiplicities())
