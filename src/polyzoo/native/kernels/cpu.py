"""Processor feature detection."""

from cython.cimports.polyzoo.native import machine


def has_avx2() -> bool:
    """Return whether this processor supports AVX2 and BMI2, which the AVX2 builds use."""
    return machine.cpu_has_avx2()
