"""Resolves the charges of a crystal's atoms from the user's values and those of the file."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any

from polyzoo.errors import InputError, format_value, warn
from polyzoo.sites.crystals.crystal import Crystal
from polyzoo.sites.elements import VACANCY, parse_ion

MAX_CHARGE = 1000


class ChargeResolver:
    """Call `get_charge` for every required charge, and then `validate_usage`."""

    def __init__(self, crystal: Crystal, user_charges: Mapping[str, float]) -> None:
        self._crystal = crystal
        self._user_charges = user_charges
        self._used_names: set[str] = set()
        self.missing: dict[str, None] = {}
        self._file_charges: dict[str, set[float | None]] = {}
        for atoms in crystal.occupants:
            for atom in atoms:
                self._file_charges.setdefault(atom.formula, set()).add(atom.charge)

    def get_charge(self, origin: int, species: str) -> float:
        """Return the charge of `species` on the file's position `origin`, or 0 if it is missing.

        The most specific source has precedence.
        """
        if species == VACANCY:
            return 0
        crystal = self._crystal
        element, ion_charge = parse_ion(species) or (species, None)
        atoms = [
            atom
            for atom in crystal.occupants[origin]
            if crystal.get_species(origin, atom) == species
        ]
        names = [*(atom.label for atom in atoms), species if ion_charge is not None else element]
        for name in map(str.capitalize, names):
            if name in self._user_charges:
                self._used_names.add(name)
                return self._user_charges[name]
        element_charges = self._file_charges.get(element, set())
        for charge in (
            ion_charge,
            *(atom.charge for atom in atoms),
            *(element_charges if len(element_charges) == 1 else ()),
        ):
            if charge is not None:
                return charge
        self.missing[element] = None
        return 0

    def validate_complete(self, purpose: str) -> None:
        if self.missing:
            example = ",".join(f"{element}=..." for element in self.missing)
            raise InputError(
                f"{purpose} need a charge for {', '.join(self.missing)};"
                f" add --charges {example} (in Python, charges={{...}})"
            )

    def validate_usage(self) -> None:
        self.validate_complete("energies")
        if unused := [name for name in self._user_charges if name not in self._used_names]:
            warn(f"no atom has the charge that was given for {format_value(', '.join(unused))}")


def validate_charges(user_charges: Any) -> dict[str, float]:
    """Return a user's charges, if any, by capitalized name."""
    if user_charges is None:
        return {}
    if not isinstance(user_charges, Mapping):
        raise InputError(
            f"charges must be like {{'Al': 3, 'O': -2}}, got {format_value(user_charges)}"
        )
    charges = {}
    for name, charge in user_charges.items():
        if not isinstance(charge, Real) or not math.fabs(charge) <= MAX_CHARGE:
            raise InputError(
                f"the charge of {name} must be a number of magnitude <= {MAX_CHARGE},"
                f" got {format_value(charge)}"
            )
        if str(name).capitalize() in charges:
            raise InputError(f"the charge of {name} is given twice")
        charges[str(name).capitalize()] = float(charge)
    return charges
