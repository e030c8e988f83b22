"""Tables of a small group's subgroups and cosets, for kernels/cosets.py."""

from collections.abc import Iterable
from functools import lru_cache

from polyzoo.groups.cayley_table import CayleyTable
from polyzoo.linalg import IntMatrix
from polyzoo.polyforms.engines.transfer_matrix.layout import Layout, products_of

CODE_ROOM = 63  # bits of a word; the top one is left for CONNECTED


class CosetTables(CayleyTable):
    """Subgroups are numbered from the trivial one to the whole group. cosets.pxd has the rest."""

    def __init__(self, matrices: tuple[IntMatrix, ...]) -> None:
        products = products_of(matrices)
        super().__init__(products)
        elements = range(len(matrices))

        found = [frozenset([0])]
        extensions: dict[frozenset[int], list[frozenset[int]]] = {}
        for subgroup in found:
            extensions[subgroup] = self._extensions(subgroup)
            found += set(extensions[subgroup]).difference(found)
        self.subgroups = sorted(found, key=lambda subgroup: (len(subgroup), sorted(subgroup)))
        numbers = {subgroup: number for number, subgroup in enumerate(self.subgroups)}
        self.extended = [[numbers[each] for each in extensions[k]] for k in self.subgroups]
        self.unions = [
            [self.generated(other, first) for other in self.subgroups] for first in numbers.values()
        ]
        self.conjugates = [
            [numbers[self.conjugate_subgroup(subgroup, g)] for g in elements]
            for subgroup in self.subgroups
        ]

        # A coset is its subgroup and its least element. That of the identity alone gets code 0.
        names = [
            [(number, min(products[g][k] for k in subgroup)) for g in elements]
            for number, subgroup in enumerate(self.subgroups[:-1])
        ]
        self.cosets = sorted({name for row in names for name in row})
        codes = {name: code for code, name in enumerate(self.cosets)}
        self.codes = [[codes[name] for name in row] for row in names]
        self.code_bits = (len(self.cosets) - 1).bit_length()
        self.codes_in_word = CODE_ROOM // self.code_bits

    def generated(self, elements: Iterable[int], subgroup: int = 0) -> int:
        """The subgroup that some elements generate, together with a subgroup."""
        for element in elements:
            subgroup = self.extended[subgroup][element]
        return subgroup

    def _extensions(self, subgroup: frozenset[int]) -> list[frozenset[int]]:
        """What the subgroup generates with each element. That is the same all over a coset."""
        extensions: dict[int, frozenset[int]] = {}
        for g, row in enumerate(self.products):
            if g not in extensions:
                extension = self.generate_subgroup([*subgroup, g])
                extensions |= dict.fromkeys((row[k] for k in subgroup), extension)
        return [extensions[g] for g in range(len(self.products))]


_tables = lru_cache(maxsize=64)(CosetTables)


class CosetPlan:
    def __init__(self, layout: Layout, most_slots: int) -> None:
        bonds = layout.bonds
        self.group = _tables(bonds.matrices)
        self.words = most_slots // self.group.codes_in_word + 1
        self.own_subgroups = [
            self.group.generated(bonds.stabilizer(step) + [g for i, g in neighbors if i == step])
            for step, neighbors in enumerate(bonds.neighbors)
        ]
        # After this step, no new cell is joined to an image except through the slots.
        joining = [step for step, subgroup in enumerate(self.own_subgroups) if subgroup]
        joining += [cell.step for cell in layout.boundary_cells if cell.element]
        self.last_joining_step = max(joining, default=0)
