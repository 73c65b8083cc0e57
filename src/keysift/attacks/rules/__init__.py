"""hashcat's rule language: one traced implementation, for kernels and for the host."""
