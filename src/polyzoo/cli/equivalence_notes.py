"""The notes on standard error that state the equivalence relation of each kind."""

SHAPE_NOTES = {
    "free": "free: mirror images are equivalent (--kind one-sided distinguishes them)",
    "one-sided": "one-sided: rotations are equivalent, mirror images are not (see --kind free)",
    "fixed": "fixed: only translations are equivalent (see --kind free)",
}
PACKING_NOTES = {
    "free": "free: packings are equivalent under the region's rotations and mirrors",
    "one-sided": "one-sided: packings are equivalent under the region's rotations, not its mirrors",
    "fixed": "fixed: rotated or mirrored packings are distinct",
}
ALL_KINDS_NOTE = "free merges mirror images, one-sided only rotations, fixed neither (see --kind)"
