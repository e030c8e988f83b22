"""Partitions user-supplied colorings into the equivalence classes of a family."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from polyzoo.classes import Classes
from polyzoo.colorings.canonicalization import ColoringCanonicalizer, ContentViolation
from polyzoo.colorings.encoding import UNKNOWN_COLOR, ColorEncoding
from polyzoo.colorings.labeled_spec import LabeledSpec
from polyzoo.errors import InputError, format_value, warn
from polyzoo.execution import Runner
from polyzoo.groups.classification import classify_rows
from polyzoo.groups.rows import Array, EncodedColorings

EXCLUDED_LABEL = -1


def classify_colorings(
    labeled_spec: LabeledSpec, colorings: Any, runner: Runner
) -> Classes[Any, Any]:
    """Return the classes of `colorings`, as arrays if that is an array and else as lists."""
    spec, encoding = labeled_spec.spec, labeled_spec.encoding
    input_rows = EncodedColorings.from_colorings(colorings, spec.group.sites)
    # The fast classification by symmetry alone merges most rows. Contents, color permutations and
    # filters are then processed once per orbit.
    orbits = classify_rows(spec.group, input_rows.array, runner)
    rows, labels = _encode_representatives(encoding, input_rows, orbits), orbits.labels
    canonicalizer = ColoringCanonicalizer(spec)
    _validate_contents(labeled_spec, canonicalizer, rows, labels)
    if spec.interchangeable or spec.has_filters:
        rows, label_by_orbit = _merge_orbits(canonicalizer, rows)
        labels = label_by_orbit[labels]
    counts = np.bincount(labels[labels != EXCLUDED_LABEL], minlength=len(rows))
    if excluded_count := len(labels) - int(counts.sum()):
        warn(f"--avoid or --where excludes {excluded_count:,} of the {len(labels):,} colorings")
    if not input_rows.is_array_input:
        representatives = list(map(encoding.decode_row, rows.tolist()))
        return Classes(representatives, labels.tolist(), counts.tolist())
    if not encoding.is_numbered:
        rows = _build_name_array(encoding)[rows - 1]
    return Classes(rows, labels, counts)


def _encode_representatives(
    encoding: ColorEncoding, input_rows: EncodedColorings, orbits: Classes[Array, Array]
) -> Array:
    """Return the representatives of `orbits`, with the integer colors of `encoding`."""
    values, codes = np.unique(orbits.representatives, return_inverse=True)
    names = (values if input_rows.palette is None else input_rows.palette[values]).tolist()
    codes = codes.reshape(orbits.representatives.shape)
    colors = encoding.encode_row(names)
    if UNKNOWN_COLOR in colors:
        unknown_code = colors.index(UNKNOWN_COLOR)
        label = int(np.flatnonzero((codes == unknown_code).any(axis=1))[0])
        reason = f"{format_value(names[unknown_code])} is not one of the colors"
        raise _make_invalid_row_error(orbits.labels, label, reason)
    return np.array(colors, np.min_scalar_type(encoding.color_count))[codes]


def _validate_contents(
    labeled_spec: LabeledSpec, canonicalizer: ColoringCanonicalizer, rows: Array, labels: Array
) -> None:
    """Check each distinct content once. Rows of one content are equal after sorting each set."""
    words = np.empty_like(rows)
    for site_set in labeled_spec.spec.sets:
        words[:, site_set.sites] = np.sort(rows[:, site_set.sites], axis=1)
    seen = set()
    for label, word in enumerate(map(tuple, map(np.ndarray.tolist, words))):
        if word not in seen:
            seen.add(word)
            if (violation := canonicalizer.find_content_violation(word)) is not None:
                reason = _describe_violation(labeled_spec, violation, word)
                raise _make_invalid_row_error(labels, label, reason)


def _merge_orbits(canonicalizer: ColoringCanonicalizer, rows: Array) -> tuple[Array, Array]:
    """Return the distinct canonical forms of `rows` that pass the filters, and each row's label."""
    label_by_row: dict[tuple[int, ...], int] = {}
    labels = np.full(len(rows), EXCLUDED_LABEL, np.int32)
    for i, row in enumerate(rows):
        if (canonical := canonicalizer.canonicalize(row.tolist())) is not None:
            labels[i] = label_by_row.setdefault(canonical.representative, len(label_by_row))
    return np.array(list(label_by_row), rows.dtype).reshape(-1, rows.shape[1]), labels


def _make_invalid_row_error(labels: Array, label: int, reason: str) -> InputError:
    """Return an error that names the first input row with `label`, counting from 1."""
    return InputError(f"coloring {np.flatnonzero(labels == label)[0] + 1} is invalid: {reason}")


def _describe_violation(
    labeled_spec: LabeledSpec, violation: ContentViolation, row: Sequence[int]
) -> str:
    name = labeled_spec.encoding.names[violation.color - 1]
    palette = labeled_spec.palettes[violation.set_index]
    location = f" in the set {format_value(palette.name)}" if palette.name else ""
    if name not in palette.colors:
        return f"there is no color {format_value(name)}{location}"
    sites = labeled_spec.spec.sets[violation.set_index].sites
    count = sum(row[site] == violation.color for site in sites)
    return f"{format_value(name)} has {count} of the sites{location}, which violates the content"


def _build_name_array(encoding: ColorEncoding) -> Array:
    """Return the color names. Mixed names need dtype object, or integers would become strings."""
    is_mixed = len(set(map(type, encoding.names))) > 1
    return np.array(encoding.names, object if is_mixed else None)
