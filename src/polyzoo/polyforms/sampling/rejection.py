"""Rejection sampling: filtering uniform draws by a predicate leaves them uniform."""

from collections.abc import Callable, Iterable

from polyzoo.counting.sampling import SampleRequest, sample_by_rejection
from polyzoo.shapes import Shape

type ShapePredicate = Callable[[Shape], bool]


class SamplingError(Exception):
    """A sampling method failed. The message is a clause that states the reason."""


def sample_accepted_shapes(
    candidates: Iterable[Shape],
    predicate: ShapePredicate,
    request: SampleRequest,
    max_draws_per_sample: int,
) -> list[Shape]:
    """Return the sample that `request` specifies, from the `candidates` that satisfy `predicate`.

    The stopping rule depends on how many draws are accepted and not on which, so it adds no bias.

    Raises:
        SamplingError: The acceptance rate fell below 1 / `max_draws_per_sample`.
    """
    sample = sample_by_rejection(
        candidates,
        request,
        predicate,
        should_stop=lambda draw_count, accepted_count: (
            draw_count >= max_draws_per_sample * (accepted_count + 1)
        ),
    )
    if len(sample) == request.sample_size:
        return sample
    raise SamplingError(
        f"rejection sampling accepted fewer than 1 in {max_draws_per_sample:,} shapes; "
        "relax box or where, or reduce the size"
    )
