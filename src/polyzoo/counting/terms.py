"""A count as a linear combination of the sums that tasks compute.

Burnside's lemma is the typical case: a free count is the sum, over the symmetries, of the number of
fixed objects divided by the group order. Each task counts fixed objects, and its term has the
rational coefficient.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from polyzoo.counting.count_state import Sums
from polyzoo.counting.tables import NO_SIZE, Counts, PropertyValues, TableSchema
from polyzoo.execution.units import Task

type Key = tuple[int, ...]  # a size or NO_SIZE, followed by task-specific integers
# The contribution of one counted object to the count of each (kind, property values).
type Coefficients = dict[tuple[str, PropertyValues], Fraction]


@dataclass(frozen=True)
class Term:
    """A task, and a function from each key of its sums to the coefficients of that sum."""

    task: Task
    coefficients: Callable[[Key], Coefficients]


def make_constant_coefficients(coefficients: Coefficients) -> Callable[[Key], Coefficients]:
    """Return a function for `Term` that has the same `coefficients` for every key."""
    return lambda _: coefficients


def scale_coefficients(coefficients: Coefficients, factor: Fraction | int) -> Coefficients:
    return {column: value * factor for column, value in coefficients.items()}


def add_coefficients(*summands: Coefficients) -> Coefficients:
    """Return the sum of `summands`, without zero entries."""
    total: Coefficients = defaultdict(Fraction)
    for coefficients in summands:
        for column, value in coefficients.items():
            total[column] += value
    return {column: value for column, value in total.items() if value}


def merge_terms(terms: Iterable[Term]) -> list[Term]:
    """Combine the terms that have the same task name, so that each task runs once."""
    terms_by_name: dict[str, list[Term]] = {}
    for term in terms:
        terms_by_name.setdefault(term.task.name, []).append(term)
    return [
        Term(group[0].task, partial(_sum_term_coefficients, group)) if len(group) > 1 else group[0]
        for group in terms_by_name.values()
    ]


def _sum_term_coefficients(terms: list[Term], key: Key) -> Coefficients:
    return add_coefficients(*(term.coefficients(key) for term in terms))


def evaluate_terms(terms: Iterable[Term], sums: Mapping[str, Sums], schema: TableSchema) -> Counts:
    """Return the non-zero counts, given the `sums` of each task by its name."""
    # Adding fractions is slow, so the numerators are first summed for each denominator.
    numerators: dict[tuple[str, int, PropertyValues, int], int] = defaultdict(int)
    for term in terms:
        for key, total in sums[term.task.name].items():
            coefficients = term.coefficients(key)
            # A task may also count sizes that were not requested, or sum over the sizes itself.
            if key[0] == NO_SIZE or schema.sizes is None or key[0] in schema.sizes:
                size = NO_SIZE if schema.total else key[0]
                for (kind, values), factor in coefficients.items():
                    numerators[kind, size, values, factor.denominator] += factor.numerator * total
    counts: Counts = defaultdict(Fraction)
    for (kind, size, values, denominator), numerator in numerators.items():
        counts[kind, size, values] += Fraction(numerator, denominator)
    row_sizes = schema.row_sizes
    return {entry: count for entry, count in counts.items() if count and entry[1] in row_sizes}
