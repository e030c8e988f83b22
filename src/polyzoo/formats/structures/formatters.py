"""Formats structures as extended XYZ, POSCAR or CIF.

The structures of a listing differ only in the species on each point, so the line of each pair of a
point and a species is formatted once and cached.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cached_property
from itertools import groupby
from typing import Any, override

import numpy as np

from polyzoo.errors import InputError
from polyzoo.sites.atoms import to_vector
from polyzoo.sites.crystals.cells import Floats, Integers, wrap_positions
from polyzoo.sites.elements import format_ion
from polyzoo.sites.mobility import count_free_directions, require_flags
from polyzoo.sites.structures import StructureEntry
from polyzoo.sites.templates import StructureTemplate


class StructureFormatter(ABC):
    """Formats the structures of one template."""

    extension: str

    def __init__(self, template: StructureTemplate) -> None:
        self.template = template
        self._line_cache: dict[int, str] = {}

    @abstractmethod
    def format_entry(self, entry: StructureEntry) -> str: ...

    @abstractmethod
    def _format_atom(self, point: int, species: int) -> str: ...

    def _format_atoms(self, points: Integers, species: Integers) -> str:
        count = len(self.template.species)
        keys = (points * count + species).tolist()
        try:
            return "".join(map(self._line_cache.__getitem__, keys))
        except KeyError:
            self._line_cache |= {
                key: self._format_atom(*divmod(key, count))
                for key in keys - self._line_cache.keys()
            }
            return self._format_atoms(points, species)


class XyzFormatter(StructureFormatter):
    """Further columns hold the attributes that any atom has, under ASE's names."""

    extension = ".xyz"

    @override
    def format_entry(self, entry: StructureEntry) -> str:
        points, species = self.template.place_atoms(entry.row)
        comment = f"{self._comment_fields} {_format_metadata(entry)}"
        return f"{len(points)}\n{comment}\n{self._format_atoms(points, species)}"

    @cached_property
    def _columns(self) -> dict[str, Any]:
        """For each further column, an array with a row of fields for each species."""
        template = self.template
        columns = dict(template.arrays)
        if template.is_constrained:
            mobilities = [atom.mobility for atom in template.species]
            flags = np.array([require_flags(m, np.eye(3), "Cartesian") for m in mobilities])
            is_isotropic = {*map(count_free_directions, mobilities)} <= {0, 3}
            columns["move_mask"] = flags[:, 0] if is_isotropic else flags
        return {name: values.reshape(len(values), -1) for name, values in columns.items()}

    @cached_property
    def _comment_fields(self) -> str:
        host, type_codes = self.template.host, {"U": "S", "f": "R", "i": "R", "b": "L"}
        columns = "Properties=species:S:1:pos:R:3" + "".join(
            f":{name}:{type_codes[values.dtype.kind]}:{values.shape[1]}"
            for name, values in self._columns.items()
        )
        if host.cell is None:
            return columns
        vectors = " ".join(_format_numbers(host.cell.ravel()).split())
        return f'Lattice="{vectors}" {columns} pbc="{_format_fields(host.periodic)}"'

    @override
    def _format_atom(self, point: int, species: int) -> str:
        template = self.template
        fields = "".join(f" {_format_fields(v[species].tolist())}" for v in self._columns.values())
        coordinates = _format_numbers(template.points[point])
        return f"{template.elements[species]:2} {coordinates}{fields}\n"


class _PeriodicFormatter(StructureFormatter):
    def __init__(self, template: StructureTemplate) -> None:
        super().__init__(template)
        if template.cell is None:
            raise InputError("a molecule has no cell, so it can be written only as xyz")
        # VASP requires a right-handed cell, and a CIF's lengths and angles imply one. Negating all
        # vectors changes the handedness and preserves the lattice.
        self.cell: Floats = template.cell * np.sign(np.linalg.det(template.cell))
        self.fractions = wrap_positions(template.points @ np.linalg.inv(self.cell))

    def _place_atoms(self, entry: StructureEntry) -> tuple[Integers, Integers]:
        points, species = self.template.place_atoms(entry.row)
        if not len(points):
            raise InputError("a structure has only vacancies, which only xyz can hold")
        return points, species

    def _format_flags(self, species: int) -> str:
        mobility = self.template.species[species].mobility
        return _format_fields(require_flags(mobility, self.cell, "lattice"))


class PoscarFormatter(_PeriodicFormatter):
    """The comment line has the INCAR tags MAGMOM and POMASS, for which a POSCAR has no field."""

    extension = ".vasp"

    @override
    def format_entry(self, entry: StructureEntry) -> str:
        template = self.template
        points, species = self._place_atoms(entry)
        groups = template.groups[species]
        order = np.argsort(groups, kind="stable")
        points, species = points[order], species[order]
        counts = {group: count for group, count in enumerate(np.bincount(groups).tolist()) if count}
        return (
            f"{_format_metadata(entry)}{self._format_incar_tags(species)}\n"
            f"1.0\n{self._lattice_lines}"
            f"{' '.join(template.format_group_names(counts))}\n"
            f"{' '.join(map(str, counts.values()))}\n"
            + ("Selective dynamics\nDirect\n" if template.is_constrained else "Direct\n")
            + self._format_atoms(points, species)
        )

    def _format_incar_tags(self, species: Integers) -> str:
        arrays, tags = self.template.arrays, ""
        if "initial_magmoms" in arrays:
            runs = groupby(arrays["initial_magmoms"][species].ravel().tolist())
            moments = " ".join(f"{len(list(run))}*{moment:z.6g}" for moment, run in runs)
            tags += f' MAGMOM="{moments}"'
        if "masses" in arrays:
            _, first_indices = np.unique(self.template.groups[species], return_index=True)
            tags += f' POMASS="{_format_fields(arrays["masses"][species[first_indices]].tolist())}"'
        return tags

    @cached_property
    def _lattice_lines(self) -> str:
        return "".join(f"{_format_numbers(vector)}\n" for vector in self.cell)

    @override
    def _format_atom(self, point: int, species: int) -> str:
        flags = f" {self._format_flags(species)}" if self.template.is_constrained else ""
        return f"{_format_numbers(self.fractions[point])}{flags}\n"


class CifFormatter(_PeriodicFormatter):
    """Every atom is listed, in the space group P 1.

    Moments have the loop of a magnetic CIF. Attributes for which CIF has no item have local ones.
    """

    extension = ".cif"

    @override
    def format_entry(self, entry: StructureEntry) -> str:
        points, species = self._place_atoms(entry)
        text = f"# {_format_metadata(entry)}\n{self._header}{self._format_atoms(points, species)}"
        if "initial_magmoms" not in self.template.arrays:
            return text
        lines = [
            f"{self._format_label(point, index)} {self._moments[index]}\n"
            for point, index in zip(points.tolist(), species.tolist(), strict=True)
        ]
        tags = ("label", "crystalaxis_x", "crystalaxis_y", "crystalaxis_z")
        return "".join([text, "loop_\n", *(f"_atom_site_moment.{tag}\n" for tag in tags), *lines])

    @cached_property
    def _moments(self) -> list[str]:
        """The components of each species' moment along the unit vectors of the cell."""
        directions = self.cell / np.linalg.norm(self.cell, axis=1, keepdims=True)
        vectors = np.array([to_vector(atom.moment) for atom in self.template.species])
        return list(map(_format_numbers, vectors @ np.linalg.inv(directions)))

    @cached_property
    def _local_columns(self) -> dict[str, list[Any]]:
        template, names = self.template, {"site_type": "polyzoo_type", "masses": "polyzoo_mass"}
        columns = {names[n]: values.tolist() for n, values in template.arrays.items() if n in names}
        if template.is_constrained:
            flags = map(self._format_flags, range(len(template.species)))
            columns["polyzoo_move_mask"] = [text.replace(" ", "") for text in flags]
        return columns

    @cached_property
    def _header(self) -> str:
        lengths = np.linalg.norm(self.cell, axis=1)
        a, b, c = self.cell / lengths[:, None]
        angles = zip(("alpha", "beta", "gamma"), np.arccos([b @ c, a @ c, a @ b]), strict=True)
        columns = ("label", "type_symbol", "fract_x", "fract_y", "fract_z", "occupancy")
        lines = [
            "data_structure",
            *(
                f"_cell_length_{axis} {size:.10f}"
                for axis, size in zip("abc", lengths, strict=True)
            ),
            *(f"_cell_angle_{name} {np.degrees(angle):.10f}" for name, angle in angles),
            "_space_group_name_H-M_alt 'P 1'",
            "_space_group_IT_number 1",
            *("loop_", "_space_group_symop_operation_xyz", "'x,y,z'"),
            *("loop_", *(f"_atom_site_{column}" for column in (*columns, *self._local_columns))),
        ]
        return "\n".join(lines) + "\n"

    @override
    def _format_atom(self, point: int, species: int) -> str:
        label, atom = self._format_label(point, species), self.template.species[species]
        symbol = (
            format_ion(atom.element, atom.charge) if atom.charge else self.template.labels[species]
        )
        fields = [1, *(values[species] for values in self._local_columns.values())]
        coordinates = _format_numbers(self.fractions[point])
        return f"{label} {symbol} {coordinates} {_format_fields(fields)}\n"

    def _format_label(self, point: int, species: int) -> str:
        return f"{self.template.elements[species]}{point + 1}"


FORMATTERS: dict[str, type[StructureFormatter]] = {
    "xyz": XyzFormatter,
    "poscar": PoscarFormatter,
    "cif": CifFormatter,
}


def _format_metadata(entry: StructureEntry) -> str:
    """Return the `key=value` pairs. Programs would misread the key `energy` as their own."""
    metadata = f"multiplicity={entry.multiplicity}"
    if entry.energy is not None:
        metadata += f" coulomb_energy={entry.energy:.6f}"
    if entry.template.supercell is not None:
        metadata += f' supercell="{entry.template.supercell}"'
    return metadata


def _format_fields(values: Iterable[object]) -> str:
    return " ".join("FT"[value] if isinstance(value, bool) else str(value) for value in values)


def _format_numbers(values: Iterable[float]) -> str:
    return " ".join(f"{value:z15.10f}" for value in values)
