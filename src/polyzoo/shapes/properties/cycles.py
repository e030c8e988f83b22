from polyzoo.shapes.properties._record import (
    LinearForm,
    Property,
    SearchRule,
    make_batch_counter_getter,
    make_counter_getter,
)

PROPERTY = Property(
    name="cycles",
    description="The number of independent cycles of bonds, which is 0 for a tree.",
    compute=make_counter_getter("cycles"),
    compute_batch=make_batch_counter_getter("cycles"),
    column=3,
    search=SearchRule("cycles", step=lambda degree: (0, degree - 1)),
    linear_form=LinearForm(constant=1, cells=-1, bonds=1),
)
