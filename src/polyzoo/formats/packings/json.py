"""Regions and packings as JSON objects."""

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from polyzoo.errors import InputError, add_error_context, format_value, warn
from polyzoo.formats.shapes.json import JsonScanner
from polyzoo.formats.shapes.lines import Lines, resolve_lattice
from polyzoo.lattices import Lattice
from polyzoo.regions import Packing, Region
from polyzoo.regions.packing import Placement
from polyzoo.shapes.properties import PROPERTY_NAMES

REGION_EXAMPLE = '{"lattice": "square", "cells": [[0, 0], [1, 0]], "optional": [[2, 0]]}'
PACKING_EXAMPLE = '{"lattice": "square", "pieces": [[[0, 0], [1, 0]], [[2, 0]]]}'
REGION_FIELDS = ("lattice", "cells", "optional", "colors")


def format_packing(packing: Packing) -> str:
    pieces = ", ".join(map(_format_cells, packing.pieces))
    gaps = f', "gaps": {json.dumps(packing.gaps)}' if packing.gaps else ""
    colors = f', "colors": {json.dumps(dict(packing.colors))}' if packing.colors else ""
    return f'{{"lattice": "{packing.lattice.name}", "pieces": [{pieces}]{gaps}{colors}}}'


def read_packings(lines: Lines, default_lattice: Lattice | None) -> Iterator[Packing]:
    for line_number, fields in JsonScanner(lines).iter_values():
        with add_error_context(f"line {line_number}"):
            if not isinstance(fields, dict) or "pieces" not in fields:
                raise InputError(f"each packing must be one object such as {PACKING_EXAMPLE}")
            gaps, colors = fields.get("gaps") or [], fields.get("colors")
            packing = Packing(
                _resolve_lattice(fields, default_lattice), fields["pieces"], gaps, colors
            )
        yield packing


def read_regions(lines: Lines, default_lattice: Lattice | None) -> Iterator[Region]:
    for line_number, fields in JsonScanner(lines).iter_values():
        with add_error_context(f"line {line_number}"):
            if not isinstance(fields, dict) or not fields.keys() & {"cells", "optional"}:
                raise InputError(f"a region must be one object such as {REGION_EXAMPLE}")
            lattice = _resolve_lattice(fields, default_lattice)
            cells, optional = fields.get("cells") or [], fields.get("optional") or []
            region = Region(lattice, cells, optional, fields.get("colors"))
            _validate_extra_fields(fields)
        yield region


def _validate_extra_fields(fields: dict[str, Any]) -> None:
    """Report strings and shape properties. Any other value could be a misspelled rule."""
    names = sorted(fields.keys() - set(REGION_FIELDS))
    expected = f"the fields of a region are {', '.join(REGION_FIELDS)}"
    for name in names:
        if not isinstance(fields[name], str | None) and name not in ("size", *PROPERTY_NAMES):
            raise InputError(f"unknown field {format_value(name)}; {expected}")
    if names:
        warn(f"{expected}; {format_value(names)} is not used")


@lru_cache(maxsize=1 << 14)
def _format_cells(cells: Placement) -> str:
    """Return `cells` as JSON. Cached, since the packings of a listing share placements."""
    return json.dumps(cells)


def _resolve_lattice(fields: dict[str, Any], default_lattice: Lattice | None) -> Lattice:
    lattice = (
        resolve_lattice(str(fields["lattice"]), default_lattice)
        if "lattice" in fields
        else default_lattice
    )
    if lattice is None:
        raise InputError('the object has no "lattice"; give one with --lattice')
    return lattice
