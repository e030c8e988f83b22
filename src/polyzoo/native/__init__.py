"""Selects the build of a kernel for this processor. The C helpers are in machine.h."""

import os
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

from polyzoo.native.kernels.cpu import has_avx2


def import_fastest_build(module_name: str) -> ModuleType:
    """Import a kernel's AVX2 build if the processor supports it and POLYZOO_PORTABLE is unset."""
    avx2_name = f"{module_name}_avx2"
    use_avx2 = has_avx2() and not os.environ.get("POLYZOO_PORTABLE") and find_spec(avx2_name)
    return import_module(avx2_name if use_avx2 else module_name)
