from polyzoo.shapes.properties._record import (
    LinearForm,
    Property,
    SearchRule,
    make_batch_counter_getter,
    make_counter_getter,
)

PROPERTY = Property(
    name="bonds",
    description="The number of pairs of adjacent cells.",
    compute=make_counter_getter("bonds"),
    compute_batch=make_batch_counter_getter("bonds"),
    column=2,
    search=SearchRule("bonds", step=lambda degree: (1, degree)),
    linear_form=LinearForm(bonds=1),
)
