"""The result of `Polyforms.sample`. Pickled samples name this module, so it must not move."""

from collections.abc import Iterable
from typing import Literal

from polyzoo.shapes import Shape

type SamplingMethod = Literal["listing", "sweep", "chain"]


class Sample(list[Shape]):
    """A list of random shapes that records how it was sampled.

    Args:
        shapes: The sampled shapes.
        method: The sampling method.

    Attributes:
        method: `"listing"` or `"sweep"` (the transfer matrix), which are exact, or `"chain"` for a
            Markov chain.

    Examples:
        >>> pz.Polyforms("square", 5).sample(2, seed=1).method
        'listing'
    """

    def __init__(self, shapes: Iterable[Shape], method: SamplingMethod) -> None:
        super().__init__(shapes)
        self.method = method
