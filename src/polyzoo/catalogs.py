"""The names that parameters accept. Each catalog is imported only when it is requested."""

# `inspect.signature` would otherwise evaluate the names that only type checkers import.
from __future__ import annotations

from typing import TYPE_CHECKING

from polyzoo.errors import make_unknown_name_error

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from polyzoo.lattices import Lattice, LatticeLike


def list_names(
    category: str, *, lattice: LatticeLike | None = None, prefix: str = ""
) -> tuple[str, ...]:
    """Return the names in one of polyzoo's catalogs.

    Args:
        category: `"kind"`, `"symmetry"`, `"lattice"`, `"lattice-alias"`, `"shape"`, `"group"`,
            `"polyform-engine"`, `"shape-format"`, `"shape-input-format"` or `"coloring-format"`.
            For an infinite series of groups, such as `necklace:N`, a few examples are returned.
        lattice: Restricts `"shape-format"` to the formats that support this lattice.
        prefix: Restricts the result to the names that start with it, ignoring case.

    Returns:
        The names, in the order of the catalog.

    Raises:
        InputError: `category` or `lattice` is unknown.

    Examples:
        >>> pz.list_names("kind")
        ('free', 'one-sided', 'fixed')
        >>> pz.list_names("group", prefix="prism7:f")
        ('prism7:faces',)
    """
    catalogs: dict[str, Callable[[], Iterable[str]]] = {
        "kind": _list_kinds,
        "symmetry": _list_symmetries,
        "lattice": lambda: _list_lattices(aliases=False),
        "lattice-alias": lambda: _list_lattices(aliases=True),
        "shape": _list_shapes,
        "group": lambda: _list_groups(prefix),
        "polyform-engine": _list_engines,
        "shape-format": lambda: _list_shape_formats(_load_lattice(lattice), readable_only=False),
        "shape-input-format": lambda: _list_shape_formats(None, readable_only=True),
        "coloring-format": _list_coloring_formats,
    }
    if category not in catalogs:
        raise make_unknown_name_error("category", category, catalogs)
    return tuple(name for name in catalogs[category]() if name.lower().startswith(prefix.lower()))


def list_properties(lattice: LatticeLike | None = None) -> dict[str, list[str]]:
    """Return the properties of shapes that `where` and `by` accept.

    See docs/guide/properties.md.
    Args:
        lattice: Restricts the result to the properties that are defined on this lattice.

    Returns:
        For the name of each property, examples of its values in `where`.

    Raises:
        InputError: `lattice` is unknown.

    Examples:
        >>> pz.list_properties()["chiral"], "box" in pz.list_properties("hex")
        (['yes', 'no'], False)
    """
    from polyzoo.shapes.properties import PROPERTY_NAMES, PROPERTY_REGISTRY, list_defined_properties

    resolved_lattice = _load_lattice(lattice)
    names = (
        PROPERTY_NAMES if resolved_lattice is None else list_defined_properties(resolved_lattice)
    )
    return {
        name: PROPERTY_REGISTRY[name].values.list_completions(resolved_lattice) for name in names
    }


def _load_lattice(lattice: LatticeLike | None) -> Lattice | None:
    from polyzoo.lattices import Lattice

    return None if lattice is None else Lattice.load(lattice)


def _list_kinds() -> Iterable[str]:
    from polyzoo.classes import KINDS

    return KINDS


def _list_symmetries() -> Iterable[str]:
    from polyzoo.sites.group import SYMMETRIES

    return SYMMETRIES


def _list_lattices(aliases: bool) -> Iterable[str]:
    from polyzoo.lattices import catalog

    return catalog.load_aliases() if aliases else catalog.list_lattice_names()


def _list_shapes() -> Iterable[str]:
    from polyzoo.shapes.names import list_shape_aliases

    return list_shape_aliases()


def _list_groups(prefix: str) -> Iterable[str]:
    from polyzoo.sites import catalog

    return dict.fromkeys(catalog.list_example_names(prefix))


def _list_engines() -> Iterable[str]:
    from polyzoo.polyforms.engines.catalog import ENGINES

    return (engine.name for engine in ENGINES)


def _list_shape_formats(lattice: Lattice | None, readable_only: bool) -> Iterable[str]:
    from polyzoo.formats.shapes import FORMATS

    return (
        name
        for name, format in FORMATS.items()
        if (lattice is None or format.supports_lattice(lattice))
        and (format.is_readable or not readable_only)
    )


def _list_coloring_formats() -> Iterable[str]:
    from polyzoo.formats.colorings import FORMATS

    return FORMATS
