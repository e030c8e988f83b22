"""Each row of docs/reference/limits.md has a constant, and an input that exceeds it."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SOURCE = ROOT / "src" / "polyzoo"

# These MAX_* constants reject no input for its size.
NO_LIMITS = {
    # Internal to the transfer matrix. The row of MAX_SLOTS covers a boundary that is too wide.
    "polyforms.engines.transfer_matrix.auxiliary.slots.MAX_WORDS",
    "polyforms.engines.transfer_matrix.box_terms.MAX_SECTION_CELLS",
    "polyforms.engines.transfer_matrix.directions.MAX_EXTRAPOLATED_STRIDES",
    "polyforms.engines.transfer_matrix.domains.boxes.MAX_DISTANCE_TO_TOP",
    "polyforms.engines.transfer_matrix.engine.MAX_ESTIMATED_SECTION",
    "polyforms.engines.transfer_matrix.kernels.accumulators.MAX_FIELDS",
    "polyforms.engines.transfer_matrix.kernels.auxiliary.MAX_AUXILIARIES",
    "polyforms.engines.transfer_matrix.kernels.auxiliary.MAX_AUXILIARY_WORDS",
    "polyforms.engines.transfer_matrix.kernels.normal_form.MAX_COVERS",
    "polyforms.engines.transfer_matrix.kernels.normal_form.MAX_COVERED_PORTS",
    "polyforms.engines.transfer_matrix.kernels.ring_bound.MAX_FILLED_SLOTS",
    "polyforms.engines.transfer_matrix.shards.MAX_SHARDS",
    "polyforms.engines.transfer_matrix.shards.MAX_RANGE_STEPS",
    # Parameters of scheduling, estimates, messages and checkpoints.
    *("execution.scheduling.MAX_SLICE_SECONDS", "execution.scheduling.MAX_UNITS_PER_SLICE"),
    *("execution.estimation.MAX_ESTIMATED_WORK", "execution.parts.MAX_PARTS_IN_MESSAGE"),
    *("counting.exchange.directory.MAX_POLL_INTERVAL", "files.MAX_SYMLINK_DEPTH"),
    "counting.checkpoint.schema.MAX_STORED_SIZE",
    "counting.checkpoint.session.MAX_INTERRUPT_SAVE_BYTES",
    # Tuning parameters of drawing and packings.
    "drawing.colorings.MAX_LABEL_LENGTH",
    "drawing.colorings.MAX_DIE_FACES",
    "drawing.crystals.MAX_ANGSTROM_SCALE",
    "drawing.crystals.MAX_COMPARED_SITES",
    "drawing.nesting.MAX_PAGE_COLUMNS",
    "drawing.notebook.MAX_PREVIEW_FIGURES",
    "drawing.notebook.MAX_PREVIEW_CELLS",
    "packings.family.MAX_PREVIEW_REGION_CELLS",
    "packings.engines.exact_cover.engine.MAX_ROUNDS",
    "packings.engines.exact_cover.trees.MAX_TRIAL_WORK",
    "packings.engines.exact_cover.kernels.level.MAX_NARROW_WORDS",
    "packings.engines.transfer_matrix.engine.MAX_STATE_BITS",
    # A bound of BurrTools' file format.
    "formats.packings.problems.MAX_BURRTOOLS_COPIES",
    # Above these, another method is used.
    *("polyforms.engines.growth.seeds.MAX_FILLED", "polyforms.engines.growth.seeds.MAX_ORBIT"),
    *(
        "drawing.balls.MAX_COMPARED_CELLS",
        "formats.shapes.lines.MAX_TITLES",
        "shapes.kernels.digits.MAX_CACHED_NODES",
        "shapes.kernels.digits.MAX_FAST_COORDINATE",
        "formats.shapes.kernels.fast_path.MAX_PARSED_DIGITS",
        "formats.shapes.kernels.fast_path.MAX_PARSED_CELLS",
    ),
    *("sites.crystals.occupancies.MAX_CANDIDATES", "groups.generators.MAX_TEXTBOOK_SITES"),
    "colorings.engines.burnside.stabilizers.MAX_SEARCH_WORK",
    "colorings.engines.burnside.stabilizers.MAX_SUBGROUPS",
    "colorings.engines.orderly.recoloring.MAX_CLASSES_PER_CONTENT",
    "colorings.engines.transfer_matrix.MAX_MATRIX_COLORS",
    "colorings.engines.transfer_matrix.MAX_MATRIX_ENTRIES",
    "colorings.engines.transfer_matrix.MAX_STEP_STATES",
    "colorings.engines.transfer_matrix.MAX_TOTAL_STATES",
    "cli.messages.MAX_QUOTED_LENGTH",
    "polyforms.sampling.chain.MAX_ROUNDS",
    "polyforms.sampling.kernels.cells.MAX_AXES",
    "polyforms.engines.search.kernels.sinks.MAX_BATCH_POSITIONS",
    "polyforms.engines.search.kernels.ties.MAX_RANK_AXES",
    "polyforms.engines.search.kernels.boundary.MAX_BOUNDARY_EDGES",
    "polyforms.engines.growth.kernels.fourth_level.MAX_FOURTH_LEVEL_DEGREE",
    # Validates stored checkpoint states.
    "polyforms.engines.search.tasks.MAX_POSITION",
    # A molecule's coordinates only have to be finite, and small enough to square.
    "sites.points.MAX_COORDINATE",
    # Bounds of physically meaningful values.
    *("sites.crystals.cells.MAX_VECTOR_LENGTH", "sites.crystals.charges.MAX_CHARGE"),
    "sites.crystals.symmetry.MAX_TOLERANCE",
    # Lengths at which names and messages are truncated.
    *("sites.crystals.occupancies.MAX_LABELS_IN_NAME", "sites.crystals.sites.MAX_LABELS_LISTED"),
    *("formats.output_paths.MAX_STEM_BYTES", "formats.tables.MAX_LINE_WARNINGS"),
    # Thresholds of the table reader.
    *("formats.tables.MAX_TITLE_LINES", "formats.colorings.reading.MAX_FIXED_WIDTH_LENGTH"),
}

# In the order of the table: the constant, a call that exceeds it, and part of the message.
LIMITS = [
    ("polyforms.shape_filter.MAX_SIZE", "pz.counts('square', 10**9)", "at most 1,000"),
    (
        "polyforms.shape_filter.MAX_IMPLIED_SIZE",
        "pz.counts('square', box=(2, 10**9))",
        "30,000 cells",
    ),
    (
        "polyforms.engines.growth.orbits.MAX_CELLS",
        "pz.counts('hypercube', 500, kind='fixed', jobs=1)",
        "reach more than",
    ),
    (
        "polyforms.engines.transfer_matrix.kernels.boundary.MAX_SLOTS",
        "pz.counts('square', 900, box=(400, 400), kind='fixed', engine='sweep', jobs=1)",
        "too wide",
    ),
    ("execution.parts.MAX_PARTS", "pz.counts('square', 5, part=(1, 10**9))", "100,000 parts"),
    (
        "counting.exchange.rounds.MAX_EXCHANGING_PARTS",
        "pz.counts('square', 5, part=(1, 9999), exchange='unused')",
        "1,024 parts",
    ),
    (
        "counting.sampling.MAX_SAMPLE",
        "pz.Colorings('d6', colors=2).sample(10**9, repeats=True)",
        "a sample may",
    ),
    (
        "lattices.kernels.native_lattice.MAX_CELLS",
        "read_shapes('x.txt', b'#' * 10**7)",
        "1,000,000 cells",
    ),
    ("shapes.kernels.holes.MAX_FLOOD", "make_hollow_cube(145).holes", "to find its holes"),
    ("shapes.arrays.MAX_VOLUME", "make_staircase('cube', 9000).to_array()", "the box around"),
    ("lattices.lattice.MAX_FILE_SIZE", "load_lattice(about='a' * 10**7)", "1,048,576 characters"),
    (
        "lattices.description.MAX_KEY_PARTS",
        "pz.Lattice.load(write_file('x.toml', b'a.' * 10**5 + b'a=1'))",
        "a dotted key",
    ),
    ("lattices.description.MAX_DIMENSION", "load_lattice(**describe_grid(30))", "basis has 30"),
    ("lattices.description.MAX_SITES", "load_lattice(sites=[[0, 0]] * 10**4)", "sites has"),
    ("lattices.description.MAX_TILE_CORNERS", "load_tiling([[[0, 0]] * 10**4])", "a tile has"),
    ("lattices.description.MAX_CORNERS", "load_tiling([[[0, 0]] * 100] * 200)", "corners in all"),
    ("lattices.pattern.MAX_DEGREE", "load_lattice(reach=200)", "64 neighbors"),
    ("lattices.description.MAX_COORDINATE", "load_lattice(reach=1e300)", "is too large"),
    ("lattices.pattern.MAX_OFFSET", "load_lattice(basis=[[1, 0], [5000, 1]])", "vectors apart"),
    ("lattices.translations.MAX_SEARCH", "load_lattice(reach=1e6)", "too long for the basis"),
    (
        "lattices.kernels.native_lattice.MAX_SLOPE",
        "load_lattice(basis=[[1, 0], [300, 1]])",
        "too skewed",
    ),
    (
        "lattices.lattice.MAX_ORDER",
        "pz.counts(load_lattice(**describe_grid(5)), 2, by='symmetry')",
        "order 384",
    ),
    ("groups.limits.MAX_SITES", "pz.Group.load('board:99999x99999')", "65,535 sites"),
    (
        "groups.limits.MAX_ENTRIES",
        "pz.Group.from_generators(['(1,2)', [*range(1, 99), 0]])",
        "sites times symmetries",
    ),
    (
        "sites.points.MAX_POINTS",
        "pz.Group.load(write_file('x.xyz', b'999999999'))",
        "10,000 points",
    ),
    (
        "sites.points.MAX_FAILED_WORK",
        "pz.Group.from_points(make_sphere_points(4000))",
        "nearly fit",
    ),
    (
        "sites.neighbors.MAX_PAIRS",
        "pz.Colorings('board:99x99', colors=2, avoid='same', reach=999)",
        "pairs of neighbors",
    ),
    (
        "colorings.palettes.MAX_SET_COLORS",
        "pz.Colorings('d6', colors=[f'c{i}' for i in range(10**5)])",
        "named colors",
    ),
    (
        "colorings.engines.burnside.color_permutations.MAX_INTERCHANGEABLE_COLORS",
        "pz.Colorings('board:30x30', colors=900, interchangeable=True).count()",
        "can be interchangeable",
    ),
    (
        "colorings.engines.burnside.color_permutations.MAX_PERMUTATION_TYPES",
        "pz.Colorings('necklace:60', colors=60, interchangeable=True).count()",
        "a color permutation",
    ),
    (
        "colorings.engines.orderly.enumeration.MAX_COLORS",
        "list(pz.Colorings('d6', colors=10**10))",
        "a listing may",
    ),
    (
        "colorings.engines.orderly.constrained_enumeration.MAX_CONSTRAINED_COLORS",
        "list(pz.Colorings('d6', colors=9999, avoid='same'))",
        "1,000 colors",
    ),
    (
        "colorings.engines.burnside.counting.MAX_INVENTORY",
        "pz.Colorings('d20', colors=99).inventory()",
        "an inventory",
    ),
    (
        "groups.classification.MAX_ROWS",
        "pz.Group.load('d6').classify(make_dice(2**31))",
        "classified at once",
    ),
    ("sites.crystals.crystal.MAX_ATOMS", "load_crystal(count=99999)", "10,000 atoms"),
    (
        "formats.structures.cif_symmetry.MAX_OPERATIONS",
        "pz.Group.load(write_file('x.cif', CIF + b' x,y,z' * 2000))",
        "1,536 symmetry operations",
    ),
    ("sites.crystals.matrices.MAX_ENTRY", "load_crystal('1x1x9999')", "numbers of a supercell"),
    (
        "sites.crystals.crystal.MAX_MERGE_DISTANCE",
        "pz.Group.load(write_file('x.cif', CIF + b' x,y,z'), merge_distance=99)",
        "from 0 to 3",
    ),
    ("sites.crystals.supercell.MAX_POSITIONS", "load_crystal(99)", "100,000 positions"),
    (
        "sites.crystals.ewald.MAX_CHARGED_POSITIONS",
        "make_ion_colorings(load_crystal('17x18x19'), 2).structures(lowest=1)",
        "5,000 positions",
    ),
    (
        "colorings.objectives.energy_ranking.MAX_SPECIES",
        "make_ion_colorings(load_crystal(), 300).structures(lowest=1)",
        "255 species",
    ),
    (
        "colorings.crystals.derivatives.MAX_INDEX",
        "pz.DerivativeStructures(load_crystal(), 999, colors=2)",
        "index may be",
    ),
    (
        "formats.structures.file_types.MAX_FILES",
        "make_ion_colorings(load_crystal(3), 2).write('runs/', format='cif')",
        "--max-files",
    ),
    ("regions.cells.MAX_REGION_CELLS", "pz.Packings('99999x99999', '##')", "4,096 cells"),
    ("regions.cells.MAX_COORDINATE", "pz.Region('square', [(10**10, 0)])", "a coordinate may"),
    (
        "packings.puzzle.MAX_PIECES",
        "pz.Packings('6x10', pz.Polyforms('square', 30))",
        "10,000 pieces",
    ),
    (
        "packings.cover.MAX_PLACEMENTS",
        "pz.Packings('64x64', 'hexominoes', copies='any').count()",
        "250,000 placements",
    ),
    (
        "packings.cover.MAX_PLACED_CELLS",
        "pz.Packings('64x64', ('#' * 32 + '/') * 31 + '#' * 31, copies='any').count()",
        "cells in all",
    ),
    (
        "formats.packings.problems.MAX_COLORS",
        "make_colored_row(64).write('x.xmpuzzle')",
        "at most 63 colors",
    ),
    (
        "formats.packings.pieces.MAX_FABRICATED_COPIES",
        "[*read_shapes_for_fabrication(write_file('x.csv', b'key,copies\\nL4,99999'), None, None)]",
        "10,000 copies",
    ),
    ("files.MAX_LINE_LENGTH", "list(pz.read_shapes('/dev/zero'))", "longer than"),
    (
        "formats.shapes.layouts.MAX_CHARACTERS",
        "make_staircase('square', 9000).format('text')",
        "a picture may",
    ),
    (
        "formats.shapes.layouts.MAX_ROWS",
        "read_shapes('x.txt', b'./' * 2**21 + b'#')",
        "a picture may",
    ),
    (
        "formats.shapes.json.MAX_NUMBER_LENGTH",
        "read_shapes('x.json', b'[' + b'1' * 10**7)",
        "a number may",
    ),
    (
        "formats.shapes.heesch.MAX_LINE",
        "make_staircase('square', 900).format('heesch')",
        "heesch-sat reads",
    ),
    (
        "formats.shapes.pcube.MAX_SIDE",
        "pz.write_shapes([make_staircase('cube', 9000)], 'x.pcube')",
        "across",
    ),
    ("formats.shapes.xmpuzzle.MAX_PENDING_BYTES", "read_gzip_bomb(b' ')", "without a shape"),
    ("formats.shapes.xmpuzzle.MAX_PENDING_MARKUP", "read_gzip_bomb(b'<a/>')", "without a shape"),
    ("formats.shapes.xmpuzzle.MAX_DEPTH", "read_gzip_bomb(b'<a>')", "nested more than"),
    (
        "formats.shapes.stl.MAX_PIECES",
        "pz.write_shapes(repeat_shape(), 'x', 'stl')",
        "STL files at once",
    ),
    (
        "formats.shapes.stl.MAX_CELLS",
        "pz.write_shapes([make_staircase('cube', 10**4 + 1)], 'x.stl')",
        "a piece",
    ),
    ("drawing.sheet.MAX_FIGURES", "pz.draw(repeat_shape())", "head -n 5000"),
    ("drawing.sheet.MAX_CELLS", "pz.draw(repeat_shape(1000))", "head -n 200"),
    ("drawing.picture.MAX_PIXELS", "pz.draw(pz.Polyforms('square', 5), scale=100).png()", "pixels"),
    ("drawing.sheet.MAX_SCALE", "pz.draw(next(repeat_shape()), scale=10**9)", "at most 100"),
    (
        "drawing.picture.MAX_PAGE_FILES",
        "pz.draw([pz.Shape.parse('#')] * 201, cell='1cm', page='3x3cm').save('x.svg')",
        "get a file each",
    ),
    (
        "formats.lengths.MAX_LENGTH",
        "pz.draw(next(repeat_shape()), cell='9999cm')",
        "at most 10,000 mm",
    ),
]


def read_limit_constants():
    """Parse the MAX_* constants from the source, since those of kernels are compiled away."""
    values = {}
    for path in [*SOURCE.rglob("*.py"), *SOURCE.rglob("*.pxd")]:
        module = ".".join(path.relative_to(SOURCE).with_suffix("").parts)
        module = module.removesuffix(".__init__")
        text = re.sub(r"cython\.declare\(\S+, (\w+)\)", r"\1", path.read_text(encoding="utf-8"))
        for name, value in re.findall(r"(?m)^ *(MAX_\w+) = (.+)", text):
            values[f"{module}.{name}"] = value
    return values


def test_documented_limits_match_constants():
    page = (ROOT / "docs" / "reference" / "limits.md").read_text(encoding="utf-8")
    documented = [
        int(number.replace(",", "")) for number in re.findall(r"(?m)\| ([0-9,]+) \|$", page)
    ]
    names, values = [name for name, _, _ in LIMITS], read_limit_constants()
    assert set(values) == NO_LIMITS | set(names)
    assert dict(zip(names, documented, strict=True)) == {name: eval(values[name]) for name in names}


@pytest.mark.memory
@pytest.mark.skipif(sys.platform != "linux", reason="macOS does not enforce RLIMIT_AS")
@pytest.mark.parametrize(
    ("call", "message"), [pytest.param(*row, id=name) for name, *row in LIMITS]
)
def test_limit_raises_within_memory_cap(call, message, tmp_path):
    command = [sys.executable, ROOT / "tests" / "oversized.py", call]
    process = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, timeout=120)
    assert message in process.stdout, process.stderr
