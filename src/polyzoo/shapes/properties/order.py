from typing import Any, override

from polyzoo.errors import InputError, format_value
from polyzoo.lattices import Lattice
from polyzoo.shapes.properties._record import Property
from polyzoo.shapes.properties._values import Condition, IntegerType


class OrderType(IntegerType):
    """Stabilizer orders. An order that no shape can have is rejected as a probable mistake."""

    depends_on_lattice = True

    @override
    def parse_condition(self, name: str, raw_value: Any, lattice: Lattice, kind: str) -> Condition:
        condition = super().parse_condition(name, raw_value, lattice, kind)
        orders = _list_possible_orders(lattice)
        for low, high in condition.spans:
            if not any(low <= order <= high for order in orders):
                valid = ", ".join(map(str, orders))
                raise InputError(
                    f"no shape on {lattice} has order {format_value(raw_value)};"
                    f" choose from {valid}"
                )
        return condition

    @override
    def list_completions(self, lattice: Lattice | None) -> list[str]:
        if lattice is None or not lattice.has_subgroups:
            return ["1", "2.."]
        return [str(order) for order in _list_possible_orders(lattice)]


def _list_possible_orders(lattice: Lattice) -> list[int]:
    from polyzoo.lattices.subgroup_names import get_subgroup_names

    if lattice.has_subgroups:
        return sorted({len(group) for group in get_subgroup_names(lattice)})
    group_order = len(lattice.symmetries)
    return [order for order in range(1, group_order + 1) if group_order % order == 0]


PROPERTY = Property(
    name="order",
    description="The number of lattice isometries, including mirrors, that fix the shape.",
    compute_from_stabilizer=lambda lattice, stabilizer: len(stabilizer),
    values=OrderType(),
    column=7,
)
