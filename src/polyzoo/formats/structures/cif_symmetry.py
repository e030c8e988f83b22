"""Reads the symmetry operations that a CIF lists, or that its space group symbol implies."""

import re
from functools import cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from polyzoo.errors import InputError, LimitError, format_value, import_optional, warn
from polyzoo.formats.structures.cif_block import CifBlock, import_gemmi
from polyzoo.sites.crystals.cells import Floats

MAX_OPERATIONS = 1536
HALL_NUMBERS = range(1, 531)  # spglib's table of the settings of all space groups

_OPERATIONS = ("_space_group_symop_operation_xyz", "_symmetry_equiv_pos_as_xyz")
_MAGNETIC_OPERATIONS = "_space_group_symop_magn_operation_xyz"
_MAGNETIC_CENTERINGS = "_space_group_symop_magn_centering_xyz"
_HALL = ("_space_group_name_hall", "_symmetry_space_group_name_hall")
_NAME = (
    "_space_group_name_h-m_alt",
    "_symmetry_space_group_name_h-m",
    "_space_group_name_h-m_full",
)
_REFERENCE_NAME = "_space_group_name_h-m_ref"
_NUMBER = ("_space_group_it_number", "_symmetry_int_tables_number")
_SETTING_CODE = "_space_group_it_coordinate_system_code"
# The suffixes of a symbol that select an origin. S and Z are the ICSD's.
_ORIGIN_SUFFIX = re.compile(r"\s*(?::\s*([12])|\(?origin(?: choice)? *([12])\)?|([SZ]))$", re.I)
_ORIGINS = {"1": "1", "2": "2", "S": "1", "Z": "2"}


class SpaceGroupSetting(NamedTuple):
    """Operations, each of which maps the row `x` to `x @ rotation + translation`.

    `time_signs` has -1 for each operation that also reverses magnetic moments, and otherwise 1.
    """

    name: str
    rotations: Floats
    translations: Floats
    time_signs: Floats


def read_listed_setting(block: CifBlock) -> SpaceGroupSetting | None:
    """Return the operations that the block lists, if it lists any."""
    if operations := block.get_column(_MAGNETIC_OPERATIONS):
        return _parse_magnetic_operations(operations, block.get_column(_MAGNETIC_CENTERINGS))
    triplets = block.get_column(*_OPERATIONS)
    if not triplets and block.find_tags("_space_group_magn", "_space_group_symop_magn"):
        raise InputError(f"a magnetic space group must list its {_MAGNETIC_OPERATIONS}")
    return _parse_operations(triplets) if triplets else None


def read_named_settings(block: CifBlock, alpha: float, gamma: float) -> list[SpaceGroupSetting]:
    """Return the settings that the block's symbols can mean: two if the origin is not stated.

    The cell's angles tell rhombohedral axes from hexagonal ones.
    """
    gemmi = import_gemmi()
    if hall := block.get_value(*_HALL):
        try:
            return [_build_setting(hall, gemmi.symops_from_hall(hall))]
        except RuntimeError, ValueError:
            raise InputError(f"unknown Hall symbol {format_value(hall)}") from None
    number = block.get_value(*_NUMBER)
    name = block.get_value(*_NAME, _REFERENCE_NAME) or number
    if not name:
        return []
    code = (block.get_value(_SETTING_CODE) or "").lower()
    origin, axes = (code[0], code[1:]) if code.startswith(("1", "2")) else (None, code)
    if suffix := _ORIGIN_SUFFIX.search(name):
        name, origin = name[: suffix.start()], _ORIGINS[suffix[suffix.lastindex or 0].upper()]
    group = _find_group(name, alpha, gamma)
    if number and number.isdecimal() and number.lstrip("0") != str(group.number):
        raise InputError(
            f"the space group {format_value(name)} is not number {format_value(number)}"
        )
    if axes and axes not in ("h", "r"):
        group = _select_axes(group, name, axes)
    groups = [group]
    if group.ext in ("1", "2"):
        groups = [gemmi.find_spacegroup_by_name(f"{group.hm}:{x}") for x in origin or "12"]
    return [_build_setting(group.xhm(), group.operations()) for group in groups]


def _find_group(name: str, alpha: float, gamma: float) -> Any:
    gemmi, short_name = import_gemmi(), re.sub("[_()]", "", name)  # SHELX writes P2(1)/c
    if name.isdecimal() and len(name) <= 3 and 1 <= int(name) <= 230:
        short_name = gemmi.find_spacegroup_by_number(int(name)).hm
    group = gemmi.find_spacegroup_by_name(short_name, alpha, gamma)
    if group is None and (known := _load_short_names().get(_normalize_name(name))):
        group = gemmi.find_spacegroup_by_name(known, alpha, gamma)
    if group is None:
        raise InputError(
            f"unknown space group {format_value(name)}; list its operations in the file"
        )
    return group


@cache
def _load_short_names() -> dict[str, str]:
    """Map each full Hermann-Mauguin symbol, which gemmi does not know, to the short one."""
    gemmi, spglib = import_gemmi(), import_optional("spglib", "crystal")
    names: dict[str, str] = {}
    for hall_number in HALL_NUMBERS:
        entry = spglib.get_spacegroup_type(hall_number, _throw=True)
        short_name = gemmi.find_spacegroup_by_ops(gemmi.symops_from_hall(entry.hall_symbol)).hm
        names.setdefault(_normalize_name(entry.international_full), short_name)
        if "e" in entry.international_full:  # older tables name one of the two glides of an e plane
            planes = zip(entry.international_full.split(), short_name.split(), strict=True)
            old_name = "".join(full.replace("e", short[-1]) for full, short in planes)
            names.setdefault(_normalize_name(old_name), short_name)
    return names


def _normalize_name(name: str) -> str:
    return re.sub(r"[\s_]|:[HR]$", "", name).lower()


def _select_axes(group: Any, name: str, code: str) -> Any:
    """Return the setting of `group` with the axes of a code such as `b2` or `cab`."""
    settings = {
        setting.qualifier or "abc": setting
        for setting in import_gemmi().spacegroup_table_itb()
        if setting.number == group.number
    }
    selected = settings.get(code) or settings.get(code.strip("-123"))
    # A short standard symbol names only the type of the group. Any other also names its axes.
    names_axes = group.hm != next(iter(settings.values())).hm or " 1 " in name
    if selected is None and (names_axes or len(settings) == 1):
        return group
    if selected is None or (names_axes and selected.hm != group.hm):
        raise InputError(
            f"the setting code {format_value(code)} does not fit the space group"
            f" {format_value(name)}; list the symmetry operations in the file"
        )
    return selected


def _parse_operations(triplets: list[str | None]) -> SpaceGroupSetting:
    gemmi = import_gemmi()
    _validate_operation_count(len(triplets))
    operations = map(_parse_operation, ["x,y,z", *triplets])  # some files omit the identity
    distinct = list({operation.triplet(): operation for operation in operations}.values())
    group = _complete_group(gemmi.GroupOps(distinct))
    if len(group) == len(distinct):
        return _build_setting("", distinct)
    warn(
        f"the file lists {len(distinct)} symmetry operations, whose products make {len(group)};"
        " all of those are used"
    )
    return _build_setting("", group)


def _parse_magnetic_operations(
    texts: list[str | None], centerings: list[str | None]
) -> SpaceGroupSetting:
    """Combine each operation with each centering. Both end in a time sign, as `x,y,z,-1`."""
    _validate_operation_count(len(texts) * max(len(centerings), 1))
    factors = [map(_parse_magnetic_operation, x) for x in (centerings or ["x,y,z,+1"], texts)]
    products = [((a * b).wrap(), sign * other) for (a, sign), (b, other) in product(*factors)]
    operations = [operation for operation, _ in products]
    distinct = list({operation.triplet(): operation for operation in operations}.values())
    if len(_complete_group(import_gemmi().GroupOps(distinct))) != len(distinct):
        raise InputError("the magnetic symmetry operations do not form a group; list all of them")
    return _build_setting("", operations)._replace(
        time_signs=np.array([s for _, s in products], float)
    )


def _parse_magnetic_operation(text: str | None) -> tuple[Any, int]:
    triplet, _, sign = (text or "?").rpartition(",")
    if sign.strip() not in ("+1", "1", "-1"):
        raise InputError(
            f"{format_value(text or '?')} is not a magnetic operation, such as x,y,z,+1"
        )
    return _parse_operation(triplet), int(sign)


def _parse_operation(triplet: str | None) -> Any:
    try:
        operation = import_gemmi().Op(triplet or "?")
    except RuntimeError, ValueError:
        operation = None
    if operation is None or abs(operation.det_rot()) != operation.DEN**3:
        raise InputError(f"{format_value(triplet or '?')} is not a symmetry operation")
    return operation.wrap()


def _complete_group(group: Any) -> Any:
    try:
        group.add_missing_elements()
    except RuntimeError:
        raise InputError("the symmetry operations are not those of any space group") from None
    return group


def _validate_operation_count(count: int) -> None:
    if count > MAX_OPERATIONS:
        raise LimitError(
            f"a CIF may list at most {MAX_OPERATIONS:,} symmetry operations, got {count:,}"
        )


def _build_setting(name: str, operations: Any) -> SpaceGroupSetting:
    matrices = np.array([operation.float_seitz() for operation in operations])
    rotations, translations = matrices[:, :3, :3].transpose(0, 2, 1), matrices[:, :3, 3]
    return SpaceGroupSetting(name, rotations, translations, np.ones(len(matrices)))


IDENTITY_SETTING = SpaceGroupSetting("", np.eye(3)[None], np.zeros((1, 3)), np.ones(1))
