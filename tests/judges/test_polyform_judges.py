"""The judge problems islands and animals."""

import itertools
import subprocess
import sys

import naive
import pytest
from published import TERMS

import polyzoo as pz
from polyzoo.judges import animals, islands

TRIANGLE, SQUARE = naive.REFERENCE_GRIDS["triangle"], naive.REFERENCE_GRIDS["square"]
CLOCKWISE = [(1, 0), (1, -1), (0, -1), (-1, 0), (-1, 1), (0, 1)]


def compute_code(cells):
    """Walk the edges with the inside on the right, and always take the sharpest right turn."""
    edges = set()
    for x, y, down in cells:
        corners = [(x + 1, y), (x, y + 1), (x + 1, y + 1)]
        corners = corners if down else [(x, y), (x, y + 1), (x + 1, y)]
        edges |= {(corners[i - 1], corners[i]) for i in range(3)}
    edges = {(a, b) for a, b in edges if (b, a) not in edges}
    (a, b), word = min(edges), ""
    for _ in edges:
        direction = CLOCKWISE.index((b[0] - a[0], b[1] - a[1]))
        steps = {"edcba"[i]: CLOCKWISE[(direction + 2 - i) % 6] for i in range(5)}
        ends = {letter: (b[0] + x, b[1] + y) for letter, (x, y) in steps.items()}
        word += next(letter for letter in ends if (b, ends[letter]) in edges)
        a, b = b, ends[word[-1]]
    return min(
        variant[i:] + variant[:i] for variant in (word, word[::-1]) for i in range(len(word))
    )


def format_answer(shapes):
    codes = sorted(set(map(compute_code, shapes)))
    return [str(len(codes)), " ".join(codes)]


def test_the_sample_of_islands(cli):
    result = cli("judge", "islands", stdin="2\nK adeccecced\nN 5\n")
    assert result.stderr == ""
    assert result.stdout == (
        "5\nacedccecced addebcecced adebebecced adecbedcced cceccecce\n"
        "4\naedddde bdecdde bececde ccedcde\n"
    )


@pytest.mark.parametrize("size", range(1, 11))
def test_all_islands_of_a_size(size):
    expected = format_answer(TRIANGLE.enumerate_classes(size, "free"))
    assert list(islands.solve_queries(f"1 N {size}")) == expected
    assert int(expected[0]) == TERMS["A000577"][size - 1]


@pytest.mark.parametrize("size", [1, 2, 5, 8, 9])
def test_the_children_of_each_island(size):
    """Nine triangles can pinch off a hole, which a tenth may fill."""
    for cells in TRIANGLE.enumerate_classes(size, "free"):
        assert list(islands.solve_queries(f"1 K {compute_code(cells)}")) == format_answer(
            TRIANGLE.enumerate_children(cells)
        )


def test_an_island_from_any_start_in_either_direction():
    words = ["bcedcdde", "cbeddcde", "adcabcbb", "cddebced"]
    assert len({tuple(islands.solve_queries(f"1 K {word}")) for word in words}) == 1


def test_every_island_has_a_code_only_up_to_11_triangles():
    assert next(islands.solve_queries("1 N 11")) == str(TERMS["A000577"][10])
    with pytest.raises(pz.InputError, match="hole"):
        [shape.format("turns") for shape in pz.Polyforms("triangle", 12)]


def test_animals_in_every_rectangle():
    for size in range(1, 9):
        classes = [
            {*map(naive.compute_box, orbit)}
            for orbit in SQUARE.enumerate_classes(size, "free").values()
        ]
        for box in itertools.product(range(1, size + 2), repeat=2):
            expected = sum(
                any(naive.is_within_box(sides, box) for sides in boxes) for boxes in classes
            )
            assert list(animals.solve_queries(f"{size} {box[0]} {box[1]}")) == [str(expected)]


def test_animals_past_the_judges_limits():
    answers = animals.solve_queries("12 999999 999999  25 5 5  2000 5 5")
    assert list(answers) == [str(TERMS["A000105"][11]), "1", "0"]


def test_any_whitespace_separates_tokens(cli):
    text = "\N{BYTE ORDER MARK}5 1 4\r\n\r\n5\t2\n4 5 3 4 5 5 5\r\n  8 3 3"
    assert cli("judge", "animals", stdin=text).stdout == "0\n5\n11\n12\n3\n"


def test_no_queries():
    assert list(animals.solve_queries("\n")) == list(islands.solve_queries("0\n")) == []


@pytest.mark.parametrize(
    ("judge", "text", "message"),
    [
        (animals, "5 5 5\n5 5", "line 2: expected height, got end of input"),
        (animals, "5 x 5", "line 1: width must be an integer >= 1, got 'x'"),
        (animals, "\n\n0 1 1", "line 3: size must be an integer >= 1"),
        (animals, "\n1001 1 1001", "line 2: size must be at most 1,000"),
        (islands, "", "line 1: expected the number of queries, got end of input"),
        (islands, "2\nN 1", "line 2: expected a query, got end of input"),
        (islands, "1\nN 1\nN 2", "line 3: expected end of input, got 'N'"),
        (islands, "1\nX 1", "line 2: a query must start with K or N"),
        (islands, "1\nK eef", "line 2: .*'f', not one of a to e"),
        (islands, "1\nK eeecd", "line 2: .*does not close"),
        (islands, "1\nK eeeeee", "line 2: .*crosses itself"),
        (islands, "1\nN 12", "line 2: .*has no code: it has a hole"),
        (islands, "1\nN 900", "line 2: .*has no code: it has a hole"),
    ],
)
def test_invalid_queries(judge, text, message):
    with pytest.raises(pz.InputError, match=message):
        list(judge.solve_queries(text))


def test_a_child_without_a_code():
    ring = TRIANGLE.find_border([(0, 0, 0), *TRIANGLE.list_neighbors((0, 0, 0))])
    ring |= {*TRIANGLE.list_neighbors((0, 0, 0)), (-1, -1, 1), (1, -1, 1), (-1, 1, 1)}
    with pytest.raises(pz.InputError, match="has no code"):
        list(islands.solve_queries(f"1 K {compute_code(ring - {(-1, -1, 1)})}"))


def test_answers_before_an_error_are_printed(cli):
    result = cli("judge", "animals", stdin="5 5 5\n5 5\n", status=2)
    assert (result.stdout, result.stderr.count("\n")) == ("12\n", 1)


# A child inherits its parent's peak memory, so a small intermediate process starts it.
PEAK_MEMORY_SCRIPT = """import resource, subprocess, sys
subprocess.run([sys.executable, "-m", "polyzoo", "judge", sys.argv[1]], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


@pytest.mark.memory
@pytest.mark.parametrize(
    ("problem", "text"), [("islands", "2 N 10 K aadecddcddde"), ("animals", "10 10 10")]
)
def test_the_largest_queries_fit_in_64_megabytes(problem, text):
    output = subprocess.check_output(
        [sys.executable, "-c", PEAK_MEMORY_SCRIPT, problem], input=text.encode()
    )
    unit = 1 if sys.platform == "darwin" else 1024
    assert int(output.split()[-1]) * unit < 64_000_000
