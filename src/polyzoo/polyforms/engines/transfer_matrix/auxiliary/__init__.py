"""Plans the auxiliary state of a `TransferPlan`, for the kernels of the same names."""
