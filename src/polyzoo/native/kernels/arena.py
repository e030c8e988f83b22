# cython: infer_types=True
"""An arena allocator: all blocks are freed together with the object that allocated them."""

from collections.abc import Iterable

import cython
from cython.cimports.libc.stdlib import calloc, free


class Arena:
    """The base class of kernels. `blocks` is a linked list, through each block's header."""

    def allocate(self, count: cython.size_t, size: cython.size_t) -> cython.p_void:
        """Return zeroed memory for `count` items of `size` bytes, aligned to 16 bytes."""
        block = cython.cast(cython.pp_void, calloc(16 + count * size, 1))
        if not block:
            with cython.gil:
                raise MemoryError
        block[0] = self.blocks
        self.blocks = block
        return cython.cast(cython.p_char, block) + 16

    def allocate_int_array(self, values: Iterable[int]) -> cython.p_int:
        """Return a C array that contains `values`."""
        value_list = list(values)
        array = cython.cast(cython.p_int, self.allocate(len(value_list), cython.sizeof(cython.int)))
        for i in range(len(value_list)):
            array[i] = value_list[i]
        return array

    def __dealloc__(self) -> None:
        while self.blocks:
            block: cython.pp_void = self.blocks
            self.blocks = cython.cast(cython.pp_void, block[0])
            free(block)
