"""Finds the equivalence classes of lowest Coulomb energy.

Method. Every class is enumerated and evaluated (kernels/energies.py), so the result is exact. Each
work unit retains only its own lowest classes, so memory does not grow with the enumeration.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyzoo.colorings.engines.orderly.enumeration import ColoringBatch
from polyzoo.colorings.spec import ColoringSpec
from polyzoo.errors import InputError, LimitError, warn
from polyzoo.native import import_fastest_build
from polyzoo.sites.crystals.cells import Floats
from polyzoo.sites.crystals.charges import ChargeResolver
from polyzoo.sites.crystals.ewald import EnergyForm, compute_energy_form
from polyzoo.sites.crystals.supercell import Supercell
from polyzoo.sites.templates import StructureTemplate

MAX_SPECIES = 255
# Energies in eV are rounded to this many decimals. Ties stay in enumeration order.
ENERGY_DECIMALS = 6
NET_CHARGE_TOLERANCE = 1e-6


class EnergyRanking(NamedTuple):
    rows: NDArray[Any]
    multiplicities: NDArray[Any]
    energies: Floats

    def select_lowest(self, count: int) -> EnergyRanking:
        """Return the `count` rows of lowest energy, in ascending order."""
        indices = np.arange(len(self.energies))
        if len(indices) > count:  # a full sort would take longer than the enumeration
            indices = np.flatnonzero(self.energies <= np.partition(self.energies, count)[count])
        indices = indices[np.argsort(self.energies[indices], kind="stable")[:count]]
        return EnergyRanking(
            self.rows[indices], self.multiplicities[indices], self.energies[indices]
        )


@dataclass(frozen=True, eq=False)
class EnergyRanker:
    """Finds the `count` lowest classes. `charges[site, color]` is the charge of a colored site."""

    count: int
    form: EnergyForm
    charges: Floats
    fixed_charge: float

    @staticmethod
    def from_template(
        count: int,
        supercell: Supercell,
        template: StructureTemplate,
        spec: ColoringSpec,
        charge_overrides: Mapping[str, float],
    ) -> EnergyRanker:
        if spec.interchangeable:
            raise InputError(
                f"lowest={count} needs energies, which interchangeable colors do not have"
            )
        if spec.color_count > MAX_SPECIES:
            raise LimitError(
                f"energies support at most {MAX_SPECIES} species, got {spec.color_count:,}"
            )
        charges, positions = (
            ChargeResolver(supercell.crystal, charge_overrides),
            template.sites.tolist(),
        )
        charge_table = np.zeros((len(positions), spec.color_count + 1))
        for site_set in spec.sets:
            for color, site_count in zip(
                site_set.colors, site_set.content or site_set.colors, strict=True
            ):
                species = template.colors[color - 1]
                for site in site_set.sites if site_count else ():
                    charge_table[site, color] = charges.get_charge(
                        supercell.get_origin(positions[site]), species
                    )
        fixed_charges = np.zeros(supercell.size)
        for position in sorted(set(range(supercell.size)).difference(positions)):
            origin = supercell.get_origin(position)
            (species,) = template.host.occupants[origin]
            fixed_charges[position] = charges.get_charge(origin, species)
        charges.validate_usage()
        _validate_invariant_charges(supercell, spec, charge_table, fixed_charges, positions)
        if any(site_set.content is None for site_set in spec.sets):
            warn(
                "the structures differ in content, so their Coulomb energies are poorly comparable"
            )
        return EnergyRanker(
            count,
            compute_energy_form(supercell, positions, fixed_charges),
            charge_table,
            float(fixed_charges.sum()),
        )

    def rank_batch(self, batch: ColoringBatch) -> EnergyRanking:
        rows, multiplicities = batch.to_arrays()
        kernel = import_fastest_build("polyzoo.colorings.objectives.kernels.energies")
        energies = kernel.compute_energies(rows, self.charges, self.form.field, self.form.matrix)
        rounded = np.round(energies + self.form.constant, ENERGY_DECIMALS)
        return EnergyRanking(rows, multiplicities, rounded).select_lowest(self.count)

    def merge_rankings(self, rankings: Iterable[EnergyRanking]) -> EnergyRanking:
        """Return the lowest classes of all `rankings`, which must not be empty."""
        pending: list[EnergyRanking] = []
        pending_count = 0
        for ranking in rankings:
            pending.append(ranking)
            pending_count += len(ranking.rows)
            if pending_count > 2 * self.count:
                pending, pending_count = (
                    [_concatenate_rankings(pending).select_lowest(self.count)],
                    self.count,
                )
        result = _concatenate_rankings(pending).select_lowest(self.count)
        site_charges = self.charges[np.arange(len(self.charges)), result.rows]
        net_charges = self.fixed_charge + site_charges.sum(1)
        if len(nonzero_charges := net_charges[np.abs(net_charges) > NET_CHARGE_TOLERANCE]):
            warn(
                f"the supercell has a net charge of {nonzero_charges[0]:+.6g}; its energy"
                " includes a uniform background of the opposite charge"
            )
        return result


def _concatenate_rankings(rankings: Sequence[EnergyRanking]) -> EnergyRanking:
    return EnergyRanking(*map(np.concatenate, zip(*rankings, strict=True)))


def _validate_invariant_charges(
    supercell: Supercell,
    spec: ColoringSpec,
    charge_table: Floats,
    fixed_charges: Floats,
    positions: list[int],
) -> None:
    """Raise `InputError` if equivalent colorings could have different energies."""
    orbits = np.repeat(supercell.space_group.compute_orbit_indices(), supercell.copies).tolist()
    charge_by_orbit: dict[int, float] = {}
    is_asymmetric = any(
        (charge_table[list(generator)] != charge_table).any() for generator in spec.group.generators
    )
    for position in set(range(supercell.size)).difference(positions):
        is_asymmetric |= (
            charge_by_orbit.setdefault(orbits[position], fixed_charges[position])
            != fixed_charges[position]
        )
    if is_asymmetric:
        raise InputError(
            "labels on equivalent positions were given different charges;"
            " to distinguish them, put the charges in the file's type symbols, as in Fe2+ and Fe3+"
        )
