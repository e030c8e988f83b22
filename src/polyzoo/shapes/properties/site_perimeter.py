from polyzoo.shapes.properties._record import (
    LinearForm,
    Property,
    SearchRule,
    make_batch_counter_getter,
    make_counter_getter,
)

PROPERTY = Property(
    name="site-perimeter",
    description="The number of empty cells adjacent to the shape.",
    compute=make_counter_getter("site-perimeter"),
    compute_batch=make_batch_counter_getter("site-perimeter"),
    column=6,
    # The new cell leaves the site perimeter, and up to degree - 1 neighbors join it.
    search=SearchRule("site-perimeter", step=lambda degree: (-1, degree - 2)),
    linear_form=LinearForm(site_perimeter=1),
)
