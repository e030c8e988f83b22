"""The constraint on the order of a coloring's stabilizer (`where`)."""

from collections.abc import Mapping
from typing import Any

from polyzoo.errors import InputError, format_value, make_unknown_name_error


def parse_allowed_orders(where: Any, group_order: int) -> frozenset[int] | None:
    """Return the stabilizer orders that satisfy `where`, or None if all possible orders do."""
    try:
        items = where.items() if isinstance(where, Mapping) else where or ()
        conditions = [(name, value) for name, value in items]
    except TypeError, ValueError:
        raise InputError(
            f"where must be a mapping such as {{'order': '2..'}}, got {format_value(where)}"
        ) from None
    if not conditions:
        return None

    from polyzoo.shapes.properties._values import IntegerType

    # By Lagrange's theorem, the order of a stabilizer divides that of the group.
    divisors = {order for order in range(1, group_order + 1) if group_order % order == 0}
    allowed_orders = set(divisors)
    for name, value in conditions:
        if str(name).strip().lower() != "order":
            raise make_unknown_name_error("property of a coloring", name, ["order"])
        allowed_orders = set(filter(IntegerType.parse_spans("order", value).allows, allowed_orders))
    return None if allowed_orders == divisors else frozenset(allowed_orders)
