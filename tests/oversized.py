"""A script that evaluates its argument under a memory limit, and prints the LimitError."""

import gzip
import itertools
import json
import math
import os
import resource
import sys
from pathlib import Path

import polyzoo as pz
from polyzoo.formats.packings.pieces import read_shapes_for_fabrication  # noqa: F401

MEMORY_LIMIT = 10**9
CIF = b"""data_x _cell_length_a 3 _cell_length_b 3 _cell_length_c 3 _atom_site_label Po
_atom_site_fract_x 0 _atom_site_fract_y 0 _atom_site_fract_z 0 loop_ _symmetry_equiv_pos_as_xyz"""


def write_file(name, contents):
    Path(name).write_bytes(contents)
    return name


def read_shapes(name, contents):
    return list(pz.read_shapes(write_file(name, contents)))


def read_gzip_bomb(filler):
    """Read a small file that decompresses to at least a gigabyte."""
    return read_shapes(
        "x.xmpuzzle", gzip.compress(b"<puzzle>") + gzip.compress(filler * 2**20) * 1000
    )


def load_description(**keys):
    text = "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())
    return pz.Lattice.load(write_file("x.toml", text.encode()))


def describe_grid(dimension):
    basis = [[int(i == j) for j in range(dimension)] for i in range(dimension)]
    return {"basis": basis, "sites": [[0] * dimension], "reach": 1}


def load_lattice(**changes):
    return load_description(**describe_grid(2) | changes)


def load_tiling(tiles):
    return load_description(basis=describe_grid(2)["basis"], tiles=tiles)


def make_staircase(name, steps):
    axes = pz.Lattice.load(name).dimension
    return pz.Shape.from_cells(name, [[(i + k) // axes for k in range(axes)] for i in range(steps)])


def make_hollow_cube(side):
    """Return the surface cells of a cube."""
    face = list(itertools.product(range(side), repeat=2))
    cells = {(*at[:k], end, *at[k:]) for at in face for k in range(3) for end in (0, side - 1)}
    return pz.Shape.from_cells("cube", cells)


def repeat_shape(steps=1):
    return itertools.repeat(make_staircase("square", steps))


def make_dice(row_count):
    """Return `row_count` dice as a broadcast array, which takes no memory."""
    import numpy as np

    return np.broadcast_to(np.uint8(1), (row_count, 6))


def make_sphere_points(count):
    """Return evenly spaced points on a spiral, which have many approximate symmetries."""
    points = []
    for step in range(count):
        height, angle = 1 - (2 * step + 1) / count, math.pi * (1 + math.sqrt(5)) * (step + 0.5)
        radius = math.sqrt(1 - height**2)
        points.append((radius * math.cos(angle), radius * math.sin(angle), height))
    return points


def load_crystal(supercell=1, count=1):
    text = f"\n1\n3 0 0\n.1 4 0\n.2 .3 5\nPo\n{count}\nDirect\n0 0 0\n"
    return pz.Group.load(write_file("POSCAR", text.encode()), "rotations", supercell=supercell)


def make_colored_row(length):
    cells = [(x, 0) for x in range(length)]
    region = pz.Region("square", cells, colors={f"c{x}": [(x, 0)] for x in range(length)})
    return pz.Packings(region, "#", copies="any")


def make_ion_colorings(group, count):
    return pz.Colorings(group, colors=[f"Po{charge}+" for charge in range(1, count + 1)])


if __name__ == "__main__":
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # NumPy reserves address space for each core
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_LIMIT, MEMORY_LIMIT))
    try:
        eval(sys.argv[1])
    except pz.LimitError as error:
        print(error)
