"""The transfer matrix engine, named "sweep": counts polyforms without enumerating them.

docs/internals/transfer-matrix.md explains the method. One step is `_apply_step` in
kernels/transfer_step.py. That kernel has three inputs:

    domain            domains/ has strips, half planes, half-turn strips, sectors and boxes. Each
                      builds a `TransferPlan` (transfer_plan.py): its ordered cells and symmetry.
    auxiliary state   auxiliary/ plans the extra words of a state: accumulators, a degree limit,
                      and cosets.
    pruning bound     kernels/pruning_bound.pxd discards states, using the plan's distances.
                      A sector uses kernels/ring_bound.py instead.

plane_terms.py and box_terms.py select the domains whose counts add up to the result. tasks.py runs
one domain, and shards.py splits its states among work units.
"""
