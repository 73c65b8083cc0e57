"""This machine's devices at work: their kernels, launches, self-tests and recovery."""
