"""The terms of Burnside's sum, as growth tasks."""

from fractions import Fraction

from polyzoo.counting.engines import RunConfig
from polyzoo.counting.terms import (
    Coefficients,
    Term,
    make_constant_coefficients,
    scale_coefficients,
)
from polyzoo.polyforms.engines.burnside import Placement
from polyzoo.polyforms.engines.growth import seeds
from polyzoo.polyforms.engines.growth.tasks import GrowthTask, RootedGrowthTask
from polyzoo.polyforms.shape_filter import ShapeFilter


def build_fixed_term(
    shape_filter: ShapeFilter, coefficients: Coefficients, config: RunConfig
) -> Term:
    """Return the term that counts all fixed shapes."""
    lattice = shape_filter.lattice
    if not seeds.should_use_seeds(lattice, shape_filter.max_size):
        identity = Placement("growth fixed", lattice.symmetries[:1], coefficients)
        return build_placement_term(shape_filter, identity, config)
    # This task counts a shape once per cell, and key[0] is the number of cells.
    task = RootedGrowthTask(lattice, shape_filter.max_size, config.is_verification, config.part)
    return Term(task, lambda key: scale_coefficients(coefficients, Fraction(1, key[0])))


def build_placement_term(
    shape_filter: ShapeFilter, placement: Placement, config: RunConfig
) -> Term:
    """Return the term that counts the shapes invariant under `placement`."""
    task = GrowthTask(
        placement.name,
        shape_filter.lattice,
        shape_filter.max_size,
        placement.isometries,
        config.is_verification,
        config.part,
    )
    return Term(task, make_constant_coefficients(placement.coefficients))
