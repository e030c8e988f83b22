"""Subgroups of a small group that is stored as its multiplication table."""

from collections.abc import Iterable

type Elements = frozenset[int]


class CayleyTable:
    """Elements are indices, 0 is the identity, and `products[g][h]` is the product of g and h."""

    def __init__(self, products: list[list[int]]) -> None:
        self.products = products
        self.inverses = [row.index(0) for row in products]

    def generate_subgroup(self, generators: Iterable[int]) -> Elements:
        """Return the smallest subgroup that contains `generators`."""
        # Set operations on a whole frontier are faster here than `compute_orbit`.
        rows = [self.products[g] for g in generators]
        members = frontier = {0}
        while frontier := {row[g] for row in rows for g in frontier} - members:
            members = members | frontier
        return frozenset(members)

    def conjugate_subgroup(self, subgroup: Elements, element: int) -> Elements:
        """Return g H g^-1, where g is `element` and H is `subgroup`."""
        products, row, inverse = self.products, self.products[element], self.inverses[element]
        return frozenset([products[row[h]][inverse] for h in subgroup])
