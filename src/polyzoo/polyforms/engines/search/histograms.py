"""Converts the output of a `HistogramSink` into counts of every kind.

The search emits one shape per class. If its stabilizer has k of the g symmetries of the kind, the
class contains g / k fixed shapes (the orbit-stabilizer theorem). A fixed shape that is invariant
under r of the lattice's R rotations contributes r / R to the one-sided count.
"""

from dataclasses import replace
from fractions import Fraction
from functools import partial

from polyzoo.counting.terms import Coefficients, Key, Term
from polyzoo.execution import Part, Task
from polyzoo.polyforms.engines.search.options import SearchOptions
from polyzoo.polyforms.request import PolyformCountRequest


def build_histogram_options(request: PolyformCountRequest, part: Part) -> SearchOptions:
    """Search for free shapes, which yield all kinds, unless a box separates orientations."""
    shape_filter = request.shape_filter
    if not (shape_filter.kind == "fixed" and request.has_box):
        shape_filter = replace(shape_filter, kind="free")
    return SearchOptions(shape_filter, request.by, part)


def build_histogram_term(task: Task, options: SearchOptions, request: PolyformCountRequest) -> Term:
    """Return the term for a `task` that passes the shapes of `options` to a `HistogramSink`."""
    return Term(task, partial(_compute_coefficients, options, request))


def _compute_coefficients(
    options: SearchOptions, request: PolyformCountRequest, key: Key
) -> Coefficients:
    _, order, has_reflection, *codes = key
    lattice = request.lattice
    fixed = Fraction(len(lattice.get_symmetry_indices(options.shape_filter.kind)) // order)
    rotations = order // 2 if has_reflection else order  # half of such a group is reflections
    one_sided = fixed * rotations / len(lattice.get_symmetry_indices("one-sided"))
    by_kind = {"free": Fraction(1), "one-sided": one_sided, "fixed": fixed}
    values = options.decode_values(codes)
    return {
        (shape_filter.kind, values): by_kind[shape_filter.kind]
        for shape_filter in request.shape_filters
    }
