"""STL output, parsed here independently of trimesh, which writes it."""

import sys
from collections import Counter
from itertools import permutations, product

import networkx as nx
import numpy as np
import pytest
from drawing.measuring import compute_outline
from formats.shapes.helpers import random_shapes, write_to_bytes
from hypothesis import given, settings

from polyzoo import InputError, Lattice, LimitError, Polyforms, PolyzooError, Shape, write_shapes

FACET = np.dtype([("normal", "<3f4"), ("corners", "<f4", (3, 3)), ("spare", "<u2")])


def parse_watertight_stl(data):
    """Return the facets' vertices, and assert that the mesh is an oriented closed manifold.

    Each edge must have two facets of opposite direction, and each vertex a single fan of facets.
    """
    corners = np.frombuffer(data, FACET, offset=84)["corners"].astype(float)
    facets = np.unique(corners.reshape(-1, 3), axis=0, return_inverse=True)[1].reshape(-1, 3)
    rotations = [(*facet[i:], *facet[:i]) for facet in facets.tolist() for i in range(3)]
    edges = Counter((a, b) for a, b, _ in rotations)
    assert all(count == 1 == edges[b, a] for (a, b), count in edges.items())
    fans = nx.Graph(((a, b), (a, c)) for a, b, c in rotations)
    assert nx.number_connected_components(fans) == facets.max() + 1
    return corners


def compute_volume(corners):
    return np.linalg.det(corners).sum() / 6


def assert_solid(shape):
    corners = parse_watertight_stl(write_to_bytes([shape], None, "piece.stl"))
    assert compute_volume(corners) == pytest.approx(1000 * len(shape), rel=0.01)
    return corners


def export_for_printing(shape, **lengths):
    corners = parse_watertight_stl(write_to_bytes([shape], None, "piece.stl", **lengths))
    assert corners.min(axis=(0, 1)) == pytest.approx([0, 0, 0])
    return corners


def compute_overhang(corners):
    """Return the area of the downward facets that are above the print bed."""
    areas = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 2] / 2
    is_above_bed = corners[:, 0, 2] > corners[:, :, 2].min() + 1e-3
    return -areas[is_above_bed & (areas < 0)].sum()


def find_enclosed_cubes(corners, side):
    """Return the cells whose centers have a nonzero winding number."""
    cells = []
    for cell in product(*(range(round(length / side)) for length in corners.max(axis=(0, 1)))):
        rays = corners - (np.array(cell) + 0.5) * side
        a, b, c = (rays / np.linalg.norm(rays, axis=2, keepdims=True)).transpose(1, 0, 2)
        cosines = (a * b + b * c + c * a).sum(axis=1)
        solid_angle = 2 * np.arctan2((a * np.cross(b, c)).sum(axis=1), 1 + cosines).sum()
        if solid_angle > 2 * np.pi:
            cells.append(cell)
    return cells


def test_all_cube_configurations_at_a_vertex():
    """A shell keeps every subset of the eight central cubes connected."""
    middle = list(product((1, 2), repeat=3))
    shell = [cell for cell in product(range(4), repeat=3) if cell not in middle]
    fillings = (
        [cell for cell, is_filled in zip(middle, mask, strict=True) if is_filled]
        for mask in product((0, 1), repeat=8)
    )
    for shape in {Shape.from_cells("cube", shell + filling).canonical() for filling in fillings}:
        assert_solid(shape)


@settings(max_examples=40)
@given(random_shapes("cube", "square", "triangle", "hex", "kite", "cairo", "kisrhombille"))
def test_random_pieces(shape):
    assert_solid(shape)


@pytest.mark.parametrize("text", ["##./#.#/###", "###/#.#/###", "aaedddcddde"])
def test_holes_and_pinches_in_flat_pieces(text):
    assert_solid(Shape.parse(text))


def test_bricks_that_do_not_meet_edge_to_edge(tmp_path):
    path = tmp_path / "brick.toml"
    path.write_text("basis = [[2, 0], [1, 1]]\ntiles = [[[0, 0], [2, 0], [2, 1], [0, 1]]]")
    for shape in Polyforms(Lattice.load(path), 3):
        assert_solid(shape)


def test_a_piece_is_not_mirrored():
    for shape in (Shape.named("soma:A"), Shape.named("L4")):
        corners = assert_solid(shape)
        volumes = np.linalg.det(corners)
        centroid = volumes @ corners.sum(axis=1) / 4 / volumes.sum()
        expected = np.mean([(*cell, 0)[:3] for cell in shape], axis=0) * 10 + 5
        assert centroid == pytest.approx(expected, abs=0.05)


def test_one_file_per_piece(tmp_path):
    directory, piece = tmp_path / "new" / "pieces", Shape.named("soma:V")
    write_shapes([piece, piece], directory, "stl")
    (directory / "notes").touch()
    with pytest.warns(UserWarning, match="STL files that this run did not write: 1 in all"):
        write_shapes([piece], directory, "stl")
    names = [f"1-{piece.key}.stl", f"2-{piece.key}.stl", "notes"]
    assert sorted(path.name for path in directory.iterdir()) == names


def test_errors_leave_no_files(tmp_path, monkeypatch):
    piece, directory = Shape.named("F5"), tmp_path / "pieces"
    with pytest.raises(InputError, match="not for king"):
        write_shapes([piece, *Polyforms("king", 2)], directory, "stl")
    with pytest.raises(InputError, match="one piece, not 2"):
        write_shapes([piece] * 2, tmp_path / "piece.stl")
    with pytest.raises(LimitError, match="10,000 STL files"):
        write_shapes(Polyforms("cube", 20), directory, "stl")
    with pytest.raises(LimitError, match="10,000 cells"):
        write_shapes([Shape.parse("#" * 10_001)], directory, "stl")
    monkeypatch.setitem(sys.modules, "trimesh", None)
    with pytest.raises(PolyzooError, match=r"pip install 'polyzoo\[stl\]'"):
        write_shapes([piece], directory, "stl")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("cell", ["20mm", "2cm", " 20 MM", f"{20 / 25.4}in"])
def test_walls_are_inset_by_half_the_clearance(cell):
    corners = export_for_printing(Shape.named("soma:V"), cell=cell, clearance="0.4mm")
    assert corners.max(axis=(0, 1)) == pytest.approx([39.6, 39.6, 19.6])
    assert compute_volume(corners) == pytest.approx((39.6**2 - 20**2) * 19.6)


def test_print_orientation_minimizes_support_without_mirroring():
    for shape in [*Polyforms("cube", 5, "one-sided"), Shape.parse("lattice: cube/##|#.|##")]:
        corners = export_for_printing(shape, cell="10mm")
        images = [
            corners[:, :, axes] * signs
            for axes in permutations(range(3))
            for signs in product((1, -1), repeat=3)
        ]
        min_overhang = min(compute_overhang(image) for image in images if compute_volume(image) > 0)
        assert compute_overhang(corners) == pytest.approx(min_overhang, abs=5)
        oriented = Shape.from_cells("cube", find_enclosed_cubes(corners, 10))
        assert oriented.canonical("one-sided") == shape.canonical("one-sided")


@settings(max_examples=25)
@given(random_shapes("square", "triangle", "hex", "kite", "cairo", "truncated-square", max_size=12))
def test_clearance_and_thickness_of_flat_pieces(shape):
    corners = export_for_printing(shape, cell="15mm", clearance="1mm", thickness="3mm")
    exact = compute_outline(shape, 15).buffer(-0.5, join_style="mitre", mitre_limit=10)
    left, bottom, right, top = exact.bounds
    assert corners.max(axis=(0, 1)) == pytest.approx([right - left, top - bottom, 3], abs=0.01)
    assert compute_volume(corners) == pytest.approx(3 * exact.area, rel=1e-3)


def test_a_printed_piece_has_its_name(cli, tmp_path):
    cli("convert", "soma:V", "##", "-f", "stl", "--cell", "2cm", "--clearance", "0mm", "-o", "set")
    first, second = sorted((tmp_path / "set").iterdir())
    assert (first.name, second.name) == ("1-soma-V.stl", "2-square_5.stl")
    assert first.read_bytes()[:80].rstrip(b"\0") == b"piece soma:V"
    assert parse_watertight_stl(second.read_bytes()).max(axis=(0, 1)) == pytest.approx(
        [40, 20, 10], abs=0.03
    )


def test_a_family_is_written_with_lengths(tmp_path):
    Polyforms("cube", 2).write(tmp_path / "rod.stl", cell="1in", clearance="0.4mm")
    assert compute_volume(
        parse_watertight_stl((tmp_path / "rod.stl").read_bytes())
    ) == pytest.approx(50.4 * 25**2)
    with pytest.raises(InputError, match="--cell is for solids"):
        Polyforms("cube", 2).write(tmp_path / "rod.keys", cell="1in")


@pytest.mark.parametrize(
    ("piece", "lengths", "message"),
    [
        ("soma:V", {"cell": 20}, "the cell needs a unit: 20mm"),
        ("soma:V", {"clearance": "-1mm"}, "cannot be negative"),
        ("soma:V", {"cell": "5mm", "clearance": "5mm"}, "would destroy the piece 'soma:V'"),
        ("soma:V", {"thickness": "3mm"}, "for flat pieces"),
        ("F5", {"clearance": "1cm"}, "would destroy the piece 'F5'"),
        ("F5", {"thickness": "0mm"}, "at least 0.1mm"),
        ("sphinx", {"cell": "10mm", "clearance": "6mm"}, "as wide as a cell"),
        ("naphthalene", {"cell": "10mm", "clearance": "12mm"}, "would fall apart"),
    ],
)
def test_invalid_lengths(piece, lengths, message, tmp_path):
    with pytest.raises(InputError, match=message):
        write_shapes([Shape.parse(piece)], tmp_path / "pieces", "stl", **lengths)
    assert not list(tmp_path.iterdir())
