"""A task for worker processes, which cannot import one from a test module."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SequentialTask:
    """Has `length` sequential units. Each passes a state of `payload_bytes` to the next."""

    length: int
    payload_bytes: int
    name: str = "sequential"

    def run_unit(self, state):
        remaining = state[0] if state else self.length
        return {(1,): 1}, [(remaining - 1, bytes(self.payload_bytes))] if remaining > 1 else [], 1
