"""Converts SVG to PNG with resvg, which aborts the process if an allocation fails."""

import os
import resource
import subprocess
import sys

from polyzoo.errors import PolyzooError, import_optional

_SCRIPT = """
import resource, sys, resvg_py
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
svg, zoom = sys.stdin.buffer.read().decode(), int(sys.argv[1])
sys.stdout.buffer.write(bytes(resvg_py.svg_to_bytes(svg_string=svg, zoom=zoom, dpi=96)))
"""


def render_png(svg: str, zoom: int) -> bytes:
    """Return the PNG. Under a memory limit, a subprocess renders it, to contain an abort."""
    resvg = import_optional("resvg_py", "png")
    limit = _get_memory_limit()
    if limit is None:
        return bytes(resvg.svg_to_bytes(svg_string=svg, zoom=zoom, dpi=96))
    process = subprocess.run(
        [sys.executable, "-P", "-c", _SCRIPT, str(zoom)],
        input=svg.encode(),
        capture_output=True,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
    )
    if process.returncode:
        raise PolyzooError(
            f"the PNG could not be rendered within this process's limit of {limit >> 20:,} MiB"
            " of memory (ulimit); raise the limit, lower the scale, or write SVG"
        )
    return process.stdout


def _get_memory_limit() -> int | None:
    """Return the lower of the limits of `ulimit -v` and `ulimit -d` in bytes, or None."""
    limits = [resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
    return min((limit for limit in limits if limit != resource.RLIM_INFINITY), default=None)
