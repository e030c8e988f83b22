"""Reads files of generators: one permutation per line, or GAP's lists and assignments.

Lines are first joined into statements, since GAP wraps long permutations. Each statement is then
split into permutations, which `groups.generators` parses.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from polyzoo.errors import InputError, add_error_context, format_value
from polyzoo.files import FilePath, iter_numbered_lines, open_input
from polyzoo.formats import tables
from polyzoo.formats.tables import Line
from polyzoo.groups import Permutation
from polyzoo.groups.generators import parse_permutations

# GAP wraps lines at the terminal's width, which is assumed to be at least this.
MIN_GAP_LINE_WIDTH = 40

_BLANKS = ' \t\N{NO-BREAK SPACE},;"'  # the characters of an empty spreadsheet row
# A spreadsheet's #REF! or #N/A is an invalid number, and not a comment.
_COMMENT_MARK = re.compile(r"#(?![A-Z][A-Z/0]+[!?]|N/A)")
_DECIMAL = re.compile(r"\b[0-9]++[.eE][0-9.eE+]*")
_NAME = re.compile(r"\s*([^\W\d]\w*)\s*:?=\s*")
_GROUP = re.compile(r"(?s)Group\s*\((.*)\)")
_ITEM_SEPARATOR = re.compile(r"(?<=[)\]])\s*,\s*(?=[(\[])")
_CYCLE = re.compile(r"\([^()]*\)")
_GENERATOR_FRAGMENT = re.compile(r'\(\s*\d+\s*[\s,)]|\b\d+[\s,;"]+\d+\b|:=')


def read_generators(path: FilePath) -> tuple[int, Iterator[Permutation]]:
    """Return the number of sites and the generators in the file `path`."""
    with open_input(path) as stream:
        titles, lines = tables.split_titles(_strip_comments(iter_numbered_lines(stream)), _is_title)
        result = parse_permutations(_iter_generators(_iter_statements(lines)))
        tables.report_titles(titles)
    return result


def _strip_comments(lines: Iterable[Line]) -> Iterator[Line]:
    """Yield the nonblank lines without their comments."""
    for number, line in lines:
        text = _COMMENT_MARK.split(line, maxsplit=1)[0].rstrip()
        if text.strip(_BLANKS):
            yield number, text


def _is_title(line: str) -> bool:
    return tables.has_leading_word(line) and not _GENERATOR_FRAGMENT.search(line)


def _iter_statements(lines: Iterable[Line]) -> Iterator[Line]:
    """Yield each line joined with its continuation lines."""
    parts: list[Line] = []
    bracket_depth = parenthesis_depth = 0
    for line in lines:
        if parts and not _is_continuation(parts, line, bracket_depth > 0, parenthesis_depth > 0):
            yield _join_lines(parts)
            parts, bracket_depth, parenthesis_depth = [], 0, 0
        parts.append(line)
        bracket_depth += line[1].count("[") - line[1].count("]")
        parenthesis_depth += line[1].count("(") - line[1].count(")")
    if parts:
        yield _join_lines(parts)


def _join_lines(parts: list[Line]) -> Line:
    """Join the lines of a statement. GAP uses a trailing backslash to wrap inside a number."""
    return parts[0][0], "\n".join(text for _, text in parts).replace("\\\n", "")


def _is_continuation(
    parts: list[Line], line: Line, in_brackets: bool, in_parentheses: bool
) -> bool:
    """Return whether `line` continues the statement whose lines so far are `parts`."""
    (last_number, last), (number, text) = parts[-1], line
    if in_parentheses or last.endswith(("\\", "=")):
        return True
    if not (last.endswith(")") and text.lstrip().startswith("(")):
        return in_brackets
    if ":=" in parts[0][1]:  # an assignment extends to its semicolon
        return True
    # One cycle follows another, with only a line end between them.
    width = _compute_unwrapped_width(last, text) if number == last_number + 1 else 0
    if in_brackets:
        if width < MIN_GAP_LINE_WIDTH:
            raise InputError(f"line {last_number}: in a list, a comma must follow each generator")
        return True
    if width >= MIN_GAP_LINE_WIDTH and "," in last:  # GAP writes commas
        raise InputError(
            f"lines {last_number} and {number} could be one permutation, as GAP breaks a long one;"
            f" join them, or end line {last_number} with ; if they are two"
        )
    return False


def _compute_unwrapped_width(line: str, next_line: str) -> int:
    """Return the length of `line` plus the next cycle, or 0 if GAP cannot have wrapped it.

    GAP writes disjoint cycles that start at their minimum site, sorted by that site.
    """
    last_cycles = _CYCLE.findall(_ITEM_SEPARATOR.split(line)[-1])
    next_cycles = _CYCLE.findall(_ITEM_SEPARATOR.split(next_line)[0])
    cycles = [
        list(map(int, re.findall("[0-9]{1,9}", cycle))) for cycle in last_cycles + next_cycles
    ]
    if not last_cycles or any(len(cycle) < 2 or cycle[0] != min(cycle) for cycle in cycles):
        return 0
    sites = list(chain.from_iterable(cycles))
    if len(set(sites)) < len(sites) or cycles != sorted(cycles):
        return 0
    return len(line) + len(next_cycles[0] if next_cycles else next_line)


def _iter_generators(statements: Iterable[Line]) -> Iterator[tuple[str, str]]:
    """Yield the location and the string of each permutation."""
    names: set[str] = set()
    has_group = False
    bare_lists: list[tuple[str, list[str]]] = []
    for number, statement in statements:
        location = f"line {number}"
        for text in statement.split(";") if _NAME.match(statement) else [statement]:
            name = _NAME.match(text)
            value = text[name.end() if name else 0 :].strip(_BLANKS + "\n")
            with add_error_context(location):
                items = _split_permutations(value, names)
                is_group = bool(items) and _GROUP.fullmatch(value) is not None
                if (is_group and (has_group or names)) or (has_group and name and items):
                    raise InputError(
                        "a Group(...) must list all generators of the file; remove the other"
                        " groups and assignments"
                    )
                if name and items and name[1] in names:
                    raise InputError(
                        f"{format_value(name[1])} is assigned twice; remove or rename one"
                        " assignment"
                    )
            has_group |= is_group
            if name and items:
                names.add(name[1])
            if value.startswith("[") and "(" in value and ":=" not in text:
                bare_lists.append((location, items))
            yield from ((location, _DECIMAL.sub(_format_as_integer, item)) for item in items)
    _reject_sage_lists(bare_lists)


def _reject_sage_lists(lists: list[tuple[str, list[str]]]) -> None:
    """Raise `InputError` if each of several lists could be the cycles of one permutation.

    `[(1,2),(3,4)]` is two generators in GAP, and the permutation (1,2)(3,4) in Sage.
    """
    if len(lists) < 2:
        return
    for _, items in lists:
        sites = re.findall("[0-9]+", " ".join(items))
        if len(set(sites)) < len(sites) or not all(map(_CYCLE.fullmatch, items)):
            return
    for location, items in lists:
        if len(items) > 1:
            raise InputError(
                f"{location}: a list of disjoint cycles could be one permutation or several; write"
                " each permutation on its own line, as in (1,2)(3,4)"
            )


def _format_as_integer(decimal: re.Match[str]) -> str:
    """Rewrite `1.0` or `1.000e+00`, as NumPy and spreadsheets write it, to `1`."""
    integer = tables.parse_integer_cell(decimal[0])
    return decimal[0] if integer is None else str(integer)


def _split_permutations(value: str, names: set[str]) -> list[str]:
    """Return the permutations in `Group(...)`, in a list, or in a single `value`."""
    group = _GROUP.fullmatch(value)
    if group:
        value = group[1].strip()
    bracketed = value.startswith("[") and value.endswith("]")
    if bracketed:
        value = value[1:-1].strip()
    if not (group or bracketed):
        return [value] if value else []
    if tables.has_leading_word(value):
        if set(tables.split_cells(" ".join(value.split()), ",")) != names:
            raise InputError(
                f"{format_value(value)} must name all the generators above, and no other"
            )
        return []
    if "[" in value and "(" in value:
        raise InputError("cycles in nested lists are not read; write (1,2)(3,4) on each line")
    return _ITEM_SEPARATOR.split(value) if value else []
