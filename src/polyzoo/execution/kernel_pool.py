"""A pool of kernel objects, since constructing one can cost more than running a unit."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any


@contextmanager
def acquire_kernel[Kernel](
    factory: Callable[..., Kernel], *arguments: Hashable
) -> Iterator[Kernel]:
    """Yield a pooled or new `factory(*arguments)` that no other thread is using.

    The kernel returns to the pool unless the block raises.
    """
    idle_kernels = _get_idle_kernels(factory, arguments)
    try:
        kernel = idle_kernels.pop()
    except IndexError:
        kernel = factory(*arguments)
    yield kernel
    idle_kernels.append(kernel)


@lru_cache(maxsize=6)
def _get_idle_kernels(factory: object, arguments: tuple[Hashable, ...]) -> list[Any]:
    return []
