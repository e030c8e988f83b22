"""The formats pcube and xmpuzzle, compared with explicitly constructed bytes."""

import gzip
import xml.etree.ElementTree as ET

import pytest
from formats.shapes.helpers import build_staircase, read_from_memory, write_to_bytes

from polyzoo import InputError, LimitError, PolyzooWarning, Shape

MAGIC = bytes.fromhex("cbeccbec")
# The sides of its box all differ, which exposes any permutation of the axes.
PIECE = Shape.from_cells("cube", [(0, 0, 0), (0, 0, 1), (0, 0, 2), (0, 1, 0)])
RECORD = bytes([1, 2, 3, 0b001111])


def build_puzzle_file(shapes, grid=0, rest=""):
    xml = f'<puzzle version="2"><gridType type="{grid}"/><shapes>{shapes}</shapes>{rest}</puzzle>'
    return gzip.compress(xml.encode(), 1)


def build_voxel_xml(text, x=1, y=2, z=3):
    return f'<voxel x="{x}" y="{y}" z="{z}" type="0">{text}</voxel>'


def test_pcube_byte_layout():
    count = bytes([0x80 | 130 % 128, 0x81, *[0x80] * 7, 0])
    assert write_to_bytes([PIECE] * 130, "pcube") == MAGIC + bytes(2) + count + RECORD * 130


@pytest.mark.parametrize(
    "rest",
    [
        b"\0\0\2" + RECORD * 2,
        b"\1\0\0" + RECORD * 2,
        b"\0\0\x82\x80\0" + RECORD * 2,
        b"\0\1\2" + gzip.compress(RECORD * 2),
        b"\0\1\0" + gzip.compress(RECORD * 2),
    ],
    ids=["counted", "uncounted", "padded", "gzip", "gzip uncounted"],
)
def test_pcube_header_variants(rest):
    assert read_from_memory(MAGIC + rest) == [PIECE] * 2


@pytest.mark.parametrize(
    "body", [b"\0\2" + RECORD * 2, b"\1\2" + gzip.compress(RECORD * 2)], ids=["plain", "gzip"]
)
def test_pcube_truncated_at_any_offset(body):
    contents = MAGIC + b"\0" + body
    for length in range(len(contents)):
        with pytest.raises(InputError):
            read_from_memory(contents[:length], "pcube")


@pytest.mark.parametrize(
    ("message", "rest"),
    [
        (r"compression must be 0 \(none\) or 1 \(gzip\), got 2", b"\0\2\1"),
        ("longer than 10 bytes", b"\0\0" + b"\x80" * 11),
        ("has data after the 1 shapes", b"\0\0\1" + RECORD * 2),
        ("has 1 of its 34,359,738,367 shapes", b"\0\0\xff\xff\xff\xff\x7f" + RECORD),
        ("shape 1: the file is truncated", b"\0\0\1\xff\xff\xff\1"),
        ("cells outside its 1x1x2 box", b"\0\0\1\1\1\2\7"),
        ("not connected", b"\0\0\1\1\1\3\5"),
        ("no cell in its 0x0x0 box", b"\0\1\0" + gzip.compress(bytes(1 << 20))),
        ("at most 1,000,000 cells", b"\0\1\0" + gzip.compress(b"\xc8" * 3 + b"\xff" * 10**6)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_malformed_pcube(message, rest):
    with pytest.raises(InputError, match=message):
        read_from_memory(MAGIC + rest)


def test_boxes_too_large_to_write():
    longest, longer = (Shape.parse("#" * n, lattice="cube") for n in (255, 256))
    assert read_from_memory(write_to_bytes([longest], "pcube")) == [longest]
    with pytest.raises(LimitError, match="255 cells across"):
        write_to_bytes([longer], "pcube")
    with pytest.raises(LimitError, match="the box around a shape"):
        write_to_bytes([build_staircase("cube", 800)], "xmpuzzle")


def test_xmpuzzle_xml_structure():
    root = ET.fromstring(gzip.decompress(write_to_bytes([PIECE], "xmpuzzle")))
    assert (root.tag, root.attrib) == ("puzzle", {"version": "2"})
    assert [child.tag for child in root] == ["gridType", "colors", "shapes", "problems", "comment"]
    (element,) = root.find("shapes")
    names = {"name": "soma:L", "usualName": "yes"}
    assert element.attrib == {"x": "1", "y": "2", "z": "3", "type": "0"} | names
    assert element.text == "###_#_"


def test_xmpuzzle_with_colors_options_blanks_and_problems():
    problems = (
        f"<problems><problem><shapes>{build_voxel_xml('######')}</shapes></problem></problems>"
    )
    contents = build_puzzle_file(
        build_voxel_xml("______") + build_voxel_xml("#12+#_+3_"), rest=problems
    )
    with pytest.warns(PolyzooWarning, match="shape 1 was skipped: .* at least one cell"):
        assert read_from_memory(contents) == read_from_memory(gzip.decompress(contents)) == [PIECE]


def test_squares_in_xmpuzzle():
    flat = Shape.named("F5")
    contents = write_to_bytes([flat], "xmpuzzle")
    assert read_from_memory(contents, lattice="square") == [flat]
    assert read_from_memory(contents) == [Shape.from_cells("cube", [(x, y, 0) for x, y in flat])]
    with pytest.raises(InputError, match="several layers"):
        read_from_memory(write_to_bytes([PIECE], "xmpuzzle"), lattice="square")


@pytest.mark.parametrize(
    ("message", "contents"),
    [
        ("triangular prisms", build_puzzle_file("", grid=1)),
        ("5 voxels, but its box is 1x2x3", build_puzzle_file(build_voxel_xml("#####"))),
        ("but its box is 999999999x", build_puzzle_file(build_voxel_xml("#", x=999999999))),
        ("x, y and z must be integers >= 0", build_puzzle_file(build_voxel_xml("#", x=-1))),
        ("a voxel must be .* got 'x'", build_puzzle_file(build_voxel_xml("#####x"))),
        ("truncated", build_puzzle_file(build_voxel_xml("######"))[:-5]),
        ("invalid or truncated BurrTools XML", b"<puzzle><shapes>"),
        ("invalid or truncated BurrTools XML", b'<?xml version="1.0" encoding="none"?><puzzle/>'),
        ("invalid or truncated BurrTools XML", b""),
        ("not a BurrTools puzzle", b"<svg/>"),
        ("DOCTYPE", b'<!DOCTYPE puzzle [<!ENTITY a "#">]><puzzle>&a;</puzzle>'),
        ("nested more than", b"<puzzle>" + b"<state>" * 20_000),
        ("without a shape", gzip.compress(b"<puzzle>") + gzip.compress(b" " * (1 << 20)) * 1000),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_malformed_xmpuzzle(message, contents):
    with pytest.raises(InputError, match=message):
        read_from_memory(contents, "xmpuzzle")
