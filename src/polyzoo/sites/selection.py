"""Parses the names of sets of sites, such as `1..8`, `H` and `Pb1+Sn1`."""

import re
from collections.abc import Sequence

from polyzoo.errors import InputError, format_value, make_unknown_name_error
from polyzoo.parsing import is_range, parse_range
from polyzoo.sites.elements import normalize_symbol
from polyzoo.sites.group import CrystalGroup, Group

_PLUS = re.compile(r"\+(?!\+|$)")  # a label may end with a plus, as Fe3+ does


def select_sites(group: Group, text: str) -> list[int]:
    """Return the sorted indices of the sites that match any term of `text`, joined by `+`."""
    return sorted({site for term in _split_terms(text) for site in _resolve_term(group, term)})


def extend_group_to_sets(group: Group, sets: Sequence[str]) -> Group:
    """Return the group whose sites include all positions that `sets` names.

    A crystal's sites default to its disordered positions, but a set may name any other position.
    Sites that were selected explicitly, or that `sets` names by number, are unchanged.
    """
    if not isinstance(group, CrystalGroup) or group._crystal.is_explicit:
        return group
    if not sets or any(map(has_site_numbers, sets)):
        return group
    selected = group._crystal.select_sites_by_name(
        [term for text in sets for term in _split_terms(text)]
    )
    if selected.origins == group._crystal.origins:
        return group
    return CrystalGroup(group.name, selected)


def has_site_numbers(text: str) -> bool:
    """Return whether `text` names any site by number."""
    return any(map(is_range, _split_terms(text)))


def _split_terms(text: str) -> list[str]:
    return [term.strip() for term in _PLUS.split(text.strip())]


def _resolve_term(group: Group, term: str) -> Sequence[int]:
    if is_range(term):
        first, end = parse_range(term, "sites", default_start=1)
        last = group.sites if end is None else end
        for number in (first, last):
            if not 1 <= number <= group.sites:
                raise InputError(
                    f"there is no site {number}; {group.name} has the sites 1..{group.sites}"
                )
        return range(first - 1, last)
    known_labels = sorted({label for labels in group._site_labels for label in labels})
    if not known_labels:
        raise InputError(
            f"the sites of {group.name} are named by numbers, as in 1..3+5,"
            f" got {format_value(term)}"
        )
    matches = (
        {term}
        if term in known_labels
        else {label for label in known_labels if _is_same_symbol(label, term)}
    )
    if not matches:
        raise make_unknown_name_error("site", term, known_labels)
    return [site for site, labels in enumerate(group._site_labels) if matches.intersection(labels)]


def _is_same_symbol(label: str, term: str) -> bool:
    """Return whether they are equal up to letter case, or as an atomic number and its symbol."""
    return normalize_symbol(label) == normalize_symbol(term)
