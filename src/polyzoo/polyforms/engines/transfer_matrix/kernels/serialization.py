# cython: infer_types=True
"""Serializes the states of a store into chunks, and back. serialization.pxd has the format."""

from collections.abc import Sequence

import cython
from cython import address, cast, pointer, sizeof
from cython.cimports.cpython.bytes import PyBytes_FromStringAndSize
from cython.cimports.libc.stdint import INT32_MAX, uint64_t
from cython.cimports.polyzoo.native.kernels.arena import Arena
from cython.cimports.polyzoo.native.machine import hash_to_part
from cython.cimports.polyzoo.polyforms.engines.transfer_matrix.kernels.serialization import (
    HEADER_WORDS,
    NARROW,
    WIDE,
    ChunkHeader,
    copy_integer,
    get_high_size,
    get_low_size,
    pack_sizes,
)
from cython.cimports.polyzoo.polyforms.engines.transfer_matrix.kernels.state import (
    FLAG_BITS,
    LAST_NARROW_LABEL,
)
from cython.cimports.polyzoo.polyforms.engines.transfer_matrix.kernels.store import (
    Polynomial,
    StateStore,
)

from polyzoo.errors import MemoryLimitError

WORD_BYTES = cython.declare(cython.int, 8)


def serialize_states(store: StateStore, count: cython.int, slot_mask: int) -> list[bytes]:
    """Partition the states into `count` chunks, by their occupancy of the slots in `slot_mask`.

    A chunk is narrow if its states allow it, and b"" if it has none.
    """
    mask = cython.declare(uint64_t[WIDE])
    mask[1], mask[0] = divmod(slot_mask << FLAG_BITS, 2**64)
    arena: Arena = Arena()
    headers = cast(pointer[ChunkHeader], arena.allocate(count, sizeof(ChunkHeader)))
    ends = cast(pointer[pointer[uint64_t]], arena.allocate(count, sizeof(cython.p_void)))
    destinations = cast(cython.p_int, arena.allocate(store.old.count + 1, sizeof(cython.int)))
    with cython.nogil:
        _assign_chunks(store, mask, headers, count, destinations)
    chunks = []
    for index in range(count):
        if not headers[index].states:
            chunks.append(b"")
            continue
        length = _compute_length(headers[index], store.auxiliary_bytes)
        chunk: bytes = PyBytes_FromStringAndSize(cython.NULL, length)  # to be filled in
        _get_header(chunk)[0] = headers[index]
        ends[index] = cast(pointer[uint64_t], _get_header(chunk)) + HEADER_WORDS
        chunks.append(chunk)
    with cython.nogil:
        _write_records(store, headers, ends, destinations)
    return chunks


def load_states(store: StateStore, chunks: Sequence[bytes]) -> None:
    """Replace the states of `store` by those of `chunks`. Duplicates merge at the next step."""
    states: cython.size_t = 0
    coefficients: cython.size_t = 0
    limbs: uint64_t = 1
    arena: Arena = Arena()
    count: cython.int = len(chunks)
    headers = cast(pointer[pointer[ChunkHeader]], arena.allocate(count + 1, sizeof(cython.p_void)))
    for i in range(count):
        headers[i] = _get_header(chunks[i])
        states += headers[i].states
        coefficients += headers[i].coefficients
        limbs = max(limbs, headers[i].limbs)
    if coefficients > INT32_MAX:
        raise MemoryLimitError(
            f"the transfer matrix has {coefficients:,} coefficients; the limit is {INT32_MAX:,}"
        )
    with cython.nogil:
        store.clear(states, coefficients, limbs)
        for i in range(count):
            _read_records(store, cast(pointer[uint64_t], headers[i]))


def is_wide(chunk: bytes) -> bool:
    return bool(_get_header(chunk).width == WIDE)


def is_valid_chunk(chunk: bytes, auxiliary_bytes: cython.size_t, max_size: uint64_t) -> bool:
    """Return whether `load_states` would stay within the bytes of an untrusted `chunk`."""
    if len(chunk) < HEADER_WORDS * WORD_BYTES:
        return False
    header = _get_header(chunk)[0]
    if header.width not in (NARROW, WIDE) or not header.limbs or not header.states:
        return False
    if len(chunk) != _compute_length(header, auxiliary_bytes):
        return False
    word = cast(pointer[uint64_t], _get_header(chunk)) + HEADER_WORDS
    remaining: uint64_t = header.coefficients
    for _ in range(header.states):
        word += 2 * header.width + auxiliary_bytes // WORD_BYTES
        low, high = get_low_size(word[0]), get_high_size(word[0])
        if not low <= high <= max_size or high - low + 1 > remaining:
            return False
        remaining -= high - low + 1
        word += 1 + (high - low + 1) * header.limbs
    return remaining == 0


def _compute_length(header: ChunkHeader, auxiliary_bytes: object) -> object:
    """Return a chunk's length, in Python integers so that no corrupt header overflows it."""
    states, coefficients = cast(object, header.states), cast(object, header.coefficients)
    word_count = HEADER_WORDS + states * (2 * header.width + 1) + coefficients * header.limbs
    return word_count * WORD_BYTES + states * auxiliary_bytes


def _get_header(chunk: bytes) -> pointer[ChunkHeader]:
    return cast(pointer[ChunkHeader], cast(cython.p_char, chunk))


def _assign_chunks(
    store: StateStore,
    mask: pointer[uint64_t],
    headers: pointer[ChunkHeader],
    count: cython.int,
    destinations: cython.p_int,
) -> cython.void:
    """Compute the chunk index of each state, and from those the header of each chunk."""
    width: cython.int = store.state_bytes // (2 * WORD_BYTES)
    polynomials = cast(pointer[Polynomial], store.old.polynomials.start)
    for index in range(count):
        headers[index] = ChunkHeader(NARROW, store.limbs, 0, 0)
    for i in range(store.old.count):
        occupancy = cast(pointer[uint64_t], store.old.states.start) + 2 * width * i
        labels = occupancy + width
        shard_key: uint64_t = occupancy[0] & mask[0]
        if width == WIDE:
            shard_key ^= occupancy[1] & mask[1]
        destinations[i] = hash_to_part(shard_key, count)
        header = headers + destinations[i]
        header.states += 1
        header.coefficients += polynomials[i].high - polynomials[i].low + 1
        # A state whose labels fill a narrow word would soon overflow it again.
        if width == WIDE and (occupancy[1] or labels[1] or labels[0] >> LAST_NARROW_LABEL):
            header.width = WIDE


def _write_records(
    store: StateStore,
    headers: pointer[ChunkHeader],
    ends: pointer[pointer[uint64_t]],
    destinations: cython.p_int,
) -> cython.void:
    """Append each state's record to its chunk."""
    width: cython.int = store.state_bytes // (2 * WORD_BYTES)
    auxiliary_words: cython.int = store.auxiliary_bytes // WORD_BYTES
    for i in range(store.old.count):
        word, chunk_width = ends[destinations[i]], headers[destinations[i]].width
        state = cast(pointer[uint64_t], store.old.states.start) + 2 * width * i
        word = copy_integer(word, chunk_width, state, width)
        word = copy_integer(word, chunk_width, state + width, width)
        if auxiliary_words:
            auxiliary = cast(pointer[uint64_t], store.old.auxiliary.start) + auxiliary_words * i
            word = copy_integer(word, auxiliary_words, auxiliary, auxiliary_words)
        polynomial = cast(pointer[Polynomial], store.old.polynomials.start)[i]
        word[0] = pack_sizes(polynomial.low, polynomial.high)
        coefficients = cast(pointer[uint64_t], store.old.coefficients.start)
        coefficients += cast(cython.size_t, polynomial.start) * store.limbs
        word_count: cython.int = (polynomial.high - polynomial.low + 1) * store.limbs
        ends[destinations[i]] = copy_integer(word + 1, word_count, coefficients, word_count)


def _read_records(store: StateStore, chunk: pointer[uint64_t]) -> cython.void:
    """Append the states of `chunk` to `store`, whose capacity, limbs and width must suffice."""
    header, old = cast(pointer[ChunkHeader], chunk)[0], address(store.old)
    width: cython.int = store.state_bytes // (2 * WORD_BYTES)
    auxiliary_words: cython.int = store.auxiliary_bytes // WORD_BYTES
    state = cast(pointer[uint64_t], old.states.start) + 2 * width * old.count
    auxiliary = cast(pointer[uint64_t], old.auxiliary.start) + auxiliary_words * old.count
    polynomials = cast(pointer[Polynomial], old.polynomials.start) + old.count
    start: cython.size_t = old.coefficient_count
    coefficient = cast(pointer[uint64_t], old.coefficients.start) + start * store.limbs
    limbs: cython.int = store.limbs
    word = chunk + HEADER_WORDS
    for i in range(header.states):
        state = copy_integer(state, width, word, header.width)
        state = copy_integer(state, width, word + header.width, header.width)
        word += 2 * header.width
        if auxiliary_words:
            auxiliary = copy_integer(auxiliary, auxiliary_words, word, auxiliary_words)
            word += auxiliary_words
        low, high = get_low_size(word[0]), get_high_size(word[0])
        polynomials[i] = Polynomial(start, low, high)
        start += high - low + 1
        word += 1
        for _ in range(high - low + 1):
            coefficient = copy_integer(coefficient, limbs, word, header.limbs)
            word += header.limbs
    old.count += header.states
    old.coefficient_count = start
