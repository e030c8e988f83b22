"""A list of one property for `by` produces tuple keys, as a longer list does."""

import pytest
from runs import LimitedExecutor

import polyzoo as pz

SCALAR_KEYS, TUPLE_KEYS = {0: 107, 1: 1}, {(0,): 107, (1,): 1}
BY_FORMS = [("holes", SCALAR_KEYS), (["holes"], TUPLE_KEYS), (("holes",), TUPLE_KEYS)]


@pytest.mark.parametrize(("by", "expected"), BY_FORMS)
def test_counts_tables_and_merges(by, expected, tmp_path):
    assert pz.counts("square", 7, by=by)[7] == expected
    assert pz.counts("square", "7..7", by=by, total=True) == expected
    table = pz.count_table("square", 7, by=by)
    assert table.of_kind("free")[7] == expected and table.rows[-1] == (7, 1, 1, 1, 4)
    paths = [tmp_path / "1", tmp_path / "2"]
    for index, path in enumerate(paths, 1):
        pz.counts("square", 7, by=by, part=(index, 2), checkpoint=path)
    assert pz.merge(paths)[7] == expected


def test_both_forms_open_the_same_checkpoint(tmp_path):
    path = tmp_path / "count.ckpt"
    pz.counts("square", 7, by="holes", checkpoint=path)
    for by, expected in [*BY_FORMS, BY_FORMS[0]]:
        assert (
            pz.counts("square", 7, by=by, checkpoint=path, executor=LimitedExecutor(0))[7]
            == expected
        )
    assert pz.merge(path)[7] == TUPLE_KEYS


def test_a_single_by_option_produces_scalar_keys(cli):
    cli("count", "square", "7", "--by", "holes", "--checkpoint", "count.ckpt")
    assert pz.merge("count.ckpt")[7] == SCALAR_KEYS
