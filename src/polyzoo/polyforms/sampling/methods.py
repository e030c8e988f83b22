"""Selects the sampling method from the request alone, so that all machines select the same one.

The methods are tried in order. Each returns a uniform sample, or fails for a reason that does not
depend on which shapes it has drawn.
"""

from contextlib import closing, suppress

from polyzoo.counting.sampling import SampleRequest, sample_by_reservoir
from polyzoo.errors import LimitError
from polyzoo.execution import Runner
from polyzoo.execution.estimation import WorkEstimator
from polyzoo.polyforms.sampling import chain
from polyzoo.polyforms.sampling.by_index import ListingSampler
from polyzoo.polyforms.sampling.rejection import (
    SamplingError,
    ShapePredicate,
    sample_accepted_shapes,
)
from polyzoo.polyforms.sampling.sample import Sample
from polyzoo.polyforms.shape_filter import ShapeFilter
from polyzoo.shapes import Shape

# Work budgets of a listing that is tried before the transfer matrix, before the chain, and last. On
# one core they take up to about a second, ten seconds, and a few minutes.
SHORT_LISTING_WORK, MEDIUM_LISTING_WORK, LONG_LISTING_WORK = 2e7, 3e8, 2e9
# Budgets of the transfer matrix when it is tried before and after the chain: the estimated seconds
# of the count, and its actual work.
SHORT_MATRIX_BUDGET, LONG_MATRIX_BUDGET = (4, 7e7), (1000, 5e8)

# Up to this many fixed shapes, all are unranked, which shows whether there are enough classes.
FULL_UNRANKING_THRESHOLD = 100_000
MATRIX_DRAWS_PER_SAMPLE = 5_000
# The chain is abandoned after about this many steps for each accepted shape, clamped to the range
# of draws below.
CHAIN_STEPS_PER_SAMPLE = 10_000_000
MIN_CHAIN_DRAWS, MAX_CHAIN_DRAWS = 20, 2_000


def sample_shapes(
    shape_filter: ShapeFilter, predicate: ShapePredicate, request: SampleRequest, runner: Runner
) -> Sample:
    """Return a uniform sample. `predicate` tests a shape against the box and the conditions."""
    if request.sample_size == 0:
        return Sample([], "listing")
    methods = _SamplingMethods(shape_filter, predicate, request, runner)
    if shape_filter.is_symmetric_only:  # too rare for rejection sampling
        with suppress(SamplingError):
            return methods.sample_by_index(LONG_LISTING_WORK)
        raise _make_limit_error("symmetric shapes require a listing; reduce the size")

    with suppress(SamplingError):
        return methods.sample_by_index(SHORT_LISTING_WORK)
    with suppress(SamplingError):
        return methods.sample_by_rank(SHORT_MATRIX_BUDGET)
    with suppress(SamplingError):
        return methods.sample_by_index(MEDIUM_LISTING_WORK)
    try:
        return methods.sample_by_chain()
    except SamplingError as error:
        reason = str(error)
    with suppress(SamplingError):
        return methods.sample_by_rank(LONG_MATRIX_BUDGET)
    with suppress(SamplingError):
        return methods.sample_by_index(LONG_LISTING_WORK)
    raise _make_limit_error(reason)


def _make_limit_error(reason: str) -> LimitError:
    return LimitError(f"cannot sample uniformly: every exact method is too slow, and {reason}")


class _SamplingMethods:
    def __init__(
        self,
        shape_filter: ShapeFilter,
        predicate: ShapePredicate,
        request: SampleRequest,
        runner: Runner,
    ) -> None:
        self.shape_filter, self.predicate = shape_filter, predicate
        self.request, self.runner = request, runner
        self.listing = ListingSampler(shape_filter, runner)
        self.has_used_transfer_matrix = False

    def sample_by_index(self, max_work: float) -> Sample:
        if not self.listing.count_within_budget(max_work):
            raise SamplingError("the listing exceeds its work budget")
        return Sample(self.listing.draw_sample(self.request), "listing")

    def sample_by_rank(self, budget: tuple[float, float]) -> Sample:
        from polyzoo.polyforms.sampling.by_rank import TransferMatrixSampler

        shape_filter, request = self.shape_filter, self.request
        sampler = TransferMatrixSampler(shape_filter, self.runner)
        if self.has_used_transfer_matrix or not sampler.count_within_budget(*budget):
            raise SamplingError("the transfer matrix exceeds its budget, or accepts too few shapes")
        self.has_used_transfer_matrix = True
        # Above this count, over half of the classes are still unsampled when the sample is full.
        min_fixed_count = (
            2
            * len(shape_filter.lattice.get_symmetry_indices(shape_filter.kind))
            * request.sample_size
        )
        if sampler.fixed_count <= max(FULL_UNRANKING_THRESHOLD, min_fixed_count):
            shapes = sample_by_reservoir(filter(self.predicate, sampler.list_all_shapes()), request)
        else:
            draws = sampler.generate_shapes(request)
            shapes = sample_accepted_shapes(draws, self.predicate, request, MATRIX_DRAWS_PER_SAMPLE)
        return Sample(shapes, "sweep")

    def sample_by_chain(self) -> Sample:
        """Sample by rejection from the unconstrained chain: constraints could make it reducible."""
        lattice, kind = self.shape_filter.lattice, self.shape_filter.kind
        size = self.shape_filter.max_size
        if len(self.shape_filter.sizes) > 1:
            raise SamplingError(
                f"the Markov chain requires a single size, got {self.shape_filter.min_size}..{size}"
            )
        steps = size * chain.estimate_mixing_rounds(lattice, size)
        max_draws_per_sample = max(
            MIN_CHAIN_DRAWS, min(MAX_CHAIN_DRAWS, CHAIN_STEPS_PER_SAMPLE // steps)
        )
        with (
            self.runner.monitor_progress("sampling", WorkEstimator),
            closing(chain.generate_shapes(lattice, size, kind, self.request, self.runner)) as draws,
        ):
            shapes = (Shape.from_cells(lattice, cells).canonical(kind) for cells in draws)
            sample = sample_accepted_shapes(
                shapes, self.predicate, self.request, max_draws_per_sample
            )
            return Sample(sample, "chain")
