"""Chemical elements, identified by symbol or by atomic number."""

import re
from collections.abc import Iterable, Sequence

from polyzoo.errors import InputError, format_value, make_unknown_name_error, validate_unmasked

_PERIODS = """
    H He
    Li Be B C N O F Ne
    Na Mg Al Si P S Cl Ar
    K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se Br Kr
    Rb Sr Y Zr Nb Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe
    Cs Ba La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu Hf Ta W Re Os Ir Pt Au Hg Tl Pb Bi Po At Rn
    Fr Ra Ac Th Pa U Np Pu Am Cm Bk Cf Es Fm Md No Lr Rf Db Sg Bh Hs Mt Ds Rg Cn Nh Fl Mc Lv Ts Og
"""
_SYMBOLS = {str(number): symbol for number, symbol in enumerate(_PERIODS.split(), 1)}
# Deuterium has a symbol of its own in structures from neutron diffraction.
ELEMENTS = frozenset([*_SYMBOLS.values(), "D"])

# In daltons, by atomic number: IUPAC's atomic weights, or else the mass of a long-lived isotope.
_MASSES = """
    1.008 4.0026 6.94 9.01218 10.81 12.011 14.007 15.999 18.9984 20.1797 22.9898 24.305 26.9815
    28.085 30.9738 32.06 35.45 39.948 39.0983 40.078 44.9559 47.867 50.9415 51.9961 54.938 55.845
    58.9332 58.6934 63.546 65.38 69.723 72.63 74.9216 78.971 79.904 83.798 85.4678 87.62 88.9058
    91.224 92.9064 95.95 97.9072 101.07 102.906 106.42 107.868 112.414 114.818 118.71 121.76 127.6
    126.904 131.293 132.905 137.327 138.905 140.116 140.908 144.242 144.913 150.36 151.964 157.25
    158.925 162.5 164.93 167.259 168.934 173.054 174.967 178.49 180.948 183.84 186.207 190.23
    192.217 195.084 196.967 200.592 204.38 207.2 208.98 208.982 209.987 222.018 223.02 226.025
    227.028 232.038 231.036 238.029 237.048 244.064 243.061 247.07 247.07 251.08 252.083 257.095
    258.098 259.101 262.11 267.122 268.126 271.134 270.133 269.134 278.156 281.165 281.166 285.177
    286.182 289.19 289.194 293.204 293.208 294.214
"""
STANDARD_MASSES = dict(zip(_SYMBOLS.values(), map(float, _MASSES.split()), strict=True))
STANDARD_MASSES["D"] = 2.0141

VACANCY = "vac"
# The symbols that other programs use for a dummy atom on a vacant site.
DUMMY_SYMBOLS = frozenset(["X", "Va", "Vac"])

_ION = re.compile(r"([A-Za-z]+)(?:([0-9]*\.?[0-9]+)?([-+])|([-+])([0-9]*\.?[0-9]+))?")


def normalize_symbol(name: str) -> str:
    """Return `Cl` for `17`, `CL` or `cl`. Any other `name` is only capitalized."""
    return _SYMBOLS.get(name.lstrip("0"), name.capitalize())


def format_ion(element: str, charge: float) -> str:
    """Return the name of an ion, such as `Fe3+`."""
    return f"{element}{round(abs(charge), 4):g}{'-' if charge < 0 else '+'}"


def parse_ion(name: str) -> tuple[str, float | None] | None:
    """Parse `Fe`, `Fe3+`, `O-2` or `Na+` into an element and optional charge, or return None."""
    match = _ION.fullmatch(name)
    if match is None or match[1].capitalize() not in ELEMENTS:
        return None
    sign, amount = match[3] or match[4], match[2] or match[5] or "1"
    return match[1].capitalize(), float(sign + amount) if sign else None


def select_points(requested: object, names: Sequence[str]) -> list[int]:
    """Return the indices of the `names` that match `requested`, an element or a list of them."""
    if not names:
        raise InputError(
            f"element requires points that have elements, got {format_value(requested)}"
        )
    validate_unmasked(requested, "the elements to color")
    present = sorted(set(names))
    is_list = isinstance(requested, Iterable) and not isinstance(requested, str)
    elements = list(requested) if is_list and str(requested) not in present else [requested]  # type: ignore[call-overload]
    if not elements:
        raise InputError("element is empty; expected at least one element to color")
    selected_names = {
        name for element in elements for name in _match_element(str(element), present)
    }
    return [point for point, name in enumerate(names) if name in selected_names]


def _match_element(element: str, present: Sequence[str]) -> list[str]:
    """Return the names in `present` that denote `element`. An exact match has precedence."""
    for exact in (element, element.capitalize()):
        if exact in present:
            return [exact]
    if element in ("True", "False"):
        raise InputError(
            f"element selects sites by symbol and not by a mask, got {element};"
            " assign a separate element to the points to color"
        )
    matches = [name for name in present if normalize_symbol(name) == normalize_symbol(element)]
    if not matches:
        raise make_unknown_name_error("element", element, present)
    return matches
