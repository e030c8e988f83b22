"""Named sets of pieces, such as `pentominoes` and `soma`."""

from polyzoo.errors import InputError, format_value
from polyzoo.lattices import Lattice
from polyzoo.shapes.shape import Shape

# The lattice of each set whose pieces names.toml lists, as it lists `soma:L`.
LISTED_SET_LATTICES = {"soma": "cube", "tetris": "square"}

# The other sets contain all shapes of one size. Their names by lattice, starting at size 1.
SET_NAMES_BY_LATTICE = {
    "square": "monominoes dominoes trominoes tetrominoes pentominoes hexominoes heptominoes"
    " octominoes",
    "triangle": "moniamonds diamonds triamonds tetriamonds pentiamonds hexiamonds heptiamonds"
    " octiamonds",
    "hex": "monohexes dihexes trihexes tetrahexes pentahexes hexahexes heptahexes",
    "cube": "monocubes dicubes tricubes tetracubes pentacubes hexacubes",
}
_LATTICE_AND_SIZE = {
    name: (lattice, size)
    for lattice, names in SET_NAMES_BY_LATTICE.items()
    for size, name in enumerate(names.split(), 1)
}


def is_set_name(name: str) -> bool:
    word = name.strip().lower()
    return word in LISTED_SET_LATTICES or word in _LATTICE_AND_SIZE


def find_plural(name: str) -> str | None:
    """Return the name of the set for a singular such as `pentomino`, or `None`."""
    plurals = (name.strip().lower() + suffix for suffix in ("s", "es"))
    return next((plural for plural in plurals if plural in _LATTICE_AND_SIZE), None)


def find_similar_set(name: str) -> str | None:
    """Return the name of the set that a misspelling such as `pentominos` is close to."""
    from difflib import get_close_matches

    word = name.strip().lower()[:100]
    # The prefix encodes the size: nonominoes is not a misspelling of monominoes.
    candidates = [
        set_name
        for set_name in (*LISTED_SET_LATTICES, *_LATTICE_AND_SIZE)
        if set_name[:3] == word[:3]
    ]
    return next(iter(get_close_matches(word, candidates, n=1, cutoff=0.85)), None)


def _get_lattice_name(name: str) -> str:
    word = name.strip().lower()
    return LISTED_SET_LATTICES[word] if word in LISTED_SET_LATTICES else _LATTICE_AND_SIZE[word][0]


def build_named_set(name: str, lattice: Lattice | None) -> list[Shape]:
    """Return the pieces of the set `name`: free shapes in two dimensions, else one-sided ones.

    Shapes with standard names come first, in the orientation of `Shape.named`.
    """
    from polyzoo.shapes import names

    word, set_lattice = name.strip().lower(), Lattice.load(_get_lattice_name(name))
    if lattice not in (None, set_lattice):
        raise InputError(
            f"the set {format_value(name)} is of {set_lattice}, but the lattice given is {lattice}"
        )
    if word in LISTED_SET_LATTICES:
        return [
            Shape.from_cells(set_lattice, entry.cells) for entry in names.list_set_entries(word)
        ]
    size, kind = _LATTICE_AND_SIZE[word][1], "free" if set_lattice.dimension == 2 else "one-sided"
    shapes = [
        Shape.from_cells(
            set_lattice, [set_lattice.make_cell((0,) * set_lattice.dimension, 0)]
        ).canonical(kind)
    ]
    for _ in range(size - 1):
        shapes = list(dict.fromkeys(child for shape in shapes for child in shape.grow(kind)))
    classes: dict[Shape, Shape] = {}
    named_shapes = [
        Shape.from_cells(set_lattice, entry.cells)
        for entry in names.list_entries_of_size(set_lattice.name, size)
    ]
    for shape in [*named_shapes, *shapes]:
        classes.setdefault(shape.canonical(kind), shape)
    return list(classes.values())
