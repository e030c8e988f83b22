from polyzoo.shapes.kernels import counters
from polyzoo.shapes.properties._record import LinearForm, Property, SearchRule

PROPERTY = Property(
    name="holes",
    description="The number of bounded components of the empty cells.",
    compute=lambda shape: counters.count_holes(shape.lattice.native, [shape._digits])[0],
    compute_batch=lambda batch: counters.count_holes(batch.lattice.native, batch.digits),
    column=1,
    # No `step`: counting holes is expensive, so the search does it only for complete shapes.
    search=SearchRule("holes"),
    linear_form=LinearForm(holes=1),
)
