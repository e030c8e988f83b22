import pytest

import polyzoo as pz
from polyzoo.shapes import sets


@pytest.mark.parametrize("lattice", sets.SET_NAMES_BY_LATTICE)
def test_set_contains_each_shape_once(lattice):
    kind = "one-sided" if lattice == "cube" else "free"
    for size, name in enumerate(sets.SET_NAMES_BY_LATTICE[lattice].split(), 1):
        keys = sorted(shape.canonical(kind).key for shape in pz.read_shapes(name))
        assert keys == sorted(shape.key for shape in pz.Polyforms(lattice, size, kind))


def test_named_pieces():
    assert [shape.name[0] for shape in pz.read_shapes("Pentominoes")] == list("FILNPTUVWXYZ")
    assert [shape.name[-1] for shape in pz.read_shapes("soma")] == list("VLTZABP")
    assert [shape.name[0] for shape in pz.read_shapes("tetris")] == list("IOTSZJL")
    with pytest.raises(pz.InputError, match="is of cube"):
        pz.read_shapes("soma", lattice="hex")
    with pytest.raises(pz.InputError, match="the whole set is pentominoes"):
        pz.Shape.parse("pentomino")


def test_file_shadows_set_name_but_directory_does_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "soma").write_text("##\n")
    (tmp_path / "tetris").mkdir()
    assert [len(list(pz.read_shapes(name))) for name in ("soma", "tetris")] == [1, 7]
