"""Reads the transfer matrix states in checkpoints of the first release.

Such a state consists of whether its words are wide, its next step, and the result of
`StateStore.serialize`, which is absent before the first step.
"""

from collections.abc import Sequence
from typing import Any

from polyzoo.polyforms.engines.transfer_matrix.kernels.serialization import serialize_states
from polyzoo.polyforms.engines.transfer_matrix.kernels.store import StateStore
from polyzoo.polyforms.engines.transfer_matrix.shards import SHARD, ShardPosition

WORD_BYTES = 8
NARROW_STATE_BYTES, WIDE_STATE_BYTES = 16, 32


def is_legacy_state(state: Sequence[Any]) -> bool:
    return type(state[0]) is bool


def convert_legacy_state(state: Sequence[Any], memory: int) -> tuple[Any, ...] | None:
    """Return `state` as a single shard, or None if it is the initial state."""
    is_wide, step, *arrays = state
    if not arrays:
        return None
    store = StateStore(WIDE_STATE_BYTES if is_wide else NARROW_STATE_BYTES, 0, memory)
    store.load(*arrays)
    return ShardPosition(SHARD, step, lowest_level_first=True).pack_state(
        serialize_states(store, 1, 0)
    )


def is_valid_legacy_state(state: Sequence[Any], max_size: int, step_count: int) -> bool:
    is_wide, step, *arrays = state
    if type(step) is not int:
        return False
    if not arrays:
        return step == 0
    state_bytes = WIDE_STATE_BYTES if is_wide else NARROW_STATE_BYTES
    return 0 <= step < step_count and _has_valid_arrays(state_bytes, max_size, *arrays)


def _has_valid_arrays(
    state_bytes: int,
    max_size: int,
    states: bytes,
    polynomials: bytes,
    coefficients: bytes,
    limbs: int,
) -> bool:
    """Check the arrays against their format, which the transfer matrix's store.pxd defines."""
    import numpy as np

    entries = np.frombuffer(polynomials, [("start", "u4"), ("low", "i2"), ("high", "i2")])
    starts, low, high = entries["start"], entries["low"], entries["high"]
    if not (type(states) is type(coefficients) is bytes and type(limbs) is int):
        return False
    if not len(entries) or limbs < 1 or not np.all((low >= 0) & (low <= high) & (high <= max_size)):
        return False
    coefficient_count = int(np.max(starts.astype("i8") + high - low)) + 1
    return (
        len(states) == len(entries) * state_bytes
        and len(coefficients) == coefficient_count * limbs * WORD_BYTES
    )
