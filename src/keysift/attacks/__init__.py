"""Candidate spaces that can be indexed, and the kernel code that generates them."""
