from polyzoo.shapes.properties._record import (
    LinearForm,
    Property,
    SearchRule,
    make_batch_counter_getter,
    make_counter_getter,
)

PROPERTY = Property(
    name="perimeter",
    description="The number of adjacent pairs of one filled and one empty cell.",
    compute=make_counter_getter("perimeter"),
    compute_batch=make_batch_counter_getter("perimeter"),
    column=5,
    # A cell with k >= 1 filled neighbors adds its degree minus 2k.
    search=SearchRule("perimeter", step=lambda degree: (-degree, degree - 2)),
    linear_form=LinearForm(degrees=1, bonds=-2),
)
