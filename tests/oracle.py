"""Compares the package with the reference implementation in naive.py, one lattice at a time."""

from collections import Counter
from functools import cache

import naive

import polyzoo as pz

CATALOG = (
    *("square", "triangle", "hex", "cube", "king", "stick"),
    *("trihexagonal", "snub-square", "snub-hexagonal", "elongated-triangular"),
    *("rhombitrihexagonal", "truncated-hexagonal", "truncated-trihexagonal", "truncated-square"),
    *("rhombille", "cairo", "floret", "prismatic", "kite", "triakis", "kisrhombille", "tetrakis"),
    *("fcc", "bcc", "bcc14", "diamond", "tetoct", "hypercube"),
)
BOX_LATTICES = ("square", "king", "cube", "hypercube")
INTEGER_PROPERTIES = (
    "holes",
    "bonds",
    "cycles",
    "max-degree",
    "perimeter",
    "site-perimeter",
    "order",
)


def get_naive_grid(lattice) -> naive.Grid:
    """Return the reference grid of `lattice`, or else build one from the package's tables."""
    return _build_naive_grid(pz.Lattice.load(lattice))


@cache
def _build_naive_grid(lattice):
    if lattice.name in naive.REFERENCE_GRIDS:
        return naive.REFERENCE_GRIDS[lattice.name]
    width, has_several_sites = lattice.dimension, lattice.sites > 1
    origins = [(0,) * width + (site,) * has_several_sites for site in range(lattice.sites)]
    bonds = [
        [(neighbor[:width], lattice.get_site(neighbor)) for neighbor in lattice.neighbors(origin)]
        for origin in origins
    ]
    isometries = [
        (symmetry.matrix, symmetry.shifts, symmetry.sites) for symmetry in lattice.symmetries
    ]
    return naive.Grid(lattice.name, bonds, isometries)


class PolyformOracle:
    """The naive properties of all shapes, up to the first size with `min_fixed_count` shapes."""

    def __init__(self, lattice, min_fixed_count, max_size=12):
        self.lattice, self.grid = pz.Lattice.load(lattice), get_naive_grid(lattice)
        sizes = range(1, max_size)
        self.size = next(
            (n for n in sizes if len(self.grid.enumerate_fixed(n)) >= min_fixed_count), max_size
        )
        self.sizes = range(1, self.size + 1)
        self.has_boxes = self.lattice.name in BOX_LATTICES
        self.symmetry_names = {}  # the package's name for each conjugacy class
        self._properties = {}
        for size in self.sizes:
            for shape, orientations in self.grid.enumerate_classes(size, "free").items():
                properties = self.grid.compute_properties(shape)
                name = pz.Shape.from_cells(self.lattice, shape).symmetry
                properties["symmetry"] = self.symmetry_names.setdefault(
                    properties["symmetry"], name
                )
                self._properties |= dict.fromkeys(orientations, properties)
        self.get_rows = cache(self.get_rows)

    def get_rows(self, size, kind):
        """Return the properties of each shape, by the key of its canonical orientation."""
        return {
            self.grid.compute_key(shape): self._properties[shape]
            | ({"box": naive.compute_box(shape, kind)} if self.has_boxes else {})
            for shape in self.grid.enumerate_classes(size, kind)
        }

    def check_listing(self, kind):
        for size in self.sizes:
            shapes = list(pz.Polyforms(self.lattice, size, kind))
            assert sorted(shape.key for shape in shapes) == sorted(self.get_rows(size, kind))
        assert {shape.cells for shape in shapes} == set(
            self.grid.enumerate_classes(self.size, kind)
        )

    def check_counts(self, kind):
        expected = {size: len(self.get_rows(size, kind)) for size in self.sizes}
        assert pz.counts(self.lattice, self.size, kind) == expected
        assert pz.Polyforms(self.lattice, self.size, kind).count() == expected[self.size]

    def check_histograms(self, kind):
        for name in next(iter(self.get_rows(1, kind).values())):
            expected = {
                size: Counter(row[name] for row in self.get_rows(size, kind).values())
                for size in self.sizes
            }
            assert pz.counts(self.lattice, self.size, kind, by=name) == expected, name

    def check_filter(self, kind, predicate, **options):
        """Check that `options` select the shapes for which `predicate(key, row)` is true."""
        keys = {
            size: sorted(
                key for key, row in self.get_rows(size, kind).items() if predicate(key, row)
            )
            for size in self.sizes
        }
        family = pz.Polyforms(self.lattice, self.size, kind, **options)
        assert sorted(shape.key for shape in family) == keys[self.size], options
        counts = pz.counts(self.lattice, self.size, kind, **options)
        assert counts == {size: len(keys[size]) for size in keys}, options

    def check_filters(self, kind, rng):
        """Check an extreme of each property, where pruning is tightest, and a pair of ranges."""
        rows = [row for _, row in sorted(self.get_rows(self.size, kind).items())]
        for name in rows[0]:
            value = rng.choice([min, max])(row[name] for row in rows)
            self.check_filter(
                kind, lambda _, row, a=name, b=value: row[a] == b, where={name: value}
            )
        reference_row, (low, high) = rng.choice(rows), rng.sample(INTEGER_PROPERTIES, 2)
        self.check_filter(
            kind,
            lambda _, row: row[low] >= reference_row[low] and row[high] <= reference_row[high],
            where={low: f"{reference_row[low]}..", high: f"..{reference_row[high]}"},
        )


def check_shape(lattice, cells):
    """Check the key, orientations and properties of one shape."""
    grid, shape = get_naive_grid(lattice), pz.Shape.from_cells(lattice, cells)
    assert (shape.key, shape.cells, len(shape)) == (grid.compute_key(cells), cells, len(cells))
    assert pz.Shape.parse(shape.key, lattice=lattice) == shape
    for kind in naive.KINDS:
        assert shape.canonical(kind).cells == grid.canonicalize(cells, kind)
        orientations = sorted(image.cells for image in shape.orientations(kind))
        assert orientations == sorted(grid.enumerate_orientations(cells, kind))
    expected = grid.compute_properties(cells)
    del expected["symmetry"]
    assert {name: getattr(shape, name.replace("-", "_")) for name in expected} == expected
