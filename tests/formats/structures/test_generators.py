"""Files of generators."""

import pytest
from formats.reader_helpers import SAMPLES, capture_warnings, write_temporary_file

import polyzoo as pz
from polyzoo.formats.structures.generators import read_generators

WRAPPED = (SAMPLES / "gens-gap-wrapped.txt").read_text()
HALF_LINE = "".join(f"({site},{site + 1})" for site in range(1, 20, 2))


def load_generators(text):
    """Return the group, and the warnings as one string."""
    with write_temporary_file(text) as path, capture_warnings() as messages:
        _, generators = read_generators(path)
    return pz.Group.from_generators(generators), " ".join(messages)


@pytest.mark.parametrize(
    "text",
    [
        "1 2 0 3 4\n1 0 3 2 4\n",
        "(1,2,3)\n(1,2)(3,4)(5)",
        "\ufeffMy group of order 12\r\n\r\n( 1 2 3 ) # a turn\r\n[1, 0, 3, 2, 4],\r\n()\r\n",
        's0;s1;s2;s3;s4\n"1";"2";"0";"3";"4";\n;;;;\n1\t0\t3\t2\t4\n',
    ],
)
def test_generator_file_dialects(text):
    group = load_generators(text)[0]
    assert (group.sites, group.order) == (5, 12)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no generator names a site"),
        ("2 3 1", "line 1: images count from 0"),
        ("1 0 2\n\n1 1 0", "line 3: not a permutation of 0 to 2, since 2 is missing"),
        ("1 0 2\n1 0", "line 2: expected 3 images as in the preceding generators, got 2"),
        ("1 0\n(1,3)", "line 2: a cycle names site 3"),
        ("(123)", r"line 1: .* write \(1,2,3\) for the cycle, or \(123,\) for 123 sites"),
        ("(1,2,3)\n(12)", r"line 2: \(12\) could be a cycle or the number of sites"),
        ("[(1,2),(3,4)]\n[(1,3),(2,4)]", "line 1: a list of disjoint cycles could be one"),
        ("[(1,2,3,4)]\n[(1,2),(3,4)]", "line 2: a list of disjoint cycles could be one"),
        (f"{HALF_LINE}\n(21,22)", "lines 1 and 2 could be one permutation"),
        ("Group((1,2))\nGroup((2,3))", "line 2: a Group.* must list all generators"),
        ("a := (1,2);\nG := Group((2,3));", "line 2: a Group.* must list all generators"),
        ("G := Group((2,3));\na := (1,2);", "line 2: a Group.* must list all generators"),
        ("a := (1,2);\na := (2,3);", "line 2: 'a' is assigned twice"),
        ("(0,1,2)", "cycles count from 1"),
        ("(1,2)(2,3)", "site 2 is named twice"),
        ("(1,2),(3,4)", "one permutation in cycles"),
        ("(1,2", "one permutation in cycles"),
        ("[ (1,2)\n(3,4) ]", "line 1: in a list, a comma must follow"),
        ("#REF!,0,2\n0,2,1", "line 1: '#REF!' is not a site number"),
        ("[[(1,2),(3,4)], [(1,3)]]", "nested lists"),
        ("a := (1,2);\nb := (2,3);\nGroup(a)", "line 3: 'a' must name all the generators"),
        ("G := SymmetricGroup(4);", "line 1: expected one permutation"),
        ("(1,2)\nThe end", "line 2: 'The' is not a site number"),
        (b"(1,2)\xa0(3,4)", "not UTF-8"),
        ("g: 1 0\n0 1", "line 1: 'g:' is not a site number"),
    ],
)
def test_invalid_generator_files(text, message):
    with pytest.raises(pz.InputError, match=message):
        load_generators(text)


@pytest.mark.parametrize("generator", [{0: 1, 1: 2, 2: 0}, {1, 2, 0}])
def test_dictionary_or_set_is_rejected(generator):
    with pytest.raises(pz.InputError, match="as a list in site order"):
        pz.Group.from_generators([generator])


@pytest.mark.parametrize(
    ("text", "sites", "order", "warning"),
    [
        *[
            ((SAMPLES / f"gens-gap-{n}.txt").read_text(), 4, 8, "")
            for n in ("group", "list", "named")
        ],
        ((SAMPLES / "gens-textbook-s3.txt").read_text(), 3, 6, "each digit was read as a site"),
        (f"[ {WRAPPED} ]", 36, 4, ""),
        (f"turn := {WRAPPED};", 36, 4, ""),
        (WRAPPED.replace(")\n(", ")(\n", 1), 36, 4, ""),
        (WRAPPED.replace("\n", ";\n"), 36, 16, ""),
        ("(1,1\\\n2)", 12, 2, ""),
        ("a := (1,2);; b := (2,3);;\nG := Group(a, b);", 3, 6, ""),
        ("Group( (1,2),\n  (2,3) )", 3, 6, ""),
        ("[[1, 0, 2],\n [0, 2, 1]]", 3, 6, ""),
        ("(1,2)\n(3,4)", 4, 4, ""),
        ("1.0 2.000e+00 0E+00", 3, 3, ""),
        ("(1,2,3)(12)", 12, 3, ""),
        ("(1,2,3)\n(12,)", 12, 3, ""),
        ("(1,2,10)\n(12)", 12, 3, ""),
        ("(123,)", 123, 1, ""),
        ("(10)", 10, 1, ""),
        ("[(1,2),(3,4)]", 4, 4, ""),
        ("[(1,2),(2,3)]\n[(3,4)]", 4, 24, ""),
        ("[(1,2,3,4)]\n[(1,3)]", 4, 8, ""),
        (f"{HALF_LINE};\n(21,22)", 22, 4, ""),
        (f"{HALF_LINE}\n(21,22)".replace(",", " "), 22, 4, ""),
        ("My group\n(1,2)", 2, 2, "line 1 was skipped as a title"),
        (b"(1,2) # caf\xe9", 2, 2, ""),
    ],
)
def test_notations(text, sites, order, warning):
    group, messages = load_generators(text)
    assert (group.sites, group.order) == (sites, order)
    assert warning in messages if warning else messages == ""


def test_possibly_wrapped_line_is_rejected():
    with pytest.raises(pz.InputError, match="lines 1 and 2 could be one permutation"):
        load_generators(WRAPPED)


def test_repeated_generator_is_expanded_once():
    with write_temporary_file("".join(f"(1,2)({65535 - n})\n" for n in range(2000))) as path:
        sites, generators = read_generators(path)
    assert (sites, len(list(generators))) == (65535, 1)


def test_too_many_generators_are_rejected_before_expansion():
    text = "".join(f"({n},65535)\n" for n in range(1, 2000))
    with (
        write_temporary_file(text) as path,
        pytest.raises(pz.LimitError, match="line 1025: sites times"),
    ):
        read_generators(path)
