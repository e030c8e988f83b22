"""Compiles every module in a `kernels` directory with Cython. Metadata is in pyproject.toml.

With POLYZOO_SANITIZE=1 the kernels get bounds checks and sanitizers; .ci/sanitize runs them.
"""

import os
import shutil
import sys
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

if sys.platform == "win32":
    sys.exit(
        "polyzoo does not run on Windows itself. It needs WSL, the Windows Subsystem for Linux:"
        " run `wsl --install`, and then install polyzoo inside WSL."
    )

SANITIZE = os.environ.get("POLYZOO_SANITIZE") == "1"

# Neither Cython nor setuptools rebuilds when only flags change, so each build has a directory.
if SANITIZE:
    BUILD, OPTIMIZATION = Path("build/sanitized"), ["-O1", "-g1"]
else:
    BUILD, OPTIMIZATION = Path("build"), ["-O3", "-g0"]

CPU_COUNT = os.process_cpu_count() or 1
SOURCE = Path("src")
VARIANT_DIRECTORY = BUILD / "twins"
HEADERS = [str(path) for path in SOURCE.rglob("*.h")]

# A kernel that contains one of these marker lines gets another build, with this suffix and these
# flags. polyzoo.native selects a build at run time.
VARIANTS = {"# polyzoo: also built for wide words": ("_wide", ["-DWIDE_WORDS"])}
# Test the target architecture, not the host's: a Mac can cross-compile or build both at once.
if (os.environ.get("ARCHFLAGS") or sysconfig.get_platform()).endswith("x86_64"):
    VARIANTS["# polyzoo: also built for AVX2"] = (
        "_avx2",
        ["-mavx2", "-mbmi", "-mbmi2", "-mpopcnt"],
    )

# Python's own flags make signed integers wrap around, which would hide an overflow.
SANITIZERS = ["-fsanitize=address,undefined", "-fno-wrapv"] if SANITIZE else []

DIRECTIVES = {
    "language_level": 3,
    "boundscheck": SANITIZE,
    "wraparound": False,
    "initializedcheck": SANITIZE,
    "cdivision": True,
    "auto_pickle": False,
    # Most of the build time goes to Python interface code, which no hot loop runs. These two
    # directives shorten that code, as do `COMPACT_CODE_FLAGS` and `SHARED_MODULE`.
    "binding": False,
    "optimize.unpack_method_calls": False,
}
COMPACT_CODE_FLAGS = ["-DCYTHON_USE_PYLONG_INTERNALS=0"]
# Cython's own helpers, such as its memory views, are compiled once and not into every kernel.
SHARED_MODULE = "polyzoo.native.kernels._cython"


def copy_variant_source(path: Path, suffix: str) -> Path:
    """Copy a kernel to a name with `suffix`, since Cython names its output after its input."""
    copy = VARIANT_DIRECTORY / path.relative_to(SOURCE).with_stem(path.stem + suffix)
    copy.parent.mkdir(parents=True, exist_ok=True)
    for source in path.parent.glob(f"{path.stem}.p*"):
        shutil.copy2(source, copy.with_suffix(source.suffix))
    return copy


def make_extension(name: str, source: Path, flags: list[str]) -> Extension:
    return Extension(
        name,
        [str(source)],
        include_dirs=sorted({str(Path(header).parent) for header in HEADERS}),
        depends=HEADERS,
        extra_compile_args=[*OPTIMIZATION, *COMPACT_CODE_FLAGS, *SANITIZERS, *flags],
        extra_link_args=SANITIZERS,
    )


def make_variant_extensions(path: Path) -> list[Extension]:
    name = ".".join(path.relative_to(SOURCE).with_suffix("").parts)
    builds: dict[str, list[str]] = {"": []}
    for marker, (suffix, flags) in VARIANTS.items():
        if marker in path.read_text(encoding="utf-8"):
            builds |= {base_suffix + suffix: builds[base_suffix] + flags for base_suffix in builds}
    return [
        make_extension(name + suffix, copy_variant_source(path, suffix) if suffix else path, flags)
        for suffix, flags in builds.items()
    ]


def cythonize_kernels() -> list[Extension]:
    """Translate all kernels to C. Return them largest first, to balance the parallel build."""
    paths = sorted(SOURCE.rglob("kernels/[!_]*.py"))
    kernels = [build for path in paths for build in make_variant_extensions(path)]
    shared_source = SOURCE.joinpath(*SHARED_MODULE.split(".")).with_suffix(".c")
    modules = cythonize(
        [*kernels, make_extension(SHARED_MODULE, shared_source, [])],
        build_dir=str(BUILD / "cython"),
        include_path=[str(SOURCE), str(VARIANT_DIRECTORY)],
        compiler_directives=DIRECTIVES,
        shared_utility_qualified_name=SHARED_MODULE,
        nthreads=CPU_COUNT,
    )
    return sorted(modules, key=lambda module: Path(module.sources[0]).stat().st_size, reverse=True)


if __name__ == "__main__":  # on some systems, each of Cython's processes imports this file again
    setup(
        ext_modules=cythonize_kernels(),
        options={"build": {"build_base": str(BUILD)}, "build_ext": {"parallel": CPU_COUNT}},
    )
