"""Generates the documentation's images: `python docs/images/make.py`. A test compares them."""

import itertools
import subprocess
import sys
from pathlib import Path

import polyzoo as pz
from polyzoo.drawing.colors import PALETTE
from polyzoo.drawing.shapes import select_painter
from polyzoo.drawing.sheet import Sheet
from polyzoo.drawing.style import Style, compute_label_width
from polyzoo.lattices import catalog

ROOT = Path(__file__).parents[2]
GEHLENITE = "examples/gehlenite.cif --supercell 1x1x2"

PIPELINES = {
    "tetracubes": "list cube 4 | draw --columns 4 --scale 0.6",
    "gehlenite": f"colorings list {GEHLENITE} --where order=4 | colorings draw {GEHLENITE}"
    " --scale 0.6",
    "packing": "packings list 10x6 pentominoes --limit 1 | packings draw --scale 0.75",
    "polycubes": "list cube 4..5 | draw --columns 10",
    "pentominoes": "list square 5 | draw --captions name,symmetry --columns 6",
    "diamond": "list diamond 5 | draw --columns 7 --color blue",
    "dice": "colorings list d6 --content 2,2,2 | colorings draw d6 --columns 6",
    "cut": "list square 5 | draw --cut --cell 20mm --kerf 0.15mm",
    "paths": "colorings list polygon:4x2 --content 2,2,2,2 --interchangeable"
    " | colorings draw polygon:4x2 --paths --columns 7",
    "dodecahedron": "colorings draw dodecahedron:vertices",
}


def run_pipeline(pipeline: str) -> str:
    data = b""
    for command in pipeline.split("|"):
        arguments = [sys.executable, "-m", "polyzoo", *command.split()]
        process = subprocess.run(arguments, input=data, capture_output=True, cwd=ROOT)
        if process.returncode:
            raise RuntimeError(f"polyzoo {command} failed: {process.stderr.decode()}")
        data = process.stdout
    return data.decode()


def draw_lattice_patch(lattice: pz.Lattice) -> str:
    """Draw several unit cells, which unlike a `Shape` need not be connected."""
    dimension, sites = lattice.dimension, lattice.sites
    offsets = list(itertools.product(range(3 if sites <= 2 else 2), repeat=dimension))
    if dimension > 2:
        diagonal = (1, 1, 0) if sites == 1 else None
        offsets = [offset for offset in offsets if sum(offset) <= 1 or offset == diagonal]
    site_suffixes = [(site,) for site in range(sites)] if sites > 1 else [()]
    cells = [offset + suffix for offset in offsets for suffix in site_suffixes]
    style = Style(PALETTE[0], compute_label_width(cells), may_rotate=False)
    return Sheet().lay_out_figures([select_painter(lattice)(lattice, cells, style)], []).svg


def render_pictures() -> dict[str, str]:
    """Return the SVG of each image, by its path relative to this directory."""
    svg_by_path = {f"{name}.svg": run_pipeline(pipeline) for name, pipeline in PIPELINES.items()}
    # A cutter's strokes are too thin for a screen.
    svg_by_path["cut.svg"] = svg_by_path["cut.svg"].replace(
        'stroke-width="0.1"', 'stroke-width="0.5"'
    )
    for name in catalog.list_lattice_names():
        svg_by_path[f"lattices/{name}.svg"] = draw_lattice_patch(pz.Lattice.load(name))
    return svg_by_path


if __name__ == "__main__":
    for path, text in render_pictures().items():
        (Path(__file__).parent / path).write_bytes(text.encode())
