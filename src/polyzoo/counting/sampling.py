"""Sampling, as shared by all families: seeds, rejection sampling and reservoir sampling.

Random numbers come from named streams of the seed, never from per-thread generators, so a sample
does not depend on how its work is scheduled.
"""

import os
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from polyzoo.errors import LimitError, validate_int, warn

if TYPE_CHECKING:
    from random import Random


MAX_SAMPLE = 10_000_000
SEED_BYTES = 4  # a generated seed is short enough to retype


def generate_seed() -> int:
    return int.from_bytes(os.urandom(SEED_BYTES))


@dataclass(frozen=True)
class SampleRequest:
    """The size of a sample, its seed, and whether it is drawn with replacement."""

    sample_size: int
    seed: int
    repeats: bool

    @staticmethod
    def from_arguments(size: int, seed: int | None, repeats: bool) -> SampleRequest:
        """Validate the arguments of `Family.sample`, and generate a seed if `seed` is None."""
        size = validate_int(size, "the sample size", minimum=0)
        if size > MAX_SAMPLE:
            raise LimitError(f"a sample may have at most {MAX_SAMPLE:,} members, got {size:,}")
        seed = generate_seed() if seed is None else validate_int(seed, "seed", minimum=0)
        return SampleRequest(size, seed, bool(repeats))

    def create_rng(self, *stream_name: int | str) -> Random:
        """Return the generator of one stream. Seeded samples depend on `stream_name`."""
        from random import Random

        # `Random` hashes a string, so the streams of adjacent seeds are unrelated.
        return Random(repr((self.seed, *stream_name)))

    def warn_if_incomplete[Member](self, sample: list[Member]) -> list[Member]:
        """Return `sample`, and warn if it has fewer than `sample_size` members."""
        if not sample and self.sample_size:
            warn("the sample is empty, since the family has no members")
        elif len(sample) == 1 < self.sample_size:
            warn("there is only one class, so the sample has just that one")
        elif len(sample) < self.sample_size:
            warn(
                f"there are fewer than {self.sample_size:,} classes,"
                f" so the sample has all {len(sample):,} of them"
            )
        return sample


def sample_by_rejection[Member: Hashable](
    candidates: Iterable[Member | None],
    request: SampleRequest,
    predicate: Callable[[Member], bool] | None = None,
    should_stop: Callable[[int, int], bool] | None = None,
) -> list[Member]:
    """Return the first `request.sample_size` accepted candidates, or fewer if sampling stops early.

    A candidate is rejected if it is None, if it fails `predicate`, or if it is already in the
    sample and `request.repeats` is false. `should_stop(draw_count, accepted_count)` is called after
    each rejection. It sees only these counts, so stopping does not bias the sample.
    """
    sample: list[Member] = []
    if request.sample_size == 0:
        return sample
    seen: set[Member] = set()
    for draw_count, member in enumerate(candidates, 1):
        if member is not None and member not in seen and (predicate is None or predicate(member)):
            sample.append(member)
            if len(sample) == request.sample_size:
                break
            if not request.repeats:
                seen.add(member)
        elif should_stop is not None and should_stop(draw_count, len(sample)):
            break
    return sample


def sample_by_reservoir[Member](members: Iterable[Member], request: SampleRequest) -> list[Member]:
    """Return a uniform sample in random order, in one pass and O(sample size) memory."""
    if request.sample_size == 0:
        return []
    rng = request.create_rng("listing")
    # Invariant: `reservoir` is a uniform sample of the first `total` members.
    reservoir: list[Member] = []
    total = 0
    for total, member in enumerate(members, 1):
        if total <= request.sample_size:
            reservoir.append(member)
        elif (slot := rng.randrange(total)) < request.sample_size:
            reservoir[slot] = member
    rng.shuffle(reservoir)
    if not request.repeats or total == 0:
        return reservoir
    # Draw indices into the full enumeration. Only their equalities matter: a new index denotes a
    # uniform member among those not yet drawn, and so does the next entry of the reservoir.
    slots_by_index: dict[int, int] = {}
    indices = (rng.randrange(total) for _ in range(request.sample_size))
    return [reservoir[slots_by_index.setdefault(index, len(slots_by_index))] for index in indices]
