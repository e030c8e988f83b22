from polyzoo.shapes.properties._record import (
    Property,
    SearchRule,
    make_batch_counter_getter,
    make_counter_getter,
)

PROPERTY = Property(
    name="max-degree",
    description="The maximum number of neighbors that a cell has in the shape.",
    compute=make_counter_getter("max-degree"),
    compute_batch=make_batch_counter_getter("max-degree"),
    column=4,
    search=SearchRule("max-degree", step=lambda degree: (0, degree)),
    is_degree_bound=True,
)
