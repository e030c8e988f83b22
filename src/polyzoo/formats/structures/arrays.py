"""Builds atoms from ASE's per-atom arrays, which are also the columns of extended XYZ."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from polyzoo.errors import InputError, format_value
from polyzoo.sites.atoms import Atom, Moment
from polyzoo.sites.elements import normalize_symbol, parse_ion
from polyzoo.sites.mobility import Mobility

# For each attribute, the arrays that can hold it. The first that is present is used.
ARRAY_NAMES = {
    "charge": ("initial_charges", "oxi_states"),
    "mass": ("masses", "mass"),
    "moment": ("initial_magmoms", "magmoms", "magmom"),
    "occupancy": ("occupancy", "occupancies", "occ"),
    "site_type": ("site_type",),
    "label": ("label",),
    # The key of an atom in `info["occupancy"]`: a line of a CIF, or else a tag that the user set.
    "kind": ("spacegroup_kinds", "tags"),
}


def build_atoms(
    symbols: Sequence[str],
    arrays: Mapping[str, Any],
    mobilities: Sequence[Mobility | None],
    occupancy_table: Any = None,
) -> Iterator[tuple[int, Atom]]:
    """Yield each atom with the index of its symbol. A shared position yields several.

    Args:
        occupancy_table: ASE's `info["occupancy"]`, which maps a kind to its species.
    """
    # ASE fills these with zeros where they are unknown.
    zero_filled = {
        name for name in ("initial_charges", "initial_magmoms") if not np.any(arrays.get(name))
    }
    arrays = {name: values for name, values in arrays.items() if name not in zero_filled}
    columns = {
        attribute: next((arrays[name] for name in names if name in arrays), None)
        for attribute, names in ARRAY_NAMES.items()
    }
    table = _validate_occupancy_table(occupancy_table)
    for index, symbol in enumerate(symbols):
        row = {name: column[index] for name, column in columns.items() if column is not None}
        atom = Atom(
            symbol,
            symbol,
            parse_scalar(row.get("occupancy", 1), "an occupancy"),
            parse_scalar(row["charge"], "a charge") if "charge" in row else None,
            str(row.get("site_type", "")),
            parse_scalar(row["mass"], "a mass") if "mass" in row else None,
            parse_moment(row.get("moment")),
            mobilities[index],
        )
        atom = _apply_label(atom, str(row.get("label", atom.site_type or symbol)))
        occupancies = table.get(str(row.get("kind", 0)), {symbol: atom.occupancy})
        if symbol not in occupancies:
            raise InputError(
                f"info['occupancy'] does not have {symbol} where the atoms do; delete or correct it"
            )
        for element, occupancy in occupancies.items():
            co_occupant = Atom(element, element, moment=atom.moment, mobility=atom.mobility)
            if occupancy:
                yield (
                    index,
                    (atom if element == symbol else co_occupant)._replace(occupancy=occupancy),
                )


def parse_scalar(value: Any, description: str) -> float:
    try:
        if np.ndim(value) == 0 and np.isfinite(number := float(value)):
            return number
    except TypeError, ValueError:
        pass
    raise InputError(f"{description} must be a finite number, got {format_value(value)}")


def parse_moment(value: Any) -> Moment | None:
    if value is None:
        return None
    if np.shape(value) != (3,):
        return parse_scalar(value, "a magnetic moment")
    x, y, z = (parse_scalar(component, "a magnetic moment") for component in value)
    return x, y, z


def _apply_label(atom: Atom, label: str) -> Atom:
    """Apply `label`. An ion of the atom's element, or D on hydrogen, also sets the species."""
    element, charge = parse_ion(label) or (None, None)
    if element == atom.element or (element, atom.element) == ("D", "H"):
        assert element is not None
        return atom._replace(
            label=element, element=element, charge=charge if atom.charge is None else atom.charge
        )
    return atom._replace(label=label)


def _validate_occupancy_table(table: Any) -> dict[str, dict[str, float]]:
    if table is None:
        return {}
    if not isinstance(table, Mapping) or not all(isinstance(x, Mapping) for x in table.values()):
        raise InputError(
            "occupancy must map each kind of site to its species, as in"
            f" {{'0': {{'Cs': 0.5, 'K': 0.5}}}}, got {format_value(table)}"
        )
    return {
        str(kind): {
            normalize_symbol(str(name)): parse_scalar(x, "an occupancy") for name, x in row.items()
        }
        for kind, row in table.items()
    }
